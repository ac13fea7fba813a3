"""The outline of a request: the kinds of action, the conditions and the kinds of value in it.

An embedder hears what a request is about, and hardly whether it has a second branch, wants one
item or all, or names a date. Those decide the procedure, and no trade has its own words for them.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from legomem_core.text.actions import deeds_of
from legomem_core.text.particulars import mask
from legomem_core.text.plain_verbs import in_plain_words

_TOKEN = re.compile(r"'s\b|\w+(?:-\w+)*|[?;:$]|[.!](?!\w)")
_TOOL_WORD = re.compile(r"[A-Z]?[a-z]+")
_ACTIONS = ("create", "alter", "remove", "send")
_ANY_ACTION = (1 << len(_ACTIONS)) - 1
_MORE_VERBS = {"message": "send", "tell": "send", "delay": "alter", "make": "create"}
_BEFORE_A_NOUN = frozenset(
    """the a an my our your his her their this that last first next 's any all every each no
    of""".split()  # noqa: SIM905
)
_OPENS_A_BRANCH = ("if", "when", "unless")


class Outline(NamedTuple):
    """Each is a set of traits, a bit for each."""

    shown: int
    allowed: int
    """What is shown, and what the wording leaves open."""


UNKNOWN = Outline(0, 2**32 - 1)
"""Agrees with every outline."""


class _Cues(NamedTuple):
    bits: dict[str, int]
    phrases: dict[str, list[tuple[list[str], Outline]]]
    """By their first word, the longest first."""
    second_uses: list[tuple[int, int]]


def outline_of(gist: str, tools: Iterable[str] = ()) -> Outline:
    """Of an English text that is masked and in plain words.

    What a unit's tools did answers a request for that action, even if its task never said so.
    Where no verb is known, the action may be any.
    """
    shown, allowed = _read(gist)
    for tool in tools:
        allowed |= _action_of_tool(tool)
    return Outline(shown, allowed if allowed & _ANY_ACTION else allowed | _ANY_ACTION)


@lru_cache(maxsize=20_000)
def request_traits(request: str) -> int:
    """What a request shows as it was typed, apart from its kind of action."""
    return outline_of(in_plain_words(mask(request))).shown & ~_ANY_ACTION


def has_condition(request: str) -> bool:
    return "condition" in traits_in(request_traits(request))


def has_alternative(request: str) -> bool:
    return "alternative" in traits_in(request_traits(request))


def wants_all(request: str) -> bool:
    return "every" in traits_in(request_traits(request))


def asks_for_change(request: str) -> bool:
    """It names a kind of action, and no condition under which that would be left undone."""
    shown = outline_of(in_plain_words(mask(request))).shown
    return bool(shown & _ANY_ACTION) and not has_condition(request)


def traits_in(traits: int) -> list[str]:
    return [name for name, bit in _cues().bits.items() if traits & bit]


@lru_cache(maxsize=4096)
def _read(gist: str) -> Outline:
    bits, phrases, second_uses = _cues()
    tokens = [".", *_TOKEN.findall(gist.lower().replace("’", "'"))]
    shown = allowed = twice = branches = end = 0
    for at, token in enumerate(tokens):
        if (action := _action(token)) and tokens[at - 1] not in _BEFORE_A_NOUN:
            shown, allowed = shown | action.shown, allowed | action.allowed
        if at >= end and token in phrases:
            for phrase, traits in phrases[token]:
                if len(phrase) == 1 or tokens[at : at + len(phrase)] == phrase:
                    twice |= shown & traits.shown
                    shown, allowed = shown | traits.shown, allowed | traits.allowed
                    end = at + len(phrase)
                    branches += token in _OPENS_A_BRANCH and phrase[1:] not in (["so"], ["not"])
                    break
    shown |= sum(second for first, second in second_uses if twice & first)
    shown |= bits["alternative"] * (branches > 1)
    return Outline(shown, shown | allowed)


@lru_cache(maxsize=4096)
def _action_of_tool(tool: str) -> int:
    actions = (_action(word.lower()) for word in _TOOL_WORD.findall(tool))
    return next((action.allowed for action in actions if action), 0)


@lru_cache(maxsize=50_000)
def _action(word: str) -> Outline | None:
    """A verb with several senses shows none of them, nor does one that may be a plural noun."""
    kinds = deeds_of([word]) or {_MORE_VERBS.get(word, "")}
    allowed = sum(_cues().bits[kind] for kind in kinds if kind in _ACTIONS)
    certain = len(kinds) == 1 and not word.endswith("s")
    return Outline(allowed * certain, allowed) if allowed else None


@cache
def _cues() -> _Cues:
    text = (Path(__file__).parent / "english" / "outline.txt").read_text(encoding="utf-8")
    rows = dict(line.split(":", 1) for line in text.splitlines() if not line.startswith("#"))
    names = [*_ACTIONS, *(name for name in rows if name != "none")]
    bits = {name: 1 << number for number, name in enumerate(names)}
    traits: dict[str, list[int]] = {}
    for name, row in rows.items():
        for side, listed in enumerate(row.split("|")):
            for phrase in filter(None, listed.strip().split(", ")):
                traits.setdefault(phrase, [0, 0])[side] |= bits.get(name, 0)
    phrases: dict[str, list[tuple[list[str], Outline]]] = {}
    for phrase in sorted(traits, key=len, reverse=True):
        tokens = phrase.split()
        phrases.setdefault(tokens[0], []).append((tokens, Outline(*traits[phrase])))
    again = [(bit, bits[f"{name} again"]) for name, bit in bits.items() if f"{name} again" in bits]
    return _Cues(bits, phrases, again)
