"""Units as prompt text, in the shape of the reply that is wanted, at several lengths."""

from dataclasses import dataclass
from typing import Any

from legomem_core.records.strings import as_reply, one_line
from legomem_core.records.unit import Step, Subtask, Unit
from legomem_core.text.plan_lines import plan_lines

TASKS_HEADER = (
    "Similar tasks solved before. Their names, dates and values are only examples:"
    " use those of your own task."
)
SUBTASKS_HEADER = (
    "Similar subtasks solved before. Their names, dates and values are only examples:"
    " use those of your own subtask."
)
DISCREET = " Neither state nor presuppose any detail of them."
CITE = ' Put the labels of those that you use in "used".'


@dataclass(frozen=True)
class Detail:
    """Limits in characters, but for `lines`. 0 leaves the field out."""

    task: int
    line: int
    lines: int
    aside: int
    observation: int


DETAILS = [
    Detail(task=1000, line=400, lines=20, aside=300, observation=100),
    Detail(task=500, line=240, lines=12, aside=160, observation=60),
    Detail(task=300, line=200, lines=10, aside=0, observation=0),
    Detail(task=240, line=130, lines=8, aside=0, observation=0),
    Detail(task=180, line=90, lines=6, aside=0, observation=0),
    Detail(task=120, line=60, lines=4, aside=0, observation=0),
    Detail(task=80, line=40, lines=2, aside=0, observation=0),
]
BARE = 2
"""The level that has only the task and the plan or the calls. Later ones cut into those."""


def render_unit(unit: Unit, detail: Detail, thoughts: bool) -> str:
    lines = [f"Past task: {one_line(unit.task, detail.task)}"]
    plan, unplanned = _plan_and_rest(unit)
    if plan:
        lines.append(as_reply({"plan": _listed(plan, detail)}))
    if unplanned and detail.aside:
        lines.append(f"Subtasks: {'; '.join(_listed(unplanned, detail))}")
    if unit.resolution != "done":
        # Why a request was refused is the lesson; any other answer would only be copied.
        refused = unit.resolution != "answered" and unit.answer and detail.aside
        why = f". {one_line(unit.answer, detail.aside)}" if refused else ""
        lines.append(f"Outcome: {unit.resolution}{why}")
    if thoughts and unit.reflections and detail.aside:
        lines.append(f"Lesson: {one_line(unit.reflections, detail.aside)}")
    return "\n".join(lines)


def render_subtask(subtask: Subtask, detail: Detail, thoughts: bool) -> str:
    steps = [render_step(step, detail, thoughts) for step in subtask.steps]
    lines = [
        f"Past subtask: {one_line(subtask.description, detail.task)}",
        *ends(steps, detail.lines),
    ]
    ends_in_result = subtask.steps and subtask.steps[-1].observation
    if subtask.observations and detail.observation and not ends_in_result:
        lines.append(f"Result: {one_line(subtask.observations, detail.observation)}")
    return "\n".join(lines)


def ends(lines: list[str], limit: int) -> list[str]:
    """The first and the last lines: the last are usually those that act."""
    if len(lines) <= limit:
        return lines
    head = limit // 2
    return [*lines[:head], f"… {len(lines) - limit} more …", *lines[head - limit :]]


def _plan_and_rest(unit: Unit) -> tuple[list[str], list[str]]:
    """The plan without the lines of rejected subtasks, and the subtasks that it does not name.

    One that it names would add only its particulars, which a small model copies.
    """
    lines = plan_lines(unit)
    gone = {lines.get(subtask.id) for subtask in unit.subtasks if subtask.rejected}
    plan = [line for place, line in enumerate(unit.plan) if place not in gone]
    unnamed = (f"{s.agent}: {s.description}" for s in unit.kept_subtasks if s.id not in lines)
    rest = list(dict.fromkeys(unnamed))
    return (plan, rest) if plan else (rest, [])


def _listed(lines: list[str], detail: Detail) -> list[str]:
    return ends([one_line(line, detail.line) for line in lines], detail.lines)


def render_step(step: Step, detail: Detail, thoughts: bool) -> str:
    shown: dict[str, Any] = {}
    if thoughts and step.thought and detail.aside:
        shown["thought"] = one_line(step.thought, detail.aside)
    if step.kind == "call":
        shown |= {"tool": step.tool, "arguments": _brief(step.arguments, detail)}
    else:
        shown[step.kind] = one_line(step.text, detail.line)
    seen = step.observation and detail.observation
    return as_reply(shown) + (
        f" -> {one_line(step.observation, detail.observation)}" if seen else ""
    )


def _brief(value: Any, detail: Detail) -> Any:
    """Still JSON of the same shape, with long strings and lists cut."""
    if isinstance(value, dict):
        return {key: _brief(item, detail) for key, item in value.items()}
    if isinstance(value, list):
        most = max(1, detail.lines // 2)
        return [_brief(item, detail) for item in value[:most]] + ["…"] * (len(value) > most)
    if isinstance(value, str) and len(value) > detail.line:
        return value[: detail.line - 1] + "…"
    return value
