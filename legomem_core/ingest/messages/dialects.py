"""Which API or framework wrote a message."""

from collections.abc import Callable
from typing import Any

from legomem_core.ingest.accounting.ledger import NotUnderstoodError, described
from legomem_core.ingest.frameworks import (
    ai_sdk,
    autogen,
    langchain,
    pydantic_ai,
    responses,
    sharegpt,
)
from legomem_core.ingest.messages.chat_message import chat_message
from legomem_core.ingest.messages.loose_values import Json
from legomem_core.ingest.messages.message import Message
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.records.errors import LegomemError

_DIALECTS: dict[str, tuple[Callable[[Json], bool], Callable[[Json], Message]]] = {
    "ai-sdk": (ai_sdk.matches, ai_sdk.read),
    "sharegpt": (sharegpt.matches, sharegpt.read),
    "pydantic-ai": (pydantic_ai.matches, pydantic_ai.read),
    "autogen": (autogen.matches, autogen.read),
    "langchain": (langchain.matches, langchain.read),
    "responses": (responses.matches, responses.read),
}
_CHAT_ROLES = ("assistant", "tool", "user", "system")
_CONTENTS = {"content", "parts", "tool_calls", "function_call"}


def is_message(fields: Json) -> bool:
    if "role" in fields or "Role" in fields:
        return any(name.lower() in _CONTENTS for name in fields)
    return bool(_dialect_of(fields))


def message_of(fields: Any) -> Message:
    if not isinstance(fields, dict):
        if not isinstance(fields, list) or len(fields) != 2:
            raise NotUnderstoodError(described(fields))
        fields = {"role": fields[0], "content": fields[1]}  # LangChain's ("user", "Hello")
    plain = fields.get("role") in _CHAT_ROLES and "parts" not in fields
    if (plain and "toolInvocations" not in fields) or not (dialect := _dialect_of(fields)):
        return chat_message(fields)
    message = _DIALECTS[dialect][1](fields)
    message.dialect = dialect
    return message


def add_messages(
    timeline: Timeline, messages: Any, read: Callable[[Any], Message] = message_of
) -> str:
    """Returns their dialect, which is empty for OpenAI's chat messages."""
    if not isinstance(messages, list) or not messages:
        raise LegomemError("Its messages are not a list with at least one message.")
    dialect = ""

    def add(fields: Any) -> str:
        nonlocal dialect
        message = read(fields)
        dialect = dialect or message.dialect
        return timeline.add(message)

    timeline.ledger.take(messages, add)
    return dialect


def _dialect_of(fields: Json) -> str:
    for name in ("ai-sdk", "sharegpt") if "role" in fields else _DIALECTS:
        if _DIALECTS[name][0](fields):
            return name
    return ""
