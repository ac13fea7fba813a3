"""The conditions of a past run, set up again in order to run it with less memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from legomem_core.bank.bank import Bank
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.revision import Revision, next_revision
from legomem_core.records.runs.comparisons import Comparison, Setup
from legomem_core.records.runs.culprits import Blame
from legomem_core.records.runs.run import Run
from legomem_core.study.compare.comparison import trial_of
from legomem_core.study.compare.stored_comparisons import comparison_of
from legomem_core.study.experiment.catalogue import find_results
from legomem_core.study.experiment.frozen_memory import searching
from legomem_core.study.experiment.results_folder import Folder
from legomem_core.study.report.results import Pair, Results
from legomem_core.study.trials import Bench, Models, Trial

InStudy = tuple[Folder, str]
"""A study's results, and the team in them."""


def pair_of(folder: Folder, run_id: str) -> Pair:
    """A run of a study, after the baseline's run of its task. Without one, after itself."""
    results = Results.of(folder)
    baseline, lines = results.manifest.study.baseline, {ln.key: ln for ln in results.lines}
    for line in lines.values():
        if line.run == run_id:
            return lines.get((line.team, line.task, baseline, line.seed), line), line
    raise NotFoundError(f"The study {folder.path.name} has no run {run_id}.")


def find_run(bank: Bank, run_id: str, results: str = "") -> tuple[Comparison, InStudy | None]:
    """A run of a comparison in the bank, or of the study whose results are named."""
    if not results:
        return comparison_of(bank, run_id), None
    folder = find_results(bank, results)
    pair = pair_of(folder, run_id)
    return comparison_in(folder, pair), (folder, pair[1].team)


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
    study: InStudy | None = None,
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
        search = bank.search.at(_memory_of(bank, run, setup.snapshot))
        yield Bench(search, models, run.limits, stop=stop), trial
        return
    if study[0].manifest().study.memory.stream:
        raise LegomemError("A run of a stream cannot be made again alone: its memory has grown.")
    with searching(study[0].memory(), bank) as search:
        yield Bench(search, models, run.limits, stop=stop), trial


def _memory_of(bank: Bank, run: Run, snapshot: str) -> list[Revision]:
    """The units that were approved when the run began, whatever has been decided since."""
    heads, given = bank.store.heads(), {given.unit: given for given in run.given}
    changed = {unit for unit, head in heads.items() if head.at > run.started}
    history = bank.store.revisions.history(changed | given.keys())
    then = {unit: head for unit, head in heads.items() if unit not in changed}
    then |= {revision.unit_id: revision for revision in history if revision.at <= run.started}
    approved = bank.snapshots.revisions(snapshot) if snapshot else then.values()
    memory = {revision.unit_id: revision for revision in approved if revision.status == "approved"}
    for unit, had in given.items():
        own = [revision for revision in history if revision.unit_id == unit]
        # A run that was made in another bank knows the unit by its content alone.
        same = [r for r in own if r.id == had.revision] or [
            r for r in own if r.unit.content_digest() == had.content_digest
        ]
        if not same:
            raise LegomemError(
                f"That run cannot be made again: this bank lacks the unit {unit} as it was then."
            )
        memory[unit] = _approved(same[-1])
    return list(memory.values())


def _approved(revision: Revision) -> Revision:
    if revision.status == "approved":
        return revision
    unit = revision.unit.model_copy(update={"status": "approved"})
    return next_revision(unit, None, action="test", author="study")


def keep_blame(bank: Bank, blame: Blame) -> None:
    given = {given.unit for probe in blame.probes for given in probe.run.given}
    with bank.store.lock():
        if given.isdisjoint(bank.store.purged()):
            bank.store.documents.blames.put(blame.failed, blame)


def kept_blame(bank: Bank, run_id: str) -> Blame | None:
    return bank.store.documents.blames.get(run_id)
