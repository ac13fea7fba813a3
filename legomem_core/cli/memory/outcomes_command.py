"""`outcomes`."""

from collections import Counter
from typing import TYPE_CHECKING, get_args

import click

from legomem_core.bank.curation.judging import Verdicts
from legomem_core.bank.curation.suggestions import accepted
from legomem_core.cli.common import json_option, open_bank, print_json
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.strings import counted, one_line
from legomem_core.records.trajectory import Outcome

if TYPE_CHECKING:
    from legomem_core.bank.bank import Bank


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--accept", is_flag=True, help="Accept what is suggested for IDS.")
@click.option("--accept-all", is_flag=True, help="Accept every suggestion.")
@click.option("--set", "outcome", type=click.Choice(get_args(Outcome)), help="Judge IDS yourself.")
@json_option
def outcomes(
    ids: tuple[str, ...], accept: bool, accept_all: bool, outcome: Outcome | None, as_json: bool
) -> None:
    """List the runs and episodes that have no outcome, with what their logs suggest."""
    if accept + accept_all + bool(outcome) > 1 or (accept_all if ids else accept or outcome):
        raise click.UsageError("Give IDS with `--accept` or `--set`, or `--accept-all` alone.")
    bank = open_bank(existing=True)
    summaries = bank.trajectories.summaries()
    if missing := [given for given in ids if given not in summaries]:
        raise NotFoundError(f"This bank has no trajectory or episode {one_line(missing[0], 60)}.")
    runs = [run for given in ids for run in summaries.runs_of(given)] or list(summaries.runs)
    if outcome:
        _judge(bank, dict.fromkeys(ids, (outcome, "")), as_json)
    elif accept or accept_all:
        waiting = bank.suggestions.waiting()
        if bare := [i for i in ids if waiting.keys().isdisjoint(summaries.runs_of(i))]:
            raise LegomemError(f"Nothing is suggested for {bare[0]}. Judge it with `--set`.")
        _judge(bank, accepted({run: waiting[run] for run in runs if run in waiting}), as_json)
    else:
        _list(bank, [run for run in runs if ids or summaries[run].outcome == "unknown"], as_json)


def _judge(bank: "Bank", verdicts: Verdicts, as_json: bool) -> None:
    if verdicts:
        bank.curation.judge(verdicts)
    if as_json:
        print_json({run: outcome for run, (outcome, _) in verdicts.items()})
        return
    counts = Counter(outcome for outcome, _ in verdicts.values())
    click.echo(
        f"Set {counted(len(verdicts), 'outcome')}: "
        f"{counts['success']:,} passed, {counts['failure']:,} failed."
    )
    if counts["success"]:
        click.echo("Next: `distil` makes units of the successes, and skills of those.")


def _list(bank: "Bank", runs: list[str], as_json: bool) -> None:
    summaries, waiting = bank.trajectories.summaries(), bank.suggestions.waiting()
    if as_json:
        print_json(
            [
                {
                    "id": run,
                    "task": summaries[run].task,
                    "outcome": summaries[run].outcome,
                    "suggested": waiting[run].outcome if run in waiting else None,
                    "evidence": waiting[run].reason if run in waiting else "",
                }
                for run in runs
            ]
        )
        return
    for run in runs:
        said = f"{waiting[run].outcome}?" if run in waiting else summaries[run].outcome
        click.echo(f"{run:22}{said:10}{one_line(summaries[run].task, 80)}")
        if run in waiting:
            click.echo(f"{'':32}{waiting[run].reason}")
    if suggested := len(waiting.keys() & set(runs)):
        click.echo(f"{suggested:,} suggested. Accept with `--accept ID...` or `--accept-all`.")
    else:
        click.echo(
            "Nothing is suggested. `--set` judges a run." if runs else "No outcome is missing."
        )
