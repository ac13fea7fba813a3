"""What became of each message, item or span of a log: read, passed over, or not understood.

Every reader hands its items to `Ledger.take`. An item counts as read only if it led to an event,
so one that a reader drops without giving a reason shows as not understood.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from legomem_core.ingest.messages.loose_values import Json, label
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import one_line, storable

BOOKKEEPING = "the producer's own bookkeeping"
EMPTY = "empty"
REPEATED = "logged twice"
UNDONE = "undone by the user"
DEMONSTRATION = "a demonstration"
API_ERROR = "an error or notice in the model's place"
BROKEN_LINE: Json = {"legomem": "broken"}
"""Stands in a run for a line of its file that is no JSON."""

_MOST_DESCRIPTIONS = 20
_Item = TypeVar("_Item")


class NotUnderstoodError(LegomemError):
    """Costs one item, not its run. The message is a phrase, such as "a call without a name"."""


class Ledger:
    def __init__(self, events: list[Json]) -> None:
        self._events = events
        self._missed = ""
        self.read = self.undone_calls = 0
        self.passed_over: dict[str, int] = {}
        self.not_understood: dict[str, int] = {}

    def take(self, items: Iterable[_Item], add: Callable[[_Item], str | None]) -> None:
        """`add` makes an item's events, or returns the reason why it has none."""
        events, outer = self._events, self._missed
        for item in items:
            self._missed, before = "", len(events)
            try:
                reason = add(item)
            except NotUnderstoodError as error:
                self.miss(str(error))
            if self._missed:
                self.lose(self._missed)
            elif len(events) > before:
                self.read += 1
            elif reason:
                self.pass_over(reason)
            else:
                self.lose(described(item))
        self._missed = outer

    def miss(self, what: str) -> None:
        """A part of the item that is being taken was not understood. The rest of it is used."""
        self._missed = self._missed or what

    def pass_over(self, reason: str, count: int = 1) -> None:
        if count:
            self.passed_over[reason] = self.passed_over.get(reason, 0) + count

    def lose(self, what: str) -> None:
        found = self.not_understood
        what = what if what in found or len(found) < _MOST_DESCRIPTIONS else "something else"
        found[what] = found.get(what, 0) + 1


def described(item: Any, noun: str = "an item") -> str:
    """By its type or its fields, and never by its content."""
    if not isinstance(item, dict):
        return f"{noun} that is no JSON object"
    if item == BROKEN_LINE:
        return "a broken line"
    if kind := label(item.get("type") or item.get("part_kind")):
        return f"{noun} of the type {quoted(kind)}"
    return f"{noun} with the fields {one_line(storable(', '.join(item)), 60) or 'none'}"


def quoted(name: str) -> str:
    return f"'{one_line(storable(name), 40)}'"
