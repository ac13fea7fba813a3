"""The parts of a message's content, as OpenAI, Anthropic, Gemini, Bedrock, the AI SDK and
OpenTelemetry write them."""

from functools import lru_cache
from typing import Any

from legomem_core.ingest.accounting.ledger import NotUnderstoodError, described
from legomem_core.ingest.accounting.unread_fields import Fields, unread
from legomem_core.ingest.files.decoding import clean
from legomem_core.ingest.messages.loose_values import Json, first, is_true, label, mapping, objects
from legomem_core.ingest.messages.message import Call, Message, Result
from legomem_core.records.strings import compact_json

_ATTACHMENTS = {"image_url", "image", "input_image", "input_audio", "audio", "file", "input_file"}
_ATTACHMENTS |= {"document", "video", "blob", "uri", "container_upload", "computer_screenshot"}
_ASIDES = {"step-start", "source", "source-url", "source-document", "compaction", "cache_point"}
_ASIDES |= {"tool-approval-request", "tool-approval-response", "encrypted_content", "data"}
_UNTYPED = {  # Gemini and Bedrock name a part by its only key
    **dict.fromkeys(("function_call", "functionCall", "toolUse"), "tool_use"),
    **dict.fromkeys(("function_response", "functionResponse", "toolResult"), "tool_result"),
    **dict.fromkeys(("inline_data", "inlineData", "file_data", "fileData", "document"), "file"),
    "image": "image",
    "reasoningContent": "reasoning",
    "cachePoint": "cache_point",
}
_CALL_IDS = ("call_id", "tool_use_id", "tool_call_id", "id")
_ARGUMENTS = ("arguments", "args", "input", "parameters")
_OUTPUTS = ("content", "response", "result", "output", "error")
_SHARED = f"{' '.join(_CALL_IDS)} type name tool_name status index cache_control provider_options"
_CALL = Fields(f"{_SHARED} {' '.join(_ARGUMENTS)} function custom function_name")
_RESULT = Fields(f"{_SHARED} {' '.join(_OUTPUTS)} is_error")


def add_parts(message: Message, content: Any) -> None:
    """A part that cannot be read costs only itself."""
    texts = []
    for part in content if isinstance(content, list) else [content]:
        kind, body = _kind_of(part)
        purpose = _purpose(kind)
        if purpose == "thought" or body.get("thought") is True:
            message.thought = joined([message.thought, thought_in(body)])
        elif purpose == "call":
            _add_call(message, body)
        elif purpose == "result":
            message.results.append(result_of(body))
        elif (text := _part_text(part)) is not None:
            texts.append(text)
        elif not kind and isinstance(body.get("text"), str):  # Gemini's, with fields beside it
            texts.append(body["text"])
        elif purpose != "aside" and (kind or not body or any(map(_holds_more, body.items()))):
            message.lost = described(part, "a part")
        if kind in ("tool_use", "thinking") and body is part:
            message.dialect = "anthropic"
    message.text = joined(texts)


def call_of(call: Any) -> Call:
    if not isinstance(call, dict):
        raise NotUnderstoodError("a call that is no JSON object")
    function = call.get("function")
    usual = function if isinstance(function, dict) and "arguments" in function else {}
    if "id" in call and (tool := label(usual.get("name"))):  # as OpenAI writes it, and most do
        return Call(label(call.get("call_id") or call["id"]), tool, usual["arguments"] or {})
    call, unknown = _CALL.sort(call)
    function = call.get("function") or call.get("custom")
    body, unknown = _CALL.sort(function) if isinstance(function, dict) else (call, unknown)
    if not (tool := label(first(body, "name", "function_name", "tool_name") or function)):
        raise NotUnderstoodError("a call without a name")
    holder = body if any(map(body.__contains__, _ARGUMENTS)) else call
    given = [holder[name] for name in _ARGUMENTS if name in holder]
    arguments: Any = next(filter(None, given), {})
    if isinstance(arguments, str) and ("custom" in call or call.get("type") == "custom_tool_call"):
        arguments = {"input": arguments}  # such a tool takes free text
    lost = "" if given else unread(body, unknown, "a call")
    return Call(label(first(call, *_CALL_IDS)), tool, arguments, lost)


def result_of(part: Json) -> Result:
    part, unknown = _RESULT.sort(part)
    content, failed = first(part, *_OUTPUTS), has_failed(part)
    if isinstance(content, dict):
        kind = label(content.get("type"))
        failed = failed or kind.endswith(("_error", "-denied")) or kind.startswith("error-")
        if kind and "value" in content and "toolCallId" in part:  # the AI SDK's wrapping
            content = content["value"]
        elif "response" in part and content.keys() in ({"output"}, {"error"}):  # and Gemini's
            failed, content = failed or bool(content.get("error")), next(iter(content.values()))
    lost = "" if any(map(part.__contains__, _OUTPUTS)) else unread(part, unknown, "a result")
    tool = label(first(part, "name", "tool_name"))
    return Result(label(first(part, *_CALL_IDS)), tool, result_text(content), failed, lost)


def has_failed(result: Json) -> bool:
    """As its own fields mark it."""
    error = result.get("error")
    told = bool(error) and str(error).lower() not in ("false", "none", "null")
    return told or is_true(result.get("is_error")) or result.get("status") in ("error", "failed")


def is_result_part(part: Any) -> bool:
    return _purpose(_kind_of(part)[0]) == "result"


def result_text(content: Any) -> str:
    """A tool may return text, parts or any JSON."""
    if content is None or isinstance(content, str):
        return clean(content or "")
    parts = content if isinstance(content, list) else [content]
    texts = [_part_text(part) for part in parts]
    if None in texts or not any(isinstance(part, dict) for part in parts):
        return clean(compact_json(content))
    return joined([text or "" for text in texts])


def thought_in(part: Json) -> str:
    if part.get("redacted") is True:
        return label(part.get("summary"))
    told = first(part, "thinking", "reasoning", "text", "reasoningText") or (
        part.get("summary") or part.get("content")
    )
    if isinstance(told, str):
        return clean(told)
    return "\n".join(label(piece.get("text")) for piece in objects(told))


def joined(texts: list[str]) -> str:
    if len(texts) < 2:
        return clean(texts[0]) if texts else ""
    pieces: list[str] = []
    for text in filter(None, texts):
        touching = pieces and pieces[-1][-1].strip() and text[0].strip()
        pieces.append(f"\n{text}" if touching else text)
    return clean("".join(pieces))


def _add_call(message: Message, part: Json) -> None:
    try:
        message.calls.append(call := call_of(part))
    except NotUnderstoodError as error:
        message.lost = str(error)
        return
    if "result" in part:  # Inspect has a server's call and its result in one part
        message.results.append(result_of(part)._replace(id=call.id))


def _kind_of(part: Any) -> tuple[str, Json]:
    if not isinstance(part, dict):
        return "", {}
    if isinstance(kind := part.get("type"), str) and kind:
        return kind, part
    named = (key for key in part if key in _UNTYPED and part[key])
    return next(((_UNTYPED[key], mapping(part[key])) for key in named), ("", part))


@lru_cache(maxsize=256)
def _purpose(kind: str) -> str:
    if kind in ("thinking", "reasoning", "redacted_thinking", "redacted-reasoning"):
        return "thought"
    if kind.endswith(("tool_use", "tool_call", "tool-call", "function_call")):
        return "call"
    if kind.endswith(("tool_result", "tool-result", "tool-error", "tool_call_response")):
        return "result"
    return "aside" if kind in _ASIDES or kind.startswith("data-") else ""


def _holds_more(field: tuple[str, Any]) -> bool:
    return bool(field[1]) and "thought" not in field[0]


def _part_text(part: Any) -> str | None:
    if not isinstance(part, dict):
        return None if isinstance(part, list) else str(part or "")
    kind = _kind_of(part)[0]
    if kind in _ATTACHMENTS and ("type" in part or sum(map(_holds_more, part.items())) == 1):
        return f"[{kind.removeprefix('input_').removesuffix('_url')}]"
    text = part.get("refusal" if kind == "refusal" else "text")
    if text is None and kind == "text" and ("text" in part or "content" in part):
        text = part.get("content") or ""
    if not isinstance(text, str):
        return None
    alone = "type" in part or all(
        item[0] == "text" or not _holds_more(item) for item in part.items()
    )
    return text if alone else None
