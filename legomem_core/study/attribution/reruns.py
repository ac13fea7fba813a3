"""The conditions of a past run, set up again in order to run it with less memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from legomem_core.bank.bank import Bank
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.runs.comparisons import Comparison, Setup
from legomem_core.records.runs.culprits import Blame
from legomem_core.records.runs.run import Run
from legomem_core.study.compare.comparison import trial_of
from legomem_core.study.compare.runner import search_for
from legomem_core.study.experiment.frozen_memory import searching
from legomem_core.study.experiment.results_folder import Folder
from legomem_core.study.report.results import Pair, Results
from legomem_core.study.trials import Bench, Models, Trial


def pair_of(folder: Folder, run_id: str) -> Pair:
    """A run of a study, after the baseline's run of its task. Without one, after itself."""
    results = Results.of(folder)
    baseline, lines = results.manifest.study.baseline, {ln.key: ln for ln in results.lines}
    for line in lines.values():
        if line.run == run_id:
            return lines.get((line.team, line.task, baseline, line.seed), line), line
    raise NotFoundError(f"The study {folder.path.name} has no run {run_id}.")


def comparison_in(folder: Folder, pair: Pair) -> Comparison:
    manifest, line = folder.manifest(), pair[1]
    study, (old, new) = manifest.study, map(folder.run, pair)
    arm = study.arm(line.arm)
    setup = Setup(
        task=new.task,
        task_id=line.task,
        variant=arm.variant,
        options=study.options_of(arm, line.seed),
        seed=line.seed,
        suite=study.tasks.suite,
        agent=study.agent,
    )
    origin = manifest.memory.origin if manifest.memory else ""
    other = old if old.id != new.id else None
    return Comparison(
        id=new.id, setup=setup, without_memory=other, with_memory=new, memory_source=origin
    )


@contextmanager
def bench_for(
    bank: Bank,
    setup: Setup,
    run: Run,
    study: tuple[Folder, str] | None = None,
    stop: Callable[[], bool] = lambda: False,
    officebench: Path | None = None,
) -> Iterator[tuple[Bench, Trial]]:
    """For a run of a comparison in the bank, or of a study's folder and team."""
    models = (
        study[0].manifest().study.models_of(study[1])
        if study
        else Models.from_settings(setup.agent)
    )
    if (models.orchestrator.name, models.agents.name) != (run.model, run.agent_model):
        raise LegomemError(f"That run was made by {run.model}, and the model is now another.")
    trial = trial_of(setup, officebench)
    if not study:
        yield Bench(search_for(bank, setup), models, run.limits, stop=stop), trial
        return
    if study[0].manifest().study.memory.stream:
        raise LegomemError("A run of a stream cannot be made again alone: its memory has grown.")
    with searching(study[0].memory(), bank) as search:
        yield Bench(search, models, run.limits, stop=stop), trial


def keep_blame(bank: Bank, blame: Blame) -> None:
    given = {given.unit for probe in blame.probes for given in probe.run.given}
    with bank.store.lock():
        if given.isdisjoint(bank.store.purged()):
            bank.store.documents.blames.put(blame.failed, blame)


def kept_blame(bank: Bank, run_id: str) -> Blame | None:
    return bank.store.documents.blames.get(run_id)
