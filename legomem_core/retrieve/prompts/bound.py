"""Skills and units as prompt text that is bound to this task, and holds no other run's values."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from legomem_core.extract.skills.named_look_ups import Supported, with_named_look_ups
from legomem_core.extract.skills.narrowing import narrowed, usages_for, without_items
from legomem_core.extract.skills.step_sentences import USUAL, StepWriter
from legomem_core.extract.skills.titles import phrase_of
from legomem_core.extract.tools.general_tools import action_of_step
from legomem_core.extract.values.slot_filling import Told
from legomem_core.records.strings import one_line
from legomem_core.records.unit import Step, Unit
from legomem_core.retrieve.conversation import MadeCall
from legomem_core.retrieve.index.partition import Entry
from legomem_core.retrieve.prompts.due_step import due_step, is_finished
from legomem_core.retrieve.prompts.render import Detail, ends, render_unit
from legomem_core.text.outline import has_condition

TASKS_HEADER = "Similar tasks solved before. Follow what fits your task, with its own values."
SUBTASKS_HEADER = (
    "Similar subtasks solved before. Follow what fits your subtask, with its own values."
)
LONE_HEADER = (
    "Similar tasks solved before. Follow the steps of the one that fits, in order. Where the user "
    "says otherwise, the user is right. Never make up an id or an address."
)
DUE = "due now"
FINISHED = "Steps: all are taken. Past runs were done at this point, and changed nothing more."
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
    request: str = ""
    made: Sequence[MadeCall] = ()
    team: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The tools of each agent."""

    def knows_request(self, entry: Entry) -> bool:
        """Whether some of a skill's runs had a request with this one's outline."""
        return bool(usages_for(entry.general, self.request))

    def plan(self, entry: Entry, detail: Detail) -> str:
        """For the orchestrator."""
        unit = entry.general
        title, *rest = render_unit(self._with_agents(unit), detail, self.thoughts).split("\n")
        branches = [i for i, step in enumerate(unit.steps) if step.branch and step.kind != "call"]
        writer = StepWriter(unit.steps, limit=detail.line)
        exceptions = map(writer.line, branches if detail.aside else branches[:1])
        return "\n".join([title, *self._when(entry, detail), *rest, *exceptions])

    def subtask(self, entry: Entry, detail: Detail, tools: Collection[str] | None = None) -> str:
        """With `tools`, only the steps that call one of them."""
        subtask = next(s for s in entry.general.subtasks if s.id == entry.id)
        own = [p for p in entry.supported[entry.id] if tools is None or p[0].tool in tools]
        shown = with_named_look_ups(entry.general, own, self.request, self.called)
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

    def _with_agents(self, unit: Unit) -> Unit:
        """A lone agent's plan names no agent, so each line gets the one that has its tool."""
        if any(line.partition(":")[0] in self.team for line in unit.plan):
            return unit
        owners = [
            (phrase_of(step).casefold(), agent)
            for step in unit.steps
            for agent, tools in self.team.items()
            if step.tool in tools
        ]

        def named(line: str) -> str:
            opening = [(said, agent) for said, agent in owners if line.casefold().startswith(said)]
            return f"{max(opening)[1]}: {line}" if opening else line

        return unit.model_copy(update={"plan": list(map(named, unit.plan))})

    def _supported(self, entry: Entry) -> Supported:
        every = [pair for own in entry.supported.values() for pair in own]
        return with_named_look_ups(entry.general, every, self.request, self.called)

    @staticmethod
    def _when(entry: Entry, detail: Detail) -> list[str]:
        when = entry.general.when
        return [f"When: {one_line(when, detail.task * 2 // 3)}"] if when and detail.aside else []

    def _steps(self, entry: Entry, shown: Supported, detail: Detail, thoughts: bool) -> list[str]:
        if not detail.aside:
            needed = {source.action for step, _ in shown for source in step.sources}
            branch = next((step for step, _ in shown if step.branch), None)
            shown = [
                (step, support)
                for step, support in shown
                if step is branch
                or (not step.branch and (support.share >= _LEAST_SHOWN or step.tool in needed))
            ]
        usages = usages_for(entry.general, self.request)
        steps = [narrowed(step, usages, self.request) for step, _ in shown]
        writer = StepWriter(
            steps,
            self.told,
            self.called,
            max(80, detail.line),
            entry.general.steps,
            bool(usages),
        )
        lines = []
        for index, (step, support) in enumerate(shown):
            why = thoughts and step.thought and detail.aside
            reason = f" Why: {one_line(step.thought, detail.aside)}" if why else ""
            lines.append(writer.line(index, support) + reason)
        if due := due_step(
            steps if usages else list(map(without_items, steps)), self.made, self.told
        ):
            index, step = due
            usual = bool(usages.get(action_of_step(step))) or shown[index][1].share >= USUAL
            bound = replace(writer, steps=[*steps[:index], step, *steps[index + 1 :]])
            lines[index] = bound.labelled(index, DUE + self._proviso(step, steps, usual))
        elif usages and self._has_finished(steps):
            lines.append(FINISHED)
        return ends(lines, detail.lines)

    def _proviso(self, due: Step, steps: Sequence[Step], usual: bool) -> str:
        if any(step.effect == "changes" and action_of_step(step) in self.called for step in steps):
            return ", so the task is not done yet" if usual else ", if needed"
        if due.effect != "reads" and has_condition(self.request):
            return ", but only if the results meet the condition in the task"
        return "" if usual else ", if needed"

    def _has_finished(self, steps: Sequence[Step]) -> bool:
        return not has_condition(self.request) and is_finished(steps, self.made, self.told)
