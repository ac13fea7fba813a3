"""A lone agent: one model with every tool, in a plain loop."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from legomem_core.records.protocols import ChatModel, Environment, Retriever
from legomem_core.records.recall import LONE_AGENT
from legomem_core.records.runs.environment import Tool, ToolResult
from legomem_core.records.strings import shorten, storable
from legomem_core.records.trajectory import Event
from legomem_core.team.agent import REPEATED_CALL, RESULT_CHARACTERS
from legomem_core.team.conversation import Conversation
from legomem_core.team.prompts import render
from legomem_core.team.recorder import Recorder
from legomem_core.team.reply_schemas import Action, Call, Report, action_schema
from legomem_core.text.dates import today_in, weekdays_dated

Guard = Callable[[str, Sequence[Event], Mapping[str, Any]], str]
"""Given the task, the run so far and a call's arguments: why it is refused, or nothing."""
_MOST_FAILURES_IN_A_ROW = 3


class LoneAgent:
    """It has two guards, whatever its memory: `guard`, and a question after a change."""

    def __init__(
        self,
        environment: Environment,
        model: ChatModel,
        retriever: Retriever | None,
        recorder: Recorder,
        guard: Guard,
    ) -> None:
        self._environment, self._recorder, self._guard = environment, recorder, guard
        self._roles = {tool.name: role.name for role in environment.roles for tool in role.tools}
        self._tools = {tool.name: tool for role in environment.roles for tool in role.tools}
        holds = [role.holds for role in environment.roles if role.holds]
        self._system = render(
            "lone", tools=self._tools.values(), holds=holds, context=environment.context
        )
        self._conversation = Conversation(LONE_AGENT, self._system, model, retriever, recorder)
        self._tried: set[str] = set()
        self._changes: set[str] = set()

    def work(self) -> None:
        memory = self._conversation.recall("alone")
        task = self._recorder.run.task
        # A small model cannot count from today to a weekday.
        weekdays = weekdays_dated(task, today_in(self._environment.context))
        prompt = render("lone_task", memory=memory, task=task, weekdays=weekdays)
        tools, failures, concluding, due = self._first_tools(), 0, False, ""
        while True:
            # No report before a call: a small model would say that it has done the work. And no
            # call right after a change: given the choice, it never stops.
            began = self._recorder.run.steps > 0
            schema = action_schema([] if concluding else tools, may_report=began)
            move = self._conversation.ask(prompt, Action, schema).next
            if isinstance(move, Report) and concluding and not move.done:
                prompt, concluding = f"Make the next call.\n{due}".strip(), False
            elif isinstance(move, Report) or not tools:
                said = move.report if isinstance(move, Report) else "I could not finish."
                self._recorder.add(Event(kind="answer", role=LONE_AGENT, text=said))
                return
            else:
                result = self._call(move)
                failures = (failures + 1) * result.error
                # An agent that asks for a change again has nothing else left to do.
                stuck = failures == _MOST_FAILURES_IN_A_ROW or (
                    result.error and _key(move) in self._changes
                )
                tools = [] if stuck else self._tools_after(move, result)
                concluding = not result.error and self._tools[move.tool].changes_state
                events = self._recorder.run.events
                due = "" if result.error else self._conversation.recall("alone", events=events)
                prompt = render(
                    "lone_result", result=result, memory=due, concluding=concluding, last=not tools
                )

    def _first_tools(self) -> list[Tool]:
        """It looks before it changes. Denied only the change that needs an id, a small model
        makes the nearest other one."""
        tools = list(self._tools.values())
        return [tool for tool in tools if not tool.changes_state] or tools

    def _tools_after(self, call: Call, result: ToolResult) -> list[Tool]:
        """Telling a small model not to repeat itself is not enough: the tool is taken away once."""
        repeated = call.tool if result.text == REPEATED_CALL else None
        return [tool for name, tool in self._tools.items() if name != repeated]

    def _call(self, call: Call) -> ToolResult:
        self._recorder.before_step()
        if call.thought:
            self._recorder.add(Event(kind="thought", role=LONE_AGENT, text=call.thought))
        before, cites = self._recorder.run.events, self._conversation.cited(call)
        made = Event(
            kind="call", role=LONE_AGENT, tool=call.tool, arguments=call.arguments, cites=cites
        )
        at = self._recorder.add(made)
        result = self._run_unless_refused(call, before)
        text = shorten(storable(result.text), RESULT_CHARACTERS)
        self._recorder.add(
            Event(
                kind="result",
                role=LONE_AGENT,
                tool=call.tool,
                text=text,
                call=at,
                error=result.error,
            )
        )
        return ToolResult(text=text, error=result.error)

    def _run_unless_refused(self, call: Call, before: Sequence[Event]) -> ToolResult:
        key = _key(call)
        if key in self._tried or key in self._changes:
            return ToolResult(text=REPEATED_CALL, error=True)
        self._tried.add(key)
        if call.tool not in self._tools:
            return ToolResult(text=f"There is no tool {call.tool}.", error=True)
        seen = [*before, Event(kind="system", role="", text=self._system)]
        if refusal := self._guard(self._recorder.run.task, seen, call.arguments):
            self._tried.remove(key)  # a look-up may yet bear the value out
            return ToolResult(text=refusal, error=True)
        result = self._environment.call(self._roles[call.tool], call.tool, call.arguments)
        if self._tools[call.tool].changes_state and not result.error:
            self._tried = {key}
            self._changes.add(key)
        return result


def _key(call: Call) -> str:
    return json.dumps([call.tool, call.arguments], sort_keys=True)
