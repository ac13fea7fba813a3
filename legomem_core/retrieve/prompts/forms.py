"""The wordings of a unit other than the usual: an outline, a general script, every step."""

from collections.abc import Callable
from dataclasses import replace

from legomem_core.records.recall import Form
from legomem_core.records.strings import as_reply, one_line
from legomem_core.records.unit import Step, Subtask, Unit
from legomem_core.retrieve.prompts.render import (
    Detail,
    ends,
    render_step,
    render_subtask,
    render_unit,
)
from legomem_core.text.particulars import generalised


def _unit_outline(unit: Unit, detail: Detail, thoughts: bool) -> str:
    return render_unit(unit, replace(detail, aside=0), thoughts)


def _subtask_outline(subtask: Subtask, detail: Detail, thoughts: bool) -> str:
    used = list(dict.fromkeys(step.tool or step.kind for step in subtask.steps))
    title = f"Past subtask: {one_line(subtask.description, detail.task)}"
    return f"{title}\n{as_reply({'tools': ends(used, detail.lines)})}" if used else title


def _unit_script(unit: Unit, detail: Detail, thoughts: bool) -> str:
    general = {
        "task": generalised(unit.task),
        "plan": list(map(_general_line, unit.plan)),
        "subtasks": list(map(_general_subtask, unit.subtasks)),
        "answer": generalised(unit.answer),
        "reflections": generalised(unit.reflections),
    }
    return render_unit(unit.model_copy(update=general), detail, thoughts)


def _subtask_script(subtask: Subtask, detail: Detail, thoughts: bool) -> str:
    return render_subtask(_general_subtask(subtask), detail, thoughts)


def _unit_steps(unit: Unit, detail: Detail, thoughts: bool) -> str:
    lines = []
    for subtask in unit.kept_subtasks:
        lines.append(
            f"Subtasks: {one_line(f'{subtask.agent}: {subtask.description}', detail.line)}"
        )
        lines += [render_step(step, detail, thoughts) for step in subtask.steps]
    return "\n".join([render_unit(unit, detail, thoughts), *ends(lines, detail.lines)])


def _general_line(line: str) -> str:
    """The role that opens a line of a plan is no particular, whatever it is called."""
    role, colon, step = line.partition(": ")
    return role + colon + generalised(step) if colon and " " not in role else generalised(line)


def _general_subtask(subtask: Subtask) -> Subtask:
    """Calls that differ only in their values are one step of a script."""
    steps = {step.action: step for step in map(_general_step, subtask.steps)}
    general = {"description": generalised(subtask.description), "steps": list(steps.values())}
    return subtask.model_copy(update=general | {"observations": ""})


def _general_step(step: Step) -> Step:
    slots = {name: f"<{name}>" for name in step.arguments}
    thought, text = generalised(step.thought), generalised(step.text)
    return Step(kind=step.kind, thought=thought, tool=step.tool, arguments=slots, text=text)


UNIT_FORMS: dict[Form, Callable[[Unit, Detail, bool], str]] = {
    "usual": render_unit,
    "outline": _unit_outline,
    "script": _unit_script,
    "steps": _unit_steps,
}
SUBTASK_FORMS: dict[Form, Callable[[Subtask, Detail, bool], str]] = {
    "usual": render_subtask,
    "outline": _subtask_outline,
    "script": _subtask_script,
    "steps": render_subtask,
}
