"""The email role. A sent email is a new file in each recipient's mailbox."""

import re
from datetime import datetime
from itertools import count

from legomem_core.office.formats.eml import Mail, address_of, read_mail, write_mail
from legomem_core.office.tool_schemas import App, single_line
from legomem_core.office.workspace import ToolError, Workspace
from legomem_core.records.strings import one_line

APP = App(
    "email",
    "finds and reads what somebody emailed the user; sends emails",
    further="reads anybody's mailbox",
    examples={
        "Save what Max wrote to me as notes.pdf.": [
            "email: Read the email from Max",
            "word: Write its text in data/notes.docx",
            "pdf: Export data/notes.docx",
        ]
    },
)
_LONGEST_NAME, _PREVIEW = 50, 160


@APP.reads
def search_emails(workspace: Workspace, words: str = "") -> str:
    """The start of each email, newest first. words: a sender or topic, or empty for all."""
    inbox = _inbox(workspace)
    wanted = re.findall(r"\w+", words.casefold())
    hits = {
        number: sum(word in f"{m.sender} {m.subject} {m.body}".casefold() for word in wanted)
        for number, m in inbox.items()
    }
    best = max(hits.values(), default=0)
    lines = [
        f"{_headline(number, mail)}: {one_line(mail.body, _PREVIEW)}"
        for number, mail in reversed(inbox.items())
        if hits[number] == best
    ]
    if lines and wanted and not best:
        lines.insert(0, "No match. The whole inbox:")
    return "\n".join(lines) or "The inbox is empty."


@APP.reads
def read_email(workspace: Workspace, id: str) -> str:
    """All of a long email. id: from search_emails."""
    inbox = _inbox(workspace)
    number = id.lower().removeprefix("id").strip(" #")
    if number not in inbox:
        raise ToolError("No email has that id. Give a number that search_emails lists.")
    return f"{_headline(number, inbox[number])}\n{inbox[number].body}"


@APP.writes
def send_email(workspace: Workspace, to: str, subject: str, body: str) -> str:
    """to: a first name."""
    people = workspace.persons(single_line("to", to))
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
    name = re.sub(r"[^\w -]", "", subject.removesuffix(".eml"))[:_LONGEST_NAME].strip() or "email"
    for person in {*people, workspace.user} if workspace.extended else people:
        paths = (mail_path(person, f"{name} {n}" if n > 1 else name) for n in count(1))
        workspace.write(next(path for path in paths if path not in taken), write_mail(mail))
    return f"Sent to {', '.join(people)}."


@APP.extended
@APP.reads
def read_mailbox(workspace: Workspace, person: str) -> str:
    """All emails to this person, in full."""
    mails = _inbox(workspace, workspace.person(person)).values()
    return "\n\n".join(map(str, mails)) or f"None. Try one of: {', '.join(workspace.people)}"


def mail_path(person: str, name: str) -> str:
    return f"emails/{person}/{name}.eml"


def _inbox(workspace: Workspace, person: str = "") -> dict[str, Mail]:
    """By id, which counts from the oldest."""
    paths = workspace.paths(f"emails/{person or workspace.user}")
    mails = [read_mail(workspace.read(path)) for path in paths]
    mails.sort(key=lambda mail: mail.sent or datetime.min)
    return {str(number): mail for number, mail in enumerate(mails, 1)}


def _headline(number: str, mail: Mail) -> str:
    day = f" on {mail.sent:%Y-%m-%d}" if mail.sent else ""
    return f"id {number} from {mail.sender.partition('@')[0].title()}{day}: {mail.subject}"
