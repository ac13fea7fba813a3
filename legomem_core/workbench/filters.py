"""How the search tools narrow a table."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from legomem_core.records.strings import one_line
from legomem_core.workbench.tables import TODAY, Row, WrongCallError

MOST_RESULTS = 5


def containing(rows: Sequence[Row], pattern: str, *columns: str) -> list[Row]:
    """The rows in which one of the columns matches, in any case. An empty pattern keeps all."""
    found = [_matches([row[column] or "" for row in rows], pattern) for column in columns]
    return [row for row, *hits in zip(rows, *found, strict=True) if any(hits)]


def containing_all(rows: Sequence[Row], patterns: dict[str, str]) -> list[Row]:
    for column, pattern in patterns.items():
        rows = containing(rows, pattern, column)
    return list(rows)


def between_texts(rows: Sequence[Row], column: str, low: str, high: str) -> list[Row]:
    """Both ends count. An empty bound is none, and an empty cell is outside any bound."""
    if not low and not high:
        return list(rows)
    return [row for row in rows if (cell := row[column]) and low <= cell <= (high or cell)]


def between_times(
    rows: Sequence[Row], column: str, low: str, high: str, whole_days: bool = False
) -> list[Row]:
    """The same for times. A bound without an hour is midnight, unless whole days count."""
    if not low and not high:
        return list(rows)
    first = _bound(low) if low else datetime.min
    last = _bound(high) if high else datetime.max
    if whole_days:
        first = datetime.combine(first, datetime.min.time())
        last = datetime.combine(last, datetime.max.time())
    return [row for row in rows if (time := _time(row[column] or "")) and first <= time <= last]


def _matches(cells: list[str], pattern: str) -> list[bool]:
    """A model wrote the pattern, so it goes to Arrow's RE2, which cannot backtrack for ever."""
    try:
        found = pc.match_substring_regex(pa.array(cells, pa.string()), pattern, ignore_case=True)
    except pa.ArrowInvalid:
        return [pattern.lower() in cell.lower() for cell in cells]
    return list(found.to_pylist())


def _bound(text: str) -> datetime:
    time = _time(text)
    if time is None:
        raise WrongCallError(f"{one_line(text, 40)!r} is no date. Write it as YYYY-MM-DD.")
    return time


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text).replace(tzinfo=None)
    with suppress(ValueError, ArithmeticError):
        return parser.parse(text, default=datetime.fromisoformat(TODAY), ignoretz=True)
    return None
