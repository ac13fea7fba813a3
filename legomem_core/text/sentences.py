"""Sentences and words of what people and agents write. The word lists are English; text in other
languages is split as well, and only keeps more of its small words."""

import re
from functools import lru_cache

import Stemmer

_MARKUP = re.compile(r"\*\*|^[ \t]*(?:#{1,6}|[-*•]|\d{1,2}[.)])[ \t]+", re.MULTILINE)
_BREAK = re.compile(
    r"\s(?<=[.!?]\s)(?<!\b[DM]r\.\s)(?<!\bMs\.\s)(?<!\bMrs\.\s)(?<!\b\w\.\w\.\s)\s*(?![a-z])|\n"
)
_FULL_STOP = re.compile("(?<=[。！？])")
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # whose vowel signs are no letters to `re`
_WORD = re.compile(rf"[{_UNSPACED}]+|(?:[^\W{_UNSPACED}]|[{_INDIC}])+(?:'[a-z]+)?")
_ASCII_WORD = re.compile(r"\w+(?:'[a-z]+)?", re.ASCII)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")

SMALL_WORDS = frozenset(
    """a about after again all also am an and any anything are as at be because been before being
    both but by can could did do does for from had has have he her here him his how i i'd i'll i'm
    i've if in into is it it's its just let let's may me might my no not now of on one or other our
    out please she should so some something than that that's the their them then there there's
    these they this those to too up us very was we were what what's when where which while who why
    will with would you you'd you'll you're your don't can't cannot isn't""".split()  # noqa: SIM905
)
FILLERS = SMALL_WORDS | frozenset(
    """called hello help hey hi hoping like looking make need needs really thank thanks want
    yes""".split()  # noqa: SIM905
)
"""With the small words, those that any request may hold."""


def caseless(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def sentences(text: str) -> list[str]:
    """Without Markdown's emphasis and bullets. A line of a list counts as a sentence."""
    pieces = _BREAK.split(_MARKUP.sub("", text).replace("’", "'"))
    if not text.isascii():
        pieces = [part for piece in pieces for part in _FULL_STOP.split(piece)]
    return [sentence for piece in pieces if (sentence := " ".join(piece.split()))]


def words(text: str) -> list[str]:
    """As written. Scripts without spaces give overlapping pairs of characters."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    found: list[str] = []
    for word in _WORD.findall(text.replace("’", "'")):
        if not word.isascii() and _IS_UNSPACED.match(word):
            found += [word[i : i + 2] for i in range(max(1, len(word) - 1))]
        else:
            found.append(word)
    return found


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Equal for 'cancel', 'cancelled' and 'cancellation'. Not always a word."""
    # A stemmer may not be shared between threads, and a new one costs a microsecond.
    return str(Stemmer.Stemmer("english", 0).stemWord(word.lower()))


def is_identifier(word: str) -> bool:
    """A number, a code or a user name: it says which, not what."""
    return not word.replace("'", "").isalpha() or (len(word) > 2 and word.isupper())


def topics(text: str) -> set[str]:
    """The stems of the words that say what a text is about."""
    return set(filter(None, map(_topic, words(text))))


@lru_cache(maxsize=20_000)
def _topic(word: str) -> str:
    return "" if word.lower() in SMALL_WORDS or is_identifier(word) else stem(word)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
