"""A unit as it is read for distilling, when the bank knows more of its tools than it did."""

from legomem_core.extract.moves import Reading
from legomem_core.extract.tools.tool_table import ToolTable
from legomem_core.records.tools import RunNotes
from legomem_core.records.unit import Step, Unit


def is_outdated(unit: Unit, notes: RunNotes, tools: ToolTable) -> bool:
    """Whether its run has to be read again. A unit from before values had sources always is."""
    by_position = {note.position: note for note in notes.calls}
    for step in unit.steps:
        position = _position(step, notes.trajectory)
        if position is None or (note := by_position.get(position)) is None:
            continue
        if step.effect not in (tools.effect(note.action), "ends"):
            return True
        fixtures = {name for name, key in note.unsourced.items() if key in tools.constants}
        invented = {source.argument for source in step.sources if source.kind == "nowhere"}
        if tools.meaning_of(note) == "refusal" or fixtures & invented:
            return True
    return False


def refreshed(unit: Unit, reading: Reading) -> Unit:
    """Without refused calls and dead ends, and with today's effects and sources. Edits stay."""

    def step_now(step: Step) -> Step | None:
        position = _position(step, reading.trajectory.id)
        if (
            position is None
            or position not in reading.calls
            or reading.calls[position].tool != step.tool
        ):
            return step
        if reading.failed(position) or position in reading.dead_ends:
            return None
        fresh = reading.call_step(position)
        return step.model_copy(update={"effect": fresh.effect, "sources": fresh.sources})

    subtasks = [
        subtask.model_copy(update={"steps": list(filter(None, map(step_now, subtask.steps)))})
        for subtask in unit.subtasks
    ]
    return unit.model_copy(update={"subtasks": subtasks})


def _position(step: Step, run: str) -> int | None:
    found = (origin.event for origin in step.origins if origin.trajectory == run)
    return next(found, None) if step.kind == "call" else None
