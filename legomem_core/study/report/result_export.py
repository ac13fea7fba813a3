"""A study's results as CSV, Markdown and LaTeX. Each says what ran, and whether it was scripted."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from legomem_core.bank.exchange.spreadsheet import csv_bytes
from legomem_core.records.runs.statistics import Estimate
from legomem_core.study.report.findings import finding, headline, strength
from legomem_core.study.report.result_tables import Table, all_tables
from legomem_core.study.report.results import Results

_COLUMNS = [
    "team",
    "families",
    "arm",
    "measure",
    "level",
    "against",
    "value",
    "low",
    "high",
    "tasks",
    "p",
    "scripted",
]
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
    "–": "--",
    "“": "``",
    "”": "''",
}


def figures(results: Results) -> Iterator[dict[str, Any]]:
    """A row for each rate and each difference, unrounded."""
    for group in results.groups:
        shared = {"team": group.team, "families": "seen" if group.seen else "unseen"}
        shared["scripted"] = "yes" if results.scripted else "no"
        for arm in group.arms:
            for level in [None, *group.levels]:
                if rate := group.rate(arm, level):
                    what = {"arm": arm, "measure": "mean success", "level": level or "all"}
                    yield shared | what | _numbers(rate)
        for c in group.contrasts:
            what = {"arm": c.arm, "measure": "difference", "level": "all", "against": c.against}
            yield shared | what | _numbers(c.difference) | {"p": c.p}


def as_csv(results: Results) -> bytes:
    return csv_bytes(_COLUMNS, ([row.get(c, "") for c in _COLUMNS] for row in figures(results)))


def as_markdown(results: Results) -> bytes:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|$#]", r"\\\g<0>", " ".join(text.split()))

    def row(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(plain, cells))} |"

    parts = [f"# {plain(results.title)}", *map(plain, _preamble(results))]
    for table in all_tables(results):
        lines = [row(table.header), "|---" * len(table.header) + "|", *map(row, table.rows)]
        parts += [f"## {plain(table.title)}", "\n".join(lines), plain(table.note)]
    return ("\n\n".join(parts) + "\n").encode()


def as_latex(results: Results) -> bytes:
    """For the package booktabs."""
    preamble = " ".join(_preamble(results))
    tables = (_latex_table(table, preamble) for table in all_tables(results))
    return "\n".join(tables).encode()


def as_text(results: Results) -> bytes:
    parts = [results.title, "\n".join(_preamble(results))]
    for table in all_tables(results):
        rows = [table.header, *table.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        parts.append("\n".join([table.title, *lines, table.note]))
    return ("\n\n".join(parts) + "\n").encode()


FORMATS: dict[str, Callable[[Results], bytes]] = {
    "text": as_text,
    "csv": as_csv,
    "markdown": as_markdown,
    "latex": as_latex,
}


def _preamble(results: Results) -> list[str]:
    found = [
        f"{group.label}: {finding(group, contrast)} {strength(contrast)}"
        for group in results.groups
        if (contrast := headline(group))
    ]
    return [*results.warnings(), " ".join(results.facts()), *found]


def _numbers(estimate: Estimate) -> dict[str, Any]:
    return {
        "value": estimate.value,
        "low": estimate.low,
        "high": estimate.high,
        "tasks": estimate.n,
    }


def _latex_table(table: Table, preamble: str) -> str:
    def plain(text: str) -> str:
        return " ".join(text.split()).translate(str.maketrans(_LATEX))

    def row(cells: Sequence[str]) -> str:
        return " & ".join(map(plain, cells)) + r" \\"

    context = "" if table.title.startswith("Published") else f" {preamble}"
    lines = [
        r"\begin{table}",
        rf"\caption{{{plain(f'{table.title}. {table.note}{context}')}}}",
        rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
        r"\toprule",
        row(table.header),
        r"\midrule",
        *map(row, table.rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
