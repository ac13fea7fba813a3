"""`evidence`, `test-unit` and `blame`: which units help, and which do harm."""

from collections.abc import Collection
from dataclasses import asdict
from pathlib import Path

import click

from legomem_core.bank.bank import Bank
from legomem_core.cli.common import (
    AT_LEAST_ONE,
    json_option,
    officebench_option,
    open_bank,
    print_json,
    suite_option,
    warn,
    yes_option,
)
from legomem_core.cli.studies.study import conduct
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.runs.culprits import Blame
from legomem_core.records.strings import counted
from legomem_core.study.attribution import evidence as uses
from legomem_core.study.attribution.blame import BUDGET, find_culprits
from legomem_core.study.attribution.reruns import bench_for, comparison_in, keep_blame, pair_of
from legomem_core.study.attribution.unit_study import TASKS, unit_study
from legomem_core.study.compare.stored_comparisons import comparison_of
from legomem_core.study.experiment.catalogue import find_results
from legomem_core.study.experiment.conductor import Controls

_retire_option = click.option("--retire", is_flag=True, help="Reject the units that are named.")


@click.command()
@_retire_option
@json_option
def evidence(retire: bool, as_json: bool) -> None:
    """How the runs ended in which each unit was given, worst first. It names those to retire.

    This is association: `test-unit` measures an effect.
    """
    bank = open_bank()
    heads, suspects = bank.lookup.heads(), uses.to_retire(bank)
    found = [(unit, e) for unit, e in uses.evidence(bank).items() if unit in heads]
    found.sort(key=lambda item: -item[1].harm)
    if as_json:
        print_json([{"id": unit, "retire": unit in suspects, **asdict(e)} for unit, e in found])
    else:
        lines = [f"{unit}  {e}{' Retiring is proposed.' * (unit in suspects)}" for unit, e in found]
        click.echo("\n".join(lines) or "No unit has been given in a judged run of a model.")
    if retire:
        _retire(bank, suspects)


@click.command("test-unit")
@click.argument("unit_id", metavar="ID")
@click.option("--tasks", type=AT_LEAST_ONE, default=TASKS, show_default=True, help="At most.")
@suite_option
@click.option("--proposal", is_flag=True, help="Test the change that is proposed for the unit.")
@officebench_option
@yes_option
def try_unit(
    unit_id: str, tasks: int, suite: str, proposal: bool, officebench: Path | None, yes: bool
) -> None:
    """Run the tasks that retrieve a unit with it and without it. It may be pending."""
    bank = open_bank()
    unit = bank.lookup.head(unit_id).unit
    if proposal:
        proposed = bank.proposals.of(unit)
        if proposed is None:
            raise NotFoundError(f"No change is proposed for {unit.id}.")
        unit = proposed
    conduct(unit_study(bank, unit, tasks, suite, officebench), Controls(), yes)


@click.command()
@click.argument("run_id", metavar="RUN")
@click.option("--study", "results", metavar="RESULTS", help="The study that RUN belongs to.")
@click.option(
    "--budget", type=AT_LEAST_ONE, default=BUDGET, show_default=True, help="Runs, at most."
)
@_retire_option
@officebench_option
@json_option
def blame(
    run_id: str,
    results: str | None,
    budget: int,
    retire: bool,
    officebench: Path | None,
    as_json: bool,
) -> None:
    """Find the fewest units whose removal repairs RUN, which failed with memory."""
    bank, study = open_bank(), None
    if results:
        folder = find_results(bank, results)
        pair = pair_of(folder, run_id)
        comparison, study = comparison_in(folder, pair), (folder, pair[1].team)
    else:
        comparison = comparison_of(bank, run_id)
    run = comparison.with_memory
    if run is None or run.outcome != "failure" or not run.given:
        raise LegomemError("Only a run that failed with memory has a culprit to find.")
    with bench_for(bank, comparison.setup, run, study, officebench=officebench) as (bench, trial):
        found = find_culprits(bench, trial, run, budget, _tell)
    keep_blame(bank, found)
    culprits = found.repair.without if found.repair else []
    if as_json:
        print_json({"culprits": culprits, "runs": len(found.probes), "settled": found.settled})
    else:
        click.echo("\n".join([str(found), *culprits]))
    if retire:
        _retire(bank, culprits)


def _retire(bank: Bank, units: Collection[str]) -> None:
    if units:
        bank.reject(*units, reason=uses.RETIRED)
        warn(f"Retired {counted(len(units), 'unit')}.")


def _tell(so_far: Blame) -> None:
    latest = so_far.probes[-1]
    warn(f"Without {', '.join(latest.without)}: {latest.run.outcome}")
