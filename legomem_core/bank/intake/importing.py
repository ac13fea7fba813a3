"""Files into a bank: logs, their outcomes, and what `export` wrote."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from legomem_core.bank.exchange.restoring import restorable, restore
from legomem_core.bank.locations import user_path
from legomem_core.ingest.arrival import Arrival
from legomem_core.ingest.files.sources import Source, log_files, source_at
from legomem_core.ingest.files.unpacking import Text
from legomem_core.ingest.import_problem import Problem
from legomem_core.ingest.outcomes.outcome_file import OutcomeFile, read_outcomes
from legomem_core.ingest.outcomes.outcome_matching import RunNames, judgements
from legomem_core.ingest.read import read_sources
from legomem_core.records.errors import LegomemError
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.trajectory import Outcome
from legomem_core.store.store import Store

_BATCH_RUNS, _BATCH_EVENTS = 1000, 50_000
_EXAMPLES = 3
_NOTES_KEPT = 1000


@dataclass
class Found:
    """What was understood of the runs in one format."""

    runs: int = 0
    tool_calls: int = 0
    roles: dict[str, None] = field(default_factory=dict)
    tasks: list[str] = field(default_factory=list)
    """The first few."""


@dataclass
class ImportReport:
    added: int = 0
    already_there: int = 0
    purged: int = 0
    """Left out because they were purged from this bank."""
    outcomes: Counter[str] = field(default_factory=Counter)
    """Of all trajectories read from logs, new or not."""
    tool_calls: int = 0
    problems: list[Problem] = field(default_factory=list)
    formats: dict[str, Found] = field(default_factory=lambda: defaultdict(Found))
    judged: int = 0
    """Trajectories that got their outcome from the file of outcomes."""
    judged_as: Counter[str] = field(default_factory=Counter)
    """What that file says of them."""
    more_notes: int = 0
    """Beyond those in `problems`, which holds every refusal but only the first notes."""
    exports: dict[str, str] = field(default_factory=dict)
    """What came of each file that `export` wrote."""

    @property
    def refused(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.refused]

    @property
    def verdicts(self) -> str:
        return f"{self.judged_as['success']:,} passed, {self.judged_as['failure']:,} failed"


def import_paths(
    store: Store | None,
    paths: Iterable[str | PathLike[str]],
    outcomes: str | PathLike[str] | None = None,
    progress: Progress = unwatched,
    *,
    success_if: str = "",
) -> ImportReport:
    """Without a store, only tell what would be imported."""
    table = None if outcomes is None else source_at(user_path(outcomes))
    if isinstance(table, Problem):
        raise LegomemError(str(table))
    found = log_files(map(user_path, paths))
    logs = [source for source in found if not _is_same_file(source, table)]
    target = None if store is None else lambda: store
    return import_sources(target, logs, table, progress, success_if=success_if)


def import_sources(
    store: Callable[[], Store] | None,
    logs: Iterable[Source | Problem],
    outcomes: Source | None = None,
    progress: Progress = unwatched,
    *,
    success_if: str = "",
) -> ImportReport:
    """Written in batches, so that an interrupted import can be run again. `store` is not asked
    for before there is something to write."""
    if success_if and not outcomes:
        raise LegomemError("What a success is can be said only of a file of outcomes.")
    work = _Import(store, read_outcomes(outcomes, success_if) if outcomes else None)
    sources = list(logs)
    for item in read_sources(sources, progress, work.restores):
        if isinstance(item, Problem):
            work.tell(item)
        else:
            work.add(item)
    work.write()
    if sources and not (work.report.outcomes or work.report.exports or work.report.problems):
        name = next(source.name for source in sources if isinstance(source, Source))
        work.report.problems.append(Problem(name, "", "It holds no conversation."))
    work.judge(whole_bank=not sources)
    return work.report


class _Import:
    def __init__(self, store: Callable[[], Store] | None, table: OutcomeFile | None) -> None:
        self.report = ImportReport()
        self._store, self._table = store, table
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
        run, report = arrival.trajectory, self.report
        found, calls = report.formats[run.format], run.tool_calls
        found.runs += 1
        found.tool_calls += calls
        found.roles |= dict.fromkeys(run.roles)
        if len(found.tasks) < _EXAMPLES and run.task not in found.tasks:
            found.tasks.append(run.task)
        report.tool_calls += calls
        report.outcomes[arrival.judgement.outcome] += 1
        if self._table:
            ids = {name: name for name in arrival.own_ids}
            self._names.add(run.id, ids, arrival.file, run.task_id, run.trial)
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
            welcome = [item for item in batch if item.trajectory.id not in tombstones]
            added = store.trajectories.add(welcome)
        self.report.added += added
        self.report.already_there += len(welcome) - added
        self.report.purged += len(batch) - len(welcome)

    def judge(self, *, whole_bank: bool) -> None:
        """With no logs beside it, a file of outcomes speaks of the runs that the bank holds."""
        if not self._table:
            return
        if whole_bank and self._store:
            for run in self._store().trajectories.summaries().values():
                self._names.add(run.id, {}, run.source, run.task_id, run.trial)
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
