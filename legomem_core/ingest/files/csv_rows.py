"""The rows of a CSV text, as people and spreadsheets write it.

No sniffer: `csv.Sniffer` fails on a title above the header; clevercsv, on a NUL, and saves no line.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from legomem_core.records.errors import LegomemError

DELIMITERS = ",;\t|"
ROWS_ABOVE_HEADER = 20

_END = "\0\ufeff"
"""A last line, which an open quote swallows. No decoded text holds it."""

Row = tuple[int, list[str]]
"""Its first line, and its cells."""


def rows(text: str, delimiter: str, *, strict: bool = False, padded: bool = True) -> Iterator[Row]:
    """Those that are not empty. A quote that is never closed is refused, and if `strict`, also
    one that closes within a cell."""
    lines = chain(io.StringIO(text, newline=""), [_END])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=padded, strict=strict)
    line = 1
    try:
        for row in reader:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                raise csv.Error("unexpected end of data")
            if any(map(str.strip, row)):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"In line {line} a quote is not closed where its cell ends ({error})."
        raise LegomemError(cause) from None


def with_quotes_kept(text: str, delimiter: str) -> str:
    """A cell that opens with a quotation and goes on was typed so. Its quotes are its text."""
    end = rf"{re.escape(delimiter)}\r\n"
    cell = rf'(?<![^{end}]) *+(?:"(?:[^"]|"")*+"(?![^{end}])|("[^"\r\n]*+"[^{end}]++))'

    def quoted(found: re.Match[str]) -> str:
        typed = (found[1] or "").rstrip()
        is_padded = typed.endswith('"') and typed.count('"') == 2
        return (
            (typed if is_padded else '"{}"'.format(typed.replace('"', '""'))) if typed else found[0]
        )

    return re.sub(cell, quoted, text)


def first_rows(text: str, delimiter: str, count: int = ROWS_ABOVE_HEADER) -> list[Row]:
    """The delimiter is a guess, so nothing is refused."""
    found: list[Row] = []
    with suppress(LegomemError):
        found += islice(rows(text, delimiter), count)
    return found


def too_many_cells(delimiter: str) -> str:
    return f"It has more cells than the header. Put quotes round a value with {delimiter!r}."
