"""Claude Code's transcripts: an event a line, with sub-agents in the same file or in their own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from legomem_core.ingest.identity import content_id
from legomem_core.ingest.messages.handoffs import SUBAGENT, subagent_of
from legomem_core.ingest.messages.loose_values import Json, is_true, label, mapping
from legomem_core.ingest.messages.message import Message, chat_message
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.parsed_run import Run
from legomem_core.records.errors import LegomemError

_INJECTED = re.compile(
    r"<(system-reminder|local-command-\w+|bash-\w+|ide_\w+|task-notification|command-message"
    r"|user-prompt-submit-hook)>.*?(?:</\1>|\Z)|\[Request interrupted by user[^\]\n]{0,40}\]",
    re.DOTALL,
)
_COMMAND = re.compile(
    r"<command-name>[^<]*</command-name>(?:\s*<command-args>(.*)</command-args>)?", re.S
)


def matches(line: Json) -> bool:
    if "sessionId" in line:
        return "type" in line and "messages" not in line
    beside = "leafUuid" in line or line.get("type") == "file-history-snapshot"
    return beside or ("agentType" in line and len(line) < 12)


def is_turn(line: Json) -> bool:
    """Other lines hold titles, snapshots, progress and settings."""
    return line.get("type") in ("user", "assistant") and "message" in line


@dataclass(eq=False)
class _Chain:
    """The turns of the main agent or of one sub-agent."""

    agent_id: str = ""
    turns: list[tuple[Json, Message]] = field(default_factory=list)

    @cached_property
    def prompt(self) -> str:
        return self.turns[0][1].text.strip()


def read(lines: list[Json]) -> Run | None:
    """None for a session in which the model never spoke."""
    main, subagents = _chains(lines)
    if not main.turns and subagents:
        main = subagents.pop(0)
    spoken = [line for line, message in main.turns if message.role == "assistant"]
    if not spoken:
        return None
    essence = [[line["message"].get("content") for line, _ in c.turns] for c in (main, *subagents)]
    _Session(main, subagents).add(timeline := Timeline(), main)
    fields = {"session_id": spoken[-1].get("sessionId"), "model": spoken[0]["message"].get("model")}
    session = label(fields["session_id"])
    return Run("claude-code", content_id(essence), timeline, fields, session=session)


def _chains(lines: list[Json]) -> tuple[_Chain, list[_Chain]]:
    main = _Chain()
    subagents: dict[str, _Chain] = {}
    roots: dict[str, str] = {}
    for line in lines:
        uuid = label(line.get("uuid"))
        if uuid and uuid in roots:
            continue
        roots[uuid] = roots.get(label(line.get("parentUuid")) or "none", uuid)
        if not is_turn(line):
            continue
        try:
            message = chat_message({"role": line["type"], **mapping(line["message"])})
        except LegomemError as error:
            raise LegomemError(f"Its event {uuid} {error}.") from error
        message.continues = True
        chain = main
        if is_true(line.get("isSidechain")):
            agent_id = label(line.get("agentId"))
            chain = subagents.setdefault(agent_id or roots[uuid], _Chain(agent_id))
        if isinstance(line["message"], dict):
            chain.turns.append((line, message))
    found = [chain for chain in subagents.values() if chain.turns]
    return main, sorted(found, key=lambda chain: (_time(chain.turns[0][0]), chain.agent_id))


class _Session:
    def __init__(self, main: _Chain, subagents: list[_Chain]) -> None:
        self._unclaimed = list(subagents)
        self._started: dict[str, _Chain] = {}
        """By the id of the call that started it."""
        turns = [turn for chain in (main, *subagents) for turn in chain.turns]
        answers = {result.id: (line, result) for line, m in turns for result in m.results}
        calls = [call for _, message in turns for call in message.calls]
        for call in sorted(calls, key=lambda c: c.id in answers and answers[c.id][1].failed):
            if prompt := label(mapping(call.arguments).get("prompt")):
                told = answers[call.id][0].get("toolUseResult") if call.id in answers else None
                self._claim(call.id, label(mapping(told).get("agentId")), prompt)
        # Of those that no call started, the ones without a call only warm up a cache.
        self._unclaimed = [c for c in self._unclaimed if any(m.calls for _, m in c.turns)]

    def _claim(self, call_id: str, agent_id: str, prompt: str) -> None:
        by_id = (chain for chain in self._unclaimed if chain.agent_id == agent_id)
        by_prompt = (chain for chain in self._unclaimed if chain.prompt == prompt)
        if fitting := (next(by_id, None) if agent_id else None) or next(by_prompt, None):
            self._started[call_id] = fitting
            self._unclaimed.remove(fitting)

    def add(self, timeline: Timeline, chain: _Chain) -> None:
        for line, message in _as_typed(chain.turns):
            last = line is chain.turns[-1][0]
            while self._unclaimed and not timeline.depth:
                if not last and _time(self._unclaimed[0].turns[0][0]) > _time(line):
                    break
                stray = self._unclaimed.pop(0)
                self._add_subagent(timeline.delegate(None, SUBAGENT, stray.prompt), stray)
            before = len(timeline.events)
            timeline.add(message)
            if message.role == "system" and "[Request interrupted by user" in message.text:
                timeline.events[-1]["mark"] = "interrupted"
            made = [event for event in timeline.events[before:] if event["kind"] == "call"]
            for call, event in zip(message.calls, made, strict=False):  # a user makes no calls
                if started := self._started.pop(call.id, None):
                    role, subtask = subagent_of(event) or (SUBAGENT, started.prompt)
                    self._add_subagent(timeline.delegate(event, role, subtask), started)

    def _add_subagent(self, timeline: Timeline, chain: _Chain) -> None:
        self.add(timeline, _Chain(turns=chain.turns[chain.turns[0][1].role == "user" :]))
        timeline.report()


def _as_typed(turns: list[tuple[Json, Message]]) -> Iterator[tuple[Json, Message]]:
    """Claude Code writes much in the user's name. A command without arguments asks for what it
    expands to."""
    expands = False
    for line, message in turns:
        if message.role == "user" and message.text:
            typed = _INJECTED.sub("", message.text)
            if is_true(line.get("isMeta")) or is_true(line.get("isCompactSummary")):
                typed = typed if expands and not typed.startswith("Caveat: ") else ""
            command = _COMMAND.search(typed)
            typed = (command[1] or "" if command else typed).strip()
            expands = bool(command) and not typed
            if typed != message.text.strip():
                yield {}, Message("system", text=message.text)
            message.text = typed
        yield line, message


def _time(line: Json) -> str:
    return label(line.get("timestamp"))
