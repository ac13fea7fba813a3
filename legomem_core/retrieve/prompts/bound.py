"""Skills and units as prompt text that is bound to this task, and holds no other run's values."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from legomem_core.extract.skills.step_sentences import StepWriter
from legomem_core.extract.skills.support import Support, supports
from legomem_core.extract.tools.general_tools import action_of_step
from legomem_core.extract.values.slot_filling import Told
from legomem_core.records.strings import one_line
from legomem_core.records.unit import Step
from legomem_core.retrieve.index.partition import Entry
from legomem_core.retrieve.prompts.render import Detail, ends, render_unit

TASKS_HEADER = "Similar tasks solved before. Follow what fits your task, with its own values."
SUBTASKS_HEADER = (
    "Similar subtasks solved before. Follow what fits your subtask, with its own values."
)
LONE_HEADER = (
    "Similar tasks solved before. Follow the steps of the one that fits, in order. Where the user "
    "says otherwise, the user is right. Never make up an id or an address."
)
_SAID_AS = {"ask": "ask the user", "confirm": "get the user to confirm", "decline": "decline"}
_DECLINED = re.compile(r"Declined: “[^”]*”")
"""A step says that already."""
_LEAST_SHOWN = 0.4
"""When room is short, a step that fewer runs took is left out."""


@dataclass(frozen=True)
class Binder:
    told: Told
    thoughts: bool
    called: Collection[str] = ()

    def plan(self, entry: Entry, detail: Detail) -> str:
        """For the orchestrator."""
        unit = entry.general
        title, *rest = render_unit(unit, detail, self.thoughts).split("\n")
        branches = [i for i, step in enumerate(unit.steps) if step.branch and step.kind != "call"]
        writer = StepWriter(unit.steps, limit=detail.line)
        exceptions = map(writer.line, branches if detail.aside else branches[:1])
        return "\n".join([title, *self._when(entry, detail), *rest, *exceptions])

    def subtask(self, entry: Entry, detail: Detail) -> str:
        unit = entry.general
        subtask = next(s for s in unit.subtasks if s.id == entry.id)
        own = {id(step) for step in subtask.steps}
        shown = [(s, support) for s, support in self._supported(entry) if id(s) in own]
        title = f"Past subtask: {one_line(subtask.description, detail.task)}"
        return "\n".join([title, *self._steps(entry, shown, detail, self.thoughts)])

    def whole(self, entry: Entry, detail: Detail) -> str:
        """For a lone agent."""
        unit = entry.general
        if not (shown := self._supported(entry)):
            return self.plan(entry, detail)
        lines = [
            f"Past task: {one_line(unit.task, min(detail.task, 240))}",
            *self._when(entry, detail),
        ]
        lines += self._steps(
            entry,
            shown,
            replace(detail, lines=max(6, detail.lines)),
            self.thoughts and unit.kind == "skill",
        )
        if unit.kind == "run" and unit.resolution != "done":
            lines.append(
                f"Outcome: that run {unit.resolution}, and changed nothing. Yours may differ."
            )
        lesson = _DECLINED.sub("", unit.reflections).strip()
        if lesson and detail.aside and self.thoughts:
            lines.append(f"Lesson: {one_line(lesson, detail.aside)}")
        return "\n".join(lines)

    def outline(self, entry: Entry) -> str:
        """The actions in their order, without their arguments."""
        steps = (step for step, support in self._supported(entry) if support.share >= _LEAST_SHOWN)
        named = [
            action_of_step(s) or _SAID_AS[s.kind]
            for s in steps
            if not s.branch and s.kind != "tell"
        ]
        title = f"Past task: {one_line(entry.general.task, 160)}"
        return (
            f"{title}\nSteps: {one_line(', then '.join(dict.fromkeys(named)), 400)}"
            if named
            else title
        )

    @staticmethod
    def _supported(entry: Entry) -> list[tuple[Step, Support]]:
        return list(zip(entry.general.steps, supports(entry.general), strict=True))

    @staticmethod
    def _when(entry: Entry, detail: Detail) -> list[str]:
        when = entry.general.when
        return [f"When: {one_line(when, detail.task * 2 // 3)}"] if when and detail.aside else []

    def _steps(
        self, entry: Entry, shown: Sequence[tuple[Step, Support]], detail: Detail, thoughts: bool
    ) -> list[str]:
        if not detail.aside:
            needed = {source.action for step, _ in shown for source in step.sources}
            branch = next((step for step, _ in shown if step.branch), None)
            shown = [
                (step, support)
                for step, support in shown
                if step is branch
                or (not step.branch and (support.share >= _LEAST_SHOWN or step.tool in needed))
            ]
        writer = StepWriter(
            [step for step, _ in shown],
            self.told,
            self.called,
            max(80, detail.line),
            entry.general.steps,
        )
        lines = []
        for index, (step, support) in enumerate(shown):
            why = thoughts and step.thought and detail.aside
            reason = f" Why: {one_line(step.thought, detail.aside)}" if why else ""
            lines.append(writer.line(index, support) + reason)
        return ends(lines, detail.lines)
