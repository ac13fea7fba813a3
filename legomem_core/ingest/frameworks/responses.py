"""The items of OpenAI's Responses API that are no messages."""

from legomem_core.ingest.accounting.ledger import BOOKKEEPING, NotUnderstoodError, described
from legomem_core.ingest.messages.content_parts import (
    call_of,
    has_failed,
    result_of,
    result_text,
    thought_in,
)
from legomem_core.ingest.messages.loose_values import Json, first, label, mapping
from legomem_core.ingest.messages.message import Call, Message, Result, passed_over

_WITHOUT_A_DEED = {"item_reference", "compaction", "compaction_summary", "context_compaction"}
_WITHOUT_A_DEED |= {"mcp_list_tools", "mcp_approval_request", "mcp_approval_response"}
_RESULTS = ("_call_output", "_call_result", "tool_search_output", "tool_result")
_HOSTED_ARGUMENTS = ("action", "actions", "operation", "queries", "code", "arguments")


def matches(item: Json) -> bool:
    kind = label(item.get("type"))
    return kind == "reasoning" or kind.endswith(("_call", *_RESULTS)) or kind in _WITHOUT_A_DEED


def read(item: Json) -> Message:
    message, kind = Message("assistant"), label(item.get("type"))
    message.continues = True
    if kind in _WITHOUT_A_DEED:
        return passed_over(BOOKKEEPING)
    if kind == "reasoning":
        message.thought = thought_in(item)
    elif kind.endswith(_RESULTS):
        message.role = "tool"
        message.results.append(
            result_of({"output": item["tools"], **item} if "tools" in item else item)
        )
    elif kind in ("function_call", "custom_tool_call", "tool_call"):
        message.calls.append(call_of(item))
    else:
        message.calls.append(call := call_of(item) if item.get("name") else _hosted_call(item))
        if not item.get("call_id"):  # the server ran it, and the item holds the result too
            got = result_text(first(item, "error", "output", "outputs", "results"))
            message.results.append(Result(call.id, "", got, has_failed(item)))
    return message


def _hosted_call(item: Json) -> Call:
    name = next((name for name in (*_HOSTED_ARGUMENTS, "revised_prompt") if item.get(name)), "")
    tool = label(item["type"]).removesuffix("_call")
    if not name and tool not in ("web_search", "image_generation", "tool_search", "file_search"):
        raise NotUnderstoodError(described(item))
    arguments = mapping(item[name]) or {name: item[name]} if name else {}
    return Call(label(first(item, "call_id", "id")), tool, arguments)
