"""Runs a comparison. The page and the command both call this."""

from collections.abc import Callable
from dataclasses import replace

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.search import Search
from legomem_core.records.base import new_id
from legomem_core.records.runs.comparisons import Comparison, Setup
from legomem_core.records.runs.run import NO_MEMORY, Limits, Run
from legomem_core.study.compare.comparison import trial_of
from legomem_core.study.compare.provenance import memory_source
from legomem_core.study.memory_fit import misfit
from legomem_core.study.trials import Bench, Models


def compare(
    bank: Bank,
    setup: Setup,
    models: Models,
    *,
    limits: Limits | None = None,
    watch: Callable[[Comparison], None] = lambda comparison: None,
    stop: Callable[[], bool] = lambda: False,
) -> Comparison:
    """Run the task without memory, then with it, each in a fresh workspace.

    One after the other, so that neither side's time holds a wait for the other.
    """
    trial = trial_of(setup)
    bench = Bench(search_for(bank, setup), models, limits or Limits(), stop=stop)
    # Ahead of both runs: a bank that cannot be searched is refused before minutes are spent,
    # and loading the embedder is not counted as the team's time.
    bench.search.for_run(trial.task.text, trial.variant, trial.options)
    notes = bench.search.retrieve(trial.task.text, "vanilla", options=trial.options).notes
    notes = [*notes, *filter(None, [misfit(bank, setup)])]
    comparison = Comparison(id=new_id("c"), setup=setup, notes=notes)

    def show(run: Run) -> None:
        nonlocal comparison
        side = "without_memory" if run.arm == NO_MEMORY else "with_memory"
        comparison = comparison.model_copy(update={side: run})
        watch(comparison)

    bench.run(replace(trial, arm=NO_MEMORY), show)
    if stop():
        return comparison
    given = bench.run(trial, show).given
    return comparison.model_copy(update={"memory_source": memory_source(bank, given)})


def search_for(bank: Bank, setup: Setup) -> Search:
    if setup.snapshot:
        return bank.search.at(bank.snapshots.revisions(setup.snapshot))
    return bank.search
