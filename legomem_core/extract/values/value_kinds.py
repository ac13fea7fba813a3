"""What kind of thing a value is, and how it is written."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from legomem_core.records.nesting import is_too_deep
from legomem_core.records.strings import digest
from legomem_core.records.unit import ValueKind
from legomem_core.text.dates import dates_in
from legomem_core.text.dictionary import is_word
from legomem_core.text.names import GIVEN_NAMES
from legomem_core.text.particulars import particulars

POINTERS: tuple[ValueKind, ...] = ("id", "address", "path")
"""Kinds that name one thing in the world. They cannot be worked out, only found or invented."""
EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
GAP = "…"
CAPITALS = "AAA"
"""The form of a code, such as an airport's, for which the place's name will not do."""

_NAMES_AN_ID = re.compile(r"(?:^|[_.-])(?:ids?|uuid|ID)(?:\[\])?$|[a-z]I[dD]s?(?:\[\])?$")
_NUMBER = re.compile(r"[-+$€£]?\d[\d,]*(?:\.\d+)?%?")
_PATH = re.compile(r"(?:[~.]{0,2}/|[A-Z]:\\)[^\s*]+|[\w./\\-]*[^\W\d][\w-]*\.[a-z][a-z\d]{1,4}")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])(\d\d:\d\d(?::\d\d)?)(\.\d+)?(Z|[+-]\d\d:\d\d)?)?")
_WHOLE_DAY = ("00:00", "00:00:00", "23:59", "23:59:59")
_PIECE = re.compile(r"[^\W_]+")
_PLAIN_WORDS = 4
_LONGEST_ROW = 12


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value with its path, as in `flights[].date`, or `cells[2]` in a row.

    An empty list is a plain value.
    """
    if isinstance(value, dict) and (value or not path):
        for key, item in value.items():
            yield from leaves(item, f"{path}.{key}" if path else str(key))
    elif isinstance(value, list) and value:
        row = _is_row(value)
        for place, item in enumerate(value, 1):
            yield from leaves(item, f"{path}[{place if row else ''}]")
    else:
        yield path, value


def _is_row(items: list[Any]) -> bool:
    """Its items are of different kinds, so each has a source of its own."""
    if not 1 < len(items) <= _LONGEST_ROW or any(isinstance(item, dict | list) for item in items):
        return False
    kinds = {kind_of_value("", item) for item in items}
    return len(kinds) > 1 and not kinds <= {"name", "text"} and not kinds <= {"id", "number"}


def by_argument(arguments: dict[str, Any]) -> dict[str, list[Any]]:
    """The plain values under each path. Arguments that are nested too deeply have none."""
    found: dict[str, list[Any]] = {}
    for path, value in () if is_too_deep(arguments) else leaves(arguments):
        found.setdefault(path, []).append(value)
    return found


def seal_of(values: list[Any]) -> str:
    return digest(repr(values))[:4]


def kind_of_value(argument: str, value: Any) -> ValueKind:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return "text"
    if not isinstance(value, str):
        return "id" if _NAMES_AN_ID.search(argument) else "number"
    return _kind_of_text(argument, value.strip()) if len(value) < 300 else "text"


@lru_cache(maxsize=20_000)
def _kind_of_text(argument: str, text: str) -> ValueKind:
    if EMAIL.fullmatch(text) or re.fullmatch(r"https?://\S+", text):
        return "address"
    if _ISO.fullmatch(text) or _is_date(text):
        return "date"
    if text and " " not in text and _is_id(argument, text):
        return "id"
    if _NUMBER.fullmatch(text):
        return "number"
    if _PATH.fullmatch(text):
        return "path"
    parts = text.split()
    named = 0 < len(parts) <= 3 and all(part.replace("-", "").isalpha() for part in parts)
    if (
        named
        and len({part.istitle() for part in parts}) == 1
        and (parts[0].title() in GIVEN_NAMES or not any(map(is_word, parts)))
    ):
        return "name" if text.isascii() or text.istitle() else "text"
    return "text"


def names_an_id(argument: str) -> bool:
    return bool(_NAMES_AN_ID.search(argument))


def _is_date(text: str) -> bool:
    spans = dates_in(text) if len(text) < 40 else []
    return bool(spans) and sum(end - start for start, end in spans) >= len(text) - 6


def _is_id(argument: str, text: str) -> bool:
    if _NAMES_AN_ID.search(argument):
        return not is_plain(text) or text.isupper()
    digits = sum(map(str.isdigit, text))
    if _NUMBER.fullmatch(text):
        return text.isdigit() and (digits >= 7 or (text[0] == "0" and digits >= 4))
    return (
        digits >= 3
        and len(text) >= 5
        and bool(re.fullmatch(r"#?[\w-]+", text))
        and not (re.fullmatch(r"[\d-]{,7}", text))
    )


@lru_cache(maxsize=20_000)
def is_plain(text: str) -> bool:
    """A few ordinary words, such as `Front end` or `event_name`: vocabulary, and nobody's data."""
    pieces = _PIECE.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:80]))
    ordinary = (p.lower() == "id" or (is_word(p) and p.title() not in GIVEN_NAMES) for p in pieces)
    return 0 < len(pieces) <= _PLAIN_WORDS and len(text) < 60 and all(ordinary)


def named_after(value: str, request: str) -> set[str]:
    """The pieces of an address or a path, in lower case, that are particulars of the request."""
    pieces = set(_PIECE.findall(value.lower())).intersection(_PIECE.findall(request.lower()))
    if not pieces:
        return pieces
    own = set(_PIECE.findall(" ".join(particulars(request)).lower()))
    return {piece for piece in pieces if piece in own or (len(piece) > 3 and not is_plain(piece))}


def date_form(text: str) -> str:
    """As in `YYYY-MM-DD HH:MM`. The start or the end of a day stays, since it is no one's time."""
    found = _ISO.fullmatch(text.strip())
    if not found:
        return "HH:MM" if re.fullmatch(r"\d\d:\d\d", text) else ""
    if not found[1]:
        return "YYYY-MM-DD"
    clock = found[2] if found[2] in _WHOLE_DAY else "HH:MM:SS"[: len(found[2])]
    return f"YYYY-MM-DD{found[1]}{clock}{'Z' if found[4] == 'Z' else ''}"


def id_form(text: str) -> str:
    """Equal for ids of one sort: `a_a_4` for `mia_li_3668`, `#8` for `#W2378156`."""
    return _PIECE.sub(lambda p: "a" if p[0].isalpha() and p[0].islower() else str(len(p[0])), text)
