"""Log files into a bank."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from legomem_core.ingest.problem import Problem
from legomem_core.ingest.read import log_files, read_file
from legomem_core.records.trajectory import JudgedTrajectory
from legomem_core.store.store import Store

_BATCH = 1000


@dataclass
class ImportReport:
    added: int = 0
    already_there: int = 0
    purged: int = 0
    """Left out because they were purged from this bank."""
    outcomes: Counter[str] = field(default_factory=Counter)
    """Of all trajectories read, new or not."""
    tool_calls: int = 0
    problems: list[Problem] = field(default_factory=list)

    @property
    def refused(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.refused]


def read_paths(paths: Iterable[Path]) -> Iterator[JudgedTrajectory | Problem]:
    for found in log_files(paths):
        if isinstance(found, Problem):
            yield found
        else:
            yield from read_file(found)


def store_arrivals(store: Store, read: Iterable[JudgedTrajectory | Problem]) -> ImportReport:
    """Store what a reader yields, in batches, so that an interrupted import can be run again."""
    report = ImportReport()
    batch: list[JudgedTrajectory] = []
    for item in read:
        if isinstance(item, Problem):
            report.problems.append(item)
            continue
        report.outcomes[item.judgement.outcome] += 1
        report.tool_calls += item.trajectory.tool_calls
        batch.append(item)
        if len(batch) == _BATCH:
            _store_batch(store, batch, report)
            batch = []
    _store_batch(store, batch, report)
    return report


def _store_batch(store: Store, batch: list[JudgedTrajectory], report: ImportReport) -> None:
    with store.lock():
        tombstones = store.purged()
        welcome = [item for item in batch if item.trajectory.id not in tombstones]
        added = store.trajectories.add(welcome)
    report.added += added
    report.already_there += len(welcome) - added
    report.purged += len(batch) - len(welcome)
