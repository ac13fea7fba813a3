"""A message with a role, as OpenAI's chat API has it, and as others have varied it."""

import re
from typing import Any

from legomem_core.ingest.accounting.ledger import (
    DEMONSTRATION,
    NotUnderstoodError,
    described,
    quoted,
)
from legomem_core.ingest.accounting.unread_fields import Fields, looks_like_call, unread
from legomem_core.ingest.files.decoding import clean
from legomem_core.ingest.messages.content_parts import (
    add_parts,
    call_of,
    has_failed,
    is_result_part,
    result_text,
)
from legomem_core.ingest.messages.loose_values import Json, is_true, label, mapping, parsed
from legomem_core.ingest.messages.message import ROLES, Message, Result, passed_over, role_of

_FIELDS = Fields(
    """role content parts name tool_calls function_call tool_call_id tool_call_ids refusal reasoning
    reasoning_content is_error error status is_demo function id type model usage timestamp
    stop_reason stop_sequence finish_reason annotations metadata index"""
)
_PROSE = re.compile(r"[^\W\d]{2} [^\W\d]{2}")
_COMMONEST = frozenset(("role", "content", "name", "tool_calls", "tool_call_id"))


def chat_message(fields: Json) -> Message:
    unknown: tuple[str, ...] = ()
    if not (common := _COMMONEST.issuperset(fields)):
        fields, unknown = _FIELDS.sort(fields)
        if "is_demo" in fields and is_true(fields["is_demo"]):
            return passed_over(DEMONSTRATION)
    written = fields.get("role")
    role = ROLES.get(written) if isinstance(written, str) else None
    name = label(fields["name"]) if "name" in fields else ""
    message = Message(role or _other_role(fields), name)
    content = fields.get("content")
    if role == "tool" and common and isinstance(content, str):
        message.results.append(Result(label(fields.get("tool_call_id")), name, clean(content)))
    elif message.role == "tool" and "parts" not in fields and not _holds_results(content):
        message.results.append(_result(fields, name))
    elif isinstance(content, str) and content:
        message.text = clean(content)
    elif content := content or fields.get("parts") or fields.get("refusal"):
        add_parts(message, content)
    if message.role == "assistant":
        if calls := fields.get("tool_calls") or fields.get("function_call"):
            _add_calls(message, calls)
        reasoning = not common and (fields.get("reasoning_content") or fields.get("reasoning"))
        if isinstance(reasoning, str):
            message.thought = clean(reasoning)
    if unknown or not (message.calls or "content" in fields):
        message.lost = message.lost or _lost(message, fields, unknown)
    return message


def _other_role(fields: Json) -> str:
    written = label(fields.get("role"))
    if role := role_of(written):
        return role
    raise NotUnderstoodError(
        f"a message with the role {quoted(written)}" if written else described(fields)
    )


def _holds_results(content: Any) -> bool:
    return isinstance(content, list) and any(map(is_result_part, content))


def _result(fields: Json, tool: str) -> Result:
    text = result_text(fields.get("content"))
    ids = fields.get("tool_call_ids")
    call_id = fields.get("tool_call_id") or (ids[0] if ids and isinstance(ids, list) else None)
    error = fields.get("error")
    text = text or label(mapping(error).get("message") or (isinstance(error, str) and error) or "")
    return Result(label(call_id), tool or label(fields.get("function")), text, has_failed(fields))


def _add_calls(message: Message, written: Any) -> None:
    calls = written if isinstance(written, list) else parsed(written)
    made = []
    for call in calls if isinstance(calls, list) else [calls]:
        try:
            made.append(call_of(call))
        except NotUnderstoodError as error:
            message.lost = str(error)
    if message.calls:  # LangChain has each in the content as well
        listed = {call.id for call in made}
        made[:0] = [call for call in message.calls if call.id not in listed]
    message.calls = made


def _lost(message: Message, fields: Json, unknown: tuple[str, ...]) -> str:
    """Most unknown fields hold times and token counts. Those that stand where the content should,
    or that hold a call, are a loss."""
    if "content" not in fields and "parts" not in fields:
        if not (message.calls or message.thought or message.text):
            return unread(fields, unknown, "a message") or "a message without content"
        worded = tuple(name for name in unknown if _is_worded(fields[name]))
        return unread(fields, worded, "a message")
    if message.calls or message.role != "assistant":
        return ""
    calls = (n for n in unknown if fields[n] and _names_calls(n, fields[n]))
    return unread(fields, tuple(calls), "a message")


def _is_worded(value: Any) -> bool:
    told = value[0] if value and isinstance(value, list) else value
    text = told.get("text") if isinstance(told, dict) else told
    return isinstance(text, str) and bool(_PROSE.search(text[:400]))


def _names_calls(name: str, value: Any) -> bool:
    return isinstance(value, dict | list) and ("calls" in name.lower() or looks_like_call(value))
