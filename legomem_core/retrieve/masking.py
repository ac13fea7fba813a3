"""Taking who, when and how much out of a request, so that what is to be done remains.

Nothing here knows a name. A name is a word that an English dictionary lacks, written with a
capital or standing where a person would. Text in another language keeps its words.
"""

import gzip
import re
from functools import cache
from pathlib import Path

PERSON, TITLE, DATE, WEEKDAY, TIME, NUMBER, CODE = (
    "someone",
    "something",
    "that date",
    "that day",
    "that time",
    "some",
    "that code",
)
LONGEST = 4000
"""Characters of a text that are searched. An embedder reads fewer still."""

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:,? \d{4}\b)?"
_PARTICULARS = re.compile(
    rf"""
    (?P<quote>(?<!\w)(?:'(?=\S).{{1,600}}?'(?!\w)|"[^"]{{1,600}}"|“[^”]{{1,600}}”|‘.{{1,600}}?’(?!\w)))
    |(?P<address>(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+)
    |(?P<link>\bhttps?://\S+)
    |(?P<date>\b(?:\d{{4}}-\d\d-\d\d(?:[T\ ]\d\d:\d\d(?::\d\d)?)?|\d{{1,2}}/\d{{1,2}}(?:/\d{{2,4}})?
        |{_MONTH}\.?\ (?:the\ )?{_DAY}(?![\d:]){_YEAR.replace(" ", "[ ]")}
        |(?:the\ )?{_DAY}\ (?:of\ )?{_MONTH}{_YEAR.replace(" ", "[ ]")}
        |the\ \d{{1,2}}(?:st|nd|rd|th))\b)
    |(?P<weekday>\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b)
    |(?P<time>\b\d{{1,2}}(?:(?::\d\d)?\ ?[ap]\.?m\b|:\d\d\b|\ o'clock)
        |(?<=\bat\ )\d{{1,2}}\b(?![.,]?\d))
    |(?P<number>(?<![a-z\d_])[$€£]?\d+(?:[.,]\d+)*(?:st|nd|rd|th)?(?![a-z\d_]))
    |(?P<code>(?<![a-z\d_])(?=[a-z_]*\d)[a-z\d_]{{5,}}(?![a-z\d_.]*\.[a-z]))
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_PLACEHOLDERS = {
    "quote": TITLE,
    "address": PERSON,
    "link": "a link",
    "date": DATE,
    "weekday": WEEKDAY,
    "time": TIME,
    "number": NUMBER,
    "code": CODE,
}


def mask(text: str) -> str:
    text = " ".join(text[:LONGEST].split())
    return _PARTICULARS.sub(lambda found: _PLACEHOLDERS[str(found.lastgroup)], text) or text


@cache
def _dictionary() -> frozenset[str]:
    packed = (Path(__file__).parent / "english" / "words.txt.gz").read_bytes()
    return frozenset(gzip.decompress(packed).decode().split())
