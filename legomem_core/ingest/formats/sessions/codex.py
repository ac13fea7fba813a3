"""Codex's rollouts: items of the Responses API, among events that repeat them for the screen."""

import re

from legomem_core.ingest.accounting.ledger import (
    BOOKKEEPING,
    UNDONE,
    NotUnderstoodError,
    described,
)
from legomem_core.ingest.accounting.unread_fields import looks_like_call
from legomem_core.ingest.identity import content_id, lines_id
from legomem_core.ingest.messages.dialects import message_of
from legomem_core.ingest.messages.harness_text import typed_in
from legomem_core.ingest.messages.loose_values import Json, label, mapping, objects
from legomem_core.ingest.messages.message import Message, interruption, not_understood, passed_over
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.parsed_run import Run

_RECORDS = ("session_meta", "response_item", "event_msg", "turn_context")
_DEEDS = {"role", "call_id", "num_turns"}
_OLD_HEADER = {"id", "timestamp", "instructions", "git"}
_CONTEXT = re.compile(
    r"\s*(?:<([\w-]{1,40})\b[^<>]{0,200}>.*</\1[^<>]{0,40}>\s*\Z|</?image\b[^<>]{0,300}>\Z"
    r"|Warning: (?:apply_patch was|The maximum number of unified|Your account was))",
    re.DOTALL,
)
"""A part of the user's turn that Codex wrote."""
_IDE_REQUEST = "## My request for Codex:"
_FAILED = re.compile(
    r"^(?:Process exited with code -?[1-9]|apply_patch verification failed|aborted\b|Script failed"
    r"|(?:exec command|patch) rejected by user)",
    re.MULTILINE,
)


def opens(line: Json) -> bool:
    if "payload" in line:
        return line.get("type") in _RECORDS
    return "instructions" in line and "timestamp" in line and line.keys() <= _OLD_HEADER


def continues(opening: Json, line: Json) -> bool:
    """Until September 2025, items stood on their lines without a wrapping."""
    is_bare = "payload" not in opening and bool(line.keys() & {"type", "role", "record_type"})
    return "payload" in line or is_bare


def read(lines: list[Json]) -> Run | None:
    rollout, timeline = _Rollout(), Timeline(literal=True)
    for line in lines:
        rollout.add(line)
    if not any(message.role == "assistant" or message.lost for message in rollout.messages):
        return None
    timeline.ledger.take(rollout.messages, timeline.add)
    timeline.ledger.undone_calls = rollout.undone_calls
    own_id = label(mapping(lines[0].get("payload", lines[0])).get("id"))
    identity = lines_id(lines) or content_id(rollout.items)
    fields = {"session_id": own_id, "model": rollout.model}
    return Run("codex", identity, timeline, fields, session=own_id)


class _Rollout:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.items: list[Json] = []
        self.model, self.undone_calls = "", 0
        self._requests: list[int] = []
        self._in_turn = self._working = False

    def add(self, line: Json) -> None:
        try:
            self.messages.append(self._message(line))
        except NotUnderstoodError as error:
            self.messages.append(not_understood(str(error)))

    def _message(self, line: Json) -> Message:
        kind, payload = line.get("type"), mapping(line.get("payload"))
        if "payload" not in line:
            return (
                passed_over(BOOKKEEPING)
                if "record_type" in line or opens(line)
                else self._item(line)
            )
        if kind == "response_item":
            return self._item(payload)
        if kind == "event_msg":
            return self._event(payload)
        if kind == "turn_context":
            self.model = self.model or label(payload.get("model"))
        known = kind in (*_RECORDS, "compacted", "world_state")
        if not known and (payload.keys() & _DEEDS or looks_like_call(payload)):
            raise NotUnderstoodError(described(line, "a line"))
        return passed_over(BOOKKEEPING)

    def _item(self, item: Json) -> Message:
        self.items.append(item)
        if item.get("type") == "ghost_snapshot":
            return passed_over(BOOKKEEPING)
        if item.get("type") == "agent_message":  # from another agent of a team
            item = {"role": "system", "content": item.get("content")}
        message = message_of(item)
        self._working = self._working or (self._in_turn and message.role == "assistant")
        message.results = [
            result._replace(failed=True) if _FAILED.search(_head(result.text)) else result
            for result in message.results
        ]
        if message.role == "user":
            message.typed = _typed(item, message.text)
            if message.typed:
                message.mark = "mid-turn" if self._working else ""
                self._requests.append(len(self.messages))
        return message

    def _event(self, event: Json) -> Message:
        kind = event.get("type")
        if kind in (
            "task_started",
            "turn_started",
            "task_complete",
            "turn_complete",
            "turn_aborted",
        ):
            self._in_turn, self._working = kind.endswith("started"), False
        if kind == "turn_aborted" and event.get("reason") == "interrupted":
            return interruption("The user interrupted the turn.")
        if kind == "thread_rolled_back":
            self._roll_back(event.get("num_turns"))
        return passed_over("an event for the screen")

    def _roll_back(self, turns: object) -> None:
        if not isinstance(turns, int):
            raise NotUnderstoodError("a rollback without its number of turns")
        if turns > 0 and self._requests:
            start = self._requests[-turns:][0]
            self.undone_calls += sum(len(message.calls) for message in self.messages[start:])
            self.messages[start:] = [passed_over(UNDONE)] * (len(self.messages) - start)
            del self._requests[-turns:]


def _head(output: str) -> str:
    """What Codex says of a command, before what the command printed."""
    return output[:300].partition("Output:")[0]


def _typed(item: Json, whole: str) -> str:
    texts = [
        part["text"] for part in objects(item.get("content")) if isinstance(part.get("text"), str)
    ]
    own = [text for text in texts if not _CONTEXT.match(text)]
    typed = whole if len(own) == len(texts) else "\n".join(map(label, own))
    return typed_in(typed.rpartition(_IDE_REQUEST)[2]).strip()
