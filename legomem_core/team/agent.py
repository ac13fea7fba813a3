"""A task agent: calls its tools until it can report on a subtask."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from legomem_core.records.environment import Role, ToolResult
from legomem_core.records.protocols import Environment
from legomem_core.records.text import shorten, storable
from legomem_core.records.trajectory import Event
from legomem_core.team.conversation import Conversation
from legomem_core.team.prompts import render
from legomem_core.team.recorder import Recorder
from legomem_core.team.replies import Action, Call, Report, action_schema

RESULT_CHARACTERS = 4_000
REPEATED_CALL = "You already made this exact call, so it was not run again."


@dataclass(frozen=True)
class Finding:
    """What came of a subtask."""

    agent: str
    text: str
    stuck: bool

    def __str__(self) -> str:
        return f"{self.agent} reported: {self.text}"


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
        self._tried: set[str] = set()

    def work(self, subtask: str, findings: Sequence[Finding]) -> Finding:
        """Do a subtask, knowing what the other agents have found."""
        prompt = self._briefing(subtask, findings)
        self._tried.clear()
        calls_left = self._recorder.run.limits.calls_per_subtask
        result = ToolResult(text="")
        while True:
            schema = action_schema(self._role.tools if calls_left else [])
            action = self._conversation.ask(prompt, Action, schema)
            if action.thought:
                self._recorder.add(Event(kind="thought", role=self._role.name, text=action.thought))
            if isinstance(action.next, Report):
                return self._report(action.next.report, stuck=result.error and not calls_left)
            if not calls_left:
                return self._report("I ran out of calls before I finished.", stuck=True)
            earlier, result = result, self._call(action.next)
            calls_left -= 1
            if result.text == REPEATED_CALL:
                # A repeat of what worked needs only a report; a repeat of what failed is a stall.
                calls_left, result = 0, ToolResult(text=result.text, error=earlier.error)
            prompt = self._feedback(subtask, action.next, result, last=not calls_left)

    def _briefing(self, subtask: str, findings: Sequence[Finding]) -> str:
        news = [f for f in findings[self._findings_seen :] if f.agent != self._role.name]
        self._findings_seen = len(findings)
        return render(
            "subtask",
            memory=self._conversation.recall("delegation", subtask=subtask),
            first=not self._conversation.begun,
            context=self._environment.context,
            task=self._recorder.run.task,
            reports=news,
            subtask=subtask,
        )

    def _feedback(self, subtask: str, call: Call, result: ToolResult, last: bool) -> str:
        memory = ""
        if result.error and not last:
            memory = self._conversation.recall(
                "error", subtask=subtask, tool=call.tool, error=result.text
            )
        return render("result", memory=memory, error=result.error, text=result.text, last=last)

    def _call(self, call: Call) -> ToolResult:
        self._recorder.before_step()
        role, tool = self._role.name, call.tool
        at = self._recorder.add(Event(kind="call", role=role, tool=tool, arguments=call.arguments))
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
        if changing and not result.error:
            self._tried.clear()
            self._last_change = key
        self._tried.add(key)
        return result

    def _report(self, text: str, stuck: bool) -> Finding:
        self._recorder.add(Event(kind="report", role=self._role.name, text=text))
        return Finding(self._role.name, text, stuck)
