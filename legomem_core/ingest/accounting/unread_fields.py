"""Fields that a reader does not know: spelt another way, harmless, or holding what was lost.

A field that holds neither a call nor a missing text is taken for metadata. So a failure that only
such a field marks goes unnoticed.
"""

from functools import lru_cache
from typing import Any

from legomem_core.ingest.accounting.ledger import quoted
from legomem_core.ingest.messages.handoffs import squashed
from legomem_core.ingest.messages.loose_values import Json

_TOOL_NAMES = {"name", "tool", "toolname", "functionname", "function"}
_ARGUMENTS = {"arguments", "args", "input", "parameters", "params", "kwargs", "toolinput"}
_DEEPEST = 4
_LOOKED_AT = 20


class Fields:
    """The names that a reader knows in one kind of object."""

    def __init__(self, names: str) -> None:
        self.names = frozenset(names.split())
        self._by_letters = {squashed(name): name for name in self.names}
        self._sorted = lru_cache(maxsize=256)(self._sort)

    def sort(self, fields: Json) -> tuple[Json, tuple[str, ...]]:
        """The object with `toolCalls` or `Tool_Calls` as `tool_calls`, and its unknown names."""
        respelt, unknown = self._sorted(tuple(fields))
        return (fields | {new: fields[old] for old, new in respelt} if respelt else fields), unknown

    def _sort(self, keys: tuple[str, ...]) -> tuple[list[tuple[str, str]], tuple[str, ...]]:
        others = [(key, self._by_letters.get(squashed(key), "")) for key in keys]
        others = [(key, known) for key, known in others if key not in self.names]
        respelt = [(key, known) for key, known in others if known and known not in keys]
        return respelt, tuple(key for key, known in others if not known)


def unread(fields: Json, names: tuple[str, ...], holder: str) -> str:
    """Describes the first of these fields that holds anything; empty if none does."""
    name = next((name for name in names if fields[name]), None)
    return "" if name is None else f"the field {quoted(name)} of {holder}"


def looks_like_call(value: Any, depth: int = 0) -> bool:
    """It holds an object with a tool's name and arguments, which is no declaration of a tool."""
    if isinstance(value, dict):
        if (is_call := _is_call(tuple(value))) is not None:
            return is_call
        value = list(value.values())
    if not isinstance(value, list) or depth == _DEEPEST:
        return False
    inner = (item for item in value[:_LOOKED_AT] if item and isinstance(item, dict | list))
    return any(looks_like_call(item, depth + 1) for item in inner)


@lru_cache(maxsize=1024)
def _is_call(names: tuple[str, ...]) -> bool | None:
    """None for an object that is neither a call nor a declaration."""
    keys = set(map(squashed, names))
    if keys & _TOOL_NAMES and keys & _ARGUMENTS:
        return not keys >= {"description", "parameters"}
    return None
