"""A tool's result in a few hundred characters."""

import json
from typing import Any

from legomem_core.records.nesting import is_too_deep
from legomem_core.records.strings import compact_json, shorten, storable

_LARGEST_PARSED = 200_000


def outline(result: str, limit: int) -> str:
    """JSON keeps its plain fields and folds its nested ones, since an agent's decision tends to
    rest on a plain field that comes last. Other text keeps its start."""
    result = result.strip()
    if limit < len(result) < _LARGEST_PARSED and result[0] in "[{":
        try:
            value = json.loads(result)
        except (ValueError, RecursionError):
            return shorten(result, limit)
        if not is_too_deep(value):
            result = storable(_folded(value, limit))
    return shorten(result, limit)


def _folded(value: Any, limit: int) -> str:
    whole = compact_json(value)
    if len(whole) <= limit or not value or not isinstance(value, dict | list):
        return whole
    if isinstance(value, list):
        return _first_items(value, limit)
    fields = {key: _stub(item) for key, item in value.items()}
    room = limit - sum(len(key) + len(text) + 4 for key, text in fields.items()) - 1
    for key, text in sorted(((k, compact_json(v)) for k, v in value.items()), key=_length):
        growth = len(text) - len(fields[key])
        if growth > room > limit // 3:
            text = _folded(value[key], room)
            growth = len(text) - len(fields[key])
        if growth <= room:
            fields[key] = text
            room -= growth
    return "{" + ",".join(f"{compact_json(key)}:{text}" for key, text in fields.items()) + "}"


def _first_items(items: list[Any], limit: int) -> str:
    room = limit - len("[,… 1000 more]")
    shown = [_folded(items[0], room)]
    for text in map(compact_json, items[1:]):
        if len(",".join([*shown, text])) > room:
            shown.append(f"… {len(items) - len(shown)} more")
            break
        shown.append(text)
    return f"[{','.join(shown)}]"


def _stub(value: Any) -> str:
    if value and isinstance(value, dict | list):
        return "{…}" if isinstance(value, dict) else "[…]"
    return compact_json(value[:80] + "…" if isinstance(value, str) and value[80:] else value)


def _length(field: tuple[str, str]) -> int:
    return len(field[1])
