"""The arguments of a call, and which call a result answers."""

import math
from typing import Any

from legomem_core.ingest.files.decoding import clean
from legomem_core.ingest.messages.loose_values import Json, parsed
from legomem_core.records.errors import LegomemError
from legomem_core.records.nesting import MAX_NESTING, TOO_DEEP
from legomem_core.records.strings import compact_json

_NO_ARGUMENTS = {"", "null", "[]", '""', "0", "false"}
_MOST_WEIGHED = 200
"""Of the calls that a result without a telling id might answer."""


class Unanswered:
    def __init__(self, events: list[Json]) -> None:
        self._events = events
        self._positions: dict[str, list[int]] = {}

    def add(self, call_id: str, position: int) -> None:
        self._positions.setdefault(call_id, []).append(position)

    def take(self, call_id: str, tool: str) -> int | None:
        """By id; then, as logs reuse and omit ids, by the tool's name and in order."""
        waiting = self._positions
        if len(waiting.get(call_id, ())) == 1:
            return waiting.pop(call_id)[0]
        ids = [call_id] if call_id in waiting else [""] if call_id else reversed(waiting)
        found: dict[int, str] = {}
        for key, _ in zip(ids, range(_MOST_WEIGHED), strict=False):
            found |= dict.fromkeys(waiting.get(key, [])[-_MOST_WEIGHED:], key)
        if not found:
            return None
        order = self._latest_turn_first(sorted(found))
        taken = next((at for at in order if self._events[at]["tool"] == tool), order[0])
        waiting[found[taken]].remove(taken)
        if not waiting[found[taken]]:
            del waiting[found[taken]]
        return taken

    def _latest_turn_first(self, positions: list[int]) -> list[int]:
        start = positions[-1]
        while start > positions[0] and "arguments" in self._events[start - 1]:
            start -= 1
        return sorted(positions, key=lambda at: (at < start, at))


def arguments_of(written: Any) -> tuple[Json, str]:
    """The arguments; or, if they are no JSON object, none and their raw text."""
    if isinstance(arguments := parsed(written), dict):
        return _clean_value(arguments), ""
    raw = written if isinstance(written, str) else compact_json(written)
    return {}, "" if raw.strip() in _NO_ARGUMENTS else clean(raw)


def _clean_value(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        return clean(value)
    if depth > MAX_NESTING:
        raise LegomemError(f"has {TOO_DEEP}")
    if isinstance(value, dict):
        return {clean(key): _clean_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_clean_value(item, depth + 1) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
