"""The automatic fix for each kind of flag that has one."""

from collections.abc import Callable, Sequence

from legomem_core.checks.flags.call_matching import SourceCall
from legomem_core.checks.flags.structure import Known, role_in_run
from legomem_core.checks.masking import mask, masked_like
from legomem_core.checks.unit_checks import NOTHING_KNOWN, Evidence, check_unit
from legomem_core.extract.tool_purpose import tool_phrase
from legomem_core.extract.tools.tool_table import ToolTable
from legomem_core.records.errors import LegomemError
from legomem_core.records.flag import Flag
from legomem_core.records.strings import digest
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Step, Subtask, Unit
from legomem_core.text.sentences import capitalised

REMOVED = "[order removed]"
_MOST_FIXES = 200

Sources = Sequence[Trajectory]


def apply_fix(unit: Unit, flag: Flag, sources: Sources, tools: ToolTable | None = None) -> Unit:
    """`flag` has to come from this very state of the unit. A masked unit stays masked."""
    if not flag.fix or flag.kind not in _FIXES:
        raise LegomemError("This flag has no automatic fix. Edit the unit, or dismiss the flag.")
    fixed = _FIXES[flag.kind](unit, flag, Evidence(unit, sources, tools))
    if flag.kind not in ("invented-call", "changed-argument", "missing-change"):
        return fixed
    return masked_like(unit, fixed, sources)


def fix_all(
    unit: Unit,
    kind: str,
    sources: Sources,
    known: Known = NOTHING_KNOWN,
    tools: ToolTable | None = None,
) -> Unit:
    """Fix each flag of one kind, checking anew in between, since a fix moves steps."""
    for _ in range(_MOST_FIXES):
        flags = (f for f in check_unit(unit, sources, known, tools) if f.kind == kind and f.fix)
        flag = next(flags, None)
        if flag is None or (fixed := apply_fix(unit, flag, sources, tools)) == unit:
            break
        unit = fixed
    return unit


def _with_subtask(unit: Unit, subtask_id: str, **changes: object) -> Unit:
    subtasks = [s.model_copy(update=changes) if s.id == subtask_id else s for s in unit.subtasks]
    return unit.model_copy(update={"subtasks": subtasks})


def _subtask(unit: Unit, flag: Flag) -> Subtask:
    found = next((subtask for subtask in unit.subtasks if subtask.id == flag.subtask), None)
    if found is None or (flag.step or 0) > max(0, len(found.steps) - 1):
        raise LegomemError("The unit has changed since it was checked. Check it again.")
    return found


def _with_step(unit: Unit, flag: Flag, replace: Callable[[Step], Step | None]) -> Unit:
    """A subtask goes with its last step."""
    steps = [replace(s) if i == flag.step else s for i, s in enumerate(_subtask(unit, flag).steps)]
    if not any(steps):
        return _without_subtask(unit, flag)
    return _with_subtask(unit, flag.subtask, steps=[step for step in steps if step])


def _source_step(flag: Flag, evidence: Evidence) -> Step | None:
    for reading in evidence.readings:
        if flag.origin and reading.trajectory.id == flag.origin.trajectory:
            return reading.call_step(flag.origin.event)
    return None


def _replace_call(unit: Unit, flag: Flag, evidence: Evidence) -> Unit:
    return _with_step(unit, flag, lambda _: _source_step(flag, evidence))


def _remove_call(unit: Unit, flag: Flag, evidence: Evidence) -> Unit:
    return _with_step(unit, flag, lambda _: None)


def _restore_arguments(unit: Unit, flag: Flag, evidence: Evidence) -> Unit:
    true = _source_step(flag, evidence)
    if true is None:
        return unit

    def restored(step: Step) -> Step:
        origins = step.origins if true.origins[0] in step.origins else true.origins
        return step.model_copy(update={"arguments": true.arguments, "origins": origins})

    return _with_step(unit, flag, restored)


def _restore_calls(unit: Unit, flag: Flag, evidence: Evidence) -> Unit:
    for call in list(evidence.matching.left_out()):
        if call.event.tool in flag.quotes:
            unit = _insert(unit, call)
    return unit


def _insert(unit: Unit, call: SourceCall) -> Unit:
    """Beside the step that was next to it in the run; failing that, as a subtask of its own."""
    step, role = call.reading.call_step(call.position), call.event.role
    before = [(0, 0, 0)]
    for number, subtask in enumerate(unit.subtasks, 1):
        for index, neighbour in enumerate(subtask.steps, 1):
            origins = (o for o in neighbour.origins if o.trajectory == call.origin.trajectory)
            before += [(o.event, number, index) for o in origins if o.event < call.position]
    event, number, index = max(before)
    between = call.reading.events[event : call.position]
    if number and not any(e.kind == "delegation" for e in between):
        subtask = unit.subtasks[number - 1]
        last = subtask.steps[index - 1]
        belongs = (
            index < len(subtask.steps) or last.kind in ("ask", "confirm") or last.tool == step.tool
        )
        if belongs and subtask.agent == role and not subtask.rejected:
            steps = [*subtask.steps[:index], step, *subtask.steps[index:]]
            return _with_subtask(unit, subtask.id, steps=steps)
    delegated = [e.text for e in between if e.kind == "delegation" and e.to == role]
    following = unit.subtasks[number : number + 1]
    if following and _continues(following[0], call):
        return _with_subtask(unit, following[0].id, steps=[step, *following[0].steps])
    added = Subtask(
        id=f"{unit.id}.{digest(f'{call.origin} {[s.id for s in unit.subtasks]}')[:6]}",
        agent=role,
        description=delegated[-1] if delegated else capitalised(tool_phrase(step.tool)),
        steps=[step],
    )
    subtasks = [*unit.subtasks[:number], added, *unit.subtasks[number:]]
    return unit.model_copy(update={"subtasks": subtasks})


def _continues(subtask: Subtask, call: SourceCall) -> bool:
    """Whether the subtask is what remains of the one that the call was taken from."""
    rest = (
        not subtask.steps
        or subtask.steps[0].kind == "tell"
        or subtask.steps[0].tool == call.event.tool
    )
    return rest and subtask.agent == call.event.role and not subtask.rejected


def _rewrite_plan(unit: Unit, flag: Flag, evidence: Evidence) -> Unit:
    subtasks = [subtask for subtask in unit.kept_subtasks if subtask.steps]
    team = len({s.agent for s in subtasks}) > 1 or any(
        len(source.roles) > 1 for source in evidence.sources
    )
    plan = [f"{s.agent}: {s.description}" if team else s.description for s in subtasks]
    return unit.model_copy(update={"plan": plan})


def _restore_role(unit: Unit, flag: Flag, evidence: Evidence) -> Unit:
    subtask = _subtask(unit, flag)
    role = role_in_run(subtask, evidence.readings)
    return _with_subtask(unit, subtask.id, agent=role or subtask.agent)


def _without_subtask(unit: Unit, flag: Flag) -> Unit:
    return unit.model_copy(update={"subtasks": [s for s in unit.subtasks if s.id != flag.subtask]})


def _remove_orders(unit: Unit, flag: Flag, evidence: Evidence) -> Unit:
    def cleaned(text: str) -> str:
        for order in flag.quotes:
            text = text.replace(order, REMOVED)
        return text

    for subtask in unit.subtasks:
        steps = [
            s.model_copy(update={"observation": cleaned(s.observation)}) for s in subtask.steps
        ]
        unit = _with_subtask(
            unit, subtask.id, steps=steps, observations=cleaned(subtask.observations)
        )
    return unit


_FIXES: dict[str, Callable[[Unit, Flag, Evidence], Unit]] = {
    "invented-call": _replace_call,
    "changed-argument": _restore_arguments,
    "failed-call": _remove_call,
    "missing-change": _restore_calls,
    "plan-mismatch": _rewrite_plan,
    "unknown-role": _restore_role,
    "no-steps": lambda unit, flag, _: _without_subtask(unit, flag),
    "orders": _remove_orders,
    "personal-data": lambda unit, _, evidence: mask(unit, evidence.sources),
    "secret": lambda unit, _, evidence: mask(unit, evidence.sources, ["SECRET"]),
}
