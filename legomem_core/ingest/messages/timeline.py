"""The events of a run, as its messages come: results find their calls, hand-offs their roles.

No limit bounds the length of one run. A conversation with thousands of both requests and subtasks,
like a trace with thousands of both agent and tool spans, takes time by their product.
"""

from legomem_core.ingest.accounting.ledger import Ledger
from legomem_core.ingest.messages.call_pairing import Unanswered, arguments_of
from legomem_core.ingest.messages.failed_results import reads_as_failure
from legomem_core.ingest.messages.handoffs import hands_over, names_role, subagent_of
from legomem_core.ingest.messages.harness_text import task_within, tells_of_interruption, typed_in
from legomem_core.ingest.messages.loose_values import Json, first, label, mapping, parsed
from legomem_core.ingest.messages.message import Call, Message, Result
from legomem_core.ingest.messages.recalled_memory import is_recall, split_memory
from legomem_core.ingest.messages.text_actions import OBSERVATIONS, read_tags, written_actions
from legomem_core.records.errors import LegomemError
from legomem_core.records.trajectory import Mark

MAX_DELEGATION_DEPTH = 32
DEFAULT_ROLE = "assistant"

_INSTRUCTIONS = ("task_description", "task", "instruction", "instructions", "message", "query")


class Timeline:
    """Events are plain dictionaries until the end, since a later message may change one."""

    acts_in_text = False
    """The agent is known to write its actions out, and to hear of them in the user's turn."""
    _asked = False

    def __init__(
        self, role: str = DEFAULT_ROLE, within: "Timeline | None" = None, *, literal: bool = False
    ) -> None:
        self.events: list[Json] = within.events if within else []
        self.ledger: Ledger = within.ledger if within else Ledger(self.events)
        self.literal: bool = within.literal if within else literal
        """A person typed the prompts and the calls are structured, so no text is looked into for
        a wrapped task or a written action."""
        self.depth: int = within.depth + 1 if within else 0
        self.role = role
        """Of a turn that names none."""
        self.handing_over: list[Json] = []
        """Calls that pass the run to a role which has not acted yet."""
        self._speaker = role
        self._lead = ""
        self._delegate = ""
        self._start = len(self.events)
        self._unanswered = Unanswered(self.events, self.ledger)
        if self.depth > MAX_DELEGATION_DEPTH:
            raise LegomemError(f"Its agents are nested more than {MAX_DELEGATION_DEPTH} deep.")

    def add(self, message: Message) -> str:
        """Returns the reason, should the message lead to no event."""
        text = message.results[0].text if message.results else message.text
        if ("<" in text or "[TOOL" in text) and not self.literal:
            read_tags(message)
        if message.lost:
            self.ledger.miss(message.lost)
        if message.role == "assistant":
            self._add_turn(message)
        for result in message.results:
            self.result(result)
        if message.text and message.role in ("system", "user"):
            self._hear(message)
        for later in message.later:
            self.add(later)
        return message.passed

    def say(self, kind: str, role: str, text: str, mark: Mark = "") -> None:
        if mark == "interrupted" and self.events and self.events[-1].get("mark") == mark:
            mark = ""  # some tell of it twice
        if text and not text.isspace():
            self.events.append({"kind": kind, "role": role, "text": text, "mark": mark})

    def prompt(self, kind: str, text: str, typed: str | None = None, mark: Mark = "") -> None:
        """What a harness adds to the user's words is not what the user said, nor is what a
        sub-agent is told in the user's place."""
        text = self._without_memory(text, self._speaker)
        if kind == "system" or self.depth:
            self.say("system", "system", text, "" if self.depth else mark)
            return
        own = typed_in(text if typed is None else split_memory(typed)[1])
        if own and not self._asked and not self.literal:
            own, self._asked = task_within(own), True
        if own is not text and own.strip() != text.strip():
            self.say("system", "system", text, "interrupted" if tells_of_interruption(text) else "")
        self.say("user", "user", own, mark)

    @property
    def awaits_results(self) -> bool:
        return bool(self._unanswered.positions)

    def turn(self, role: str) -> str:
        """`role` acts next. If the run was handed to it, that is a delegation."""
        if role != self._speaker:
            if self._speaker == self._delegate:
                self._report(self._delegate)
            self._speaker, self._delegate = role, ""
            for call in self.handing_over:
                if call["role"] != role and names_role(call, role):
                    self._hand_over(call, role)
                    break
        self._lead = self._lead or role
        return role

    def call(self, role: str, call: Call) -> Json:
        call_id, tool, given, lost, written = call
        arguments, malformed = arguments_of(given)
        event: Json = {"kind": "message" if written else "call", "role": role, "tool": tool}
        event["arguments"], event["text"] = arguments, written or malformed
        if lost:
            self.ledger.miss(lost)
        if hands_over(tool):
            self.handing_over = [*self.handing_over[-15:], event]
        self._unanswered.positions.setdefault(call_id, []).append(len(self.events))
        self.events.append(event)
        return event

    def result(self, result: Result) -> None:
        event: Json = {"kind": "result", "role": self._speaker, "tool": result.tool}
        text = result.text
        failed = result.failed or reads_as_failure(text)
        if result.lost:
            self.ledger.miss(result.lost)
        position = self._unanswered.take(result.id, result.tool)
        if is_recall(text):
            self.events.append({**event, "kind": "memory", "text": text, "call": position})
            text = ""
        if position is not None:
            call = self.events[position]
            event["role"], event["tool"], event["call"] = call["role"], call["tool"], position
            if "to" not in call and not failed and (subagent := subagent_of(call)):
                self.delegate(call, *subagent).report(text)
            elif hands_over(call["tool"]):
                call["result"] = event
                # The OpenAI Agents SDK names the next agent here, and on none of its messages.
                self.role = label(mapping(parsed(text)).get("assistant")) or self.role
        event["text"], event["error"] = text, failed
        self.events.append(event)

    def delegate(self, call: Json | None, to: str, subtask: str, by: str = "") -> "Timeline":
        """The timeline of a sub-agent, to be ended with `report`."""
        if call:
            call["to"], by = to, call["role"]
        text = self._without_memory(subtask, to)
        self.events.append({"kind": "delegation", "role": by or self.role, "to": to, "text": text})
        return Timeline(to, self)

    def report(self, text: str = "") -> None:
        """The sub-agent's last words, or else `text`."""
        if not self._report(self._speaker):
            self.events.append({"kind": "report", "role": self.role, "text": text})

    def finish(self) -> list[Json]:
        if self.acts_in_text:
            self._has_acted()
        said = (e for e in reversed(self.events) if e["kind"] != "system" or e["mark"])
        last = next(said, {"kind": ""})
        if last["kind"] == "message" and "tool" not in last:
            last["kind"] = "answer"
        return self.events

    def _hear(self, message: Message) -> None:
        text = message.text
        may_observe = message.role == "user" and message.typed is None and not self.literal
        if may_observe and (self.acts_in_text or text.startswith(OBSERVATIONS)):
            if self._has_acted():
                self.acts_in_text = True
                self.result(Result("", "", text.removeprefix("Observation:").strip()))
                return
            if text.startswith(OBSERVATIONS) and not self.acts_in_text and self._lead:
                self.result(Result("", "", text))
                return
        self.prompt(message.role, text, message.typed, message.mark)

    def _has_acted(self) -> bool:
        """The last event is an action written as text, or a message that turns out to hold one."""
        if not self.events or (last := self.events[-1])["kind"] != "message":
            return False
        said, actions = ("", []) if "tool" in last else written_actions(last["text"])
        if actions:
            self.events.pop()
            self.say("thought", last["role"], said)
            for action in actions:
                self.call(last["role"], action)
        return "tool" in self.events[-1]

    def _add_turn(self, message: Message) -> None:
        role = message.name or self.role
        if role != self._speaker or not self._lead:
            self.turn(role)
        if not message.continues:
            self._unanswered.turn_start = len(self.events)
        elif message.calls and self.events:
            last = self.events[-1]
            if last["kind"] == "message" and last["role"] == role and "tool" not in last:
                last["kind"] = "thought"
        if message.thought:
            self.say("thought", role, message.thought)
        concludes = message.results and message.calls  # the server ran them within the turn
        if message.text and not concludes:
            self.say("thought" if message.calls else "message", role, message.text)
        for call in message.calls:
            self.call(role, call)
        if concludes:
            while message.results:
                self.result(message.results.pop(0))
            self.say("message", role, message.text)

    def _hand_over(self, call: Json, role: str) -> None:
        self.handing_over = [other for other in self.handing_over if other is not call]
        call["to"] = role
        call.pop("result", {})["error"] = False  # it worked, whatever was recorded
        if role != self._lead and "back" not in call["tool"].lower().partition("to_")[0]:
            told = first(call["arguments"], *_INSTRUCTIONS)
            self.delegate(call, role, told if isinstance(told, str) else "")
            self._delegate = role

    def _report(self, role: str) -> bool:
        for index in range(len(self.events) - 1, self._start - 1, -1):
            event = self.events[index]
            if event["kind"] in ("user", "delegation", "report"):
                break
            if event["role"] == role and "tool" in event and not hands_over(event["tool"]):
                break
            if event["role"] == role and event["kind"] == "message":
                event["kind"] = "report"
                return True
        return False

    def _without_memory(self, text: str, role: str) -> str:
        blocks, rest = split_memory(text)
        for block in blocks:
            self.say("memory", role, block)
        return rest
