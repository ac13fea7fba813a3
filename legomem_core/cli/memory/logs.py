"""`import` and `extract`."""

import time
from pathlib import Path

import click

from legomem_core.bank.intake.extraction import Curator
from legomem_core.bank.intake.import_findings import ImportReport
from legomem_core.bank.intake.importing import import_paths
from legomem_core.cli.common import open_bank, ray_option, warn
from legomem_core.models.cluster import Cluster
from legomem_core.records.progress import Progress
from legomem_core.records.strings import counted, one_line

_NOTES_SHOWN = 10
_SECONDS_BETWEEN_REPORTS = 2
_ANY_PATH = click.Path(path_type=Path, readable=False)


@click.command("import")
@click.argument("paths", nargs=-1, type=_ANY_PATH)
@click.option("--outcomes", type=_ANY_PATH, help="A CSV or JSON file of ids and outcomes.")
@click.option(
    "--success-if", default="", metavar="RULE", help='In that file: "exit_code=0", "score>=4".'
)
@click.option("--reread", is_flag=True, help="Take today's reading of runs that the bank holds.")
@click.option("--dry-run", is_flag=True, help="Tell what is understood, and write nothing.")
def import_logs(
    paths: tuple[Path, ...], outcomes: Path | None, success_if: str, reread: bool, dry_run: bool
) -> None:
    """Import logs or exports: files, folders, gzip and zip. The format is detected."""
    if not paths and (dry_run or not outcomes):
        raise click.UsageError("Missing argument 'PATHS...'.")
    if bank := None if dry_run else open_bank():
        report = bank.import_logs(
            *paths, outcomes=outcomes, success_if=success_if, reread=reread, progress=_progress()
        )
    else:
        report = import_paths(None, paths, outcomes, _progress(), success_if=success_if)
    notes = [problem for problem in report.problems if not problem.refused]
    if report.suggested:  # the last lines say what to do about those without an outcome
        notes = [note for note in notes if not note.unjudged]
    notes.sort(key=lambda note: bool(note.unjudged))
    for problem in report.refused + notes[:_NOTES_SHOWN]:
        warn(problem)
    if len(notes) > _NOTES_SHOWN:
        warn(f"… and {counted(len(notes) + report.more_notes - _NOTES_SHOWN, 'more note')}.")
    for name, summary in report.exports.items():
        click.echo(f"{name}: {summary}")
    if report.outcomes or (paths and not report.exports):
        _tell_runs(report, dry_run)
    if outcomes:
        judged = counted(report.judged, "outcome")
        click.echo(f"{judged} from the file of outcomes: {report.verdicts}.")
    _tell_next(report, dry_run)
    if report.refused:
        raise click.exceptions.Exit(1)


def _tell_runs(report: ImportReport, dry_run: bool) -> None:
    outcomes = report.outcomes
    click.echo(
        f"Read {counted(outcomes.total(), 'trajectory', 'trajectories')}: "
        f"{counted(outcomes['success'], 'success', 'successes')}, "
        f"{counted(outcomes['failure'], 'failure')}, {outcomes['unknown']:,} unknown, "
        f"{counted(report.tool_calls, 'tool call')}."
    )
    for name, found in report.formats.items():
        click.echo(f"  {name}: {counted(found.runs, 'run')} by {one_line(', '.join(found.roles))}")
    for remark in report.remarks():
        click.echo(remark)
    purged = f", {report.purged:,} left out because they were purged" if report.purged else ""
    written = f"{report.added:,} new, {report.already_there:,} already in the bank{purged}."
    click.echo("Nothing was written." if dry_run else written)


def _tell_next(report: ImportReport, dry_run: bool) -> None:
    """By the report alone: reading the bank would take memory for each of its runs."""
    if offered := report.better_readings - report.reread:
        click.echo(f"Better readings: {offered:,}. To take them, import again with `--reread`.")
    if report.suggested and report.outcomes["unknown"]:
        suggested = counted(report.suggested, "outcome")
        click.echo(f"The logs suggest {suggested}. `outcomes` shows them, to be accepted.")
    elif report.outcomes["unknown"] and not report.outcomes["success"]:
        click.echo("Only successes become units. Give outcomes with `--outcomes FILE`, or in `ui`.")
    is_news = report.added or report.reread or report.judged
    if is_news and (report.outcomes["success"] or report.judged_as["success"]) and not dry_run:
        click.echo("Next: `extract` makes units of the successes.")


def _progress() -> Progress:
    """Silent for an import that is soon over."""
    told_at, told = time.monotonic(), 0

    def tell(done: int, total: int) -> None:
        nonlocal told_at, told
        if done > told and time.monotonic() - told_at >= _SECONDS_BETWEEN_REPORTS:
            told_at, told = time.monotonic(), done
            warn(f"Read {done / 2**20:,.1f} of {total / 2**20:,.1f} MB")

    return tell


@click.command()
@click.option("--curator", type=click.Choice(["rules", "llm"]), default="rules", show_default=True)
@click.option("--mask", is_flag=True, help="Replace personal data and keys with placeholders.")
@ray_option
def extract(curator: Curator, mask: bool, ray: str | None) -> None:
    """Make a pending unit of every success that has none."""

    def progress(done: int, total: int) -> None:
        if curator == "llm":
            warn(f"Reading trajectory {done + 1} of {total}")

    bank, cluster = open_bank(), None if ray is None else Cluster(ray)
    report = bank.extract(curator, mask=mask, progress=progress, cluster=cluster)
    for trajectory_id, why in report.failures.items():
        warn(f"{trajectory_id}: {why}")
    click.echo(f"Extracted {counted(len(report.units), 'unit')}.")
    if report.units:
        click.echo(
            "Next: `distil` makes skills of them. Review with `ui`, or `approve --all-pending`."
        )
    if report.failures:
        raise click.ClickException(f"{len(report.failures):,} failed. Extract again to retry them.")
