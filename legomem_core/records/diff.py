"""What differs between two units."""

from collections.abc import Sequence
from difflib import unified_diff

from legomem_core.records.strings import counted
from legomem_core.records.unit import Step, Unit, UnitKind, ValueSource

TASK_LABELS: dict[UnitKind, str] = {
    "run": "Task",
    "skill": "Title",
    "pitfall": "What goes wrong",
    "rule": "Rule",
}
_NAMED = 5


def unit_lines(unit: Unit) -> list[str]:
    """Everything that a curator can change, a labelled line each."""
    lines = [f"{TASK_LABELS[unit.kind]}: {unit.task}", f"Status: {unit.status}"]
    lines += _labelled({"When": unit.when, "Given": str(unit.pin or "")})
    lines += [f"Resolution: {unit.resolution}", *(f"Plan: {step}" for step in unit.plan)]
    for subtask in unit.subtasks:
        mark = " (rejected)" if subtask.rejected else ""
        lines.append(f"Subtask for {subtask.agent}{mark}: {subtask.description}")
        for step in subtask.steps:
            lines += _skill_step_lines(step) if unit.kind == "skill" else _step_lines(step)
        lines += _labelled({"  Found": subtask.observations})
    many = counted(len(unit.sources), "run")
    return lines + _labelled(
        {
            "Answer": unit.answer,
            "Remedy" if unit.kind == "pitfall" else "Reflections": unit.reflections,
            "Sources": ", ".join(unit.sources) if unit.kind == "run" else many,
            "Tags": ", ".join(unit.tags),
            "Keywords": ", ".join(unit.keywords),
            "Context": unit.context,
            "Links": ", ".join(f"{link.kind} {link.unit}" for link in unit.links),
            "Scope": unit.scope,
            "Type": unit.type,
            "Authority": f"{unit.authority} {unit.vouched_by}".rstrip(),
            "Notes": unit.notes,
            "Dismissed flags": ", ".join(unit.dismissed),
        }
    )


def compared_lines(before: Unit, after: Unit) -> tuple[list[str], list[str]]:
    """A skill may have thousands of runs and wordings, so only those that differ are named."""
    return (
        unit_lines(before) + _only_in(before, after, "Dropped"),
        unit_lines(after) + _only_in(after, before, "New"),
    )


def diff_text(before: Unit, after: Unit) -> str:
    lines = list(unified_diff(*compared_lines(before, after), n=0, lineterm=""))
    return "\n".join(line for line in lines[2:] if not line.startswith("@@"))


def _step_lines(step: Step) -> list[str]:
    return _labelled(
        {
            "  Thought": step.thought,
            "  Step": step.action,
            f"  Effect of {step.tool}": step.effect or "",
            f"  Values of {step.tool}": "; ".join(f"{s.argument} {s}" for s in step.sources),
            "  Observation": step.observation,
        }
    )


def _skill_step_lines(step: Step) -> list[str]:
    name = f"{step.tool} {step.command}".strip() or step.kind
    label = f"  {'Exception' if step.branch else 'Step'}{', for each item' * step.each}"
    runs = {origin.trajectory for origin in step.origins}
    slots = (source for source in step.sources if source.argument not in step.arguments)
    return [
        *_labelled({"  Thought": step.thought, label: step.action}),
        *_labelled({"  Command": step.command, f"  Effect of {name}": step.effect or ""}),
        *(f"  Slot {slot.argument} of {name}: {_slot(slot)}" for slot in slots),
        *_labelled({f"  Support of {name}": counted(len(runs), "run") if runs else ""}),
    ]


def _slot(source: ValueSource) -> str:
    form = f", written like {source.form}" * bool(source.form)
    choices = f", such as {' or '.join(source.choices)}" * bool(source.choices)
    return source.note or f"{source}{form}{choices}"


def _only_in(unit: Unit, other: Unit, word: str) -> list[str]:
    if unit.kind == "run":
        return []
    runs, wordings = set(other.sources), {wording.text for wording in other.wordings}
    own_wordings = [f"“{w.text}”" for w in unit.wordings if w.text not in wordings]
    return _labelled(
        {
            f"{word} runs": _some([run for run in unit.sources if run not in runs]),
            f"{word} requests to find it by": _some(own_wordings),
        }
    )


def _some(items: Sequence[str]) -> str:
    return ", ".join(items[:_NAMED]) + f" and {len(items) - _NAMED:,} more" * (len(items) > _NAMED)


def _labelled(values: dict[str, str]) -> list[str]:
    return [f"{label}: {value}" for label, value in values.items() if value]
