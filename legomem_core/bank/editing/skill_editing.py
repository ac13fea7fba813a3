"""Changes to a skill. Each leaves its other slots, its support and its wordings alone."""

from collections.abc import Sequence

from legomem_core.bank.editing.argument_rows import typed
from legomem_core.records.unit import Step, Unit, ValueSource


def with_title(skill: Unit, title: str) -> Unit:
    """The one subtask of a lone agent's skill is described by the title, and follows it."""
    subtasks = [
        s.model_copy(update={"description": title}) if s.description == skill.task else s
        for s in skill.subtasks
    ]
    return skill.model_copy(update={"task": title, "subtasks": subtasks})


def argument_names(step: Step) -> list[str]:
    return list(dict.fromkeys([*(source.argument for source in step.sources), *step.arguments]))


def note_on(step: Step, name: str) -> str:
    return next((source.note for source in step.sources if source.argument == name), "")


def with_constant(step: Step, name: str, text: str) -> Step:
    """The slot stays behind the constant, and holds again when `text` is empty."""
    step = with_argument(step, name)
    arguments = dict(step.arguments)
    if text.strip():
        holds = next(source.holds for source in step.sources if source.argument == name)
        like = arguments.get(name, None if holds in ("text", "number") else "")
        arguments[name] = typed(text, like)
    else:
        arguments.pop(name, None)
    return step.model_copy(update={"arguments": arguments})


def with_note(step: Step, name: str, note: str) -> Step:
    sources = [
        source.model_copy(update={"note": note.strip()}) if source.argument == name else source
        for source in with_argument(step, name).sources
    ]
    return step.model_copy(update={"sources": sources})


def with_argument(step: Step, name: str) -> Step:
    """A new argument comes from the request, until the curator says otherwise."""
    if any(source.argument == name for source in step.sources):
        return step
    added = ValueSource(argument=name, kind="request")
    return step.model_copy(update={"sources": [*step.sources, added]})


def without_argument(step: Step, name: str) -> Step:
    return step.model_copy(
        update={
            "arguments": {other: value for other, value in step.arguments.items() if other != name},
            "sources": [source for source in step.sources if source.argument != name],
        }
    )


def with_new_step(steps: Sequence[Step]) -> list[Step]:
    """It comes after the main way, and before the exceptions."""
    place = max((n for n, step in enumerate(steps, 1) if not step.branch), default=0)
    return [*steps[:place], Step(), *steps[place:]]
