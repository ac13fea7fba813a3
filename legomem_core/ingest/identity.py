"""The id of an imported trajectory.

Banks store these ids, so nothing here may ever change. That is why this module reads the messages
by itself and shares no code with the parsers, which may be mended.
"""

import json
import unicodedata
from typing import Any

from legomem_core.records.text import digest


def trajectory_id(messages: list[dict[str, Any]], stated_task: str = "") -> str:
    """Equal for two spellings of the same messages. The outcome and all else is left out."""
    essence = [_squeezed(stated_task), *map(_message, messages)]
    text = json.dumps(essence, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    return f"t-{digest(unicodedata.normalize('NFC', text))}"


def _message(message: dict[str, Any]) -> list[Any]:
    role = str(message.get("role")).strip().lower()
    calls = message.get("tool_calls") or message.get("function_call") or []
    return [
        role,
        _squeezed(message.get("name")) if role == "assistant" else "",
        _content(message.get("content")),
        [_call(call) for call in (calls if isinstance(calls, list) else [calls])],
        _squeezed(message.get("tool_call_id")),
    ]


def _content(content: Any) -> str:
    if isinstance(content, list):
        return "".join(map(_content, content))
    if isinstance(content, dict):
        if isinstance(content.get("text"), str):
            return _squeezed(content["text"])
        return _squeezed(json.dumps(content, ensure_ascii=False, sort_keys=True))
    return _squeezed(content)


def _call(call: Any) -> list[Any]:
    function = (call.get("function") or call) if isinstance(call, dict) else None
    if not isinstance(function, dict):
        return []
    arguments = function.get("arguments") or function.get("args") or {}
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments, strict=False)
        except (ValueError, RecursionError):
            arguments = arguments.strip()
    return [_squeezed(call.get("id")), _squeezed(function.get("name")), arguments or {}]


def _squeezed(value: Any) -> str:
    return "" if value is None else "".join(str(value).split())
