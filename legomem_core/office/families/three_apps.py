"""Level 3."""

from datetime import date, timedelta
from random import Random

from legomem_core.office import furnish
from legomem_core.office.apps.calendar import calendar_path
from legomem_core.office.checks import (
    CalendarChanged,
    Check,
    FileMoved,
    MailSent,
    SheetHolds,
    TextAdded,
)
from legomem_core.office.families import steps
from legomem_core.office.scene import Chore, Scene, meeting_at
from legomem_core.office.task import Delegation, Problem, Solution, call


def settle_invoice(scene: Scene, rng: Random) -> Problem:
    """Record a paid invoice in the payments sheet, and archive it."""
    invoice = rng.choice(scene.invoices)
    wordings = [
        f"We paid the {invoice.vendor} invoice. Record it in the payments sheet and archive it.",
        f"Close out {invoice.vendor}'s invoice: add it to the payments, then file the PDF as paid.",
        f"Enter the invoice from {invoice.vendor} under payments and move it to the paid ones.",
    ]
    work = [
        steps.read_invoice(invoice, invoice.total),
        steps.record_payment(invoice, invoice.total),
        steps.archive(invoice, furnish.ARCHIVE),
    ]
    row = (invoice.number, invoice.vendor, invoice.total)
    checks: list[Check] = [
        SheetHolds(furnish.PAYMENTS, [*furnish.tables(scene)[furnish.PAYMENTS], row]),
        FileMoved(furnish.invoice_path(invoice), furnish.invoice_path(invoice, furnish.ARCHIVE)),
    ]
    answer = f"Recorded {invoice.number}, ${invoice.total:.2f}, and archived the invoice."
    return Problem(rng.choice(wordings), checks, Solution(work, answer), Solution(work[:2], answer))


def record_leave(scene: Scene, rng: Random) -> Problem:
    """Enter a day off from an email in the leave sheet and in the calendar."""
    person, title = scene.absentee, f"{scene.absentee} off"
    entry = f"'{title}' in my calendar from 8 to 8:30 am that day"
    wordings = [
        f"{person} emailed me about a day off. Add it to the leave sheet and put {entry}.",
        f"Record the day off from {person}'s email in the leave sheet, and create {entry}.",
        f"See in my mail when {person} is away. I want it on the leave sheet, and {entry}.",
    ]

    def solve(day: date) -> Solution:
        reading = Delegation(
            "email",
            "Read the email for the day off",
            f"Find the day off in the email from {person}",
            steps.open_email(scene, "leave", "The day is in the body."),
            f"{person} is off on {day:%A %Y-%m-%d}.",
        )
        recording = Delegation(
            "excel",
            f"Add the day off to {furnish.LEAVE}",
            f"Add a day off to {furnish.LEAVE}: {person}, {day}",
            steps.add_row(furnish.LEAVE, (person, day), "Name, then date."),
            f"Recorded the day off of {person} on {day}.",
        )
        marking = steps.book(meeting_at(day, 8, 30, title), "Create the event on that day")
        answer = f"{person}'s day off on {day:%A} is in the leave sheet and your calendar."
        return Solution([reading, recording, marking], answer)

    rows = [*furnish.tables(scene)[furnish.LEAVE], (person, scene.day_off)]
    checks: list[Check] = [
        SheetHolds(furnish.LEAVE, rows),
        CalendarChanged(calendar_path(scene.user), meeting_at(scene.day_off, 8, 30, title)),
    ]
    day_sent = scene.today - timedelta(1)
    return Problem(rng.choice(wordings), checks, solve(scene.day_off), solve(day_sent))


def chase_action(scene: Scene, rng: Random) -> Problem:
    """Find an action item in the minutes, book a check on its due day and remind its owner."""
    chore, other = rng.sample(scene.chores, 2)
    title = f"Check {chore.what}"
    slot = f"'{title}' from 5 to 5:30 pm on the day it is due"
    wordings = [
        f"The minutes say who does the {chore.what}. Book {slot}, and email them its due day.",
        f"Look up the {chore.what} in the minutes, add {slot}, and mail its owner the deadline.",
        f"Remind whoever has the {chore.what} in the team minutes of its due day, and book {slot}.",
    ]

    def solve(item: Chore) -> Solution:
        due = f"the {chore.what} is due on {item.due:%A %Y-%m-%d}"
        reading = Delegation(
            "word",
            f"Read the owner and the due day in {furnish.MINUTES}",
            f"Find the owner and the due day of the {chore.what} in {furnish.MINUTES}",
            [call("Each action is a line of the minutes.", "read_document", file=furnish.MINUTES)],
            f"{item.owner} is the owner, and {due}.",
        )
        step, description = (
            "Email the owner a reminder",
            f"Email {item.owner} a reminder that {due}",
        )
        reminding = steps.send(item.owner, "Reminder", f"Remember that {due}.", step, description)
        work = [
            reading,
            steps.book(meeting_at(item.due, 17, 30, title), "Create the event on the due day"),
            reminding,
        ]
        return Solution(work, f"Booked the check and reminded {item.owner} that {due}.")

    checks: list[Check] = [
        CalendarChanged(calendar_path(scene.user), meeting_at(chore.due, 17, 30, title)),
        MailSent(chore.owner, [chore.what, chore.due]),
    ]
    return Problem(rng.choice(wordings), checks, solve(chore), solve(other))


def welcome_letter(scene: Scene, rng: Random) -> Problem:
    """Write a welcome letter from the staff sheet, where the house rules say, with a PDF."""
    person, neighbour = rng.sample(scene.staff, 2)
    path = f"{furnish.LETTERS}/{person.name}.docx"
    wordings = [
        f"Write {person.name} a welcome letter that names their team and desk. Save it where the "
        "rules say, with a PDF copy.",
        f"{person.name} is new. Make the welcome letter, with team and desk, in the usual place, "
        "and export it as a PDF.",
        f"Prepare a welcome letter for {person.name} by our rules, in Word and PDF, giving their "
        "desk and team.",
    ]

    def solve(desk: str) -> Solution:
        facts = f"the {person.team} team, at desk {desk}"
        text = f"Welcome, {person.name}! You are in {facts}."
        writing = Delegation(
            "word",
            f"Write the letter as {furnish.LETTERS}/NAME.docx, by the house rules",
            f"Write the welcome letter {path}: {person.name} is in {facts}",
            [call("A letter is named after its reader.", "create_document", file=path, text=text)],
            f"Wrote {path}.",
        )
        finding = steps.look_up(person, "team and desk", f"{person.name} is in {facts}.")
        work = [finding, writing, steps.export(path, "letter")]
        return Solution(work, f"The welcome letter is {path}, with a PDF beside it.")

    wanted = [person.name, person.team, person.desk]
    checks = [TextAdded(path, wanted), TextAdded(path.replace(".docx", ".pdf"), wanted)]
    return Problem(rng.choice(wordings), checks, solve(person.desk), solve(neighbour.desk))


GENERATORS = [settle_invoice, record_leave, chase_action, welcome_letter]
