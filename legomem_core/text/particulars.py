"""Taking who, when and how much out of a request, so that what is to be done remains."""

import re
from collections.abc import Sequence
from functools import lru_cache

from legomem_core.text.dates import DATE, TIME, WEEKDAY, WORD_END, WORD_START
from legomem_core.text.languages import is_foreign
from legomem_core.text.names import PERSON, TITLE, mask_names

LONGEST = 4000
"""Characters of a text that are searched. An embedder reads fewer still."""

# Each kind of particular, with its pattern and the words that take its place.
_KINDS = {
    "quote": (
        r"""'(?=\S).{1,600}?(?:(?<=\S)'(?!\w)|(?<=[.!?])')|"[^"]{1,600}"|“[^”]{1,600}”"""
        r"|‘.{1,600}?’(?!\w)|„[^“]{1,600}“|«[^»]{1,600}»",
        TITLE,
    ),
    "unclosed_quote": (r"(?<= )['‘“\"](?-i:[A-Z])[^.?!'’”\"]{1,200}(?=[.?!]|$)", TITLE),
    "address": (r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", PERSON),
    "link": (r"https?://\S+", "a link"),
    "date": (DATE, "a date"),
    "weekday": (WEEKDAY, "Monday"),
    "time": (TIME, "1"),
    "duration": (r"(?:\d+(?:\.\d+)?|half(?:[- ]an)?)[- ](?:minute|min|hour|hr)s?\b", "1 hour"),
    "number": (rf"\d+(?:[.,]\d+)*{WORD_END}", "1"),
    "code": (rf"(?=[a-z_]{{0,40}}\d)[a-z\d_]{{5,}}{WORD_END}(?!\.[a-z])", "1"),
}
_PARTICULAR = re.compile(
    f"{WORD_START}(?:" + "|".join(f"(?P<{k}>{p})" for k, (p, _) in _KINDS.items()) + ")",
    re.IGNORECASE,
)
_FILE = re.compile(r"(?<![\w./@-])[\w/-]{0,200}[^\W\d]\w{0,60}\.[a-z]{2,4}(?![\w@-]|\.\w)")
_SLOTS = {"quote": "text", "unclosed_quote": "text", "code": "id"}
_TOKEN = re.compile(r"\w(?:[\w@.:/+-]{0,200}\w)?")
_COURTESY = re.compile(
    r"\b(?:(?:can|could|would|will) you(?: please)?(?: do (?:that|this|it)(?: for me)?\b)?"
    r"|please|for me|(?:^|(?<=[.?!,] ))i(?: need| want|['’]d like| would like)(?: you)? to)\b,? ?",
    re.IGNORECASE,
)
_EMPTIED_SENTENCE = re.compile(r"(?<=[.?!]) +[.?!]+")
_ONLY_PLACEHOLDERS = re.compile(rf"(?:{PERSON}|{TITLE}|[\W1])*")


def mask(text: str) -> str:
    """Particulars become placeholders and courtesies go, unless nothing would be left.

    For searching only: in a prompt, a model takes a placeholder such as "1" for a value.
    """
    return _masked(_line(text))


@lru_cache(maxsize=4096)  # subtasks repeat
def _masked(line: str) -> str:
    masked = _PARTICULAR.sub(_placeholder, line)
    masked = masked if is_foreign(line) else mask_names(masked)
    masked = _EMPTIED_SENTENCE.sub("", _COURTESY.sub("", masked)).strip(" .?")
    return line if _ONLY_PLACEHOLDERS.fullmatch(masked) else masked


def generalised(text: str) -> str:
    """For a prompt: particulars become slots such as `<date>`, which no model takes for a value."""
    return mask_names(_PARTICULAR.sub(_slot, _FILE.sub("<file>", _line(text))))


def generalised_among(text: str, examples: Sequence[str]) -> str:
    """Like `generalised`, but files stay, and so does a value that several examples all have."""
    values = [{found[0] for found in _PARTICULAR.finditer(_line(each))} for each in examples]
    fixed = set.intersection(*values) if len(values) > 1 else set()
    return mask_names(_PARTICULAR.sub(lambda v: v[0] if v[0] in fixed else _slot(v), _line(text)))


def quotations(text: str) -> list[tuple[int, int]]:
    """The spans of what stands in quotation marks, with the marks."""
    return [
        found.span() for found in re.finditer(f"{WORD_START}(?:{_KINDS['quote'][0]})", text, re.I)
    ]


def particulars(text: str) -> list[str]:
    """The names, files, addresses, dates, times and numbers of a text, a word each."""
    # A bare value has too few words to be taken for English, in which alone names are found.
    general = set(_TOKEN.findall(generalised(f"so it is. {text}")))
    tokens = _TOKEN.findall(text[:LONGEST])
    # The plain words of a quotation are gone too, and say nothing alone.
    return [t for t in dict.fromkeys(tokens) if t not in general and not _is_plain(t)]


def _line(text: str) -> str:
    return " ".join(text[:LONGEST].split())


def _is_plain(token: str) -> bool:
    return token.isalpha() and token.islower()


def _slot(found: re.Match[str]) -> str:
    return f"<{_SLOTS.get(str(found.lastgroup), found.lastgroup)}>"


def _placeholder(found: re.Match[str]) -> str:
    return _KINDS[str(found.lastgroup)][1]
