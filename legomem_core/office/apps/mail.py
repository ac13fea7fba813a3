"""The email role. A sent email is a new file in each recipient's mailbox."""

import re
from datetime import datetime
from itertools import count

from legomem_core.office.formats.eml import Mail, address_of, read_mail, write_mail
from legomem_core.office.tools import App, single_line
from legomem_core.office.workspace import ToolError, Workspace

APP = App("email", "searches, reads and sends the user's email")


@APP.reads
def search_emails(workspace: Workspace, words: str = "") -> str:
    """Inbox, newest first. words: a sender or topic, or empty for all."""
    inbox = _inbox(workspace)
    wanted = re.findall(r"\w+", words.casefold())
    hits = {
        number: sum(word in f"{m.sender} {m.subject} {m.body}".casefold() for word in wanted)
        for number, m in inbox.items()
    }
    best = max(hits.values(), default=0)
    lines = [_headline(n, mail) for n, mail in reversed(inbox.items()) if hits[n] == best]
    if lines and wanted and not best:
        lines.insert(0, "No match. The whole inbox:")
    return "\n".join(lines) or "The inbox is empty."


@APP.reads
def read_email(workspace: Workspace, id: str) -> str:
    """id: from search_emails."""
    inbox = _inbox(workspace)
    number = id.lower().removeprefix("id").strip(" #")
    if number not in inbox:
        raise ToolError("No email has that id. Give a number that search_emails lists.")
    return f"{_headline(number, inbox[number])}\n{inbox[number].body}"


@APP.writes
def send_email(workspace: Workspace, to: str, subject: str, body: str) -> str:
    """to: a first name."""
    names = filter(str.strip, re.split(r"[,;]| and ", single_line("to", to)))
    people = list(dict.fromkeys(map(workspace.person, names)))
    if not people:
        raise ToolError("to must name somebody.")
    if "=?" in subject:
        raise ToolError("subject must be plain text, without '=?'.")  # it could encode a newline
    mail = Mail(
        sender=address_of(workspace.user),
        to=", ".join(map(address_of, people)),
        subject=single_line("subject", subject),
        body=body,
        sent=workspace.now,
    )
    taken = workspace.paths("emails")
    for person in people:
        paths = (mail_path(person, number) for number in count(1))
        workspace.write(next(path for path in paths if path not in taken), write_mail(mail))
    return f"Sent to {', '.join(people)}."


def mail_path(person: str, number: int) -> str:
    return f"emails/{person}/{number:03}.eml"


def _inbox(workspace: Workspace) -> dict[str, Mail]:
    """The user's emails by id, which counts from the oldest."""
    mails = [read_mail(workspace.read(p)) for p in workspace.paths(f"emails/{workspace.user}")]
    mails.sort(key=lambda mail: mail.sent or datetime.min)
    return {str(number): mail for number, mail in enumerate(mails, 1)}


def _headline(number: str, mail: Mail) -> str:
    day = f" on {mail.sent:%Y-%m-%d}" if mail.sent else ""
    return f"id {number} from {mail.sender.partition('@')[0].title()}{day}: {mail.subject}"
