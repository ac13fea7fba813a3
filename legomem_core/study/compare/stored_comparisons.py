"""Comparisons kept in a bank: each run whole, and a small entry that lists need."""

from collections import Counter
from datetime import datetime

from legomem_core.records.base import Record
from legomem_core.records.errors import NotFoundError
from legomem_core.records.runs.run import NO_MEMORY, Run, RunOutcome
from legomem_core.records.strings import storable
from legomem_core.store.store import Store
from legomem_core.study.compare.comparison import Comparison, Setup

SOURCE = "compare"
_RUN, _ENTRY = "run", "comparison"


class Side(Record):
    run: str
    arm: str
    models: tuple[str, str]
    scripted: bool
    outcome: RunOutcome
    started: datetime
    seconds: float
    given: list[str]
    """Ids of units and of subtasks."""
    roles: dict[str, list[str]] = {}
    """Those that got each unit, or a subtask of it."""


class Entry(Record):
    comparison: Comparison
    """Without its runs."""
    sides: list[Side]


def save(store: Store, comparison: Comparison) -> None:
    """Each run also becomes a trajectory, judged by the checker, with its memory marked."""
    runs = comparison.runs
    bare = comparison.model_copy(update={"without_memory": None, "with_memory": None})
    entry = Entry(comparison=bare, sides=list(map(_side, runs)))
    with store.lock():
        purged = store.purged()
        if any(given.unit in purged for run in runs for given in run.given):
            raise NotFoundError("A unit of this run was purged meanwhile, so the run is not kept.")
        store.documents.put_many(_RUN, {run.id: run.to_json() for run in runs})
        store.trajectories.add([run.judged(SOURCE) for run in runs])
        store.documents.put(_ENTRY, comparison.id, entry.to_json())


def entries(store: Store) -> list[Entry]:
    """Newest first."""
    bodies = list(store.documents.all(_ENTRY).values())
    return [Entry.model_validate_json(body) for body in reversed(bodies)]


def comparison_of(store: Store, run_id: str) -> Comparison:
    """The comparison that a run belongs to. A purge can leave a run alone in its own."""
    run = _load(store, run_id)
    if run is None:
        raise NotFoundError(f"This bank has no run {storable(run_id)}.")
    entry = next((e for e in entries(store) if any(s.run == run_id for s in e.sides)), None)
    if entry:
        comparison, runs = entry.comparison, [_load(store, side.run) for side in entry.sides]
    else:
        task_id = "" if run.task_id.startswith("typed/") else run.task_id
        comparison, runs = Comparison(id=run.id, setup=Setup(task=run.task, task_id=task_id)), [run]
    sides = {"without_memory" if r.arm == NO_MEMORY else "with_memory": r for r in runs if r}
    return comparison.model_copy(update=sides)


def is_kept(store: Store, run_id: str) -> bool:
    return store.documents.get(_RUN, run_id) is not None


def times_given(store: Store) -> Counter[str]:
    """In how many of the bank's runs each unit or subtask was given, by its id."""
    return Counter(i for entry in entries(store) for side in entry.sides for i in side.given)


def _load(store: Store, run_id: str) -> Run | None:
    body = store.documents.get(_RUN, run_id)
    return Run.model_validate_json(body) if body else None


def _side(run: Run) -> Side:
    return Side(
        run=run.id,
        arm=run.arm,
        models=(run.model, run.agent_model),
        scripted=run.scripted,
        outcome=run.outcome,
        started=run.started,
        seconds=run.seconds,
        given=sorted({i for given in run.given for i in (given.unit, given.subtask) if i}),
        roles={
            unit: sorted({given.role for given in run.given if given.unit == unit})
            for unit in {given.unit for given in run.given}
        },
    )
