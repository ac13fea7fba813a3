"""Spreadsheets. Only the active sheet is used, and text never becomes a formula."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from io import BytesIO
from typing import Any

from legomem_core.office.formats.limits import check_cells, opened_archive
from legomem_core.office.formats.unreadable import UnreadableError, reading

Row = tuple[str, ...]

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{1,9})?", re.ASCII)
_RANGE = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink|comment)\s[^<>]*?\bref=["']([^"'<]*)""")
_LAST_COLUMN, _LAST_ROW = 16_384, 1_048_576


class Sheet:
    """A workbook opened for editing, so that what is not edited stays as it was."""

    def __init__(self, content: bytes | None = None) -> None:
        import openpyxl

        self._book = load_workbook(content) if content else openpyxl.Workbook()
        self._cells = self._book.active

    @property
    def rows(self) -> list[Row]:
        rows = [tuple(map(_as_text, row)) for row in self._cells.iter_rows(values_only=True)]
        while rows and not any(rows[-1]):
            rows.pop()
        return rows

    def put(self, row: int, column: int, text: str) -> None:
        from openpyxl.cell import MergedCell

        cell = self._cells.cell(row, column)
        if isinstance(cell, MergedCell):
            if text:
                raise UnreadableError(f"Cell {cell.coordinate} is merged into an earlier one.")
        elif _NUMBER.fullmatch(text):
            cell.value = float(text) if "." in text else int(text)
        else:
            cell.value = text or None
            cell.data_type = "s"

    def put_row(self, row: int, values: Sequence[str]) -> None:
        for column, text in enumerate(values, 1):
            self.put(row, column, text)

    def delete_row(self, row: int) -> None:
        self._cells.delete_rows(row)

    def delete_column(self, column: int) -> None:
        self._cells.delete_cols(column)

    def sort(self, column: int, descending: bool) -> None:
        """The rows under the headings: numbers by their size, ahead of texts."""

        def key(row: Row) -> tuple[bool, float, str]:
            text = "".join(row[column - 1 : column])
            number = _NUMBER.fullmatch(text)
            return not number, float(text) if number else 0, text.casefold()

        for number, row in enumerate(sorted(self.rows[1:], key=key, reverse=descending), 2):
            self.put_row(number, row)

    def to_bytes(self) -> bytes:
        _check_extent(self._cells)
        buffer = BytesIO()
        with reading("workbook"):
            self._book.save(buffer)
        return buffer.getvalue()


def load_workbook(content: bytes) -> Any:
    """One whose active sheet has cells, and few enough to go through them."""
    import openpyxl
    from openpyxl.worksheet.worksheet import Worksheet

    with reading("workbook"):
        with opened_archive(content) as archive:
            parts = (archive.read(name) for name in archive.namelist())
            # openpyxl makes an object for each cell of these ranges as it loads.
            check_cells(sum(_area(cells) for part in parts for cells in _RANGE.findall(part)))
        book = openpyxl.load_workbook(BytesIO(content))
    if not isinstance(book.active, Worksheet):
        raise UnreadableError("The workbook's active sheet has no cells.")
    _check_extent(book.active)
    return book


def write_rows(rows: Iterable[Sequence[str]]) -> bytes:
    sheet = Sheet()
    for number, row in enumerate(rows, 1):
        sheet.put_row(number, row)
    return sheet.to_bytes()


def _area(cells: bytes) -> int:
    from openpyxl.utils import range_boundaries

    left, top, right, bottom = range_boundaries(cells.decode())
    columns = (right or _LAST_COLUMN) - (left or 1) + 1
    return int(abs(columns * ((bottom or _LAST_ROW) - (top or 1) + 1)))


def _check_extent(sheet: Any) -> None:
    check_cells(sheet.max_row * sheet.max_column)


def _as_text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)
