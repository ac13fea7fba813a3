"""One message, in the shape of any of the common APIs and frameworks."""

from typing import Any, NamedTuple

from legomem_core.ingest.files.decoding import clean
from legomem_core.ingest.messages.loose_values import Json, first, is_true, label, mapping, objects
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import compact_json, one_line

_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_ATTACHMENTS = {"image_url", "image", "input_image", "input_audio", "audio", "file", "input_file"}
_ATTACHMENTS |= {"document", "video", "blob", "uri", "container_upload", "computer_screenshot"}
_UNTYPED = {  # Gemini and Bedrock name a part by its only key
    **dict.fromkeys(("function_call", "functionCall", "toolUse"), "tool_use"),
    **dict.fromkeys(("function_response", "functionResponse", "toolResult"), "tool_result"),
    **dict.fromkeys(("inline_data", "inlineData", "file_data", "fileData", "document"), "file"),
    "image": "image",
    "reasoningContent": "reasoning",
}
_CALL_IDS = ("call_id", "tool_use_id", "tool_call_id", "toolUseId", "toolCallId", "id")


class Call(NamedTuple):
    id: str
    tool: str
    arguments: Any


class Result(NamedTuple):
    id: str
    tool: str
    text: str
    failed: bool = False


class Message:
    __slots__ = ("calls", "continues", "dialect", "name", "results", "role", "text", "thought")

    def __init__(self, role: str, name: str = "", text: str = "", dialect: str = "") -> None:
        self.role, self.name, self.text, self.dialect = role, name, text, dialect
        self.thought = ""
        self.calls: list[Call] = []
        self.results: list[Result] = []
        self.continues = False
        """Its calls were made in one turn with the text before it."""


def role_of(written: str) -> str:
    """`system`, `user`, `assistant` or `tool`; empty for any other."""
    return _ROLES.get(written.strip().lower(), "")


def chat_message(fields: Json) -> Message:
    """A message with a role. Its content is text, or parts as OpenAI, Anthropic, Gemini, Bedrock
    and OpenTelemetry write them."""
    written = fields.get("role")
    if not (role := isinstance(written, str) and (_ROLES.get(written) or role_of(written))):
        found = f"the role '{one_line(label(written), 40)}'" if label(written) else "no role"
        raise LegomemError(f"has {found}; expected system, user, assistant or tool")
    message = Message(role, label(fields["name"]) if "name" in fields else "")
    content = fields.get("content")
    if role == "tool" and "parts" not in fields:
        message.results.append(_tool_message(fields, message.name))
    elif isinstance(content, str) and content:
        message.text = clean(content)
    elif content := content or fields.get("parts") or fields.get("refusal"):
        _add_parts(message, content)
    if role == "assistant":
        if calls := fields.get("tool_calls") or fields.get("function_call"):
            made = [call_of(call) for call in (calls if isinstance(calls, list) else [calls])]
            if message.calls:  # LangChain has each in the content as well
                listed = {call.id for call in made}
                made[:0] = [call for call in message.calls if call.id not in listed]
            message.calls = made
        reasoning = fields.get("reasoning_content") or fields.get("reasoning")
        if isinstance(reasoning, str):
            message.thought = clean(reasoning)
    return message


def call_of(call: Any) -> Call:
    function = (
        (call.get("function") or call.get("custom") or call) if isinstance(call, dict) else None
    )
    if not isinstance(function, dict) or not (
        tool := label(function.get("name") or first(function, "function_name", "toolName"))
    ):
        raise LegomemError("has a tool call without a name")
    arguments = function.get("arguments") or function.get("args") or function.get("input") or {}
    if isinstance(arguments, str) and (
        call.get("custom") or call.get("type") == "custom_tool_call"
    ):
        arguments = {"input": arguments}  # such a tool takes free text
    call_id = call.get("call_id") or call.get("id") or first(call, *_CALL_IDS)
    return Call(label(call_id), tool, arguments)


def result_text(content: Any) -> str:
    """A tool may return text, parts or any JSON."""
    if content is None or isinstance(content, str):
        return clean(content or "")
    parts = content if isinstance(content, list) else [content]
    texts = [_part_text(part) for part in parts]
    if None in texts or not any(isinstance(part, dict) for part in parts):
        return clean(compact_json(content))
    return _joined([text or "" for text in texts])


def thought_in(part: Json) -> str:
    told = first(part, "thinking", "reasoning", "text", "reasoningText") or (
        part.get("summary") or part.get("content")
    )
    if isinstance(told, str):
        return clean(told)
    return "\n".join(label(piece.get("text")) for piece in objects(told))


def _tool_message(fields: Json, tool: str) -> Result:
    failed = is_true(fields.get("is_error") or fields.get("error"))
    return Result(
        label(fields.get("tool_call_id")),
        tool,
        result_text(fields.get("content")),
        failed or fields.get("status") == "error",
    )


def _add_parts(message: Message, content: Any) -> None:
    texts = []
    for part in content if isinstance(content, list) else [content]:
        kind, body = _kind_of(part)
        if kind in ("thinking", "reasoning", "redacted_thinking") or body.get("thought") is True:
            message.thought = _joined([message.thought, thought_in(body)])
        elif kind.endswith(("tool_use", "tool_call", "tool-call", "function_call")):
            message.calls.append(call_of(body))
        elif kind.endswith(("tool_result", "tool-result", "tool_call_response")):
            message.results.append(_result_part(body))
        elif (text := _part_text(part)) is not None:
            texts.append(text)
        elif kind:
            texts.append(f"[{one_line(kind, 40)}]")
        else:
            raise LegomemError("has content that is neither text nor a part with a type")
        if kind in ("tool_use", "thinking") and body is part:
            message.dialect = "anthropic"
    message.text = _joined(texts)


def _kind_of(part: Any) -> tuple[str, Json]:
    if not isinstance(part, dict):
        return "", {}
    if kind := label(part.get("type")):
        return kind, part
    named = (key for key in part if key in _UNTYPED and part[key])
    return next(((_UNTYPED[key], mapping(part[key])) for key in named), ("", part))


def _result_part(part: Json) -> Result:
    content = first(part, "content", "response", "result", "output")
    failed = is_true(part.get("is_error")) or part.get("status") == "error"
    return Result(
        label(first(part, *_CALL_IDS)),
        label(first(part, "name", "toolName")),
        result_text(content),
        failed or label(mapping(content).get("type")).endswith("_error"),
    )


def _part_text(part: Any) -> str | None:
    if not isinstance(part, dict):
        return None if isinstance(part, list) else str(part or "")
    kind = _kind_of(part)[0] if "type" in part or len(part) == 1 else ""
    if kind in _ATTACHMENTS:
        return f"[{kind.removeprefix('input_').removesuffix('_url')}]"
    text = part.get("refusal" if kind == "refusal" else "text")
    if text is None and kind == "text":
        text = part.get("content", "") or ""
    alone = len(part) == 1 or all(
        key == "text" or "thought" in key or not part[key] for key in part
    )
    return text if isinstance(text, str) and (kind or alone) else None


def _joined(texts: list[str]) -> str:
    pieces: list[str] = []
    for text in filter(None, texts):
        touching = pieces and pieces[-1][-1].strip() and text[0].strip()
        pieces.append(f"\n{text}" if touching else text)
    return clean("".join(pieces))
