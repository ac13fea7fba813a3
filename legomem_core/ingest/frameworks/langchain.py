"""LangChain's messages, as `dumpd`, `messages_to_dict` and `model_dump` write them."""

from legomem_core.ingest.accounting.ledger import BOOKKEEPING
from legomem_core.ingest.messages.chat_message import chat_message
from legomem_core.ingest.messages.loose_values import Json, first, label, mapping, objects
from legomem_core.ingest.messages.message import Message, passed_over, role_of


def matches(fields: Json) -> bool:
    if "lc" in fields and "kwargs" in fields:
        return True
    has_content = "content" in fields or "content" in mapping(fields.get("data"))
    return has_content and bool(_role(label(fields.get("type"))))


def read(wrapped: Json) -> Message:
    fields = mapping(first(wrapped, "kwargs", "data")) or wrapped
    kind = wrapped.get("type")
    if kind == "constructor" and isinstance(path := wrapped.get("id"), list) and path:
        kind = path[-1]
    if (role := _role(label(kind))) == "remove":
        return passed_over(BOOKKEEPING)
    extra = mapping(fields.get("additional_kwargs"))
    invalid = [call for call in objects(fields.get("invalid_tool_calls")) if call.get("name")]
    calls = [*objects(fields.get("tool_calls")), *invalid] or extra.get("tool_calls")
    role = fields.get("role") or role or label(kind)
    return chat_message({**extra, **fields, "role": role, "tool_calls": calls})


def _role(kind: str) -> str:
    bare = kind.removesuffix("Chunk").removesuffix("Message").lower()
    return bare if bare in ("chat", "remove") else role_of(bare)
