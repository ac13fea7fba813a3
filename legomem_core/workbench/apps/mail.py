"""The user's mailbox."""

from typing import Annotated

from legomem_core.workbench.filters import MOST_RESULTS, between_times
from legomem_core.workbench.tables import EMAILS, TODAY, Row, State, require
from legomem_core.workbench.tools import App, Day, one_of

APP = App("email", "Finds, sends, forwards, answers and deletes emails")
Field = Annotated[str, one_of(EMAILS.columns[1:])]
_ADDRESS = "sender/recipient"


@APP.reads
def search_emails(
    state: State, query: str = "", date_min: Day = "", date_max: Day = ""
) -> list[Row] | str:
    """The newest 5 emails with every word of the query in subject, body or address."""
    words = query.lower().split()
    emails = [email for email in state[EMAILS.name] if _holds(email, words)]
    emails = between_times(emails, "sent_datetime", date_min, date_max, whole_days=True)
    emails.sort(key=lambda email: email["sent_datetime"] or "", reverse=True)
    return emails[:MOST_RESULTS] or "No emails found."


@APP.reads
def get_email_information_by_id(state: State, email_id: str, field: Field) -> Row:
    """One field of an email."""
    return EMAILS.cell(state, email_id, field)


@APP.writes
def send_email(state: State, recipient: str, subject: str, body: str) -> str:
    """Send a new email to one address."""
    _send(state, recipient, subject, body)
    return "Email sent successfully."


@APP.writes
def forward_email(state: State, email_id: str, recipient: str) -> str:
    """Forward an email to one address."""
    require("Email ID or recipient not provided.", email_id, recipient)
    email = EMAILS.row(state, email_id)
    _send(state, recipient, f"FW: {email['subject'] or ''}", email["body"] or "")
    return "Email forwarded successfully."


@APP.writes
def reply_email(state: State, email_id: str, body: str) -> str:
    """Answer an email."""
    require("Email ID or body not provided.", email_id, body)
    email = EMAILS.row(state, email_id)
    _send(state, email[_ADDRESS] or "", email["subject"] or "", body)
    return "Email replied successfully."


@APP.writes
def delete_email(state: State, email_id: str) -> str:
    """Delete an email."""
    return EMAILS.delete(state, email_id)


def _holds(email: Row, words: list[str]) -> bool:
    text = " ".join(email[column] or "" for column in ("subject", "body", _ADDRESS)).lower()
    return all(word in text for word in words)


def _send(state: State, address: str, subject: str, body: str) -> None:
    require("Recipient, subject, or body not provided.", address, subject, body)
    require("Invalid recipient email address.", "@" in address, "." in address)
    envelope = {"inbox/outbox": "outbox", _ADDRESS: address}
    EMAILS.add(state, **envelope, subject=subject, sent_datetime=f"{TODAY} 00:00:00", body=body)
