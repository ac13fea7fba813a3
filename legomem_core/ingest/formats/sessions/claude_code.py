"""Claude Code's transcripts: an event a line, with sub-agents in the same file or in their own."""

import re

from legomem_core.ingest.accounting.ledger import (
    API_ERROR,
    BOOKKEEPING,
    BROKEN_LINE,
    NotUnderstoodError,
    described,
)
from legomem_core.ingest.accounting.unread_fields import looks_like_call
from legomem_core.ingest.formats.sessions.rewinds import undone_by_prompts
from legomem_core.ingest.formats.sessions.session_tree import Session, is_turn
from legomem_core.ingest.identity import content_id
from legomem_core.ingest.messages.chat_message import chat_message
from legomem_core.ingest.messages.harness_text import typed_in
from legomem_core.ingest.messages.loose_values import Json, is_true, label, mapping, objects
from legomem_core.ingest.messages.message import Message, passed_over
from legomem_core.ingest.parsed_run import Run

_COMMAND = re.compile(
    r"<command-name>[^<]*</command-name>(?:\s*<command-args>(.*)</command-args>)?", re.S
)
_LINKS = ("type", "subtype", "uuid", "parentUuid", "logicalParentUuid", "isSidechain")
_WITHOUT_A_DEED = ("system", "progress", "attachment", "stream_event", "file-history-snapshot")
_NOT_TYPED = ("isMeta", "isCompactSummary", "isSynthetic")


def matches(line: Json) -> bool:
    if "sessionId" in line:
        return "type" in line and "messages" not in line
    beside = "leafUuid" in line or line.get("type") == "file-history-snapshot"
    listed = objects(line.get("entries"))[:1] if "version" in line else []
    beside = beside or any("sessionId" in entry for entry in listed)  # the index of a project
    return beside or ("agentType" in line and len(line) < 12)


def essence(line: Json) -> Json:
    """Of a line that is no turn, what is needed later. Progress lines may be most of a file."""
    links = {name: line[name] for name in _LINKS if name in line}
    progress = mapping(line.get("data"))
    if is_turn(relayed := mapping(progress.get("message"))):
        started = {"startedBy": line.get("parentToolUseID"), "agentId": progress.get("agentId")}
        return links | started | {"relayed": relayed}
    queued = mapping(line.get("attachment")).get("type") == "queued_command"
    known = line.get("type") in _WITHOUT_A_DEED
    return links if known and not queued and "message" not in progress else line


def read(lines: list[Json]) -> Run | None:
    """None for a session in which the model never spoke."""
    session = Session(lines, LineReader().read)
    if not (timeline := session.timeline(undone_by_prompts(lines, session.main.turns))):
        return None
    said = [chain.said("content") for chain in (session.main, *session.subagents)]
    spoken = [line for line, message in session.main.turns if message.role == "assistant"] or [{}]
    own_id, model = (
        label(spoken[-1].get("sessionId")),
        mapping(spoken[0].get("message")).get("model"),
    )
    fields = {"session_id": own_id, "model": model}
    return Run("claude-code", content_id(said), timeline, fields, session=own_id)


class LineReader:
    def __init__(self) -> None:
        self._expands = False
        """The turn before was a command without arguments, which asks for what it expands to."""
        self._relayed: set[str] = set()

    def read(self, line: Json) -> Message:
        if relayed := mapping(line.get("relayed")):
            if (uuid := label(relayed.get("uuid"))) in self._relayed:
                return passed_over(BOOKKEEPING)
            self._relayed.add(uuid or "none")
            line = relayed
        if not is_turn(line):
            return _other(line)
        if "messageId" in line and isinstance(line["message"], str):  # Gemini CLI's list of prompts
            return passed_over(BOOKKEEPING)
        written = mapping(line["message"])
        if is_true(line.get("isApiErrorMessage")) or written.get("model") == "<synthetic>":
            return passed_over(API_ERROR)
        message = chat_message({"role": line["type"], **written})
        message.continues = True
        if message.role == "user" and message.text:
            self._find_typed(line, message)
        return message

    def _find_typed(self, line: Json, message: Message) -> None:
        typed = whole = typed_in(message.text)
        if any(is_true(line.get(name)) for name in _NOT_TYPED) or not _is_human(line):
            typed = typed if self._expands and not typed.startswith("Caveat: ") else ""
        command = "<command-name>" in typed and _COMMAND.search(typed)
        typed = (command[1] or "").strip() if command else typed
        self._expands = bool(command) and not typed
        if typed != whole or not typed:
            message.typed = typed


def _other(line: Json) -> Message:
    queued = mapping(line.get("attachment"))
    if queued.get("type") == "queued_command":
        message = chat_message({"role": "user", "content": queued.get("prompt")})
        typed = queued.get("commandMode", "prompt") == "prompt" and not queued.get("isMeta")
        message.role, message.mark = (
            ("user", "mid-turn") if typed and _is_human(queued) else ("system", "")
        )
        message.lost = "" if "prompt" in queued else described(queued)
        return message
    kind = line.get("type")
    speaks = kind in ("user", "assistant") or any("role" in mapping(v) for v in line.values())
    unread = kind == "progress" and "data" in line
    if (
        line == BROKEN_LINE
        or unread
        or (kind not in _WITHOUT_A_DEED and (speaks or looks_like_call(line)))
    ):
        raise NotUnderstoodError(described(line, "a line"))
    return passed_over(BOOKKEEPING)


def _is_human(fields: Json) -> bool:
    return bool(mapping(fields.get("origin")).get("kind", "human") == "human")
