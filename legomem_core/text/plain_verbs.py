"""Putting everyday words for actions into plain ones: a small embedder knows little slang.

Only the embedder reads the result, of a bank's texts and of requests alike. Words are matched as
they were written.
"""

import re
from functools import cache
from pathlib import Path

from legomem_core.text.dictionary import is_english
from legomem_core.text.particulars import mask

_NOUN_FOLLOWS = re.compile(r"\b(?:the|an?|my|our|your|his|their|this|last|first) $", re.IGNORECASE)
_WORD = re.compile(r"[a-z-]+")
_ADJECTIVES = ("first", "last", "next", "overdue")


def gist(text: str) -> str:
    """What the default retriever embeds for a text."""
    return in_plain_words(mask(text))


def in_plain_words(masked: str) -> str:
    if _openings().isdisjoint(_WORD.findall(masked.lower())):
        return masked
    plain = _everyday().sub(_replacement, masked)
    return plain if plain == masked or is_english(masked) else masked


def _replacement(found: re.Match[str]) -> str:
    plain = _plain_words().get(found[0].lower(), found[0])
    before = found.string[max(0, found.start() - 8) : found.start()]
    return found[0] if plain not in _ADJECTIVES and _NOUN_FOLLOWS.search(before) else plain


@cache
def _plain_words() -> dict[str, str]:
    text = (Path(__file__).parent / "english" / "plain.txt").read_text(encoding="utf-8")
    rows = (line.split(": ") for line in text.splitlines() if not line.startswith("#"))
    return {word: plain for plain, words in rows for word in words.split(", ")}


@cache
def _openings() -> frozenset[str]:
    return frozenset(phrase.split()[0] for phrase in _plain_words())


@cache
def _everyday() -> re.Pattern[str]:
    longest_first = sorted(_plain_words(), key=len, reverse=True)
    return re.compile(rf"(?<![\w'/.-])(?:{'|'.join(longest_first)})(?![\w'/-]|\.\w)", re.IGNORECASE)
