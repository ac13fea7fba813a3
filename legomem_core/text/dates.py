"""Days and times of day, as English writes them. The patterns are for `re.IGNORECASE`."""

import re
from collections.abc import Iterable
from datetime import date, time, timedelta

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = """january february march april may june july august september october november
    december""".split()  # noqa: SIM905
CALENDAR_WORDS = frozenset([*WEEKDAYS, *MONTHS])
RELATIVE_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}

WORD_START, WORD_END = r"(?<![a-z\d_])", r"(?![a-z\d_])"
"""Not `\\b`: in a script without spaces, a letter stands right beside a date."""

_MONTH = "(?:sept|" + "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS) + ")"
_DAY, _YEAR = r"\d{1,2}(?:st|nd|rd|th)?", r"(?:,? \d{4})?"
WEEKDAY = rf"(?:{'|'.join(WEEKDAYS)}){WORD_END}"
DATE = (
    r"(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?Z?)?|\d{1,2}/\d{1,2}(?:/\d{2,4})?"
    rf"|{_MONTH}\.? (?:the )?{_DAY}(?!:\d){_YEAR}|(?:the )?{_DAY} (?:of )?{_MONTH}{_YEAR}"
    rf"|the \d{{1,2}}(?:st|nd|rd|th)(?! (?!at|and|to)[a-z])){WORD_END}"
)
DATE_WITH_YEAR = (
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    rf"|(?:{_MONTH}\.? {_DAY}|{_DAY} (?:of )?{_MONTH}\.?),? \d{{4}}"
)
TIME = (
    rf"\d{{1,2}}(?:(?:[:.]\d\d)? ?[ap]\.?m|:\d\d(?::\d\d)?| o'clock){WORD_END}"
    r"|(?<=\bat )\d\d?(?![.,]?\w)"
)
_ANY = rf"{WORD_START}(?:{DATE}|{WEEKDAY}|{TIME}|(?:{'|'.join(RELATIVE_DAYS)}|noon){WORD_END})"
_ANY_DAY = rf"{WORD_START}(?:{DATE}|{WEEKDAY}|(?:{'|'.join(RELATIVE_DAYS)}){WORD_END})"
_TODAY = re.compile(
    r"\b(?:today|now|current (?:date|time))\b[^.\n\d]{0,40}?"
    rf"(\d{{4}}-\d\d-\d\d|(?:{_MONTH}\.? {_DAY}|{_DAY} {_MONTH}),? \d{{4}})",
    re.IGNORECASE,
)
_NEAR = timedelta(120)


def dates_in(text: str) -> list[tuple[int, int]]:
    """The spans of dates, days ('Friday', 'tomorrow') and times of day, in order."""
    return [found.span() for found in re.finditer(_ANY, text, re.IGNORECASE)]


def today_in(instructions: str) -> date | None:
    """The date that a system prompt gives as today's, if it gives just one."""
    day = _only_day(found[1] for found in _TODAY.finditer(instructions))
    return day if day and 1000 < day.year < 9000 else None  # days can be counted from it


def day_named(request: str, today: date | None) -> date | None:
    """The request's one day, if it leaves no doubt. A weekday or `3/4` does."""
    days = {found[0].lower() for found in re.finditer(_ANY_DAY, request, re.IGNORECASE)}
    if len(days) != 1:
        return None
    said = days.pop()
    if said in RELATIVE_DAYS:
        return today and today + timedelta(RELATIVE_DAYS[said])
    if not re.search(rf"{_MONTH}|^\d{{4}}-", said):
        return None
    if re.search(r"\d{4}", said):
        return _only_day([said])
    # Without a year it is the nearest such day, unless another year's is nearly as near.
    years = range(today.year - 1, today.year + 2) if today else ()
    near = (_only_day([f"{said} {year}"]) for year in years)
    return next((day for day in near if day and today and abs(day - today) <= _NEAR), None)


def weekdays_dated(request: str, today: date | None) -> list[str]:
    """For each weekday that the request names, sentences with the dates that it may mean."""
    named = re.findall(rf"{WORD_START}(?:(since|next) )?({WEEKDAY})", request, re.IGNORECASE)
    dated = (
        _weekday_dated(word.casefold(), name.casefold(), today)
        for word, name in named
        if today and name.casefold() in WEEKDAYS
    )
    return list(dict.fromkeys(dated))


def _weekday_dated(word_before: str, name: str, today: date) -> str:
    """Of two dates a small model takes the first, so one that the wording rules out is left out."""
    ahead, name = (WEEKDAYS.index(name) - today.weekday()) % 7, name.title()
    last, coming = today + timedelta(ahead - 7), today + timedelta(ahead or 7)
    if word_before == "since":
        return f"The past {name} was {last}."
    if word_before == "next" and coming.weekday() > today.weekday():
        # People mean either by it, but not tomorrow.
        later = f"{name} of next week is {coming + timedelta(7)}."
        return later if ahead == 1 else f"{later} This week's is {coming}."
    return f"The coming {name} is {coming}. The past one was {last}."


def days_counted(request: str) -> timedelta | None:
    """The request's one number of days, as in 'the last 3 days'."""
    counts = set(re.findall(rf"{WORD_START}(\d{{1,3}}) days?{WORD_END}", request, re.IGNORECASE))
    return timedelta(int(counts.pop())) if len(counts) == 1 else None


def _only_day(texts: Iterable[str]) -> date | None:
    from dateutil.parser import parse

    try:
        days = {parse(re.sub(r"\b(?:the|of) ", "", text)).date() for text in texts}
    except (ValueError, OverflowError):
        return None
    return days.pop() if len(days) == 1 else None


def time_pattern(clock: time) -> str:
    """Matches the usual ways of writing this time."""
    minutes = f"[:.]{clock:%M}"
    half = "a" if clock.hour < 12 else "p"
    twelve = rf"0?{clock.hour % 12 or 12}(?:{minutes}){'' if clock.minute else '?'}\s*{half}\.?m"
    return rf"(?:[\d-]{{10}}T)?0?{clock.hour}{minutes}|{twelve}"


def day_pattern(day: date) -> str:
    """Matches the usual ways of writing this day, and its weekday."""
    number, month = rf"0?{day.day}(?:st|nd|rd|th)?", rf"(?:{day:%B}|{day:%b}\.?)"
    return rf"{day}(?:T\d\d)?|{day:%A}|{day:%a}|{number} (?:of )?{month}|{month} {number}"
