"""Finding people and titles in English text, without a list of names.

A person is a word that the dictionary lacks, written with a capital or standing where a person
would. A title is a run of capitalised words. Text in another language keeps all its words.
"""

import gzip
import re
from functools import cache
from pathlib import Path

PERSON, TITLE = "someone", "something"

_LETTERS = re.compile(r"[^\W\d_]+")
_CAPITALISED = r"[A-ZÀ-Þ][a-zß-ž]+(?:-?[A-Za-z][a-zß-ž]+)?"
_CANDIDATE = re.compile(
    rf"(?<![\w/.'’-])(?:(?P<capitals>{_CAPITALISED}(?: (?:(?:&|of) )?{_CAPITALISED})*)"
    r"|[a-zß-ž]{3,})(?![\w/]|\.\w|['’]t\b)"
)
_LEADS_TO_PERSON = re.compile(
    r"\b(?:with|from|to|for|by|and|if|unless|whether|all|tell|ask|give|send|email|message|invite"
    r"|remind|assign|reassign|cc) $",
    re.IGNORECASE,
)
_FOLLOWS_PERSON = re.compile(
    r"['’]s\b| (?:hasn|isn|didn|and|is|was|has|had|can|may|might|will|should|needs?|wants?|just"
    r"|sent|wrote|said)\b"
)
_NAMED = re.compile(
    r"\b(called|named|titled|entitled) (?!(?:the|a|an|me|him|her|us|them|you|back)\b)"
    r"(?:[\w&-]+ ){0,5}?[\w&-]+"
    r"(?=$|[.,;?!]| (?:on|in|at|to|for|from|by|with|and|or|if|that|saying|due)\b)"
)
_OBJECT = re.compile(r" (?:the|an?|my|our|all|every|this|these|me|it|them|to|from|1)\b")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:] )$")
_CALENDAR = re.compile(r"\w+day|january|february|april|june|july|\w+ber")
_ENGLISH_SHARE = 0.6


def mask_names(text: str) -> str:
    if not is_english(text):
        return text
    return _CANDIDATE.sub(_masked, _NAMED.sub(rf"\1 {TITLE}", text))


def _masked(found: re.Match[str]) -> str:
    written = found[0]
    if not found["capitals"] and written in _dictionary():
        return written
    before = found.string[max(0, found.start() - 12) : found.start()]
    if found["capitals"]:
        opens_sentence = bool(_OPENS_SENTENCE.search(before))
        # An unknown word that opens a sentence and has an object is a verb.
        if opens_sentence and " " not in written and _OBJECT.match(found.string, found.end()):
            return written
        return _masked_capitals(written, opens_sentence=opens_sentence)
    if is_word(written) or not re.search("[aeiouy]", written):
        return written
    placed = _LEADS_TO_PERSON.search(before) or _FOLLOWS_PERSON.match(found.string, found.end())
    return PERSON if placed else written


def _masked_capitals(written: str, *, opens_sentence: bool) -> str:
    parts = written.split()
    kept = parts[:1] if opens_sentence and is_word(parts[0]) else []
    rest = parts[len(kept) :]
    if rest and rest[0] in ("of", "&"):
        kept, rest = kept + rest[:1], rest[1:]
    tail = [rest.pop()] if rest and rest[-1] == "Monday" else []
    if len(rest) <= 2 and not all(map(is_word, rest)):
        rest = [PERSON]
    elif len(rest) > 1:
        rest = [TITLE]
    return " ".join(kept + rest + tail)


def is_word(written: str) -> bool:
    parts = written.lower().split("-")
    return all(part in _dictionary() or _CALENDAR.fullmatch(part) for part in parts)


def is_english(text: str) -> bool:
    """Judged by the lower-case words. Where there are none, capitals say nothing."""
    small = [word for word in _LETTERS.findall(text) if word.islower() and len(word) > 1]
    return sum(word in _dictionary() for word in small) > _ENGLISH_SHARE * len(small)


@cache
def _dictionary() -> frozenset[str]:
    packed = (Path(__file__).parent / "english" / "words.txt.gz").read_bytes()
    return frozenset(gzip.decompress(packed).decode().split())
