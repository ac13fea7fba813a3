"""The texts of a unit."""

from collections.abc import Iterator
from typing import NamedTuple

from legomem_core.records.strings import compact_json
from legomem_core.records.unit import Step, Subtask, Unit


class Place(NamedTuple):
    name: str
    """As a sentence would name it."""
    subtask: str = ""
    step: int | None = None


class PlacedStep(NamedTuple):
    subtask: Subtask
    step: Step
    place: Place


def kept_subtasks(unit: Unit) -> Iterator[tuple[Subtask, Place]]:
    for number, subtask in enumerate(unit.subtasks, 1):
        if not subtask.rejected:
            yield subtask, Place(f"subtask {number}", subtask.id)


def all_steps(unit: Unit) -> Iterator[PlacedStep]:
    """Those of rejected subtasks too."""
    for number, subtask in enumerate(unit.subtasks, 1):
        for index, step in enumerate(subtask.steps):
            place = Place(f"step {index + 1} of subtask {number}", subtask.id, index)
            yield PlacedStep(subtask, step, place)


def taught_texts(unit: Unit) -> Iterator[tuple[Place, str]]:
    """All that could reach an agent."""
    yield Place("the task"), unit.task
    if unit.when:
        yield Place("the line on when to use it"), unit.when
    yield Place("the plan"), "\n".join(unit.plan)
    for subtask, place in kept_subtasks(unit):
        yield place, f"{subtask.description}\n{subtask.observations}"
    for subtask, step, place in all_steps(unit):
        if not subtask.rejected:
            yield place, step_text(step)
    yield Place("the answer"), unit.answer
    yield Place("the reflections"), unit.reflections


def step_text(step: Step) -> str:
    said = [step.thought, compact_json(step.arguments), step.text, step.observation]
    slots = (
        text for source in step.sources for text in (*source.choices, source.note, source.form)
    )
    return "\n".join([*said, *filter(None, slots)] if step.is_general else said)
