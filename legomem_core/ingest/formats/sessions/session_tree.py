"""A session whose lines each name the line before, as Claude Code and Qwen Code write it.

Sub-agents have chains of their own, in the same file or in others.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass, field

from legomem_core.ingest.accounting.ledger import REPEATED, UNDONE, NotUnderstoodError
from legomem_core.ingest.messages.handoffs import SUBAGENT, subagent_of
from legomem_core.ingest.messages.loose_values import Json, is_true, label, mapping
from legomem_core.ingest.messages.message import Message, not_understood, passed_over
from legomem_core.ingest.messages.timeline import Timeline

Turn = tuple[Json, Message]


def is_turn(line: Json) -> bool:
    """Other lines hold titles, snapshots, progress and settings."""
    return line.get("type") in ("user", "assistant") and "message" in line


@dataclass(eq=False)
class Chain:
    """The turns of the main agent or of one sub-agent."""

    agent_id: str = ""
    call_id: str = ""
    """Of the call that started it, where its lines say so."""
    turns: list[Turn] = field(default_factory=list)

    @property
    def prompt(self) -> str:
        opening = self.turns[0][1]
        return opening.text.strip() if opening.role == "user" else ""

    def said(self, name: str) -> list[object]:
        """This field of each message. Ids are made of it."""
        lines = (line for line, _ in self.turns if is_turn(line))
        return [line["message"].get(name) for line in lines if isinstance(line["message"], dict)]


class Session:
    def __init__(
        self, lines: list[Json], read: Callable[[Json], Message], *, in_pieces: bool = False
    ) -> None:
        """With `in_pieces`, lines that share an id are pieces of one message, and no copies."""
        self.main, self.subagents = Chain(), list[Chain]()
        self._asides: list[Message] = []
        self._relayed: dict[str, Chain] = {}
        """Sub-agents as their caller's log shows them, by the call's id."""
        self._sort(lines, read, in_pieces)
        if not self.main.turns and self.subagents:
            self.main = self.subagents.pop(0)
        self._unclaimed = list(self.subagents)
        self._started: dict[str, Chain] = {}
        self._undone: Container[str] = ()

    def timeline(self, undone: Container[str] = ()) -> Timeline | None:
        """None if the model never spoke. `undone` has the ids of the lines that were taken back."""
        messages = [message for _, message in self.main.turns] + self._asides
        if not any(message.role == "assistant" or message.lost for message in messages):
            return None
        timeline, self._undone = Timeline(literal=True), undone
        self._claim_all()
        for chain in [c for c in self._unclaimed if not any(m.calls for _, m in c.turns)]:
            self._unclaimed.remove(chain)
            timeline.ledger.pass_over("a sub-agent that only warms a cache", len(chain.turns))
        self._add(timeline, self.main.turns)
        for chain in (*self._relayed.values(), *self._started.values(), *self._unclaimed):
            if chain.agent_id in {own.agent_id for own in self.subagents} and chain.call_id:
                timeline.ledger.pass_over(REPEATED, len(chain.turns))
            else:
                self._add_subagent(timeline.delegate(None, SUBAGENT, chain.prompt), chain)
        timeline.ledger.take(self._asides, timeline.add)
        return timeline

    def _sort(self, lines: list[Json], read: Callable[[Json], Message], in_pieces: bool) -> None:
        subagents: dict[str, Chain] = {}
        roots: dict[str, str] = {}
        seen: dict[str, list[object]] = {}
        for line in lines:
            uuid = label(line.get("uuid"))
            if uuid and uuid in roots and (not in_pieces or line.get("message") in seen[uuid]):
                self._asides.append(passed_over(REPEATED))
                continue
            if in_pieces:
                seen.setdefault(uuid, []).append(line.get("message"))
            roots[uuid] = roots.get(label(line.get("parentUuid")) or "none", uuid)
            try:
                message = read(line)
            except NotUnderstoodError as error:
                message = not_understood(str(error))
            agent_id = label(line.get("agentId"))
            has_turn = isinstance(line.get("message"), dict) and is_turn(line)
            if not has_turn and message.role == "system":
                self._asides.append(message)
            elif call_id := label(line.get("startedBy")):
                chain = self._relayed.setdefault(call_id, Chain(agent_id, call_id))
                chain.turns.append((line, message))
            elif is_true(line.get("isSidechain")):
                chain = subagents.setdefault(agent_id or roots[uuid], Chain(agent_id))
                chain.turns.append((line, message))
            else:
                self.main.turns.append((line, message))
        found = subagents.values()
        self.subagents = sorted(found, key=lambda chain: (_time(chain.turns[0][0]), chain.agent_id))

    def _claim_all(self) -> None:
        """Finds each sub-agent's call. Its own file is fuller than what its caller's log shows."""
        if not self._unclaimed and not self._relayed:
            return
        chains = (self.main, *self.subagents, *self._relayed.values())
        turns = [turn for chain in chains for turn in chain.turns]
        answers = {result.id: (line, result) for line, m in turns for result in m.results}
        calls = {call.id: call for _, message in turns for call in message.calls}.values()
        for call in sorted(calls, key=lambda c: c.id in answers and answers[c.id][1].failed):
            relayed, prompt = (
                self._relayed.get(call.id),
                label(mapping(call.arguments).get("prompt")),
            )
            told = mapping(answers[call.id][0].get("toolUseResult")) if call.id in answers else {}
            agent_id = label(told.get("agentId")) or (relayed.agent_id if relayed else "")
            by_id = (chain for chain in self._unclaimed if agent_id and chain.agent_id == agent_id)
            by_prompt = (chain for chain in self._unclaimed if prompt and chain.prompt == prompt)
            if own := next(by_id, None) or next(by_prompt, None):
                self._started[call.id] = own
                self._unclaimed.remove(own)
                if relayed:
                    relayed.agent_id = own.agent_id
            elif relayed and not any(agent_id == chain.agent_id for chain in self.subagents):
                self._started[call.id] = self._relayed.pop(call.id)

    def _add(self, timeline: Timeline, turns: list[Turn]) -> None:
        def add(turn: Turn) -> str:
            line, message = turn
            if self._undone and line.get("uuid") and label(line["uuid"]) in self._undone:
                self._drop(timeline, message)
                return UNDONE
            while self._unclaimed and not timeline.depth:
                if turn is not turns[-1] and _time(self._unclaimed[0].turns[0][0]) > _time(line):
                    break
                stray = self._unclaimed.pop(0)
                self._add_subagent(timeline.delegate(None, SUBAGENT, stray.prompt), stray)
            before, reason = len(timeline.events), timeline.add(message)
            if self._started:
                self._start_subagents(timeline, message, timeline.events[before:])
            return reason

        timeline.ledger.take(turns, add)

    def _start_subagents(self, timeline: Timeline, message: Message, events: list[Json]) -> None:
        made = [event for event in events if event["kind"] == "call"]
        for call, event in zip(message.calls, made, strict=False):  # a user makes no calls
            if started := self._started.pop(call.id, None):
                role, subtask = subagent_of(event) or (SUBAGENT, started.prompt)
                self._add_subagent(timeline.delegate(event, role, subtask), started)

    def _add_subagent(self, timeline: Timeline, chain: Chain) -> None:
        opens = int(bool(chain.prompt))
        timeline.ledger.read += opens  # as the subtask
        self._add(timeline, chain.turns[opens:])
        timeline.report()

    def _drop(self, timeline: Timeline, message: Message) -> None:
        timeline.ledger.undone_calls += len(message.calls)
        for call in message.calls:
            for _, inner in self._started.pop(call.id, Chain()).turns:
                timeline.ledger.pass_over(UNDONE)
                self._drop(timeline, inner)


def _time(line: Json) -> str:
    return label(line.get("timestamp"))
