"""The arguments of a call, and which call a result answers."""

import math
import re
from typing import Any

from legomem_core.ingest.accounting.ledger import Ledger
from legomem_core.ingest.files.decoding import clean
from legomem_core.ingest.messages.loose_values import Json, parsed
from legomem_core.records.errors import LegomemError
from legomem_core.records.nesting import MAX_NESTING, TOO_DEEP
from legomem_core.records.strings import compact_json

_NO_ARGUMENTS = {"", "null", "[]", '""', "0", "false"}
_ODD = re.compile(r"\\u|\x00|NaN|Infinity|\d(?:[eE]|\d{300})")
_MOST_WEIGHED = 200
"""Of the calls that a result without a telling id might answer."""


class Unanswered:
    def __init__(self, events: list[Json], ledger: Ledger) -> None:
        self._events, self._ledger = events, ledger
        self.positions: dict[str, list[int]] = {}
        """Of the calls that wait, by id."""
        self.turn_start = 0
        """The position at which the latest message of an agent began."""
        self._ahead: list[int] = []

    def take(self, call_id: str, tool: str) -> int | None:
        """By id; then, as logs reuse and omit ids, by the tool's name and in order."""
        waiting = self.positions
        if len(waiting.get(call_id, ())) == 1:
            taken = waiting.pop(call_id)[0]
            return self._in_order(taken) if self._ahead else taken
        ids = [call_id] if call_id in waiting else [""] if call_id else reversed(waiting)
        found: dict[int, str] = {}
        for key, _ in zip(ids, range(_MOST_WEIGHED), strict=False):
            found |= dict.fromkeys(waiting.get(key, [])[-_MOST_WEIGHED:], key)
        if not found:
            self._ledger.miss("a result of no call")
            return None
        start = self._start_of_latest(sorted(found))
        reused = bool(call_id) and call_id in waiting and start < self.turn_start <= max(found)
        start = self.turn_start if reused else start
        order = sorted(found, key=lambda at: (at < start, at))
        fitting = [at for at in order if self._events[at]["tool"] == tool] or order
        if found[taken := fitting[0]] != call_id and fitting[1:] and fitting[1] >= start:
            self._ledger.miss("a result that could answer several calls")
        waiting[found[taken]].remove(taken)
        if not waiting[found[taken]]:
            del waiting[found[taken]]
        self._ahead = [len(self._events), taken] if reused else []
        return taken

    def _start_of_latest(self, positions: list[int]) -> int:
        start = positions[-1]
        while start > positions[0] and "arguments" in self._events[start - 1]:
            start -= 1
        return start

    def _in_order(self, taken: int) -> int:
        """A reused id went to the later of two calls. If the next result is for the earlier, both
        were answered after all, and in order."""
        (result, later), self._ahead = self._ahead, []
        events = self._events
        if result + 1 != len(events) or taken + 1 != later or events[result]["kind"] != "result":
            return taken
        events[result] |= {"call": taken, "tool": events[taken]["tool"]}
        return later


def arguments_of(written: Any) -> tuple[Json, str]:
    """The arguments; or, if they are no JSON object, none and their raw text."""
    if isinstance(arguments := parsed(written), dict):
        is_clean = arguments is not written and _is_clean(written)
        return arguments if is_clean else _clean_value(arguments), ""
    raw = written if isinstance(written, str) else compact_json(written)
    return {}, "" if raw.strip() in _NO_ARGUMENTS else clean(raw)


def _is_clean(text: str) -> bool:
    """JSON whose values need no look: plain characters, finite numbers, and little depth."""
    shallow = len(text) < 2 * MAX_NESTING or text.count("{") + text.count("[") < MAX_NESTING
    return shallow and text.isascii() and not _ODD.search(text)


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
