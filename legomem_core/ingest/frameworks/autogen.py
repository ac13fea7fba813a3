"""The messages and events of AutoGen AgentChat, as `dump` writes them."""

from legomem_core.ingest.accounting.ledger import (
    BOOKKEEPING,
    REPEATED,
    NotUnderstoodError,
    described,
)
from legomem_core.ingest.messages.content_parts import call_of, result_of, result_text
from legomem_core.ingest.messages.loose_values import Json, label, mapping, objects
from legomem_core.ingest.messages.message import Message, passed_over

_WITHOUT_A_DEED = {
    **dict.fromkeys(("ToolCallSummaryMessage", "HandoffMessage"), REPEATED),
    "ModelClientStreamingChunkEvent": REPEATED,
    **dict.fromkeys(("SelectSpeakerEvent", "SelectorEvent", "MemoryQueryEvent"), BOOKKEEPING),
    "UserInputRequestedEvent": BOOKKEEPING,
}


def matches(fields: Json) -> bool:
    return "source" in fields and (
        "content" in fields or label(fields.get("type")).endswith("Event")
    )


def read(fields: Json) -> Message:
    kind, source, content = (
        label(fields.get("type")),
        label(fields["source"]),
        fields.get("content"),
    )
    if kind in _WITHOUT_A_DEED:
        return passed_over(_WITHOUT_A_DEED[kind])
    message = Message("user") if source.lower() == "user" else Message("assistant", source)
    if content is None or not source:
        raise NotUnderstoodError(described(fields))
    if kind == "ToolCallRequestEvent":
        message.calls = [call_of(call) for call in objects(content)]
    elif kind == "ToolCallExecutionEvent":
        message.role, message.results = "tool", [result_of(done) for done in objects(content)]
    elif kind in ("ThoughtEvent", "CodeGenerationEvent"):
        message.thought = result_text(content)
    elif kind.endswith("Event") or (not kind and objects(content)):
        raise NotUnderstoodError(described(fields))
    else:
        parts = content if isinstance(content, list) else [content]
        message.text = "\n".join(result_text(part) for part in parts if "data" not in mapping(part))
    return message
