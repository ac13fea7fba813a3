"""Calendars. A time without a zone counts as UTC."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

import icalendar

from legomem_core.office.formats.unreadable import reading
from legomem_core.records.strings import digest


@dataclass(frozen=True, order=True)
class Meeting:
    start: datetime
    end: datetime
    title: str

    def __str__(self) -> str:
        end = f"{self.end:%H:%M}" if self.end.date() == self.start.date() else f"{self.end:%F %R}"
        return f"{self.start:%a %Y-%m-%d %H:%M}-{end} {self.title}"

    def moved_to(self, start: datetime) -> "Meeting":
        return Meeting(start, start + (self.end - self.start), self.title)


def read_meetings(content: bytes) -> list[Meeting]:
    with reading("calendar"):
        return sorted(
            Meeting(_in_utc(event.start), _in_utc(event.end), str(event.get("summary", "")))
            for event in icalendar.Calendar.from_ical(content).events
        )


def write_meetings(meetings: Iterable[Meeting]) -> bytes:
    calendar = icalendar.Calendar()
    calendar.add("version", "2.0")
    calendar.add("prodid", "-//LEGOMem Studio//Office//EN")
    for meeting in sorted(meetings):
        event = icalendar.Event()
        event.add("uid", f"{digest(str(meeting))}@example.com")
        event.add("summary", meeting.title)
        event.add("dtstamp", meeting.start.replace(tzinfo=UTC))
        event.add("dtstart", meeting.start.replace(tzinfo=UTC))
        event.add("dtend", meeting.end.replace(tzinfo=UTC))
        calendar.add_component(event)
    return bytes(calendar.to_ical())


def _in_utc(moment: date) -> datetime:
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time())
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
