"""A call's arguments as the rows of a form: one for each value, however deep it lies."""

import copy
import json
import math
from collections.abc import Iterator
from typing import Any

Path = tuple[str | int, ...]


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict) and (value or not path):
        for name, inner in value.items():
            yield from leaves(inner, (*path, name))
    elif isinstance(value, list) and value:
        for place, inner in enumerate(value):
            yield from leaves(inner, (*path, place))
    else:
        yield path, value


def path_label(path: Path) -> str:
    return " › ".join(str(part + 1) if isinstance(part, int) else part for part in path)


def shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def typed(text: str, like: Any = None) -> Any:
    """What was typed. A text stays a text, even if it looks like a number."""
    if isinstance(like, str):
        return text
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    finite = all(not isinstance(v, float) or math.isfinite(v) for _, v in leaves(value))
    return value if finite else text


def with_value(arguments: dict[str, Any], path: Path, value: Any) -> dict[str, Any]:
    changed = copy.deepcopy(arguments)
    _holder(changed, path)[path[-1]] = value
    return changed


def without_value(arguments: dict[str, Any], path: Path) -> dict[str, Any]:
    changed = copy.deepcopy(arguments)
    del _holder(changed, path)[path[-1]]
    return changed


def _holder(value: Any, path: Path) -> Any:
    for part in path[:-1]:
        value = value[part]
    return value
