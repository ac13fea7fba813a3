"""Days and times as an agent writes them: ISO, '5 March 3pm', 'Friday 15:00', 'tomorrow'."""

import re
from datetime import date, datetime, time, timedelta

from dateutil import parser

from legomem_core.office.workspace import ToolError
from legomem_core.text.dates import RELATIVE_DAYS, WEEKDAY

_CLOCK = re.compile(r"\d:\d\d|\d\s*[ap]\.?m\b|T\d{4}", re.IGNORECASE)
_CLOCK_ALONE = re.compile(r"\d\d?(:\d\d){0,2}\s*([ap]\.?m\.?)?", re.IGNORECASE)


def read_day(text: str, today: date) -> date:
    return _parse(text, today, "2026-03-05").date()


def read_moment(text: str, today: date, day: date | None = None) -> datetime:
    """A day with a time of day. A time alone falls on `day`, and is refused without one."""
    example = "Friday 14:30 or 2026-03-05 14:30"
    text = re.sub(r"\bnoon\b", "12:00", text, flags=re.IGNORECASE)
    if not _CLOCK.search(text):
        raise ToolError(f"Give a day and a time, as in {example}.")
    if not _CLOCK_ALONE.fullmatch(text):
        return _parse(text, today, example)
    if day is None:
        raise ToolError(f"Give the day too, as in {example}.")
    return _parse(text, day, example)


def _parse(text: str, today: date, example: str) -> datetime:
    text = re.sub(r"(?i)\bthis\b", "", text)
    for word, days in RELATIVE_DAYS.items():
        text = re.sub(rf"(?i)\b{word}\b", str(today + timedelta(days)), text)
    try:
        moment = parser.parse(text, default=datetime.combine(today, time()), ignoretz=True)
    except (ValueError, ArithmeticError):
        moment = None
    if moment is None or not 1900 < moment.year < 2200:
        raise ToolError(f"That date cannot be read. Write it as in {example}.")
    named = re.search(rf"\b{WEEKDAY}", text, re.IGNORECASE)
    if named and named[0].title() != f"{moment:%A}":
        raise ToolError(f"{moment:%Y-%m-%d} is a {moment:%A}. Give the weekday without a date.")
    return moment.replace(microsecond=0)
