"""The source of each value of a run's unit, for a curator to read. Nothing here is stored."""

from legomem_core.bank.bank import Bank
from legomem_core.bank.editing.editing import with_subtasks
from legomem_core.extract.moves import Reading
from legomem_core.extract.values.unit_sources import with_current_sources
from legomem_core.records.unit import Step, Unit


def with_shown_sources(bank: Bank, unit: Unit) -> Unit:
    """Every step keeps its place, also a refused call, since flags point at steps by position."""
    if unit.kind != "run":
        return unit
    due = [step.origins[0].trajectory for step in unit.steps if _needs_its_run(step)]
    runs = bank.trajectories.get_many(due) if due else []
    readings = {run.id: Reading(run, bank.tools.table()) for run in runs}

    def traced(step: Step) -> Step:
        if not _needs_its_run(step) or not (reading := readings.get(step.origins[0].trajectory)):
            return step
        position = step.origins[0].event
        if position not in reading.calls:
            return step
        return step.model_copy(update={"sources": reading.call_step(position).sources})

    subtasks = [s.model_copy(update={"steps": list(map(traced, s.steps))}) for s in unit.subtasks]
    return with_current_sources(with_subtasks(unit, subtasks))


def _needs_its_run(step: Step) -> bool:
    """An earlier release stored no sources, and a value from nowhere may since have proved real."""
    unsure = not step.sources or any(source.kind == "nowhere" for source in step.sources)
    return step.kind == "call" and bool(step.arguments and step.origins) and unsure
