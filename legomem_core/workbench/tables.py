"""The tables that the apps work on. Rows are never changed in place, so runs can share them."""

from collections.abc import Mapping
from dataclasses import dataclass

Row = Mapping[str, str | None]
"""An empty cell is None."""
Rows = tuple[Row, ...]
State = dict[str, Rows]
"""By the table's name. A run copies this dictionary, and a change replaces one of its values."""

TODAY = "2023-11-30"


class WrongCallError(Exception):
    """Its message is the tool's reply."""


@dataclass(frozen=True)
class Table:
    name: str
    noun: str
    """What the tools' replies call a row."""
    columns: tuple[str, ...]
    """The first tells the rows apart."""
    file: str = ""
    """In a clone. Without one, the table starts empty."""
    id_digits: int = 8

    @property
    def key(self) -> str:
        return self.columns[0]

    def row(self, state: State, row_id: str) -> Row:
        require(f"{self.noun} ID not provided.", row_id)
        for row in state[self.name]:
            if row[self.key] == row_id:
                return row
        raise WrongCallError(f"{self.noun} not found.")

    def cell(self, state: State, row_id: str, field: str) -> Row:
        require(f"{self.noun} ID not provided.", row_id)
        require("Field not provided.", field)
        row = self.row(state, row_id)
        require("Field not found.", field in row)
        return {field: row[field]}

    def add(self, state: State, **cells: str) -> str:
        """Returns the new row's id."""
        rows = state[self.name]
        largest = max((int(i) for row in rows if is_id(i := row[self.key] or "")), default=-1)
        row_id = str(largest + 1).zfill(self.id_digits)
        cells[self.key] = row_id
        columns = rows[0] if rows else self.columns
        state[self.name] = (*rows, {name: _stored(name, cells.get(name, "")) for name in columns})
        return row_id

    def update(self, state: State, row_id: str, field: str, value: str) -> str:
        """A field that the table lacks becomes a column."""
        old = self.row(state, row_id)
        rows = ({**r, field: _stored(field, value)} if r is old else r for r in state[self.name])
        state[self.name] = tuple(row if field in row else {**row, field: None} for row in rows)
        return f"{self.noun} updated successfully."

    def delete(self, state: State, row_id: str) -> str:
        self.row(state, row_id)
        state[self.name] = tuple(row for row in state[self.name] if row[self.key] != row_id)
        return f"{self.noun} deleted successfully."


def require(refusal: str, *conditions: object) -> None:
    if not all(conditions):
        raise WrongCallError(refusal)


def is_id(text: str) -> bool:
    return text.isdecimal() and len(text) < 20


def _stored(column: str, value: str) -> str | None:
    is_address = column.endswith("_email") or column == "sender/recipient"
    return (value.lower() if is_address else value) or None


EVENTS = Table(
    "events",
    "Event",
    ("event_id", "event_name", "participant_email", "event_start", "duration"),
    "data/processed/calendar_events.csv",
)
EMAILS = Table(
    "emails",
    "Email",
    ("email_id", "inbox/outbox", "sender/recipient", "subject", "sent_datetime", "body"),
    "data/processed/emails.csv",
    id_digits=1,
)
TASKS = Table(
    "tasks",
    "Task",
    ("task_id", "task_name", "assigned_to_email", "list_name", "due_date", "board"),
    "data/processed/project_tasks.csv",
)
CUSTOMERS = Table(
    "customers",
    "Customer",
    (
        "customer_id",
        "customer_name",
        "assigned_to_email",
        "customer_email",
        "customer_phone",
        "last_contact_date",
        "product_interest",
        "status",
        "notes",
        "follow_up_by",
    ),
    "data/processed/customer_relationship_manager_data.csv",
)
VISITS = Table(
    "visits",
    "Visitor",
    ("visitor_id", "date_of_visit", "session_duration_seconds", "traffic_source", "user_engaged"),
    "data/processed/analytics_data.csv",
)
PLOTS = Table("plots", "Plot", ("file_path",))
ADDRESSES = Table("addresses", "Address", ("address",), "data/raw/email_addresses.csv")

CHECKED = (EVENTS, EMAILS, PLOTS, TASKS, CUSTOMERS)
"""The tables that a tool can change."""
