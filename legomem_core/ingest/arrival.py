"""A run as it leaves the reader: a trajectory with its outcome, and what there is to tell."""

from collections.abc import Callable, Iterator

from legomem_core.ingest.files.sources import base_name
from legomem_core.ingest.import_problem import NESTED_TOO_DEEPLY, OUT_OF_MEMORY, Problem
from legomem_core.ingest.outcomes.outcome_values import read_outcome
from legomem_core.ingest.parsed_run import Run
from legomem_core.records.errors import LegomemError
from legomem_core.records.trajectory import JudgedTrajectory, Judgement, listed_counts


class Arrival(JudgedTrajectory):
    """With what a file of outcomes may call it."""

    file: str
    task_is_stated: bool = False


Read = Iterator[Arrival | Problem]


def guarded(file: str, where: str, items: Read) -> Read:
    """What goes wrong with one run costs only that run."""
    try:
        yield from items
    except LegomemError as error:
        cause = str(error)
        yield Problem(file, where, cause if cause[0].isupper() else f"It {cause}.")
    except RecursionError:
        yield Problem(file, where, NESTED_TOO_DEEPLY)
    except MemoryError:
        yield Problem(file, where, OUT_OF_MEMORY)


def arrival(file: str, where: str, read: Callable[[], Run | None]) -> Read:
    if (run := read()) is None:
        return
    trajectory = run.trajectory(base_name(file))
    outcome, reason = read_outcome(run.fields)
    judgement = Judgement(trajectory=trajectory.id, outcome=outcome, judge="log", reason=reason)
    yield Arrival(
        trajectory=trajectory,
        judgement=judgement,
        file=file,
        task_is_stated=bool(run.task),
    )
    if run.note:
        yield Problem(file, where, run.note, refused=False)
    if lost := run.timeline.ledger.not_understood:
        note = f"Not understood, and left out of the run: {listed_counts(lost)}."
        yield Problem(file, where, note, refused=False)
    if outcome == "unknown":
        note = f"The outcome is unknown: {reason}."
        yield Problem(file, where, note, refused=False, unjudged=trajectory.id)
