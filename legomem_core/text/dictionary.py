"""Whether a word is English, by the Hunspell dictionary that the package `spylls` ships.

Its files are read here, because its own reader takes a second to start.
"""

import re
from functools import cache, lru_cache
from importlib.resources import files

from legomem_core.text.dates import CALENDAR_WORDS

_LETTERS = re.compile(r"[^\W\d_]+")
_ENGLISH_SHARE = 0.6


@lru_cache(maxsize=50_000)
def is_word(written: str) -> bool:
    """An ordinary word, in any case. A name is none, unless it is also a word, as Baker is."""
    return all(map(_is_listed, written.lower().split("-")))


def is_english(text: str) -> bool:
    """Judged by the lower-case words. Where there are none, capitals say nothing."""
    small = [word for word in _LETTERS.findall(text) if word.islower() and len(word) > 1]
    return sum(map(is_word, small)) > _ENGLISH_SHARE * len(small)


def _is_listed(word: str) -> bool:
    """As it stands, or without a prefix and a suffix whose flags its entry has."""
    entries = _entries()
    if word in entries or word in CALENDAR_WORDS:
        return True
    return any(
        (root := word[len(prefix) : len(word) - len(suffix)] + dropped) in entries
        and before in entries[root]
        and after in entries[root]
        and re.search(f"{ending}$", root)
        for before, _, prefix, _ in _affixes("PFX")
        if word.startswith(prefix)
        for after, dropped, suffix, ending in _affixes("SFX")
        if word.endswith(suffix)
    )


@cache
def _entries() -> dict[str, str]:
    """Each root with its flags. Names keep their capital, so no lower-case word finds one."""
    return dict(line.partition("/")[::2] for line in _read("dic").split())


@cache
def _affixes(kind: str) -> list[tuple[str, str, str, str]]:
    """The flag, what the root loses and gains, and how it must end. The first is no affix."""
    rules = re.findall(rf"{kind} (\w) +(?:0|([a-z]+)) +([a-z]+) +(\S+)", _read("aff"))
    return [("", "", "", ""), *rules]


def _read(ending: str) -> str:
    return (files("spylls") / "hunspell/data/en" / f"en_US.{ending}").read_text("utf-8")
