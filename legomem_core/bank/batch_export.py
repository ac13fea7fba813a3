"""A batch's results as CSV that a spreadsheet opens as it is."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from legomem_core.bank.batch import BatchReport, Found
from legomem_core.bank.saved_queries import VARIANTS
from legomem_core.records.text import storable

_FORMULA_STARTS = ("=", "+", "-", "@")


def results_csv(report: BatchReport) -> bytes:
    """A row for each unit given, and one without a unit where a variant gives nothing."""
    header = ["number", "task", "trajectory", "variant", *Found._fields]
    return _csv(header, _result_rows(report))


def units_csv(report: BatchReport) -> bytes:
    """A row for each unit that could have been given, with the number of tasks that it was."""
    header = ["id", "task", "tasks", "orchestrator", *(f"agents, {v}" for v in VARIANTS)]
    used = [[u.id, u.task, u.tasks, u.orchestrator, *u.agents.values()] for u in report.uses()]
    unused = [[i, report.units[i], *[0] * (len(header) - 2)] for i in report.never_retrieved()]
    return _csv(header, used + unused)


def _result_rows(report: BatchReport) -> Iterator[Sequence[object]]:
    nothing = [("",) * len(Found._fields)]
    for number, result in enumerate(report.results, 1):
        for variant, listed in result.found.items():
            for found in listed or nothing:
                yield [number, result.task.text, result.task.trajectory, variant, *found]


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([header, *(map(_as_text, row) for row in rows)])
    return storable(text.getvalue()).encode("utf-8-sig")  # without the mark Excel guesses wrongly


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
