"""The sources of a unit's values as the unit is now, after any edit, and without its run."""

import re

from legomem_core.extract.values.provenance import Provenance
from legomem_core.extract.values.value_kinds import by_argument, seal_of
from legomem_core.records.trajectory import Event
from legomem_core.records.unit import Step, Unit, ValueSource

MASKED = re.compile(r"\[[A-Z_]+_\d+\]")


def with_current_sources(unit: Unit) -> Unit:
    """A source that was stored holds while its value is unchanged, or only masked.

    Any other value is traced within the unit. If it is not found there and a curator typed it, it
    is a constant of the procedure.
    """
    calls = [step for step in unit.steps if step.kind == "call"]
    if unit.kind != "run" or all(map(_is_current, calls)):
        return unit
    events = [Event(kind="user", role="user", text=unit.task)]
    positions: dict[int, int] = {}
    for step in unit.steps:
        if step.kind == "call":
            positions[id(step)] = at = len(events)
            events.append(Event(kind="call", role="", tool=step.tool, arguments=step.arguments))
            events.append(Event(kind="result", role="", text=step.observation, call=at))
        elif step.observation:
            events.append(Event(kind="user", role="user", text=step.observation))
    provenance = Provenance(unit.task, events)

    def traced(step: Step) -> Step:
        if id(step) not in positions:
            return step
        typed = bool(step.sources) or not step.origins
        held = _held(step)
        found = provenance.sources(positions[id(step)])
        sources = [held.get(s.argument) or _settled(s, step, typed=typed) for s in found]
        return step.model_copy(update={"sources": sources})

    subtasks = [s.model_copy(update={"steps": list(map(traced, s.steps))}) for s in unit.subtasks]
    return unit.model_copy(update={"subtasks": subtasks})


def _is_current(step: Step) -> bool:
    return len(_held(step)) == len(step.sources) == len(by_argument(step.arguments))


def _held(step: Step) -> dict[str, ValueSource]:
    values = by_argument(step.arguments)
    held = {}
    for source in step.sources:
        given = values.get(source.argument)
        if given and seal_of(given) == source.seal:
            held[source.argument] = source
        elif given and MASKED.search(str(given)):
            hidden = source.kind == "constant"
            held[source.argument] = source.model_copy(
                update={"kind": "worked out"} if hidden else {}
            )
    return held


def _settled(source: ValueSource, step: Step, *, typed: bool) -> ValueSource:
    masked = MASKED.search(str(by_argument(step.arguments)[source.argument]))
    meant = source.holds == "path" or (typed and source.holds != "date")
    fixed = source.kind in ("nowhere", "worked out") and meant and not masked
    return source.model_copy(update={"kind": "constant" if fixed else source.kind, "event": None})
