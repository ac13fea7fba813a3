"""The excel role."""

from string import ascii_uppercase

from legomem_core.office.formats.listing import row_text
from legomem_core.office.formats.xlsx import Row, Sheet, write_rows
from legomem_core.office.tool_schemas import App
from legomem_core.office.workspace import ToolError, Workspace

APP = App(
    "excel",
    "looks up, adds and changes rows in .xlsx sheets",
    (".xlsx",),
    examples={
        "Take Tom off the guest list.": ["excel: Delete Tom's row in data/guests.xlsx"],
        "Let Zoe know what a chair costs.": [
            "excel: Look up the price of a chair in data/prices.xlsx",
            "email: Send Zoe that price",
        ],
    },
)
MAX_COLUMNS = 200


@APP.reads
def read_sheet(workspace: Workspace, file: str) -> str:
    """All rows, numbered."""
    _, sheet = _open(workspace, file)
    return "\n".join(_numbered(n, row) for n, row in enumerate(sheet.rows, 1)) or "No rows."


@APP.writes
def set_cell(workspace: Workspace, file: str, row: str, column: str, value: str) -> str:
    """row: its number. column: its heading."""
    path, sheet = _open(workspace, file)
    rows = sheet.rows
    number = _row_number(rows, row)
    sheet.put(number, _column_number(rows[0], column), value)
    workspace.write(path, sheet.to_bytes())
    return f"Set. {_shown(sheet, number)}"


@APP.writes
def add_row(workspace: Workspace, file: str, values: list[str]) -> str:
    """values: one for each column, in order."""
    path, sheet = _open(workspace, file)
    rows = sheet.rows
    if rows and len(values) != len(rows[0]):
        raise ToolError(f"Give {len(rows[0])} values, in this order: {row_text(rows[0])}")
    sheet.put_row(len(rows) + 1, _within_limit(values))
    workspace.write(path, sheet.to_bytes())
    return f"Added {_shown(sheet, len(rows) + 1)}"


@APP.writes
def delete_row(workspace: Workspace, file: str, row: str) -> str:
    """row: its number."""
    path, sheet = _open(workspace, file)
    number = _row_number(sheet.rows, row)
    gone = _shown(sheet, number)
    sheet.delete_row(number)
    workspace.write(path, sheet.to_bytes())
    return f"Deleted {gone}"


@APP.writes
def create_sheet(workspace: Workspace, file: str, headings: list[str]) -> str:
    """A new file."""
    path = workspace.vacant(file, ".xlsx")
    workspace.write(path, write_rows([_within_limit(headings)]))
    return f"Created {path}"


@APP.extended
@APP.writes
def set_column(workspace: Workspace, file: str, heading: str, values: list[str]) -> str:
    """A new or existing column. values: one for each row under the heading, or one for all."""
    path, sheet = _open(workspace, file)
    headings, *rows = sheet.rows or [()]
    if len(values) not in (1, len(rows)):
        raise ToolError(f"Give {len(rows)} values, or one for all rows.")
    column = headings.index(heading) + 1 if heading in headings else len(headings) + 1
    for row, value in enumerate([heading, *values * (len(rows) // len(values))], 1):
        sheet.put(row, column, value)
    workspace.write(path, sheet.to_bytes())
    return f"Set the column {heading}."


@APP.extended
@APP.writes
def delete_column(workspace: Workspace, file: str, column: str) -> str:
    """column: its heading."""
    path, sheet = _open(workspace, file)
    sheet.delete_column(_column_number(next(iter(sheet.rows), ()), column))
    workspace.write(path, sheet.to_bytes())
    return f"Deleted. {_shown(sheet, 1)}"


@APP.extended
@APP.writes
def sort_rows(workspace: Workspace, file: str, column: str, order: str) -> str:
    """column: its heading. order: ascending or descending."""
    path, sheet = _open(workspace, file)
    descending = order.lower().startswith("desc")
    if not descending and not order.lower().startswith("asc"):
        raise ToolError("order must be ascending or descending.")
    sheet.sort(_column_number(next(iter(sheet.rows), ()), column), descending)
    workspace.write(path, sheet.to_bytes())
    return f"Sorted. {_shown(sheet, 2)}"


@APP.extended
@APP.writes
def write_sheet(workspace: Workspace, file: str, rows: str) -> str:
    """Writes a whole file, new or not. rows: a line for each, as in Name | Age."""
    try:
        path = workspace.existing(file, ".xlsx")
    except ToolError:
        path = workspace.vacant(file, ".xlsx")
    table = [[cell.strip() for cell in line.split("|")] for line in rows.splitlines()]
    workspace.write(path, write_rows(map(_within_limit, table)))
    return f"Wrote {len(table)} rows to {path}"


def _open(workspace: Workspace, file: str) -> tuple[str, Sheet]:
    path = workspace.existing(file, ".xlsx")
    return path, Sheet(workspace.read(path))


def _numbered(number: int, row: Row) -> str:
    return f"row {number}: {row_text(row)}"


def _shown(sheet: Sheet, number: int) -> str:
    rows = sheet.rows
    return _numbered(number, rows[number - 1] if number <= len(rows) else ())


def _within_limit(values: list[str]) -> list[str]:
    if len(values) > MAX_COLUMNS:
        raise ToolError(f"A row holds at most {MAX_COLUMNS} values.")
    return values


def _row_number(rows: list[Row], row: str) -> int:
    """A row by its number, or by its first cell when no other row starts the same."""
    wanted = row.casefold().removeprefix("row ")
    numbers = [n for n in range(1, len(rows) + 1) if str(n) == wanted]
    numbers = numbers or [n for n, cells in enumerate(rows, 1) if cells[0].casefold() == wanted]
    if len(numbers) != 1:
        raise ToolError(f"row must be a number from 1 to {len(rows)}, as read_sheet shows it.")
    return numbers[0]


def _column_number(headings: Row, column: str) -> int:
    """A column by its heading, letter or number. The first free column can be named too."""
    positions = range(1, len(headings) + 2)
    for names in (headings, ascii_uppercase, map(str, positions)):
        for position, name in zip(positions, names, strict=False):
            if name.casefold() == column.casefold():
                return position
    raise ToolError(f"column must be one of: {row_text(headings)}")
