"""Model-written runs, and ways to spoil their units."""

from legomem_core.extract.by_rules import extract_by_rules
from tests.ingest.logs import call, calling, result, trajectory_of


def run_of(*turns, task=None):
    """A turn is the user's ("> ..."), the agent's, or (tool, arguments, result[, role])."""
    messages = []
    for number, turn in enumerate(turns):
        if isinstance(turn, str):
            role = "user" if turn.startswith("> ") else "assistant"
            messages.append({"role": role, "content": turn.removeprefix("> ")})
        else:
            tool, arguments, said, *role = turn
            made = calling(call(str(number), tool, **arguments), name="".join(role))
            messages += [made, result(str(number), said)]
    return trajectory_of(*messages, task=task)


SHOP = run_of(
    "> Hi! I'd like to cancel my lamp order.",
    "Could you please provide your order number?",
    "> It is 71.",
    ("get_order", {"order": 17}, "Error: no such order"),
    ("get_order", {"order": 71}, {"item": "lamp", "state": "pending"}),
    "The lamp has not shipped. Shall I cancel it?",
    "> Yes.",
    ("cancel_order", {"order": 71, "refund": {"to": "voucher"}}, "Cancelled."),
    "The lamp order is cancelled.",
)
UNIT = extract_by_rules(SHOP)
LOOK_UP, CANCEL = (0, 1), (1, 1)
"""The subtask and the step of each call in `UNIT`."""


def steps_of(unit):
    return [step for subtask in unit.subtasks for step in subtask.steps]


def tools_of(unit):
    return [step.tool for step in steps_of(unit) if step.tool]


def step_at(place, unit=UNIT):
    return unit.subtasks[place[0]].steps[place[1]]


def changed(record, **changes):
    return record.model_copy(update=changes)


def with_subtask(index, unit=UNIT, **changes):
    subtasks = [changed(s, **changes) if i == index else s for i, s in enumerate(unit.subtasks)]
    return changed(unit, subtasks=subtasks)


def with_steps(place, *steps, unit=UNIT):
    """These steps instead of the one at `place`."""
    before = unit.subtasks[place[0]].steps
    return with_subtask(
        place[0], unit, steps=[*before[: place[1]], *steps, *before[place[1] + 1 :]]
    )


def with_step(place, unit=UNIT, **changes):
    return with_steps(place, changed(step_at(place, unit), **changes), unit=unit)
