"""The id of an imported trajectory.

Banks store these ids, so nothing here may ever change. That is why this module reads the messages
by itself and shares no code with the parsers, which may be mended.
"""

import hashlib
import json
import unicodedata
from typing import Any

from legomem_core.records.strings import digest

_SPACES = b" \t\n\v\f\r\x1c\x1d\x1e\x1f"
_TOOL_ROLES = ("tool", "function")
_OPENAI_PARTS = {
    "refusal",
    "image_url",
    "image",
    "input_image",
    "input_audio",
    "file",
    "input_file",
}
_BOOKKEEPING = {"cache_control", "response_metadata", "usage_metadata", "models_usage", "signature"}
_LISTED_SPEAKERS = {"system", "developer", "user", "human", "assistant", "ai", "model", "chat"}
_LISTED_SPEAKERS |= {"remove", *_TOOL_ROLES}
_LISTED_ITEMS = {"reasoning", "item_reference", "compaction", "mcp_list_tools"}
_LISTED_ITEMS |= {"mcp_approval_request", "mcp_approval_response"}
HASH_OF_NOTHING = "t-e3b0c44298fc1c14"
_DECODER = json.JSONDecoder(strict=False)
_ENCODER = json.JSONEncoder(
    check_circular=False, ensure_ascii=False, sort_keys=True, separators=(",", ":")
)


def trajectory_id(messages: list[dict[str, Any]], stated_task: str = "") -> str:
    """Equal for two spellings of the same messages. The outcome and all else is left out."""
    essence = [_squeezed(stated_task), *map(_message, messages)]
    text = _ENCODER.encode(essence)
    return f"t-{digest(unicodedata.normalize('NFC', text))}"


def messages_id(messages: list[Any], stated_task: str = "") -> str:
    """OpenAI chat messages have a `trajectory_id`, and all others a `content_id`."""
    if all(map(_is_openai, messages)):
        return trajectory_id(messages, stated_task)
    return content_id([stated_task, messages])


def lines_id(lines: list[Any]) -> str:
    """Of a run that has a message on each line, or in each item of an array. Only lines of the
    shapes listed in `_is_listed` count. Empty if there is none."""
    listed = [line for line in lines if isinstance(line, dict) and _is_listed(line)]
    return messages_id(listed) if listed else ""


def _is_listed(line: dict[str, Any]) -> bool:
    if "role" in line:
        return any(name in line for name in ("content", "parts", "tool_calls", "function_call"))
    if ("lc" in line and "kwargs" in line) or ("source" in line and "content" in line):
        return True
    kind = line["type"].strip() if isinstance(line.get("type"), str) else ""
    if kind.removesuffix("Chunk").removesuffix("Message").strip().lower() in _LISTED_SPEAKERS:
        return "content" in line or (
            isinstance(line.get("data"), dict) and "content" in line["data"]
        )
    return kind in _LISTED_ITEMS or kind.endswith(("_call", "_call_output"))


def content_id(source: Any) -> str:
    """Of the texts and numbers in a value, whatever its keys' order, its white space and its nulls,
    and whether a text stands alone or as a part."""
    leaves: list[str] = []
    _gather(source, leaves)
    data = unicodedata.normalize("NFC", "\n".join(leaves)).encode("utf-8", "surrogatepass")
    return f"t-{hashlib.sha256(data.translate(None, _SPACES)).hexdigest()[:16]}"


def _gather(value: Any, leaves: list[str]) -> None:
    if isinstance(value, dict):
        value = [
            value[key]
            for key in sorted(value)
            if key not in _BOOKKEEPING and (key != "type" or "text" not in value)
        ]
    for item in value:
        if isinstance(item, str):
            leaves.append(item)
        elif isinstance(item, (dict, list)):
            if item:
                _gather(item, leaves)
        elif item is not None and item is not False:
            leaves.append(str(item).removesuffix(".0") + ",")


def _is_openai(message: Any) -> bool:
    if not isinstance(message, dict) or "role" not in message or message.get("parts"):
        return False
    content = message.get("content")
    if not isinstance(content, list) or str(message["role"]).strip().lower() in _TOOL_ROLES:
        return True
    return all(
        not isinstance(part, dict) or "text" in part or str(part.get("type")) in _OPENAI_PARTS
        for part in content
    )


def _message(message: dict[str, Any]) -> list[Any]:
    role = str(message.get("role")).strip().lower()
    calls = message.get("tool_calls") or message.get("function_call")
    content = message.get("content")
    return [
        role,
        _squeezed(message["name"]) if role == "assistant" and "name" in message else "",
        _squeezed(content) if isinstance(content, str) else _content(content),
        list(map(_call, calls if isinstance(calls, list) else [calls])) if calls else (),
        _squeezed(message["tool_call_id"]) if "tool_call_id" in message else "",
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
            arguments = _DECODER.decode(arguments)
        except (ValueError, RecursionError):
            arguments = arguments.strip()
    return [_squeezed(call.get("id")), _squeezed(function.get("name")), arguments or {}]


def _squeezed(value: Any) -> str:
    if value is None:
        return ""
    text = str(value)
    if len(text) < 60:
        return "".join(text.split())
    # The same, but quicker: only white space beyond ASCII is left to `split`.
    text = (
        text.encode("utf-8", "surrogatepass")
        .translate(None, _SPACES)
        .decode("utf-8", "surrogatepass")
    )
    return text if text.isascii() else "".join(text.split())
