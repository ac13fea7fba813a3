"""How the runs ended in which each unit was given. That is association, not effect."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from legomem_core.bank.bank import Bank
from legomem_core.bank.upkeep.study_records import studies_folder
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import counted
from legomem_core.study.compare.stored_comparisons import entries
from legomem_core.study.experiment.results_folder import RUNS, Folder
from legomem_core.study.experiment.study_manifest import Line

READINGS = ("more broke", "more fixed", "no difference", "never given")
_FEWEST_TO_RETIRE = 2


@dataclass(frozen=True)
class Use:
    run: str
    task: str
    study: str
    """Its name. Empty for a comparison."""
    roles: list[str]
    passed: bool
    passed_without: bool | None
    """The same task and seed in the arm that it is held against, if that was judged."""
    recorded: bool = False
    """`run` is a trajectory that a user's own agent handed in."""
    explained: bool = False
    """It broke, and another of its units is a confirmed culprit."""

    @property
    def ending(self) -> str:
        if self.passed_without in (None, self.passed):
            return "passed" if self.passed else "failed"
        return "fixed" if self.passed else "broke"


@dataclass
class Evidence:
    uses: list[Use] = field(default_factory=list)

    @property
    def passed(self) -> int:
        return sum(use.passed for use in self.uses)

    @property
    def fixed(self) -> int:
        return sum(use.ending == "fixed" for use in self.uses)

    @property
    def broke(self) -> int:
        return sum(use.ending == "broke" for use in self.uses)

    @property
    def roles(self) -> Counter[str]:
        return Counter(role for use in self.uses for role in use.roles)

    @property
    def suspect(self) -> bool:
        """Enough to search for the culprit. A task counts once, however often it was run."""
        return len(self.unexplained) >= _FEWEST_TO_RETIRE and not self.fixed

    @property
    def unexplained(self) -> list[Use]:
        """For each task, the first listed run that broke with no other unit known as its cause."""
        by_task: dict[str, Use] = {}
        for use in self.uses:
            if use.ending == "broke" and not use.explained:
                by_task.setdefault(use.task, use)
        return list(by_task.values())

    @property
    def reading(self) -> str:
        holds = (self.broke > self.fixed, self.fixed > self.broke, bool(self.uses), True)
        return READINGS[holds.index(True)]

    @property
    def harm(self) -> int:
        return max(0, self.broke - self.fixed)

    def __str__(self) -> str:
        if not self.uses:
            return "Not given in any judged run of a model in this bank."
        return (
            f"Given in {counted(len(self.uses), 'run')}, of which {self.passed:,} passed. Against "
            f"the paired runs, {self.fixed:,} fixed and {self.broke:,} broke."
        )


def evidence(bank: Bank) -> Mapping[str, Evidence]:
    """By unit, from comparisons, studies and recorded runs. Scripted runs count for nothing."""
    found: dict[str, Evidence] = defaultdict(Evidence)
    uses = [*_in_comparisons(bank), *_in_studies(bank), *_in_recorded_runs(bank)]
    broken = [(unit, use.run) for unit, use in uses if use.ending == "broke"]
    blames = bank.store.documents.blames.all().values() if broken else ()
    culprits = {unit for blame in blames for unit in blame.culprits}
    explained = {run for unit, run in broken if unit in culprits}
    for unit, use in uses:
        cleared = use.run in explained and unit not in culprits
        found[unit].uses.append(replace(use, explained=True) if cleared else use)
    return dict(found)


def to_retire(bank: Bank) -> dict[str, Evidence]:
    """The approved units whose retiring is proposed, provided that a search confirms it."""
    heads = bank.store.heads()
    return {
        unit: found
        for unit, found in evidence(bank).items()
        if found.suspect and unit in heads and heads[unit].status == "approved"
    }


def _in_comparisons(bank: Bank) -> Iterator[tuple[str, Use]]:
    for entry in entries(bank):
        setup, (first, *others) = entry.comparison.setup, entry.sides
        for side in others:
            if not side.scripted and (passed := _passed(side.outcome)) is not None:
                for unit, roles in (side.roles or {i: [] for i in side.given}).items():
                    before = _passed(first.outcome)
                    yield unit, Use(side.run, setup.task_key, "", roles, passed, before)


def _in_recorded_runs(bank: Bank) -> Iterator[tuple[str, Use]]:
    records = bank.store.documents.given.all()
    summaries = bank.store.trajectories.summaries() if records else {}
    for run in (summaries[i] for i in records if i in summaries):
        if (passed := _passed(run.outcome)) is not None:
            given = records[run.id].given
            for unit in dict.fromkeys(unit for _, unit in given):
                roles = [role for role, own in given if own == unit]
                yield (
                    unit,
                    Use(run.id, run.task_id or run.task, "", roles, passed, None, recorded=True),
                )


def _in_studies(bank: Bank) -> Iterator[tuple[str, Use]]:
    for file in sorted(studies_folder(bank.store).glob(f"*/{RUNS}")):
        state = file.stat()
        yield from _in_study(file.parent, (state.st_size, state.st_mtime_ns))


@lru_cache(maxsize=256)
def _in_study(path: Path, _state: tuple[int, int]) -> list[tuple[str, Use]]:
    try:
        baseline, lines = Folder(path).manifest().study.baseline, Folder(path).lines()
    except LegomemError:  # the Studies page says what is wrong with it
        return []
    by_key = {line.key: line for line in lines}
    return [
        (unit, _use(line, unit, path.name, by_key.get((line.team, line.task, baseline, line.seed))))
        for line in lines
        if not line.scripted and line.outcome != "error"
        for unit in line.units
    ]


def _use(line: Line, unit: str, study: str, against: Line | None) -> Use:
    before = _passed(against.outcome) if against and unit not in against.units else None
    roles = [role for role, given in line.given if given == unit]
    return Use(line.run, line.task, study, roles, line.outcome == "success", before)


def _passed(outcome: str) -> bool | None:
    return {"success": True, "failure": False}.get(outcome)
