"""Tasks on the project boards."""

from typing import Annotated

from legomem_core.workbench.filters import containing_all
from legomem_core.workbench.tables import TASKS, Row, State, require
from legomem_core.workbench.tools import App, Day, one_of, quoted

APP = App("project_management", "Finds, creates, changes and deletes tasks on the project boards")
LISTS = ("Backlog", "In Progress", "In Review", "Completed")
BOARDS = ("Back end", "Front end", "Design")
Field = Annotated[str, one_of(TASKS.columns[1:])]
ListName = Annotated[str, one_of(LISTS)]
Board = Annotated[str, one_of(BOARDS)]


@APP.reads
def search_tasks(
    state: State,
    task_name: str = "",
    assigned_to_email: str = "",
    list_name: ListName = "",
    due_date: Day = "",
    board: Board = "",
) -> list[Row]:
    """All tasks whose fields contain these texts. Give at least one."""
    wanted = _cells(task_name, assigned_to_email, list_name, due_date, board)
    require("No search parameters provided.", any(wanted.values()))
    return containing_all(state[TASKS.name], wanted)


@APP.reads
def get_task_information_by_id(state: State, task_id: str, field: Field) -> Row:
    """One field of a task."""
    return TASKS.cell(state, task_id, field)


@APP.writes
def create_task(
    state: State,
    task_name: str,
    assigned_to_email: str,
    list_name: ListName,
    due_date: Day,
    board: Board,
) -> str:
    """Add a task."""
    cells = _cells(task_name, assigned_to_email, list_name, due_date, board)
    require("Missing task details.", *cells.values())
    for field, value in cells.items():
        _check(state, field, value)
    return TASKS.add(state, **cells)


@APP.writes
def update_task(state: State, task_id: str, field: Field, new_value: str) -> str:
    """Change one field of a task."""
    require("Task ID, field, or new value not provided.", task_id, field, new_value)
    _check(state, field, new_value)
    require("Field not valid.", field in TASKS.row(state, task_id))
    return TASKS.update(state, task_id, field, new_value)


@APP.writes
def delete_task(state: State, task_id: str) -> str:
    """Delete a task."""
    return TASKS.delete(state, task_id)


def _cells(*values: str) -> dict[str, str]:
    return dict(zip(TASKS.columns[1:], values, strict=True))


def _check(state: State, field: str, value: str) -> None:
    if field == "assigned_to_email":
        team = {(task[field] or "").lower() for task in state[TASKS.name]}
        refusal = "Assignee email not valid. Please choose from the list of team members."
        require(refusal, value.lower() in team)
    elif field == "list_name":
        require(f"List not valid. Please choose from: {quoted(LISTS)}.", value in LISTS)
    elif field == "board":
        require(f"Board not valid. Please choose from: {quoted(BOARDS)}.", value in BOARDS)
