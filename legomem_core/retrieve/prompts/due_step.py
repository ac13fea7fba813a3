"""The step of a procedure that is due, with the values that the run's results have given.

Told at the start to take the first item, a small model takes the one that it read last, and it
stops after one item of several. As with a request's values, a slot is filled only without doubt.
"""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

from legomem_core.extract.tools.general_tools import action_of_step
from legomem_core.extract.values.provenance import listed_in
from legomem_core.extract.values.slot_filling import Told
from legomem_core.records.unit import Step, ValueSource
from legomem_core.retrieve.conversation import MadeCall

_LONGEST_VALUE = 100
"""A result's prose must not come back with the voice of memory."""
_MOST_ITEMS = 50


def due_step(
    steps: Sequence[Step], made: Sequence[MadeCall], told: Told
) -> tuple[int, Step] | None:
    """Its place, and the step as one call. None unless the run is following these steps."""
    calls = {i: step for i, step in enumerate(steps) if step.kind == "call" and not step.branch}
    if not made or not {call.action for call in made} <= set(map(action_of_step, calls.values())):
        return None
    for index, step in calls.items():
        own = [call.arguments for call in made if call.action == action_of_step(step)]
        if own and not step.each:
            continue
        values = _values(step, made, told)
        if not all(values.values()):  # a look-up found nothing
            return None
        if not step.each or 1 < prod(map(len, values.values())) <= _MOST_ITEMS:
            for chosen in product(*values.values()):
                filled = dict(zip(values, chosen, strict=True))
                if not any(_is_made(filled, arguments) for arguments in own):
                    update = {"arguments": step.arguments | filled, "each": False}
                    return index, step.model_copy(update=update)
        elif not own:
            only = {name: found[0] for name, found in values.items() if len(found) == 1}
            return index, step.model_copy(update={"arguments": step.arguments | only})
    return None


def is_finished(steps: Sequence[Step], made: Sequence[MadeCall], told: Told) -> bool:
    """Every step is taken, and one for each item has had all of them."""
    calls = [step for step in steps if step.kind == "call" and not step.branch]
    if set(map(action_of_step, calls)) != {call.action for call in made}:
        return False
    counted = (any(s.item == "every" for s in step.sources) for step in calls if step.each)
    changed = any(step.effect == "changes" for step in calls)
    return changed and all(counted) and not due_step(steps, made, told)


def _is_made(filled: dict[str, Any], arguments: dict[str, Any]) -> bool:
    return all(str(arguments.get(n)).lower() == str(value).lower() for n, value in filled.items())


def _values(step: Step, made: Sequence[MadeCall], told: Told) -> dict[str, list[Any]]:
    """By argument, where they are known. Only a step for each item can have several."""
    found: dict[str, list[Any]] = {}
    for slot in reversed(step.sources):  # of an argument's two sources, the first counts
        if slot.argument in step.arguments or slot.note or not slot.argument.isidentifier():
            continue
        found.pop(slot.argument, None)
        if slot.kind == "result" and (values := _from_results(slot, step.each, made)) is not None:
            found[slot.argument] = values
        elif (slot.kind, slot.holds, slot.item) == ("request", "name", "every") and told.names:
            found[slot.argument] = told.names
    return found


def _from_results(slot: ValueSource, each: bool, made: Sequence[MadeCall]) -> list[Any] | None:
    results = [listed_in(call.result, slot.field) for call in made if call.action == slot.action]
    if not results or any(len(str(value)) > _LONGEST_VALUE for value in results[-1]):
        return None
    latest = list(dict.fromkeys(results[-1]))
    if each and len(results) > 1 and all(len(result) == 1 for result in results):
        return list(dict.fromkeys(result[0] for result in results))
    if len(latest) <= 1 or (each and slot.item == "every"):
        return latest
    return {"first": results[-1][:1], "last": results[-1][-1:]}.get(slot.item)
