"""The facts of one seeded office. Its layout and rules never vary; names, days and figures do."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from random import Random

from legomem_core.office.formats.ics import Meeting

PEOPLE = ["Ana", "Ben", "Chloe", "Dev", "Elif", "Farid", "Grace", "Hugo"]
TEAMS = ["Sales", "Design", "Support", "Finance", "Research"]
VENDORS = ["Alder", "Brightline", "Corvid", "Dunmore", "Everly", "Foxglove", "Granite", "Halden"]
ITEMS = ["Pens", "Toner", "Paper", "Folders", "Staples", "Markers", "Batteries", "Envelopes"]
PURCHASES = ["Taxi", "Lunch", "Parking", "Hotel", "Postage", "Books", "Train", "Coffee"]
CHORES = ["price list", "floor plan", "annual report", "user survey", "press kit", "style guide"]
TOPICS = [
    "Budget review",
    "Design sync",
    "Hiring panel",
    "Roadmap planning",
    "Safety briefing",
    "Sales forecast",
    "Product demo",
    "Quarterly audit",
    "Website launch",
    "Customer workshop",
    "Security training",
    "Contract renewal",
]
MORNING, AFTERNOON = (9, 10), (14, 15)
FIRST_MONDAY = date(2026, 1, 5)


@dataclass(frozen=True)
class Employee:
    name: str
    team: str
    manager: str
    desk: str


@dataclass(frozen=True)
class Invoice:
    vendor: str
    number: str
    net: float
    total: float
    due: date


@dataclass(frozen=True)
class Chore:
    """An action item of the minutes."""

    owner: str
    what: str
    due: date


class Scene:
    """Today is a Monday, and everything that a task speaks of falls within its week.

    Each day has a meeting in the morning and one in the afternoon; 12:00 to 14:00 is always free.
    """

    def __init__(self, seed: int) -> None:
        self.seed = seed
        rng = Random(f"scene/{seed}")
        self.today = FIRST_MONDAY + timedelta(weeks=rng.randrange(48))
        self.now = datetime.combine(self.today, time(8, 30))
        self.days = [self.today + timedelta(n) for n in range(1, 5)]
        self.user, *self.colleagues = rng.sample(PEOPLE, len(PEOPLE))
        self._fill_calendar(rng)
        self._fill_sheets(rng)
        self._fill_inbox(rng)

    def _fill_calendar(self, rng: Random) -> None:
        topics = rng.sample(TOPICS, len(TOPICS))
        self.meetings = [
            meeting_at(day, rng.choice(hours), rng.choice((30, 60)), topics.pop())
            for day in self.days
            for hours in (MORNING, AFTERNOON)
        ]
        self.invitation = meeting_at(rng.choice(self.days), 12, rng.choice((30, 60)), topics.pop())
        self.spare_topics = topics

    def _fill_sheets(self, rng: Random) -> None:
        managers, others = self.colleagues[:2], self.colleagues[2:]
        self.staff = [
            Employee(name, rng.choice(TEAMS), managers[n % 2], f"{'ABC'[n % 3]}{number}")
            for n, (name, number) in enumerate(
                zip(others, rng.sample(range(10, 60), 5), strict=True)
            )
        ]
        self.stock = dict(zip(rng.sample(ITEMS, 4), rng.sample(range(3, 60), 4), strict=True))
        self.old_expenses = [
            (self.today - timedelta(days), rng.choice(others), what, rng.randrange(800, 9000) / 100)
            for days, what in zip((6, 3), rng.sample(PURCHASES, 2), strict=True)
        ]
        self.paid, *self.invoices = [self._invoice(rng, name) for name in rng.sample(VENDORS, 4)]
        owners, chores = rng.sample(others, 2), rng.sample(CHORES, len(CHORES))
        self.chores = [Chore(name, chores.pop(), rng.choice(self.days)) for name in owners]
        self.spare_chores = chores

    def _fill_inbox(self, rng: Random) -> None:
        self.host, self.janitor, self.absentee, self.claimant = rng.sample(self.colleagues[2:], 4)
        self.old_code, self.door_code = rng.sample(range(3000, 10000), 2)
        self.day_off = rng.choice(self.days)
        self.claim = (rng.choice(PURCHASES), rng.randrange(800, 9000) / 100)

    def _invoice(self, rng: Random, vendor: str) -> Invoice:
        net = rng.randrange(90, 800)
        number = f"INV-{rng.randrange(1000, 2000)}"
        due = self.today + timedelta(rng.randrange(8, 40))
        return Invoice(vendor, number, float(net), round(net * 1.2, 2), due)


def meeting_at(day: date, hour: int, minutes: int, title: str) -> Meeting:
    start = datetime.combine(day, time(hour))
    return Meeting(start, start + timedelta(minutes=minutes), title)
