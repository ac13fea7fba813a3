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
from legomem_core.records.strings import counted, one_line
from legomem_core.study.attribution import evidence as uses
from legomem_core.study.attribution import retiring
from legomem_core.study.attribution.blame import BUDGET
from legomem_core.study.attribution.unit_study import TASKS, unit_study
from legomem_core.study.compare.provenance import UNCHANGED
from legomem_core.study.experiment.conductor import Controls

_PROPOSED = " Retiring is proposed, if a search for the culprit confirms it."


@click.command()
@click.option(
    "--retire",
    is_flag=True,
    help="Run the model to find the culprits among those named, and reject these alone.",
)
@officebench_option
@json_option
def evidence(retire: bool, officebench: Path | None, as_json: bool) -> None:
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
        lines = [f"{unit}  {e}{_PROPOSED * (unit in suspects)}" for unit, e in found]
        click.echo("\n".join(lines) or "No unit has been given in a judged run of a model.")
    if retire:
        problems = retiring.search_among_suspects(bank, _tell, officebench)
        _retire(bank, [unit for unit in retiring.confirmed(bank) if unit in suspects])
        if left := uses.to_retire(bank):
            warn(f"Left approved, since no search has confirmed them: {', '.join(left)}")
        if problems:
            raise LegomemError("\n".join(problems))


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
@click.option("--retire", is_flag=True, help="Reject the culprits, once they are confirmed.")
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
    """Find the fewest units whose removal repairs RUN, which failed with memory.

    The failure is first reproduced on the memory that RUN had, and a culprit is confirmed by a
    second pair of runs.
    """
    bank = open_bank()
    found = retiring.search_run(bank, run_id, results or "", budget, _tell, officebench)
    if as_json:
        named = {"culprits": found.culprits, "suspects": found.suspects, "finding": found.finding}
        print_json({**named, "runs": len(found.probes), "settled": found.settled})
    else:
        click.echo("\n".join([str(found), *found.suspects]))
    if found.finding == "unconfirmed":
        warn("The budget ended before the runs that confirm it. Raise --budget.")
    if retire:
        states = retiring.states_now(bank, found)
        for unit in found.culprits:
            if states[unit] != UNCHANGED:
                warn(f"{unit} is left alone: it is {states[unit]}.")
        _retire(bank, [unit for unit in found.culprits if states[unit] == UNCHANGED])


def _retire(bank: Bank, units: Collection[str]) -> None:
    if units:
        bank.reject(*units, reason=retiring.RETIRED)
    warn(f"Retired {counted(len(units), 'unit')}{': ' * bool(units)}{', '.join(units)}.")


def _tell(so_far: Blame) -> None:
    latest = so_far.probes[-1]
    memory = f"without {', '.join(latest.without)}" if latest.without else "with all its memory"
    warn(f"{one_line(latest.run.task_id)} {memory}: {latest.run.outcome}")
