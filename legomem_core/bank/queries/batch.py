"""Retrieval over many tasks: where the variants agree, and which units do the work."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean
from typing import Any, NamedTuple

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.saved_queries import VARIANTS, general_notes
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.recall import Recall, RetrievalOptions, Variant
from legomem_core.retrieve.index.partition import normal


class BatchTask(NamedTuple):
    text: str
    trajectory: str = ""
    own_units: frozenset[str] = frozenset()


class Found(NamedTuple):
    role: str
    rank: int
    id: str
    unit: str
    score: float
    text: str


@dataclass(frozen=True)
class TaskResult:
    task: BatchTask
    found: dict[Variant, list[Found]]

    def for_agents(self, variant: Variant) -> set[tuple[str, str]]:
        return {(f.role, f.id) for f in self.found[variant] if f.role != ORCHESTRATOR}

    @property
    def variants_agree(self) -> bool:
        return all(self.for_agents(variant) == self.for_agents("vanilla") for variant in VARIANTS)

    @property
    def for_orchestrator(self) -> list[Found]:
        """The same under every variant."""
        return [found for found in self.found["vanilla"] if found.role == ORCHESTRATOR]


class Overlap(NamedTuple):
    """Of the agents' units, over the tasks on which either variant gives any."""

    variants: tuple[Variant, Variant]
    tasks: int
    identical: int
    shared: float | None
    """The mean of: units given by both, over units given by either."""


class Use(NamedTuple):
    """For how many tasks a unit came up: whole, through a subtask, and in either way."""

    id: str
    task: str
    orchestrator: int
    agents: dict[Variant, int]
    tasks: int


@dataclass(frozen=True)
class BatchReport:
    options: RetrievalOptions = field(default_factory=RetrievalOptions)
    results: list[TaskResult] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    """The tasks of all units that could have been given, by id."""
    notes: dict[str, None] = field(default_factory=dict)

    def options_for(self, task: BatchTask) -> RetrievalOptions:
        own = sorted(unit_id for unit_id in task.own_units if unit_id in self.units)
        return self.options.model_copy(update={"without": [*self.options.without, *own]})

    def overlaps(self) -> list[Overlap]:
        overlaps = []
        for one, other in combinations(VARIANTS, 2):
            pairs = [(result.for_agents(one), result.for_agents(other)) for result in self.results]
            shares = [len(a & b) / len(a | b) for a, b in pairs if a or b]
            mean = fmean(shares) if shares else None
            overlaps.append(Overlap((one, other), len(shares), shares.count(1), mean))
        return overlaps

    def finding_nothing(self) -> list[TaskResult]:
        """Tasks with no full-task unit; under the placement `agents`, with no unit at all."""
        if self.options.placement == "agents":
            return [result for result in self.results if not any(result.found.values())]
        return [result for result in self.results if not result.for_orchestrator]

    def uses(self) -> list[Use]:
        """The units that came up, the commonest first."""
        whole: Counter[str] = Counter()
        either: Counter[str] = Counter()
        parts: dict[Variant, Counter[str]] = {variant: Counter() for variant in VARIANTS}
        for result in self.results:
            whole.update({found.unit for found in result.for_orchestrator})
            either.update({found.unit for listed in result.found.values() for found in listed})
            for variant, listed in result.found.items():
                parts[variant].update({f.unit for f in listed if f.role != ORCHESTRATOR})
        uses = [
            Use(i, self.units.get(i, ""), whole[i], {v: parts[v][i] for v in VARIANTS}, tasks)
            for i, tasks in either.items()
        ]
        return sorted(uses, key=lambda use: (-use.tasks, -use.orchestrator, use.id))

    def never_retrieved(self) -> list[str]:
        return sorted(self.units.keys() - {use.id for use in self.uses()})

    def as_dict(self) -> dict[str, Any]:
        return {
            "tasks": len(self.results),
            "overlap": [overlap._asdict() for overlap in self.overlaps()],
            "find_nothing": [
                {"task": result.task.text, "trajectory": result.task.trajectory}
                for result in self.finding_nothing()
            ],
            "retrieved": [use._asdict() for use in self.uses()],
            "never_retrieved": self.never_retrieved(),
            "notes": list(self.notes),
        }


def trajectory_tasks(bank: Bank) -> list[BatchTask]:
    """Every trajectory's task. Its own units are those of any run with its task id or its text."""
    summaries = [s for s in bank.store.trajectories.summaries().runs.values() if s.task.strip()]
    trials = {s.id: [("text", normal(s.task)), ("id", s.task_id or s.id)] for s in summaries}
    units_of: dict[tuple[str, str], set[str]] = defaultdict(set)
    for head in bank.store.heads().values():
        for source in head.sources:
            for task in trials.get(source, ()):
                units_of[task].add(head.unit_id)
    return [
        BatchTask(s.task, s.id, frozenset(i for task in trials[s.id] for i in units_of[task]))
        for s in summaries
    ]


def run_batch(
    bank: Bank, tasks: Sequence[BatchTask], report: BatchReport, progress: Progress = unwatched
) -> BatchReport:
    """Fill `report`, which keeps what is done should `progress` stop the work. Asks no model."""
    statuses = ("approved", "pending") if report.options.include_pending else ("approved",)
    covered = {} if report.options.uses_single_runs else bank.lookup.covered()
    kinds = ("run",) if report.options.uses_single_runs else ("run", "skill")
    heads = [h for h in bank.store.heads().values() if h.kind in kinds and h.unit_id not in covered]
    report.units.update((head.unit_id, head.task) for head in heads if head.status in statuses)
    for task in tasks:
        progress(len(report.results), len(tasks))
        asked = report.options_for(task)
        recalls = {v: bank.search.retrieve(task.text, v, options=asked) for v in VARIANTS}
        report.notes.update(dict.fromkeys(general_notes(recalls["vanilla"])))
        report.results.append(TaskResult(task, {v: list(_found(r)) for v, r in recalls.items()}))
    return report


def _found(recall: Recall) -> Iterable[Found]:
    for hit in recall.orchestrator:
        yield Found(ORCHESTRATOR, hit.rank, hit.id, hit.unit, hit.score, hit.task)
    for role, hits in recall.agents.items():
        yield from (Found(role, h.rank, h.id, h.unit, h.score, h.description) for h in hits)
