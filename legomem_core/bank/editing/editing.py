"""Changes to the shape of a unit. Each returns a new unit and stores nothing."""

import re
import uuid
from collections.abc import Sequence
from typing import Any, TypeVar

from legomem_core.bank.editing.three_way import KeepsMine, Sides, ThreeWay
from legomem_core.extract.skills.alignment import plan_of
from legomem_core.records.base import new_id
from legomem_core.records.unit import Step, Subtask, Unit
from legomem_core.text.plan_lines import plan_lines

Item = TypeVar("Item")


def blank_unit(unit_id: str = "") -> Unit:
    return Unit(id=unit_id or new_id("u"), task="", made_by="curator")


def moved(items: Sequence[Item], place: int, by: int) -> list[Item]:
    result = list(items)
    result.insert(max(0, place + by), result.pop(place))
    return result


def without(items: Sequence[Item], place: int) -> list[Item]:
    return [*items[:place], *items[place + 1 :]]


def with_subtasks(unit: Unit, subtasks: Sequence[Subtask]) -> Unit:
    return unit.model_copy(update={"subtasks": list(subtasks)})


def change_subtask(unit: Unit, place: int, **fields: Any) -> Unit:
    subtasks = list(unit.subtasks)
    subtasks[place] = subtasks[place].model_copy(update=fields)
    return with_subtasks(unit, subtasks)


def change_step(unit: Unit, place: int, step: int, **fields: Any) -> Unit:
    steps = list(unit.subtasks[place].steps)
    if fields.get("tool", steps[step].tool) != steps[step].tool:
        fields = {"effect": None, **fields}  # it was the other tool's
    steps[step] = steps[step].model_copy(update=fields)
    return change_subtask(unit, place, steps=steps)


def add_subtask(unit: Unit) -> Unit:
    agent = unit.subtasks[-1].agent if unit.subtasks else ""
    added = Subtask(id=_new_subtask_id(unit), agent=agent, description="")
    return with_subtasks(unit, [*unit.subtasks, added])


def split_subtask(unit: Unit, place: int, step: int) -> Unit:
    """The steps from `step` on become the next subtask. The first part keeps the id."""
    whole = unit.subtasks[place]
    first = whole.model_copy(update={"steps": whole.steps[:step], "observations": ""})
    second = whole.model_copy(update={"id": _new_subtask_id(unit), "steps": whole.steps[step:]})
    return with_subtasks(unit, [*unit.subtasks[:place], first, second, *unit.subtasks[place + 1 :]])


def merge_subtasks(unit: Unit, place: int) -> Unit:
    """Join a subtask with the next. The first gives the id and the role."""
    first, second = unit.subtasks[place : place + 2]
    return change_subtask(
        with_subtasks(unit, without(unit.subtasks, place + 1)),
        place,
        description=_joined(first.description, second.description, "; "),
        steps=first.steps + second.steps,
        observations=_joined(first.observations, second.observations),
    )


def split_step(unit: Unit, place: int, step: int) -> Unit:
    """Two steps from one: what was said is cut in half by its lines or sentences, if it can be."""
    steps = list(unit.subtasks[place].steps)
    whole = steps[step]
    opening, rest = _halves(whole.text)
    steps[step : step + 1] = [
        whole.model_copy(update={"text": opening, "observation": ""}),
        whole.model_copy(update={"text": rest, "thought": ""}),
    ]
    return change_subtask(unit, place, steps=steps)


def can_merge_steps(first: Step, second: Step) -> bool:
    """Two things said can be one, and so can two calls of one tool."""
    if "call" in (first.kind, second.kind):
        return first.kind == second.kind and first.tool == second.tool
    return True


def merge_steps(unit: Unit, place: int, step: int) -> Unit:
    """Join a step with the next. Where both have an argument, the first one's value stays."""
    steps = unit.subtasks[place].steps
    first, second = steps[step : step + 2]
    # An event's position holds only in the run of the step's first origin.
    one_run = len({origin.trajectory for origin in first.origins + second.origins}) == 1
    named = {source.argument for source in first.sources}
    added = [s for s in second.sources if s.argument not in named and one_run]
    return change_step(
        change_subtask(unit, place, steps=without(steps, step + 1)),
        place,
        step,
        thought=_joined(first.thought, second.thought),
        text=_joined(first.text, second.text),
        arguments=second.arguments | first.arguments,
        sources=[*first.sources, *added],
        observation=_joined(first.observation, second.observation),
        origins=list(dict.fromkeys(first.origins + second.origins)),
    )


def with_plan_in_step(before: Unit, edited: Unit) -> Unit:
    """Reword the untouched plan lines of changed subtasks, or the old text lives on in them."""
    if before.kind == "skill" and edited.plan == before.plan == plan_of(before.steps):
        return edited.model_copy(update={"plan": plan_of(edited.steps)})
    lines, now = plan_lines(before), {subtask.id: subtask for subtask in edited.subtasks}
    plan = list(edited.plan)
    for old in before.subtasks:
        if old.id in lines and old.id in now and (line := before.plan[lines[old.id]]) in plan:
            kept_place = plan[lines[old.id] : lines[old.id] + 1] == [line]
            place = lines[old.id] if kept_place else plan.index(line)
            plan[place] = _reworded(line, old, now[old.id])
    return edited.model_copy(update={"plan": plan})


def _reworded(line: str, old: Subtask, new: Subtask) -> str:
    step = line.removeprefix(f"{old.agent}: ")
    opening = f"{new.agent}: " if step != line else ""
    was, now, said = (
        set(re.findall(r"\w+", t.casefold())) for t in (old.description, new.description, step)
    )
    outdated = (was - now) & said or (was == said != now)
    return opening + (new.description if outdated else step)


def on_top_of(
    theirs: Unit, mine: Unit, base: Unit, keeps_mine: KeepsMine = lambda conflict: True
) -> Unit:
    """Their unit with what I changed since `base`. `keeps_mine` settles each conflict."""
    return ThreeWay(keeps_mine).unit(Sides(base, mine, theirs))


def _new_subtask_id(unit: Unit) -> str:
    """Random, so that the id of a removed subtask never comes to mean another."""
    return f"{unit.id}.{uuid.uuid4().hex[:6]}"


def _joined(first: str, second: str, between: str = "\n") -> str:
    return between.join(dict.fromkeys(filter(None, (first, second))))


def _halves(text: str) -> tuple[str, str]:
    for mark in ("\n", ". ", "? "):
        pieces = text.split(mark)
        if len(pieces) > 1:
            middle = len(pieces) // 2
            return mark.join(pieces[:middle]) + mark.strip(), mark.join(pieces[middle:])
    return text, text
