"""`import` and `extract`."""

from pathlib import Path

import click

from legomem_core.bank.extraction import Curator, awaiting_extraction, extract_successes
from legomem_core.cli.common import open_bank, warn
from legomem_core.records.text import counted

_NOTES_SHOWN = 10


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
def import_logs(paths: tuple[Path, ...]) -> None:
    """Import log files or folders. The format is detected."""
    bank = open_bank()
    report = bank.import_logs(*paths)
    notes = [problem for problem in report.problems if not problem.refused]
    for problem in report.refused + notes[:_NOTES_SHOWN]:
        warn(problem)
    if len(notes) > _NOTES_SHOWN:
        warn(f"… and {counted(len(notes) - _NOTES_SHOWN, 'more note')}.")
    outcomes = report.outcomes
    click.echo(
        f"Read {counted(outcomes.total(), 'trajectory', 'trajectories')}: "
        f"{counted(outcomes['success'], 'success', 'successes')}, "
        f"{counted(outcomes['failure'], 'failure')}, {outcomes['unknown']:,} unknown, "
        f"{counted(report.tool_calls, 'tool call')}."
    )
    purged = f", {report.purged:,} left out because they were purged" if report.purged else ""
    click.echo(f"{report.added:,} new, {report.already_there:,} already in the bank{purged}.")
    if awaiting_extraction(bank.store):
        click.echo("Next: `extract` makes units of the successes.")
    if report.refused:
        raise SystemExit(1)


@click.command()
@click.option("--curator", type=click.Choice(["rules", "llm"]), default="rules", show_default=True)
@click.option("--mask", is_flag=True, help="Replace personal data and keys with placeholders.")
def extract(curator: Curator, mask: bool) -> None:
    """Make a pending unit of every success that has none."""

    def progress(done: int, total: int) -> None:
        if curator == "llm":
            warn(f"Reading trajectory {done + 1} of {total}")

    report = extract_successes(open_bank().store, curator, mask=mask, progress=progress)
    for trajectory_id, why in report.failures.items():
        warn(f"{trajectory_id}: {why}")
    click.echo(f"Extracted {counted(len(report.units), 'unit')}.")
    if report.units:
        click.echo("Next: review them with `ui`, or `approve --all-pending`.")
    if report.failures:
        raise click.ClickException(f"{len(report.failures):,} failed. Extract again to retry them.")
