"""Files into a bank: logs, their outcomes, and what `export` wrote."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path

from legomem_core.bank.exchange.restoring import restorable, restore
from legomem_core.bank.intake.import_findings import ImportReport
from legomem_core.bank.intake.rereading import (
    difference,
    offer_new_units,
    take_readings,
    withdraw_superseded,
)
from legomem_core.bank.locations import user_path
from legomem_core.extract.episodes.session_cutting import episodes_of
from legomem_core.ingest.arrival import Arrival
from legomem_core.ingest.files.sources import Source, log_files, source_at
from legomem_core.ingest.files.unpacking import Text
from legomem_core.ingest.import_problem import Problem
from legomem_core.ingest.outcomes.outcome_file import OutcomeFile, read_outcomes
from legomem_core.ingest.outcomes.outcome_matching import RunNames, judgements
from legomem_core.ingest.read import read_sources
from legomem_core.records.errors import LegomemError
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.runs.episodes import episode_id
from legomem_core.records.trajectory import Outcome, Trajectory
from legomem_core.store.sessions import purge_mark
from legomem_core.store.store import Store

_BATCH_RUNS, _BATCH_EVENTS = 2048, 50_000
"""So many runs fill a fragment of a table, which then needs no compacting."""
_NOTES_KEPT = 1000


def import_paths(
    store: Store | None,
    paths: Iterable[str | PathLike[str]],
    outcomes: str | PathLike[str] | None = None,
    progress: Progress = unwatched,
    *,
    success_if: str = "",
    reread: bool = False,
) -> ImportReport:
    """Without a store, only tell what would be imported."""
    table = None if outcomes is None else source_at(user_path(outcomes))
    if isinstance(table, Problem):
        raise LegomemError(str(table))
    found = log_files(map(user_path, paths))
    logs = [source for source in found if not _is_same_file(source, table)]
    target = None if store is None else lambda: store
    return import_sources(target, logs, table, progress, success_if=success_if, reread=reread)


def import_sources(
    store: Callable[[], Store] | None,
    logs: Iterable[Source | Problem],
    outcomes: Source | None = None,
    progress: Progress = unwatched,
    *,
    success_if: str = "",
    reread: bool = False,
) -> ImportReport:
    """Written in batches, so that an interrupted import can be run again. `store` is not asked
    for before there is something to write."""
    if success_if and not outcomes:
        raise LegomemError("What a success is can be said only of a file of outcomes.")
    work = _Import(store, read_outcomes(outcomes, success_if) if outcomes else None, reread)
    sources = list(logs)
    for item in read_sources(sources, progress, work.restores):
        if isinstance(item, Problem):
            work.tell(item)
        else:
            work.add(item)
    work.write()
    work.settle()
    if sources and not (work.report.outcomes or work.report.exports or work.report.problems):
        name = next(source.name for source in sources if isinstance(source, Source))
        work.report.problems.append(Problem(name, "", "It holds no conversation."))
    work.judge(whole_bank=not sources)
    return work.report


class _Import:
    def __init__(
        self, store: Callable[[], Store] | None, table: OutcomeFile | None, reread: bool
    ) -> None:
        self.report = ImportReport()
        self._store, self._table, self._reread = store, table, reread
        self._superseded: set[str] | None = None
        """As of the first write."""
        self._replaced: list[str] = []
        self._batch: list[Arrival] = []
        self._events = 0
        self._names = RunNames(table)
        self._logged: dict[str, list[Outcome]] = defaultdict(list)
        """Of the runs that the file of outcomes may name."""
        self._notes: Counter[bool] = Counter()

    def tell(self, problem: Problem) -> None:
        """Notes on unknown outcomes have their own share, or they would crowd out the others."""
        share = bool(problem.unjudged)
        if problem.refused or self._notes[share] < _NOTES_KEPT:
            self.report.problems.append(problem)
            self._notes[share] += not problem.refused
        elif not problem.unjudged:
            self.report.more_notes += 1

    def restores(self, text: Text) -> bool:
        if not restorable(text.head):
            return False
        whole = '"legomem"' in text.head
        kind = "An export of a bank." if whole else "Units in the paper's shape."
        self.report.exports[text.name] = kind
        if self._store:
            try:
                restored = restore(self._store(), text.name, text.chunks)
            except LegomemError as error:
                del self.report.exports[text.name]
                self.report.problems.append(Problem(text.name, "", str(error)))
            else:
                self.report.exports[text.name] = restored.summary
                self.report.problems += restored.problems
        return True

    def add(self, arrival: Arrival) -> None:
        if not arrival.task_is_stated and (episodes := episodes_of(arrival.trajectory)):
            cut = arrival.trajectory.model_copy(update={"episodes": episodes})
            arrival = arrival.model_copy(update={"trajectory": cut})
        run = arrival.trajectory
        self.report.count(run, arrival.judgement.outcome)
        if self._table:
            self._name(run, arrival.file)
        if run.id in self._names:
            self._logged[run.id].append(arrival.judgement.outcome)
        self._batch.append(arrival)
        self._events += len(run.events)
        if len(self._batch) >= _BATCH_RUNS or self._events >= _BATCH_EVENTS:
            self.write()

    def write(self) -> None:
        batch, self._batch, self._events = self._batch, [], 0
        if not batch or not self._store:
            return
        with (store := self._store()).lock():
            tombstones = store.purged()
            welcome = [
                item
                for item in batch
                if item.trajectory.id not in tombstones
                and purge_mark(item.trajectory) not in tombstones
            ]
            if self._superseded is None:
                self._superseded = store.trajectories.superseded()
            self._compare(store, welcome)
            added = store.trajectories.add(welcome)
        self.report.added += added
        self.report.already_there += len(welcome) - added
        self.report.purged += len(batch) - len(welcome)

    def settle(self) -> None:
        """What follows for the units, when a log has grown or was read again."""
        if not self._store or self._superseded is None:
            return
        store = self._store()
        self._names.superseded = store.trajectories.superseded()
        self.report.superseded = len(self._names.superseded - self._superseded)
        if self.report.superseded or self._replaced:
            withdraw_superseded(store)
            offer_new_units(store, self._replaced)

    def _compare(self, store: Store, batch: list[Arrival]) -> None:
        arrivals = {arrival.trajectory.id: arrival for arrival in batch}
        better = []
        for stored in store.trajectories.get_many(arrivals):
            arrival = arrivals[stored.id]
            if told := difference(stored, arrival.trajectory):
                better.append((stored, arrival.trajectory))
                self.tell(
                    Problem(arrival.file, "", f"{stored.id} reads better now: {told}.", False)
                )
        self.report.better_readings += len(better)
        if self._reread and better:
            self._replaced += take_readings(store, better)
            self.report.reread += len(better)

    def _name(self, run: Trajectory, file: str) -> None:
        self._names.add(run.id, run.ids, file, run.task_id, run.trial)
        for episode in run.episodes:
            self._names.add(episode_id(run.id, episode.number), {}, "", "", "")

    def judge(self, *, whole_bank: bool) -> None:
        """With no logs beside it, a file of outcomes speaks of the runs that the bank holds."""
        if not self._table:
            return
        if whole_bank and self._store:
            table = self._store().trajectories
            ids, self._names.superseded = list(table.summaries()), table.superseded()
            for start in range(0, len(ids), _BATCH_RUNS):
                for stored in table.get_many(ids[start : start + _BATCH_RUNS]):
                    self._name(stored, stored.source)
        judged, problems = judgements(self._table, self._names)
        report, told = self.report, {j.trajectory: j.outcome for j in judged}
        report.judged_as = Counter(told.values())
        if judged and self._store:
            with (store := self._store()).lock():
                held = store.trajectories.summaries()
                store.trajectories.judge_anew([j for j in judged if j.trajectory in held])
                held = store.trajectories.summaries()
            for run in (held[i] for i in told if i in held and held[i].outcome != told[i]):
                note = f"{run.id} stays {run.outcome}, as a {run.judge} said before."
                problems.append(Problem(self._table.name, "", note, refused=False))
                told[run.id] = run.outcome
        for run_id, outcome in told.items():
            report.outcomes.subtract(self._logged[run_id])
            report.outcomes[outcome] += len(self._logged[run_id])
        report.outcomes, report.judged = +report.outcomes, len(judged)
        report.problems = [p for p in report.problems if p.unjudged not in told] + problems


def _is_same_file(log: Source | Problem, table: Source | None) -> bool:
    """The file of outcomes may lie in the folder of the logs."""
    if table is None or isinstance(log, Problem) or log.size != table.size:
        return False
    return Path(log.name).resolve() == Path(table.name).resolve()
