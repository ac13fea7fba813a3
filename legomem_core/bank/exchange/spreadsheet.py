"""CSV that a spreadsheet opens as it is. No text becomes a formula."""

import csv
import io
from collections.abc import Iterable, Sequence

from legomem_core.records.strings import storable

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([header, *(map(_as_text, row) for row in rows)])
    return storable(text.getvalue()).encode("utf-8-sig")  # without the mark Excel guesses wrongly


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
