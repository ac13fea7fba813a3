"""Roles, tools and steps that a unit should have."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from legomem_core.checks.unit_texts import all_steps, kept_subtasks
from legomem_core.extract.moves import Reading
from legomem_core.records.flag import Flag, flag_key
from legomem_core.records.unit import Subtask, Unit
from legomem_core.text.sentences import capitalised

Known = Mapping[str, Collection[str]]
"""The tools of each role."""


def role_flags(unit: Unit, readings: Sequence[Reading], known: Known) -> Iterator[Flag]:
    roles = {*known, *(role for reading in readings for role in reading.trajectory.roles)}
    roles |= {event.to for reading in readings for event in reading.events if event.to}
    for subtask, place in kept_subtasks(unit):
        if roles and subtask.agent not in roles:
            yield Flag(
                key=flag_key("unknown-role", subtask.id, subtask.agent),
                kind="unknown-role",
                severity="medium",
                message=f"{capitalised(place.name)} is for the role '{subtask.agent}', which no "
                "run has, so no agent would be given it.",
                subtask=subtask.id,
                origin=next((origin for step in subtask.steps for origin in step.origins), None),
                quotes=[subtask.agent] if subtask.agent else [],
                fix="Use the run's role" if role_in_run(subtask, readings) else "",
            )


def role_in_run(subtask: Subtask, readings: Sequence[Reading]) -> str:
    """Who took the subtask's steps. Empty unless the sources leave no doubt."""
    origins = {(o.trajectory, o.event) for step in subtask.steps for o in step.origins}
    tools = {step.tool for step in subtask.steps}
    events = [(r.trajectory.id, i, e) for r in readings for i, e in enumerate(r.events)]
    roles = {event.role for source, i, event in events if (source, i) in origins}
    roles = roles or {e.role for _, _, e in events if e.kind == "call" and e.tool in tools}
    return roles.pop() if len(roles) == 1 else ""


def tool_flags(unit: Unit, readings: Sequence[Reading], known: Known) -> Iterator[Flag]:
    tools = {tool for of_role in known.values() for tool in of_role}
    tools |= {call.tool for reading in readings for call in reading.calls.values()}
    if not known and not readings:
        return
    for subtask, step, place in all_steps(unit):
        if step.kind == "call" and not subtask.rejected and step.tool not in tools:
            tools.add(step.tool)
            yield Flag(
                key=flag_key("unknown-tool", step.tool),
                kind="unknown-tool",
                severity="medium",
                message=f"{capitalised(place.name)} uses the tool '{step.tool}', which no run has.",
                subtask=subtask.id,
                step=place.step,
                quotes=[step.tool] if step.tool else [],
            )


def step_flags(unit: Unit, readings: Sequence[Reading]) -> Iterator[Flag]:
    """A plan alone is right for a run in which no call worked."""
    worked = [any(r.is_work(i) and not r.failed(i) for i in r.calls) for r in readings]
    if any(subtask.steps for subtask in unit.kept_subtasks):
        if worked and all(worked) and not any(p.step.kind == "call" for p in all_steps(unit)):
            problem = "The unit has no call, although its run called tools."
            yield Flag(key="no-steps", kind="no-steps", severity="high", message=problem)
        empty = (kept for kept in kept_subtasks(unit) if not kept[0].steps)
        for subtask, place in empty:
            yield Flag(
                key=flag_key("no-steps", subtask.id),
                kind="no-steps",
                severity="medium",
                message=f"{capitalised(place.name)} has no steps.",
                subtask=subtask.id,
                fix="Remove the empty subtask",
            )
        return
    if worked and all(worked):
        problem = "The unit has no steps, although its run called tools."
    elif unit.kept_subtasks or not any(line.strip() for line in unit.plan):
        problem = "The unit has no steps at all."
    else:
        return
    yield Flag(key="no-steps", kind="no-steps", severity="high", message=problem)
