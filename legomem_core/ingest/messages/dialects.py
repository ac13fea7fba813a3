"""Messages that have no plain role: Responses items, LangChain's and AutoGen's."""

from typing import Any

from legomem_core.ingest.messages.loose_values import Json, first, is_true, label, mapping, objects
from legomem_core.ingest.messages.message import (
    Call,
    Message,
    Result,
    call_of,
    chat_message,
    result_text,
    role_of,
    thought_in,
)
from legomem_core.records.errors import LegomemError

_ITEMS_WITHOUT_A_DEED = {"item_reference", "compaction", "mcp_list_tools", "mcp_approval_request"}
_ITEMS_WITHOUT_A_DEED |= {"mcp_approval_response"}
_HOSTED_ARGUMENTS = ("action", "operation", "queries", "code", "arguments")


def is_message(fields: Json) -> bool:
    if "role" in fields:
        return any(name in fields for name in ("content", "parts", "tool_calls", "function_call"))
    return bool(_dialect_of(fields))


def message_of(fields: Any) -> Message:
    if not isinstance(fields, dict):
        if not isinstance(fields, list) or len(fields) != 2:
            raise LegomemError("is not a JSON object")
        fields = {"role": fields[0], "content": fields[1]}  # LangChain's ("user", "Hello")
    if "role" in fields or not (dialect := _dialect_of(fields)):
        return chat_message(fields)
    message = {"responses": _item, "langchain": _langchain, "autogen": _autogen}[dialect](fields)
    message.dialect = dialect
    return message


def _dialect_of(fields: Json) -> str:
    kind = label(fields.get("type"))
    if "lc" in fields and "kwargs" in fields:
        return "langchain"
    if "source" in fields and "content" in fields:
        return "autogen"
    if _langchain_role(kind) and ("content" in fields or "content" in mapping(fields.get("data"))):
        return "langchain"
    is_item = kind == "reasoning" or kind.endswith(("_call", "_call_output"))
    return "responses" if is_item or kind in _ITEMS_WITHOUT_A_DEED else ""


def _item(item: Json) -> Message:
    """An item of OpenAI's Responses API that is no message."""
    message, kind = Message("assistant"), label(item.get("type"))
    call_id = label(first(item, "call_id", "id"))
    message.continues = True
    if kind == "reasoning":
        message.thought = thought_in(item)
    elif kind.endswith("_output"):
        message.role = "tool"
        failed = item.get("status") == "failed"
        message.results.append(Result(call_id, "", result_text(item.get("output")), failed))
    elif kind.endswith("_call"):
        message.calls.append(call_of(item) if item.get("name") else _hosted_call(item, call_id))
        if "call_id" not in item:  # the server ran it, and the item holds the result too
            got = result_text(first(item, "error", "output", "outputs", "results"))
            failed = item.get("status") == "failed" or bool(item.get("error"))
            message.results.append(Result(call_id, "", got, failed))
    return message


def _hosted_call(item: Json, call_id: str) -> Call:
    tool = label(item["type"]).removesuffix("_call")
    if tool == "function":
        raise LegomemError("has a tool call without a name")
    name = next((name for name in _HOSTED_ARGUMENTS if item.get(name)), "")
    return Call(call_id, tool, mapping(item[name]) or {name: item[name]} if name else {})


def _langchain_role(kind: str) -> str:
    bare = kind.removesuffix("Chunk").removesuffix("Message").lower()
    return bare if bare in ("chat", "remove") else role_of(bare)


def _langchain(wrapped: Json) -> Message:
    """As `dumpd`, `messages_to_dict` and `model_dump` write a message."""
    fields = mapping(first(wrapped, "kwargs", "data")) or wrapped
    kind = wrapped.get("type")
    if kind == "constructor" and isinstance(path := wrapped.get("id"), list) and path:
        kind = path[-1]
    role = _langchain_role(label(kind))
    if role == "remove":
        return Message("system")
    extra = mapping(fields.get("additional_kwargs"))
    calls = [*objects(fields.get("tool_calls")), *objects(fields.get("invalid_tool_calls"))]
    return chat_message(
        {
            **extra,
            **fields,
            "role": fields.get("role") or role or kind,
            "tool_calls": [call for call in calls if call.get("name")] or extra.get("tool_calls"),
        }
    )


def _autogen(fields: Json) -> Message:
    """A message or event of AutoGen AgentChat, as `dump` writes it."""
    kind, source, content = label(fields.get("type")), label(fields["source"]), fields["content"]
    message = Message("user") if source.lower() == "user" else Message("assistant", source)
    if kind == "ToolCallRequestEvent":
        message.calls = [call_of(call) for call in objects(content)]
    elif kind == "ToolCallExecutionEvent":
        message.role = "tool"
        message.results = [
            Result(
                label(done.get("call_id")),
                label(done.get("name")),
                result_text(done.get("content")),
                is_true(done.get("is_error")),
            )
            for done in objects(content)
        ]
    elif kind == "ThoughtEvent":
        message.thought = result_text(content)
    elif not kind.endswith("Event") and kind not in ("ToolCallSummaryMessage", "HandoffMessage"):
        parts = content if isinstance(content, list) else [content]
        message.text = "\n".join(result_text(part) for part in parts if "data" not in mapping(part))
    return message
