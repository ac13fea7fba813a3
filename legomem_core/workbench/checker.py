"""A run passes when its tables end as they do after the task's reference calls."""

from legomem_core.records.runs.environment import Verdict, WorkspaceChange
from legomem_core.records.strings import one_line
from legomem_core.workbench.tables import CHECKED, Row, Rows, State, Table

_CASE_COUNTS = ("status", "list_name", "board")
_MOST_REASONS = 5
"""For one table."""


def judge(expected: State, found: State) -> Verdict:
    reasons = [
        reason
        for table in CHECKED
        for reason in _faults(table, expected[table.name], found[table.name])[:_MOST_REASONS]
    ]
    return Verdict(passed=not reasons, reasons=reasons)


def changes_between(start: State, end: State) -> list[WorkspaceChange]:
    changes = []
    for table in CHECKED:
        before, after = _by_id(table, start[table.name]), _by_id(table, end[table.name])
        for key in before | after:
            path = f"{table.name}/{key.removeprefix(table.name + '/')}"
            if key not in after:
                changes.append(
                    WorkspaceChange(kind="removed", path=path, detail=_shown(before[key]))
                )
            elif key not in before:
                changes.append(WorkspaceChange(kind="added", path=path, detail=_shown(after[key])))
            elif cells := {c: v for c, v in after[key].items() if v != before[key].get(c)}:
                changes.append(WorkspaceChange(kind="changed", path=path, detail=_shown(cells)))
    return changes


def _faults(table: Table, expected: Rows, found: Rows) -> list[str]:
    if len(expected) == len(found) and all(map(_same, expected, found)):
        return []
    wanted, there = _by_id(table, expected), _by_id(table, found)
    faults = []
    for key in wanted | there:
        name = f"{table.noun} {key}"
        if key not in there:
            faults.append(f"{name} is missing: {_shown(wanted[key])}")
        elif key not in wanted:
            faults.append(f"{name} should not be there: {_shown(there[key])}")
        elif not _same(wanted[key], there[key]):
            right, cells = _compared(wanted[key]), _compared(there[key])
            faults += [
                f"{name} has {_cell(there[key], column)} as {one_line(column, 40)}, "
                f"not {_cell(wanted[key], column)}"
                for column in right | cells
                if right.get(column) != cells.get(column)
            ]
    return faults or [f"The {table.name} are in another order, or one is there twice"]


def _same(one: Row, other: Row) -> bool:
    return one is other or _compared(one) == _compared(other)


def _compared(row: Row) -> dict[str, str]:
    """Requests write a line break as a backslash and an n, and either spelling is right."""
    return {
        column: (cell if column in _CASE_COUNTS else cell.lower()).replace("\\n", "\n")
        for column, cell in row.items()
        if cell
    }


def _by_id(table: Table, rows: Rows) -> dict[str, Row]:
    return {row[table.key] or "": row for row in rows}


def _cell(row: Row, column: str) -> str:
    return repr(one_line(row.get(column) or "", 200))


def _shown(row: Row) -> str:
    return one_line(", ".join(f"{column}: {cell}" for column, cell in row.items() if cell), 400)
