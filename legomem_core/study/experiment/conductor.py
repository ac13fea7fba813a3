"""Starts, resumes and reruns a study. The page and the command both call this."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.search import Search
from legomem_core.models.cache import CachedModel
from legomem_core.models.chat_models import is_local
from legomem_core.models.cluster import Cluster
from legomem_core.records.errors import LegomemError, ModelError
from legomem_core.records.runs.run import NO_MEMORY, Run
from legomem_core.study.experiment.cluster_run import run_there
from legomem_core.study.experiment.frozen_memory import (
    Frozen,
    from_bank,
    from_rules,
    from_runs,
    reference_runs,
    searching,
)
from legomem_core.study.experiment.results_folder import RUNS, TRAINING, Folder
from legomem_core.study.experiment.study_file import Study
from legomem_core.study.experiment.study_manifest import (
    Key,
    Line,
    Listed,
    Manifest,
    MemoryFacts,
    this_code,
)
from legomem_core.study.experiment.task_split import select
from legomem_core.study.trials import Bench, Models, Trial

WORKERS = 4
_MOST_RUNS = 100_000
_MOST_ERRORS_IN_A_ROW = 8

Chain = list[tuple[str, Trial]]
"""Trials, each with its team, that run one after the other."""


@dataclass
class Controls:
    arms: Sequence[str] = ()
    """Run only these for now."""
    workers: int | None = None
    cluster: Cluster | None = None
    """Its workers share no cache of replies, and finish a run that they have begun."""
    told: Callable[[Line], None] = lambda line: None
    stop: threading.Event = field(default_factory=threading.Event)


class Conductor:
    """Making one checks everything and writes nothing. `memory` is that of a study to rerun."""

    def __init__(
        self,
        bank: Bank,
        study: Study,
        folder: Folder,
        officebench: Path | None = None,
        memory: Frozen | None = None,
    ) -> None:
        self.bank, self.study, self.folder = bank, study, folder
        self.teams = {name: study.models_of(name) for name in study.teams}
        earlier = folder.manifest() if folder.begun else None
        of_bank = study.memory.source == "bank"
        if earlier:
            self._refuse_a_mix(earlier)
            memory = _memory_again(bank, earlier, folder) if earlier.memory else None
        self._memory = memory or (from_bank(bank, study.memory.snapshot) if of_bank else None)
        if of_bank and self._memory and not (self._memory.revisions or study.memory.stream):
            raise LegomemError("The bank has no approved unit, so every arm would be the same.")
        self.selection = select(study, self._memory if of_bank else None, officebench)
        self.manifest = earlier or self._new_manifest()
        if self.manifest.tasks.keys() != {task.id for task in self.selection.tested}:
            raise LegomemError(f"The suite's tasks are no longer those of {folder.path}.")
        if self.manifest.planned > _MOST_RUNS:
            raise LegomemError(
                f"The study has {self.manifest.planned:,} runs, and may have {_MOST_RUNS:,}. "
                "Take fewer tasks, arms, seeds or teams."
            )

    @property
    def is_local(self) -> bool:
        return any(is_local(model) for team in self.teams.values() for model in team.all)

    def workers(self, controls: Controls) -> int:
        """The local model answers one request at a time."""
        usual = 1 if self.is_local else WORKERS
        return controls.workers or (controls.cluster.workers if controls.cluster else usual)

    def left(self, arms: Sequence[str] = ()) -> list[Key]:
        """Training runs first. Then task by task, so that arms share the server's prompt cache."""
        return [_key(*work) for chain in [*self._training(), *self._tests(arms)] for work in chain]

    def begin(self) -> None:
        """Write the manifest, so that the study is listed before its first run."""
        with self.folder.writing():
            self.folder.save_manifest(self.manifest)

    def run(self, controls: Controls) -> None:
        """Until all is run or `controls.stop` is set. Whatever ran is kept."""
        self.begin()
        with self.folder.writing():
            self._work(self._training(), self.bank.search, TRAINING, controls)
            if controls.stop.is_set():
                return
            with searching(self._frozen(), self.bank) as search:
                self._work(self._tests(controls.arms), search, RUNS, controls)

    def _work(self, chains: list[Chain], search: Search, file: str, controls: Controls) -> None:
        cache, failed = self.folder.cache(), threading.Event()
        errors: list[str] = []

        def stop() -> bool:
            return controls.stop.is_set() or failed.is_set()

        def attempt(team: str, trial: Trial) -> Run:
            memory = self._memory_of(team, trial)
            if controls.cluster:
                return controls.cluster.call(run_there, self.study, team, trial, memory)
            own = search if memory is self._memory else search.at(memory.revisions)
            return Bench(own, self.teams[team], self.study.limits, cache, stop).run(trial)

        def follow(chain: Chain) -> None:
            for team, trial in chain:
                if stop():
                    return
                run = attempt(team, trial)
                if run.outcome == "stopped":
                    return
                controls.told(self.folder.add(run, team, file))
                errors[:] = [*errors, run.error] if run.error else []
                if len(errors) >= _MOST_ERRORS_IN_A_ROW:
                    raise ModelError(f"The study paused after {len(errors)} errors. {run.error}")
                if run.error:
                    return  # the rest of a stream would lack this run's unit

        def guarded(chain: Chain) -> None:
            try:
                follow(chain)
            except BaseException:
                failed.set()
                raise

        with ThreadPoolExecutor(self.workers(controls)) as pool:
            list(pool.map(guarded, chains))

    def _training(self) -> list[Chain]:
        if self._memory or self.study.memory.source != "own-runs":
            return []
        team, done = next(iter(self.teams)), self._done(TRAINING)
        trials = (
            Trial(task, seed=self.study.seeds[0], agent=self.study.agent)
            for task in self.selection.training
        )
        return [[(team, trial)] for trial in trials if _key(team, trial) not in done]

    def _tests(self, arms: Sequence[str]) -> list[Chain]:
        study, done = self.study, self._done(RUNS)
        chosen = list(map(study.arm, dict.fromkeys(arms))) or study.arms
        chains: dict[object, Chain] = {}
        for seed, task, team, arm in product(
            study.seeds, self.selection.tested, self.teams, chosen
        ):
            trial = Trial(
                task, arm.name, arm.variant, study.options_of(arm, seed), seed, study.agent
            )
            streams = study.memory.stream and arm.name != NO_MEMORY
            if (key := _key(team, trial)) not in done:
                chains.setdefault((team, arm.name, seed) if streams else key, []).append(
                    (team, trial)
                )
        return list(chains.values())

    def _done(self, file: str) -> set[Key]:
        return {line.key for line in self.folder.lines(file) if line.outcome != "error"}

    def _frozen(self) -> Frozen:
        memory = self._memory = self._memory or self._extracted(list(self._training_runs()))
        if self.manifest.memory is None or not self.folder.has_memory:
            self.folder.save_memory(memory)
        if self.manifest.memory is None:
            facts = MemoryFacts(
                origin=memory.origin,
                digest=memory.digest,
                embedder=memory.embedder,
                units=[revision.unit_id for revision in memory.revisions],
                subtask_units=sum(len(r.unit.kept_subtasks) for r in memory.revisions),
            )
            self.manifest = self.manifest.model_copy(update={"memory": facts})
            self.folder.save_manifest(self.manifest)
        return memory

    def _training_runs(self) -> Iterator[Run]:
        if self.study.memory.source == "references":
            yield from reference_runs(self.manifest.training)
            return
        if self._training():
            raise ModelError("Some training runs ended in an error. Run the study again to retry.")
        yield from map(self.folder.run, sorted(self.folder.lines(TRAINING), key=lambda ln: ln.task))

    def _extracted(self, runs: Sequence[Run]) -> Frozen:
        curator = next(iter(self.teams.values())).orchestrator
        chat = CachedModel(curator, self.folder.cache())
        return from_runs(runs, self.study.memory, chat, self.bank.search.embedder.name)

    def _memory_of(self, team: str, trial: Trial) -> Frozen:
        """In a stream it has this arm's successes so far. A training run has none."""
        memory = self._memory or self._extracted([])
        if trial.arm != NO_MEMORY and (rules := self.study.arm(trial.arm).rules):
            return from_rules(rules, memory.embedder)
        if not self.study.memory.stream or trial.arm == NO_MEMORY:
            return memory
        own = (team, trial.arm, trial.seed, "success")
        lines = [ln for ln in self.folder.lines() if (ln.team, ln.arm, ln.seed, ln.outcome) == own]
        learnt = self._extracted(list(map(self.folder.run, lines)))
        return memory.joined(learnt)

    def _new_manifest(self) -> Manifest:
        return Manifest(
            study=self.study,
            code=this_code(),
            models={name: _names(models) for name, models in self.teams.items()},
            tasks={
                task.id: Listed(
                    level=task.level, family=task.family, seen=task.family in self.selection.seen
                )
                for task in self.selection.tested
            },
            training=[task.id for task in self.selection.training],
        )

    def _refuse_a_mix(self, earlier: Manifest) -> None:
        differences = {
            "settings": earlier.study != self.study,
            "models": earlier.models != {name: _names(m) for name, m in self.teams.items()},
            f"prompts or tools (commit {earlier.code.commit[:10] or 'unknown'})": (
                earlier.code.digest != this_code().digest
            ),
        }
        if other := [what for what, differs in differences.items() if differs]:
            raise LegomemError(
                f"The study in {self.folder.path} began with other {' and '.join(other)}, and runs "
                "of both must not be mixed. Give the new one a folder or a name of its own."
            )


def _memory_again(bank: Bank, manifest: Manifest, folder: Folder) -> Frozen:
    """Results that were handed on without their records go on in a bank with the same memory."""
    plan, facts = manifest.study.memory, manifest.memory
    if facts and plan.source == "bank" and not folder.has_memory:
        memory = from_bank(bank, plan.snapshot)
        if (memory.digest, memory.embedder) == (facts.digest, facts.embedder):
            return memory
    return folder.memory()


def _key(team: str, trial: Trial) -> Key:
    return team, trial.task.id, trial.arm, trial.seed


def _names(models: Models) -> tuple[str, str, str]:
    return models.orchestrator.name, models.agents.name, models.rewriter.name
