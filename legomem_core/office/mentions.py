"""Whether a text states a fact, in any of the usual ways of writing it."""

import re
from datetime import date, time

from dateutil import parser

from legomem_core.text.dates import day_pattern, time_pattern

Fact = str | float | date | time

_NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?")
_CURRENCY = re.compile(r"(?i)[$€£,\s]|usd|eur|dollars")


def shown(fact: Fact) -> str:
    if isinstance(fact, time):
        return f"{fact:%H:%M}"
    return f"{fact:.2f}" if isinstance(fact, float) else str(fact)


def mentions(text: str, fact: Fact) -> bool:
    """A day may be given by its weekday, since a task that asks for one plays within a week."""
    if isinstance(fact, int | float):
        return any(float(number.replace(",", "")) == fact for number in _NUMBER.findall(text))
    if isinstance(fact, time):
        pattern = time_pattern(fact)
    elif isinstance(fact, date):
        pattern = day_pattern(fact)
    else:
        pattern = r"\s+".join(map(re.escape, fact.split()))
    return bool(re.search(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", text, re.IGNORECASE))


def says_only(cell: str, fact: Fact) -> bool:
    if isinstance(fact, str):
        return cell.casefold() == fact.casefold()
    try:
        if isinstance(fact, int | float):
            return float(_CURRENCY.sub("", cell)) == fact
        # Without a year the parser would take the present one, and the verdict would age.
        return bool(re.search(r"\d{4}", cell)) and parser.parse(cell, ignoretz=True).date() == fact
    except (ValueError, ArithmeticError):
        return False
