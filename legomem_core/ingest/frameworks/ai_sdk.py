"""The UI messages of Vercel's AI SDK, in which one part holds a call and its result.

Its model messages are chat messages with parts, and need no reader of their own.
"""

from typing import Any

from legomem_core.ingest.messages.chat_message import chat_message
from legomem_core.ingest.messages.content_parts import call_of, result_text
from legomem_core.ingest.messages.loose_values import Json, first, label, mapping, objects
from legomem_core.ingest.messages.message import Message, Result, in_turn

_FAILED = ("output-error", "output-denied")


def matches(fields: Json) -> bool:
    parts = objects(fields["parts"]) if "parts" in fields else ()
    return bool(fields.get("toolInvocations")) or any(map(_is_tool, parts))


def read(fields: Json) -> Message:
    parts = fields.get("parts")
    if not parts or not isinstance(parts, list):  # before version 4.2
        used = [{"toolInvocation": made} for made in objects(fields["toolInvocations"])]
        parts = [*used, fields.get("content")]
    return in_turn([_part(fields.get("role"), part) for part in parts])


def _is_tool(part: Json) -> bool:
    kind = label(part.get("type"))
    stated = kind.startswith("tool-") and (
        "state" in part or kind not in ("tool-call", "tool-result")
    )
    return stated or kind == "dynamic-tool" or "toolInvocation" in part


def _part(role: Any, part: Any) -> Message:
    if not _is_tool(mapping(part)):
        return chat_message({"role": role, "content": [part]})
    use = mapping(part.get("toolInvocation")) or part
    tool = use.get("toolName") or label(part.get("type")).removeprefix("tool-")
    named = {"name": tool, "id": use.get("toolCallId")}
    message = Message("assistant")
    message.calls.append(call := call_of({**use, **named, "args": first(use, "args", "rawInput")}))
    state = use.get("state")
    if not any(name in use for name in ("input", "args", "rawInput")) and state not in _FAILED:
        message.lost = "a call without its input"
    if state in _FAILED or "errorText" in use:
        message.results.append(Result(call.id, "", label(use.get("errorText")) or "Denied", True))
    elif "output" in use or "result" in use:
        message.results.append(Result(call.id, "", result_text(first(use, "output", "result"))))
    elif state in ("output-available", "result"):
        message.lost = "a call without its output"
    return message
