"""Whether a step's arguments are the run's. A placeholder stands for whatever it masks.

So a placeholder that is a whole argument matches any value, and two that are swapped pass.
"""

import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from legomem_core.checks.privacy.detail import PLACEHOLDER
from legomem_core.extract.moves import ARGUMENT_LIMIT
from legomem_core.records.strings import shorten

ABSENT: Any = object()
_TYPED_OVER = r"[^\s,;]+(?: [A-ZÀ-Þ][^\s,;]*){0,2}"
"""What a placeholder may hide besides the details that were found: one word, or a name."""


class Difference(NamedTuple):
    path: str
    ours: Any
    theirs: Any


class Comparer:
    def __init__(self, details: Callable[[], Collection[str]]) -> None:
        self._details = details

    def same(self, ours: Any, theirs: Any) -> bool:
        return next(self.differences(ours, theirs), None) is None

    def differences(self, ours: Any, theirs: Any, path: str = "") -> Iterator[Difference]:
        if isinstance(ours, dict) and isinstance(theirs, dict):
            ours = self._with_keys_of(theirs, ours)
            for key in {**ours, **theirs}:
                inner = f"{path}.{key}" if path else key
                yield from self.differences(ours.get(key, ABSENT), theirs.get(key, ABSENT), inner)
        elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
            for index, (our, their) in enumerate(zip(ours, theirs, strict=True)):
                yield from self.differences(our, their, f"{path}[{index}]")
        elif not self._equal(ours, theirs):
            yield Difference(path, ours, theirs)

    def _with_keys_of(self, theirs: dict[str, Any], ours: dict[str, Any]) -> dict[str, Any]:
        if len(ours) != len(theirs) or not any(map(PLACEHOLDER.search, ours)):
            return ours
        pairs = zip(ours, theirs, strict=True)
        return {their if self._equal(our, their) else our: ours[our] for our, their in pairs}

    def _equal(self, ours: Any, theirs: Any) -> bool:
        if ours == theirs:
            return isinstance(ours, bool) == isinstance(theirs, bool)
        if not isinstance(ours, str) or not isinstance(theirs, str | int):
            return False
        originals = {str(theirs), shorten(str(theirs), ARGUMENT_LIMIT)}
        kept = PLACEHOLDER.split(ours)[::3]
        if len(kept) == 1:
            return isinstance(theirs, str) and ours in originals
        return kept == ["", ""] or any(self._hides(kept, original) for original in originals)

    def _hides(self, kept: list[str], original: str) -> bool:
        """Whether the original is the kept pieces with something maskable between each two."""
        if not original.startswith(kept[0]):
            return False
        details = self._details()
        positions = {len(kept[0])}
        for piece in kept[1:]:
            ends = {end for at in positions for end in _hidden_ends(original, at, details)}
            positions = {end + len(piece) for end in ends if original.startswith(piece, end)}
        return len(original) in positions


def _hidden_ends(text: str, start: int, details: Collection[str]) -> Iterator[int]:
    yield from (start + len(value) for value in details if text.startswith(value, start))
    if typed := re.match(_TYPED_OVER, text[start : start + 200]):
        yield from range(start + 1, start + typed.end() + 1)
