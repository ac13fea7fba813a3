"""Small operations on text that has to be stored, compared or shown."""

import hashlib
import json
import re
from typing import Any

PURGED = "[purged]"
"""Stands where a purge has cut text out of a record that stays."""

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which UTF-8 and Arrow refuse, with U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", text)


def shorten(text: str, limit: int) -> str:
    """Keep the first `limit` characters and say how many were left out."""
    if len(text) <= limit:
        return text
    return f"{text[:limit].rstrip()} [… {len(text) - limit:,} more characters]"


def one_line(text: str, limit: int = 100) -> str:
    """A label of at most `limit` characters."""
    line = " ".join(text[: limit * 8].split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def compact_json(value: Any) -> str:
    return _COMPACT.encode(value)


def as_reply(value: Any) -> str:
    """Spaced as replies must be. Shown `","` and barred from it, a model ends its list early."""
    return json.dumps(value, ensure_ascii=False)


def digest(text: str) -> str:
    """Sixteen hex digits. Stored ids are made of these, so the function never changes."""
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def counted(number: int, noun: str, plural: str = "") -> str:
    """As in '1 unit' and '1,200 units'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
