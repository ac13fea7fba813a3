"""A task agent: calls its tools until it can report on a subtask."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from legomem_core.records.protocols import Environment
from legomem_core.records.runs.environment import Role, ToolResult
from legomem_core.records.strings import shorten, storable
from legomem_core.records.trajectory import Event
from legomem_core.team.conversation import Conversation
from legomem_core.team.prompts import render
from legomem_core.team.recorder import Recorder
from legomem_core.team.reply_schemas import Action, Call, Delegation, Report, action_schema

RESULT_CHARACTERS, SEEN_CHARACTERS = 4_000, 700
_CHANGING = {"change", "update", "edit", "write", "save", "remove", "cancel", "book"}
REPEATED_CALL = "You already made this exact call, so it was not run again."


@dataclass(frozen=True)
class Finding:
    """What came of a subtask."""

    agent: str
    text: str
    changed: bool
    """Whether a call changed anything. An agent may claim work that it never did."""
    stuck: bool
    seen: str = ""
    """The last thing that it read, if it only read. A report often leaves the values out."""

    def __str__(self) -> str:
        did = "reported" if self.changed else "changed nothing, and reported"
        seen = f"\nIt read: {self.seen}" if self.seen else ""
        return f"{self.agent} {did}: {self.text}{seen}"


class Agent:
    def __init__(
        self, role: Role, conversation: Conversation, environment: Environment, recorder: Recorder
    ) -> None:
        self._role = role
        self._conversation = conversation
        self._environment = environment
        self._recorder = recorder
        self._findings_seen = 0
        self._last_change = ""
        self._changed = False
        self._last_result: str | None = None
        self._tried: set[str] = set()

    def work(self, delegation: Delegation, findings: Sequence[Finding]) -> Finding:
        """Do a subtask, knowing what the other agents have found."""
        subtask = delegation.subtask
        reading = delegation.access == "read" and not self._names_a_change(subtask)
        prompt = self._briefing(subtask, findings)
        self._tried.clear()
        self._changed, self._last_result = False, None
        allowed = [tool for tool in self._role.tools if not (reading and tool.changes_state)]
        tools = allowed = allowed or self._role.tools
        calls_left = self._recorder.run.limits.calls_per_subtask
        repeats, concluding = 0, False
        while True:
            # No report before a call: a small model would report a memory's result as its own.
            schema = action_schema([] if concluding else tools, may_report=bool(self._tried))
            move = self._conversation.ask(prompt, Action, schema).next
            if isinstance(move, Report) and concluding and tools and not move.done:
                prompt, concluding = "Make the next call.", False
                continue
            if isinstance(move, Report):
                return self._report(move.report, stuck=not tools and self._last_result is None)
            if not tools:
                return self._report("I ran out of calls before I finished.", stuck=True)
            result = self._call(move)
            calls_left -= 1
            repeated = result.text == REPEATED_CALL
            repeats += repeated
            # Telling a small model not to repeat itself is not enough: the tool is taken away.
            tools = [tool for tool in allowed if not (repeated and tool.name == move.tool)]
            if not calls_left or repeats > 1:
                tools = []
            concluding = not result.error and (reading or self._changed)
            prompt = self._feedback(subtask, move, result, concluding, last=not tools)

    def _names_a_change(self, subtask: str) -> bool:
        """A small model takes "find it and move it" for reading, although there is `move_event`."""
        changing = (tool.name for tool in self._role.tools if tool.changes_state)
        verbs = {name.rpartition(".")[2].partition("_")[0] for name in changing}
        return not (verbs | _CHANGING).isdisjoint(subtask.casefold().split())

    def _briefing(self, subtask: str, findings: Sequence[Finding]) -> str:
        news = [f for f in findings[self._findings_seen :] if f.agent != self._role.name]
        self._findings_seen = len(findings)
        return render(
            "subtask",
            memory=self._conversation.recall("delegation", subtask=subtask),
            first=not self._conversation.begun,
            task=self._recorder.run.task,
            reports=news,
            subtask=subtask,
        )

    def _feedback(
        self, subtask: str, call: Call, result: ToolResult, concluding: bool, last: bool
    ) -> str:
        memory = ""
        if result.error and not last:
            # A repeated tool is taken away, so an example of it would be of no use.
            tool = "" if result.text == REPEATED_CALL else call.tool
            memory = self._conversation.recall(
                "error", subtask=subtask, tool=tool, error=result.text
            )
        return render(
            "result",
            memory=memory,
            result=result,
            concluding=concluding,
            changed=self._changed,
            last=last,
        )

    def _call(self, call: Call) -> ToolResult:
        self._recorder.before_step()
        role, tool = self._role.name, call.tool
        if call.thought:
            self._recorder.add(Event(kind="thought", role=role, text=call.thought))
        cites = self._conversation.cited(call)
        at = self._recorder.add(
            Event(kind="call", role=role, tool=tool, arguments=call.arguments, cites=cites)
        )
        result = self._run_unless_repeated(call)
        text = shorten(storable(result.text), RESULT_CHARACTERS)
        self._recorder.add(
            Event(kind="result", role=role, tool=tool, text=text, call=at, error=result.error)
        )
        return ToolResult(text=text, error=result.error)

    def _run_unless_repeated(self, call: Call) -> ToolResult:
        """Refuse a call that can tell nothing new, or would do the same thing twice."""
        key = json.dumps([call.tool, call.arguments], sort_keys=True)
        if key in self._tried or key == self._last_change:
            return ToolResult(text=REPEATED_CALL, error=True)
        result = self._environment.call(self._role.name, call.tool, call.arguments)
        changing = any(tool.changes_state for tool in self._role.tools if tool.name == call.tool)
        if not result.error:
            self._last_result = result.text
        if changing and not result.error:
            self._tried.clear()
            self._last_change, self._changed = key, True
        self._tried.add(key)
        return result

    def _report(self, text: str, stuck: bool) -> Finding:
        self._recorder.add(Event(kind="report", role=self._role.name, text=text))
        seen = "" if self._changed else shorten(storable(self._last_result or ""), SEEN_CHARACTERS)
        return Finding(self._role.name, text, self._changed, stuck, seen)
