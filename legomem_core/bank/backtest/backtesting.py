"""Each passed run is asked for again, of memory that was made without its task."""

import re
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from statistics import fmean
from typing import NamedTuple

from legomem_core.bank.backtest.held_out import HeldOutMemory, trials_by_task
from legomem_core.bank.intake.tool_knowledge import Tools
from legomem_core.bank.queries.search import Search
from legomem_core.extract.moves import Reading
from legomem_core.extract.tool_purpose import closes_run
from legomem_core.extract.tools.general_tools import action_of_step, tool_of
from legomem_core.records.base import now
from legomem_core.records.errors import LegomemError
from legomem_core.records.progress import Progress
from legomem_core.records.recall import Hit, RetrievalOptions, RoleOptions
from legomem_core.records.revision import Revision
from legomem_core.records.runs.statistics import difference, rate
from legomem_core.records.stored.backtest import NOT_KEPT, NOT_SUCCESS, Backtest, Coverage, Gap
from legomem_core.records.strings import digest
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Unit
from legomem_core.retrieve.prompts.budget import estimate_tokens
from legomem_core.store.store import CANNOT_STORE, Store

FOLDS = 5
_LATEST = "latest"
_ARMS = ("default", "random")


class _Given(NamedTuple):
    """What one arm would have given one run."""

    missing: frozenset[str]
    needless: int
    tokens: int


class Backtests:
    """Runs a backtest, and keeps the latest."""

    def __init__(self, store: Store, tools: Tools, search: Search) -> None:
        self._store, self._tools, self._search = store, tools, search

    def latest(self) -> Backtest | None:
        return self._store.documents.backtests.get(_LATEST)

    def is_current(self, backtest: Backtest) -> bool:
        return backtest.basis == self._basis()

    def run(self, progress: Progress) -> Backtest:
        summaries, basis = self._store.trajectories.summaries().runs, self._basis()
        passed = {s.id for s in summaries.values() if s.outcome == "success" and s.task.strip()}
        tasks = [trials for trials in trials_by_task(summaries.values()) if trials & passed]
        if len(tasks) < 2:
            raise LegomemError("A backtest needs passed runs of at least two tasks.")
        memory, table = HeldOutMemory(self._store, self._tools), self._tools.table(progress)
        scopes = self._scopes()
        given: dict[str, dict[str, _Given]] = {}
        notes = dict.fromkeys([NOT_SUCCESS, *_notes_on(memory)])
        for fold in range(min(FOLDS, len(tasks))):
            held_out = set().union(*tasks[fold::FOLDS])
            asker = _Asker(self._search, memory.without(held_out), memory.status == "pending")
            units = (
                h
                for h in memory.revisions
                if h.kind == "run" and not held_out.isdisjoint(h.sources)
            )
            asker.search.expect([head.task for head in units])
            for run in self._store.trajectories.get_many(sorted(held_out & passed)):
                progress(len(given), len(passed))
                given[run.id] = asker.ask(
                    run, _actions_of(Reading(run, table)), scopes.get(run.id, "")
                )
            notes |= asker.notes
        result = _summed(
            [sorted(trials & given.keys()) for trials in tasks], given, list(notes), basis
        )
        try:
            with self._store.lock():
                if self._store.purged().keys().isdisjoint(given):
                    self._store.documents.backtests.put(_LATEST, result)
        except CANNOT_STORE as error:
            return result.model_copy(update={"notes": [*notes, f"{NOT_KEPT} {error}"]})
        return result

    def _scopes(self) -> dict[str, str]:
        heads = (head for head in self._store.heads().values() if head.kind == "run")
        return {run: Unit.standing_in(head.body).scope for head in heads for run in head.sources}

    def _basis(self) -> str:
        census = self._store.heads().census
        heads = census.revision_ids.filter(census.having(("run", "skill"))).sort()
        passed = self._store.trajectories.census().passed.sort()
        return digest(" ".join([*heads.to_pylist(), *passed.to_pylist()]))


class _Asker:
    """The memory of one fold."""

    def __init__(self, search: Search, memory: Sequence[Revision], pending: bool) -> None:
        self.notes: dict[str, None] = {}
        self.search, self._pending = search.at(memory), pending
        self._revisions = {revision.unit_id: revision for revision in memory}
        self._actions: dict[str, set[str]] = {}

    def ask(self, run: Trajectory, needed: frozenset[str], scope: str) -> dict[str, _Given]:
        """With the run's whole request, before its first step."""
        options = RetrievalOptions(scope=scope, include_pending=self._pending)
        lone = len(run.roles) <= 1
        hits, text = self._memory(run.task, options, lone)
        count = len({hit.unit for hit in hits})
        sized = {"roles": {"assistant": RoleOptions(k=count)}} if lone else {"k": count}
        drawn = options.model_copy(update={"retriever": "random", **sized})
        memories = [(hits, text), self._memory(run.task, drawn, lone)]
        named = [self._named(hits) for hits, _ in memories]
        return {
            arm: _Given(needed - actions, len(actions - needed), estimate_tokens(text))
            for arm, actions, (_, text) in zip(_ARMS, named, memories, strict=True)
        }

    def _memory(self, task: str, options: RetrievalOptions, lone: bool) -> tuple[list[Hit], str]:
        if lone:  # the agents' part would be made for nothing
            options = options.model_copy(update={"placement": "orchestrator"})
        recall = self.search.retrieve(task, options=options)
        self.notes |= dict.fromkeys(note for note in recall.notes if note.startswith("Searched by"))
        if lone:
            return list(recall.lone.units), recall.prompt()
        hits = [*recall.orchestrator, *(hit for own in recall.agents.values() for hit in own)]
        return hits, "\n\n".join(recall.prompts.values())

    def _named(self, hits: Sequence[Hit]) -> set[str]:
        """A step that had to go for lack of room does not count."""
        return {
            action
            for hit in hits
            for action in self._actions_in(hit.unit)
            if re.search(rf"(?<![\w.]){re.escape(tool_of(action))}(?!\w)", hit.text)
        }

    def _actions_in(self, unit_id: str) -> set[str]:
        if unit_id not in self._actions:
            unit = self._revisions[unit_id].unit
            steps = {action_of_step(step) for step in unit.steps if step.kind == "call"}
            # A look-up that is no step of a skill is given to a request that names it.
            used = {usage.action for wording in unit.wordings for usage in wording.usages}
            self._actions[unit_id] = steps | {tool for tool in used if tool == tool_of(tool)}
        return self._actions[unit_id]


def _actions_of(reading: Reading) -> frozenset[str]:
    calls = (move.step for move in reading.moves() if move.step.kind == "call")
    return frozenset(action_of_step(s) for s in calls if not closes_run(s.tool, s.arguments))


def _notes_on(memory: HeldOutMemory) -> list[str]:
    said = {
        "Nothing is approved yet, so the pending memory was tested.": memory.status == "pending",
        "Skills were distilled again without each held-out task, and without a curator's edits.": (
            memory.has_skills
        ),
    }
    return [note for note, holds in said.items() if holds]


def _summed(
    tasks: Sequence[Collection[str]],
    given: Mapping[str, Mapping[str, _Given]],
    notes: list[str],
    basis: str,
) -> Backtest:
    shares = {
        arm: [
            Fraction(sum(not given[r][arm].missing for r in runs), len(runs))
            for runs in tasks
            if runs
        ]
        for arm in _ARMS
    }
    rates = {arm: rate(own) for arm, own in shares.items()}
    arms = {
        arm: Coverage(
            covered=share.value,
            low=share.low,
            high=share.high,
            needless_actions=fmean(each[arm].needless for each in given.values()),
            tokens=fmean(each[arm].tokens for each in given.values()),
        )
        for arm, share in rates.items()
    }
    missing = {run: sorted(given[run]["default"].missing) for run in sorted(given)}
    return Backtest(
        runs=len(given),
        tasks=rates["default"].n,
        arms=arms,
        gain=difference([a - b for a, b in zip(*shares.values(), strict=True)]),
        gaps=[Gap(run=run, missing=actions) for run, actions in missing.items() if actions],
        notes=notes,
        at=now(),
        basis=basis,
    )
