"""Level 2."""

from datetime import datetime, time, timedelta
from random import Random

from legomem_core.office import furnish
from legomem_core.office.apps.calendar import calendar_path
from legomem_core.office.checks import CalendarChanged, Check, MailSent, SheetHolds, TextAdded
from legomem_core.office.families import steps
from legomem_core.office.families.steps import clock
from legomem_core.office.formats.ics import Meeting
from legomem_core.office.scene import Scene
from legomem_core.office.task import Delegation, Problem, Solution, call


def meeting_from_email(scene: Scene, rng: Random) -> Problem:
    """Put the meeting that an email proposes in the calendar."""
    invitation = scene.invitation
    wordings = [
        f"Put the meeting that {scene.host} emailed me about in my calendar.",
        f"{scene.host} sent me an invitation by email. Add it to my calendar.",
        f"Check my mail from {scene.host} and block the time, under the meeting's name.",
    ]

    def solve(meeting: Meeting) -> Solution:
        reading = Delegation(
            "email",
            "Read the invitation for its title, day and times",
            f"Find the title, day and times of the meeting in the email from {scene.host}",
            steps.open_email(scene, "invitation", "The details are in the body."),
            f"{scene.host} invites you to {meeting.title} on {steps.span(meeting)}.",
        )
        answer = f"Added {meeting.title} on {steps.span(meeting)}."
        return Solution([reading, steps.book(meeting, "Create the event")], answer)

    checks = [CalendarChanged(calendar_path(scene.user), added=invitation)]
    late = invitation.moved_to(invitation.start + timedelta(hours=1))
    return Problem(rng.choice(wordings), checks, solve(invitation), solve(late))


def move_and_tell(scene: Scene, rng: Random) -> Problem:
    """Move a meeting and email a colleague its new time."""
    meeting, person = rng.choice(scene.meetings), rng.choice(scene.colleagues)
    day = rng.choice([day for day in scene.days if day != meeting.start.date()])
    start = datetime.combine(day, time(rng.choice((13, 16))))
    old, new = f"{clock(meeting.start)} on {meeting.start:%A}", f"{day:%A} at {clock(start)}"
    wordings = [
        f"Move my {old} to {new} and tell {person} the new day and time.",
        f"Reschedule my {old} for {new}, then email {person} the new day and time.",
        f"My {old} has to go to {new}. Change it and let {person} know which day and time it is.",
    ]

    def solve(body: str) -> Solution:
        step = "Email the colleague the new day and time"
        description = f"Email {person} that {meeting.title} has moved to {new}"
        telling = steps.send(person, f"{meeting.title} moved", body, step, description)
        answer = f"Moved {meeting.title} to {new} and told {person}."
        return Solution([steps.reschedule(meeting, start), telling], answer)

    checks: list[Check] = [
        CalendarChanged(calendar_path(scene.user), meeting.moved_to(start), meeting),
        MailSent(person, [day, start.time()]),
    ]
    reference, near_miss = solve(f"{meeting.title} is now on {new}."), solve("The meeting moved.")
    return Problem(rng.choice(wordings), checks, reference, near_miss)


def record_invoice(scene: Scene, rng: Random) -> Problem:
    """Copy an invoice's number and total into the payments sheet."""
    invoice = rng.choice(scene.invoices)
    wordings = [
        f"Record the {invoice.vendor} invoice in the payments sheet. Leave the PDF where it is.",
        f"Enter the invoice from {invoice.vendor} in our list of payments, and nothing more.",
        f"The payments sheet is missing {invoice.vendor}'s invoice. Add a row for it.",
    ]

    def solve(total: float) -> Solution:
        work = [steps.read_invoice(invoice, total), steps.record_payment(invoice, total)]
        return Solution(work, f"Recorded {invoice.number} from {invoice.vendor}, ${total:.2f}.")

    row = (invoice.number, invoice.vendor, invoice.total)
    checks = [SheetHolds(furnish.PAYMENTS, [*furnish.tables(scene)[furnish.PAYMENTS], row])]
    return Problem(rng.choice(wordings), checks, solve(invoice.total), solve(invoice.net))


def tell_manager(scene: Scene, rng: Random) -> Problem:
    """Find a colleague's manager in the staff sheet, and email them."""
    person, day = rng.choice(scene.staff), rng.choice(scene.days)
    news = f"{person.name} {rng.choice(('works from home', 'is at a client', 'is in training'))}"
    wordings = [
        f"Email {person.name}'s manager that {news} on {day:%A}.",
        f"{news} on {day:%A}. Let their manager know by email.",
        f"Find out who manages {person.name} and write to them that {news} on {day:%A}.",
    ]

    def solve(manager: str) -> Solution:
        finding = steps.look_up(person, "manager", f"The manager of {person.name} is {manager}.")
        body, description = f"{news} on {day:%A}.", f"Email {manager} that {news} on {day:%A}"
        telling = steps.send(
            manager, f"About {person.name}", body, "Email the manager", description
        )
        return Solution([finding, telling], f"Told {manager}, who manages {person.name}.")

    checks = [MailSent(person.manager, [person.name, day])]
    another = next(other.manager for other in scene.staff if other.manager != person.manager)
    return Problem(rng.choice(wordings), checks, solve(person.manager), solve(another))


def expense_from_email(scene: Scene, rng: Random) -> Problem:
    """Log the expense that a colleague claimed by email, under their name."""
    what, amount = scene.claim
    wordings = [
        f"Log the expense that {scene.claimant} emailed me.",
        f"{scene.claimant} mailed me an expense claim. Enter it in the expenses sheet.",
        f"There is a claim from {scene.claimant} in my inbox; add it to the expenses.",
    ]

    def solve(name: str) -> Solution:
        reading = Delegation(
            "email",
            "Read the claim for its item and amount",
            f"Find the item and the amount in the expense claim from {scene.claimant}",
            steps.open_email(scene, "claim", "The details are in the body."),
            f"{scene.claimant} claims {amount:.2f} for {what}.",
        )
        logging = steps.log_expense((scene.today, name, what, amount, "open"))
        return Solution([reading, logging], f"Logged {what}, ${amount:.2f}, for {name}.")

    row = (scene.today, scene.claimant, what, amount, "open")
    checks = [SheetHolds(furnish.EXPENSES, [*furnish.tables(scene)[furnish.EXPENSES], row])]
    return Problem(rng.choice(wordings), checks, solve(scene.claimant), solve(scene.user))


def publish_minutes(scene: Scene, rng: Random) -> Problem:
    """Add an action item to the minutes, then export them as a PDF."""
    person, chore = rng.choice(scene.colleagues), rng.choice(scene.spare_chores)
    news = f"{person} will update the {chore}"
    wordings = [
        f"Add to the team minutes that {news}, then export them as a PDF.",
        f"Note in the minutes that {news} and make a PDF of the result.",
        f"I need the minutes as a PDF, with one more line: {news}.",
    ]
    adding = Delegation(
        "word",
        f"Append the line to {furnish.MINUTES}",
        f"Append to the minutes {furnish.MINUTES} that {news}",
        [
            call(
                "Append, so that the rest stays.",
                "append_text",
                file=furnish.MINUTES,
                text=f"{news}.",
            )
        ],
        f"The minutes now say that {news}.",
    )
    exporting = steps.export(furnish.MINUTES, "minutes")
    pdf = furnish.MINUTES.replace(".docx", ".pdf")
    answer = f"Added the line and saved {pdf}."
    return Problem(
        rng.choice(wordings),
        [TextAdded(furnish.MINUTES, [person, chore]), TextAdded(pdf, [person, chore, "Minutes"])],
        reference=Solution([adding, exporting], answer),
        near_miss=Solution([exporting, adding], answer),
    )


GENERATORS = [
    meeting_from_email,
    move_and_tell,
    record_invoice,
    tell_manager,
    expense_from_email,
    publish_minutes,
]
