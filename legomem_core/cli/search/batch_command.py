"""`batch`: retrieval over a file of tasks, or over all trajectories."""

from pathlib import Path
from typing import Any, BinaryIO

import click

from legomem_core.bank.queries.batch import BatchReport, BatchTask, run_batch, trajectory_tasks
from legomem_core.bank.queries.batch_export import results_csv, units_csv
from legomem_core.bank.queries.task_files import TaskFile, read_tasks
from legomem_core.cli.common import json_option, open_bank, print_json, warn
from legomem_core.cli.search.retrieve_command import chosen_options, option_parameters
from legomem_core.ingest.files.decoding import MAX_BYTES
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import counted, one_line

_LISTED = 10
_TASKS_PER_REPORT = 200
_OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command(params=option_parameters())
@click.argument("file", type=click.File("rb"), required=False)
@click.option("--column", default="", help="The column or field of FILE that holds the tasks.")
@click.option("--csv", "results_file", type=_OUTPUT, help="Write what each task was given.")
@click.option("--units-csv", "units_file", type=_OUTPUT, help="Write how often each unit came up.")
@json_option
def batch(
    file: BinaryIO | None,
    column: str,
    results_file: Path | None,
    units_file: Path | None,
    as_json: bool,
    **chosen: Any,
) -> None:
    """Retrieve under all three variants for each task in FILE: text, CSV or JSON Lines.

    Without FILE the tasks are those of the bank's trajectories, each with its own units left out.
    """
    _check_outputs(file, [path for path in (results_file, units_file) if path])
    read = read_tasks(file.name, file.read(MAX_BYTES + 1), column) if file else TaskFile([], [])
    for problem in read.problems:
        warn(problem)
    bank = open_bank()
    tasks = [BatchTask(text) for text in read.tasks] if file else trajectory_tasks(bank)
    if not tasks:
        raise LegomemError("This bank has no trajectory. Import a log, or name a file of tasks.")
    report = run_batch(bank, tasks, BatchReport(chosen_options(chosen)), _report_progress)
    bank.upkeep.mirror_vectors()
    for note in report.notes:
        warn(note)
    if as_json:
        print_json(report.as_dict())
    else:
        click.echo("\n".join(_summary(report)))
    for path, export in ((results_file, results_csv), (units_file, units_csv)):
        if path:
            _write(path, export(report))
    if any(problem.refused for problem in read.problems):
        raise click.exceptions.Exit(1)


def _check_outputs(file: BinaryIO | None, outputs: list[Path]) -> None:
    """Before the work, which can be long."""
    paths = [path.resolve() for path in outputs + ([Path(file.name)] if file else [])]
    if len(set(paths)) < len(paths):
        raise click.UsageError("FILE, --csv and --units-csv must be different files.")
    if homeless := [path for path in outputs if not path.parent.is_dir()]:
        raise click.UsageError(f"There is no folder {homeless[0].parent} to write into.")


def _write(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        raise LegomemError(f"Cannot write {path}: {error.strerror}.") from None


def _report_progress(done: int, total: int) -> None:
    if done and done % _TASKS_PER_REPORT == 0:
        warn(f"Retrieved for {done:,} of {counted(total, 'task')}.")


def _summary(report: BatchReport) -> list[str]:
    nothing, never = report.finding_nothing(), report.never_retrieved()
    overlaps = [
        f"{' and '.join(o.variants)}: {o.shared:.0%} shared,"
        f" identical on {o.identical:,} of {o.tasks:,}"
        for o in report.overlaps()
        if o.shared is not None
    ]
    return [
        *_section(
            f"Agents' units on {counted(len(report.results), 'task')}, with stand-in steps",
            overlaps,
        ),
        *_section(
            f"Tasks that find nothing: {len(nothing):,}", [one_line(r.task.text) for r in nothing]
        ),
        *_section(
            "Units retrieved most, by number of tasks",
            [f"{use.tasks:>5,}  {use.id}  {one_line(use.task, 70)}" for use in report.uses()],
        ),
        *_section(
            f"Units never retrieved: {len(never):,} of {len(report.units):,}",
            [f"{i}  {one_line(report.units[i], 77)}" for i in never],
        ),
    ]


def _section(title: str, lines: list[str]) -> list[str]:
    rest = [f"and {len(lines) - _LISTED:,} more"] if len(lines) > _LISTED else []
    return [title, *(f"  {line}" for line in lines[:_LISTED] + rest)]
