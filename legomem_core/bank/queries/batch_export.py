"""A batch's results as CSV that a spreadsheet opens as it is."""

from collections.abc import Iterator, Sequence

from legomem_core.bank.exchange.spreadsheet import csv_bytes
from legomem_core.bank.queries.batch import BatchReport, Found
from legomem_core.bank.queries.saved_queries import VARIANTS


def results_csv(report: BatchReport) -> bytes:
    """A row for each unit given, and one without a unit where a variant gives nothing."""
    header = ["number", "task", "trajectory", "variant", *Found._fields]
    return csv_bytes(header, _result_rows(report))


def units_csv(report: BatchReport) -> bytes:
    """A row for each unit that could have been given, with the number of tasks that it was."""
    header = ["id", "task", "tasks", "orchestrator", *(f"agents, {v}" for v in VARIANTS)]
    used = [[u.id, u.task, u.tasks, u.orchestrator, *u.agents.values()] for u in report.uses()]
    unused = [[i, report.units[i], *[0] * (len(header) - 2)] for i in report.never_retrieved()]
    return csv_bytes(header, used + unused)


def _result_rows(report: BatchReport) -> Iterator[Sequence[object]]:
    nothing = [("",) * len(Found._fields)]
    for number, result in enumerate(report.results, 1):
        for variant, listed in result.found.items():
            for found in listed or nothing:
                yield [number, result.task.text, result.task.trajectory, variant, *found]
