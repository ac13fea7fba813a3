"""Which step or plan line of an edit is which of the original. They have no ids."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

from legomem_core.records.unit import Step

Item = TypeVar("Item")
_SAID = ("tool", "arguments", "text", "thought", "observation")
_ALIKE_LINES = 0.5


def line_ids(original: Sequence[str], edited: Sequence[str]) -> list[Hashable]:
    """A line that was rewritten altogether is still the one whose place it took."""
    pairs = _pairs(original, edited, _line_likeness)
    taken = set(pairs.values())
    for place in range(len(edited)):
        was = pairs.get(place - 1, len(original)) + 1 if place else 0
        if place not in pairs and was < len(original) and was not in taken:
            pairs[place] = was
            taken.add(was)
    return _ids(pairs, edited)


def step_ids(
    original: Sequence[tuple[str, Step]], edited: Sequence[tuple[str, Step]]
) -> list[Hashable]:
    """Each step comes with the id of its subtask, and is found again in another subtask."""
    return _ids(_pairs(original, edited, _step_likeness), [repr(step) for step in edited])


def _ids(pairs: dict[int, int], texts: Sequence[str]) -> list[Hashable]:
    """An item's position in the original. A new one goes by its text, which two edits can share."""
    new: Counter[str] = Counter()
    ids: list[Hashable] = []
    for place, text in enumerate(texts):
        new[text] += place not in pairs
        ids.append(pairs.get(place, (text, new[text])))
    return ids


def _pairs(
    original: Sequence[Item], edited: Sequence[Item], likeness: Callable[[Item, Item], float]
) -> dict[int, int]:
    """For positions in `edited`, those in `original`: first the equal items, then the likest."""
    pairs: dict[int, int] = {}
    shifts = (0, len(original) - len(edited))
    for score in (lambda one, other: float(one == other), likeness):
        taken = set(pairs.values())
        free = [was for was in range(len(original)) if was not in taken]
        ranked = sorted(
            (-alike, min(abs(was - place - shift) for shift in shifts), was, place)
            for place in range(len(edited))
            if place not in pairs
            for was in free
            if (alike := score(original[was], edited[place]))
        )
        for *_, was, place in ranked:
            if place not in pairs and was not in taken:
                pairs[place] = was
                taken.add(was)
    return pairs


def _line_likeness(one: str, other: str) -> float:
    ratio = SequenceMatcher(None, one.split(), other.split()).ratio()
    return ratio if ratio > _ALIKE_LINES else 0


def _step_likeness(placed: tuple[str, Step], other_placed: tuple[str, Step]) -> float:
    """Steps of a run are known by their origins, and those that a curator wrote by their fields."""
    (subtask, one), (other_subtask, other) = placed, other_placed
    if (one.origins or other.origins) and set(one.origins).isdisjoint(other.origins):
        return 0
    shared = sum(bool(getattr(one, f)) and getattr(one, f) == getattr(other, f) for f in _SAID)
    spoken = one.kind == other.kind != "call"
    alike = shared + bool(one.origins) + (spoken and subtask == other_subtask)
    return alike and alike + (subtask == other_subtask) / 2
