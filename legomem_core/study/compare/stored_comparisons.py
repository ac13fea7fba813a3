"""Comparisons kept in a bank: each run whole, and a small entry that lists need."""

from collections import Counter

from legomem_core.bank.bank import Bank
from legomem_core.records.errors import NotFoundError
from legomem_core.records.runs.comparisons import Comparison, Entry, Setup, Side
from legomem_core.records.runs.run import NO_MEMORY, Run
from legomem_core.records.strings import storable

SOURCE = "compare"


def save(bank: Bank, comparison: Comparison) -> None:
    """Each run also becomes a trajectory, judged by the checker, with its memory marked."""
    runs = comparison.runs
    bare = comparison.model_copy(update={"without_memory": None, "with_memory": None})
    entry = Entry(comparison=bare, sides=list(map(_side, runs)))
    with bank.store.lock():
        purged = bank.store.purged()
        if any(given.unit in purged for run in runs for given in run.given):
            raise NotFoundError("A unit of this run was purged meanwhile, so the run is not kept.")
        bank.store.documents.runs.put_many({run.id: run for run in runs})
        bank.store.trajectories.add([run.judged(SOURCE) for run in runs])
        bank.store.documents.comparisons.put(comparison.id, entry)


def entries(bank: Bank) -> list[Entry]:
    """Newest first."""
    return list(bank.store.documents.comparisons.all().values())[::-1]


def comparison_of(bank: Bank, run_id: str) -> Comparison:
    """The comparison that a run belongs to. A purge can leave a run alone in its own."""
    load = bank.store.documents.runs.get
    run = load(run_id)
    if run is None:
        raise NotFoundError(f"This bank has no run {storable(run_id)}.")
    entry = next((e for e in entries(bank) if any(s.run == run_id for s in e.sides)), None)
    if entry:
        comparison, runs = entry.comparison, [load(side.run) for side in entry.sides]
    else:
        task_id = "" if run.task_id.startswith("typed/") else run.task_id
        comparison, runs = Comparison(id=run.id, setup=Setup(task=run.task, task_id=task_id)), [run]
    sides = {"without_memory" if r.arm == NO_MEMORY else "with_memory": r for r in runs if r}
    return comparison.model_copy(update=sides)


def is_kept(bank: Bank, run_id: str) -> bool:
    return run_id in bank.store.documents.runs


def times_given(bank: Bank) -> Counter[str]:
    """In how many of the bank's runs each unit or subtask was given, by its id."""
    return Counter(i for entry in entries(bank) for side in entry.sides for i in side.given)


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
