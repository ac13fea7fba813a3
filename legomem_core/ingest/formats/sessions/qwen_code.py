"""Qwen Code's chats. The lines are chained as Claude Code's are, and hold Gemini's parts."""

from legomem_core.ingest.accounting.ledger import BOOKKEEPING, NotUnderstoodError, described
from legomem_core.ingest.formats.sessions.rewinds import undone_by_marks
from legomem_core.ingest.formats.sessions.session_tree import Session
from legomem_core.ingest.identity import content_id
from legomem_core.ingest.messages.chat_message import chat_message
from legomem_core.ingest.messages.loose_values import Json, label, mapping
from legomem_core.ingest.messages.message import Message, interruption, passed_over
from legomem_core.ingest.parsed_run import Run

_TYPED = (None, "mid_turn_user_message", "realtime_message")
"""The other subtypes of a user's line are notices, timers and other agents."""


def wrote(lines: list[Json]) -> bool:
    messages = [mapping(line.get("message")) for line in lines]
    return any("parts" in m for m in messages) and not any("content" in m for m in messages)


def read(lines: list[Json]) -> Run | None:
    session = Session(lines, _message, in_pieces=True)
    if not (timeline := session.timeline(undone_by_marks(lines, "rewind"))):
        return None
    said = [
        [line.get("message") for line, _ in c.turns] for c in (session.main, *session.subagents)
    ]
    spoken = [line for line, message in session.main.turns if message.role == "assistant"] or [{}]
    own_id = label(spoken[-1].get("sessionId"))
    fields = {"session_id": own_id, "model": spoken[-1].get("model")}
    return Run("qwen-code", content_id(said), timeline, fields, session=own_id)


def _message(line: Json) -> Message:
    kind = line.get("type")
    if kind == "system":
        return passed_over(BOOKKEEPING)
    if kind not in ("user", "assistant", "tool_result") or not mapping(line.get("message")):
        raise NotUnderstoodError(described(line, "a line"))
    message = chat_message(
        {**line["message"], "role": "assistant" if kind == "assistant" else "user"}
    )
    message.continues = True
    if kind == "tool_result":
        status = mapping(line.get("toolCallResult")).get("status")
        if status in ("error", "cancelled") and len(message.results) == 1:
            message.results = [message.results[0]._replace(failed=True)]
        message.typed = ""
        if status == "cancelled":
            message.later = [interruption("The user cancelled the call.")]
    elif kind == "user":
        own = line.get("subtype") in _TYPED and line.get("provenance", "real_user") == "real_user"
        shown = label(mapping(line.get("systemPayload")).get("displayText"))
        message.typed = (shown or None) if own else ""
        message.mark = "mid-turn" if line.get("subtype") == "mid_turn_user_message" else ""
    return message
