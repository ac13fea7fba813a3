"""Pydantic AI's requests and responses, as `all_messages_json` writes them."""

from typing import Any

from legomem_core.ingest.accounting.ledger import BOOKKEEPING, described
from legomem_core.ingest.messages.content_parts import call_of, joined, result_of, result_text
from legomem_core.ingest.messages.loose_values import Json, label, mapping
from legomem_core.ingest.messages.message import Message, in_turn, not_understood, passed_over

_SPEAKERS = {"user-prompt": "user", "text": "assistant"}
_SPEAKERS |= dict.fromkeys(
    ("system-prompt", "instruction", "retry-prompt", "retry-feedback"), "system"
)
_ASIDES = ("compaction", "instruction-baseline", "capability", "file")


def matches(fields: Json) -> bool:
    return fields.get("kind") in ("request", "response") and isinstance(fields.get("parts"), list)


def read(fields: Json) -> Message:
    return in_turn([_part(mapping(part)) for part in fields["parts"]])


def _part(part: Json) -> Message:
    message, kind = Message("assistant"), label(part.get("part_kind"))
    if kind.endswith("tool-call"):
        message.calls.append(call_of(part))
    elif kind.endswith("tool-return") or (kind == "retry-prompt" and part.get("tool_name")):
        result = result_of(part)
        failed = kind == "retry-prompt" or part.get("outcome", "success") != "success"
        message.role, message.results = "tool", [result._replace(failed=failed)]
    elif kind in _ASIDES:
        return passed_over(BOOKKEEPING)
    elif kind == "thinking":
        message.thought = label(part.get("content"))
    elif kind in _SPEAKERS and "content" in part:
        message.role, message.text = _SPEAKERS[kind], _text(part["content"])
    else:
        return not_understood(described(part, "a part"))
    return message


def _text(content: Any) -> str:
    """A prompt may be a list of texts and attachments."""
    pieces = content if isinstance(content, list) else [content]
    return joined([_piece(piece) for piece in pieces])


def _piece(piece: Any) -> str:
    if not (kind := label(mapping(piece).get("kind"))):
        return result_text(piece)
    return label(piece.get("content")) or ("" if kind == "cache-point" else "[file]")
