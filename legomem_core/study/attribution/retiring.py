"""From a suspicion to a unit that may be retired: only a confirmed culprit, as it then was."""

from pathlib import Path

from legomem_core.bank.bank import Bank
from legomem_core.records.errors import LegomemError, ModelError
from legomem_core.records.runs.culprits import Blame
from legomem_core.records.runs.run import Run
from legomem_core.study.attribution.blame import BUDGET, Watch, find_culprits
from legomem_core.study.attribution.evidence import Use, to_retire
from legomem_core.study.attribution.reruns import bench_for, find_run, keep_blame
from legomem_core.study.compare.provenance import ABSENT, UNCHANGED, state_now

RETIRED = "Retired: runs that were given it failed, and passed without it"
_SEARCHES_FOR_A_UNIT = 2


def search_run(
    bank: Bank, run_id: str, results: str, budget: int, watch: Watch, officebench: Path | None
) -> Blame:
    """Search for the culprits of a run, and keep what was found."""
    comparison, study = find_run(bank, run_id, results)
    run = comparison.with_memory
    if run is None or run.outcome != "failure" or not run.given:
        raise LegomemError("Only a run that failed with memory has a culprit to find.")
    with bench_for(bank, comparison.setup, run, study, officebench=officebench) as (bench, trial):
        found = find_culprits(bench, trial, run, budget, watch)
    keep_blame(bank, found)
    return found


def search_among_suspects(bank: Bank, watch: Watch, officebench: Path | None) -> list[str]:
    """Search runs that the suspects were in, until each is confirmed, cleared or tried enough.

    Returns why some runs could not be searched.
    """
    problems: list[str] = []
    tried = {run for run, blame in bank.store.documents.blames.all().items() if blame.settled}
    while use := _next_to_search(bank, tried):
        tried.add(use.run)
        try:
            search_run(bank, use.run, use.study, BUDGET, watch, officebench)
        except LegomemError as error:
            problems.append(f"{use.run} was not searched. {error}")
            if isinstance(error, ModelError):
                break
    return problems


def _next_to_search(bank: Bank, tried: set[str]) -> Use | None:
    known = confirmed(bank)
    for unit, found in to_retire(bank).items():
        runs = found.unexplained[:_SEARCHES_FOR_A_UNIT]
        if unit not in known and (untried := [use for use in runs if use.run not in tried]):
            return untried[0]
    return None


def confirmed(bank: Bank) -> list[str]:
    """The culprits of the bank's searches that are still approved, and not edited since."""
    blames = (blame for blame in bank.store.documents.blames.all().values() if blame.culprits)
    states = (item for blame in blames for item in states_now(bank, blame).items())
    return list(dict.fromkeys(unit for unit, state in states if state == UNCHANGED))


def states_now(bank: Bank, blame: Blame, *more: Run) -> dict[str, str]:
    """What has become of each suspect since the search's runs, or `more` runs, were given it."""
    runs = [*more, *(probe.run for probe in blame.probes)]
    given = {given.unit: given for run in runs for given in run.given}
    return {u: state_now(bank, given[u]) if u in given else ABSENT for u in blame.suspects}
