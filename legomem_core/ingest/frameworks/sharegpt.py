"""ShareGPT's turns, with function calls as LLaMA-Factory and Hermes write them."""

from legomem_core.ingest.messages.chat_message import chat_message
from legomem_core.ingest.messages.loose_values import Json, first, label, parsed
from legomem_core.ingest.messages.message import Message

_ROLES = {
    **dict.fromkeys(("gpt", "chatgpt", "bot", "bing", "bard"), "assistant"),
    **dict.fromkeys(("function_call", "tool_call"), "call"),
    **dict.fromkeys(("observation", "function_response", "tool_response"), "tool"),
}


def matches(fields: Json) -> bool:
    return ("from" in fields and "value" in fields) or _speaker(fields) in _ROLES


def read(fields: Json) -> Message:
    role = _ROLES.get(speaker := _speaker(fields), speaker)
    turn = {key: value for key, value in fields.items() if key not in ("from", "value")}
    turn |= {"role": role, "content": fields["value"]} if "value" in fields else {"role": role}
    if role != "call":
        return chat_message(turn)
    written = turn.get("content")
    thought, _, calls = written.rpartition("</think>") if isinstance(written, str) else ("", "", "")
    if "<tool_call>" in calls:
        return chat_message({**turn, "role": "assistant"})
    made = parsed(calls or written) or [None]
    said = thought.replace("<think>", "").strip()
    return chat_message({"role": "assistant", "content": said, "tool_calls": made})


def _speaker(fields: Json) -> str:
    return label(first(fields, "from", "role")).lower().replace("-", "_")
