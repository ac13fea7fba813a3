"""Days and times of day, as English writes them. The patterns are for `re.IGNORECASE`."""

import re
from datetime import date, time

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


def dates_in(text: str) -> list[tuple[int, int]]:
    """The spans of dates, days ('Friday', 'tomorrow') and times of day, in order."""
    return [found.span() for found in re.finditer(_ANY, text, re.IGNORECASE)]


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
