"""Gemini CLI's chats: one object, or lines in which a message is written again as it grows."""

import re
from typing import Any

from legomem_core.ingest.accounting.ledger import (
    API_ERROR,
    BOOKKEEPING,
    REPEATED,
    UNDONE,
    NotUnderstoodError,
    described,
)
from legomem_core.ingest.accounting.unread_fields import Fields
from legomem_core.ingest.identity import content_id, lines_id, messages_id
from legomem_core.ingest.messages.chat_message import chat_message
from legomem_core.ingest.messages.content_parts import joined, result_text
from legomem_core.ingest.messages.loose_values import Json, label, mapping, objects
from legomem_core.ingest.messages.message import Message, Result, interruption, passed_over
from legomem_core.ingest.messages.timeline import Timeline
from legomem_core.ingest.parsed_run import Run

_ROLES = {"user": "user", "gemini": "assistant", "model": "assistant"}
_FIELDS = Fields("toolCalls")
_COMMAND = re.compile(r"/[\w:-]+(?:\s|\Z)|\?")
_EXIT_CODE = re.compile(r"(?:^|\\n)Exit Code: -?[1-9]", re.MULTILINE)


def opens(line: Json) -> bool:
    return "sessionId" in line and "projectHash" in line


def continues(opening: Json, line: Json) -> bool:
    if "sessionId" in line:
        return opens(line) and line["sessionId"] == opening["sessionId"] and "messages" not in line
    return ("id" in line and "type" in line) or any(name.startswith("$") for name in line)


def read(lines: list[Json]) -> Run | None:
    timeline, listed = Timeline(literal=True), objects(lines[0].get("messages"))
    messages = _replayed([*(listed or lines[:1]), *lines[1:]], timeline)
    answered: set[str] = set()
    timeline.ledger.take(messages, lambda fields: timeline.add(_message(fields, answered)))
    spoken = [fields for fields in messages if fields.get("type") in ("gemini", "model")]
    if not spoken and not timeline.ledger.not_understood:
        return None
    identity = messages_id(listed) if listed else lines_id(lines) or content_id(messages)
    own_id = label(lines[0]["sessionId"])
    fields = {"model": spoken[0].get("model") if spoken else "", **lines[0], "session_id": own_id}
    return Run("gemini-cli", identity, timeline, fields, session=own_id)


def _replayed(records: list[Json], timeline: Timeline) -> list[Json]:
    """`$set` and `$patch` shorten what the model remembers, and do not undo what it did."""
    kept: dict[Any, Json] = {}
    ledger = timeline.ledger
    for number, record in enumerate(records):
        if target := label(record.get("$rewindTo")):
            ids = list(kept)
            for key in ids[ids.index(target) if target in kept else 0 :]:
                ledger.undone_calls += len(objects(kept.pop(key).get("toolCalls")))
                ledger.pass_over(UNDONE)
        if (
            target
            or record.keys() & {"$set", "$patch"}
            or record.keys() >= {"sessionId", "projectHash"}
        ):
            ledger.pass_over(BOOKKEEPING)
            restated = objects(mapping(record.get("$set")).get("messages"))
            if not kept or (restated and label(restated[0].get("id")) == next(iter(kept))):
                for message in restated:
                    kept.setdefault(label(message.get("id")) or id(message), message)
            continue
        key = label(record.get("id")) or number
        ledger.pass_over(REPEATED, key in kept)
        kept[key] = record
    return list(kept.values())


def _message(fields: Json, answered: set[str]) -> Message:
    kind = label(fields.get("type"))
    if kind == "info" and "cancelled" in result_text(fields.get("content")):
        return interruption(result_text(fields["content"]))
    if kind in ("info", "warning", "error"):
        return passed_over(API_ERROR if kind == "error" else BOOKKEEPING)
    if kind not in _ROLES:
        raise NotUnderstoodError(described(fields, "a message"))
    message = chat_message({**fields, "role": _ROLES[kind]})
    if kind == "user":
        message.passed = REPEATED if message.results else message.passed
        message.results = [result for result in message.results if result.id not in answered]
        shown = result_text(fields.get("displayContent"))
        message.typed = shown if shown and not _COMMAND.match(shown) else None
        message.typed = "" if _COMMAND.match(message.text) else message.typed
        return message
    thoughts = (
        label(t.get("description") or t.get("subject")) for t in objects(fields.get("thoughts"))
    )
    message.thought = joined(list(thoughts)) or message.thought
    if made := objects(_FIELDS.sort(fields)[0].get("toolCalls")):
        message.calls = message.calls[-len(made) :]  # the content may hold them too
        done = Message("tool")
        done.results = [_result(call) for call in made if "result" in call or "status" in call]
        answered.update(result.id for result in done.results)
        cancelled = any(call.get("status") == "cancelled" for call in made)
        message.later = [done, *[interruption("The user cancelled the call.")] * cancelled]
    return message


def _result(call: Json) -> Result:
    told = chat_message({"role": "user", "content": call.get("result")})
    text = joined([*(result.text for result in told.results), told.text])
    text = text or label(call.get("resultDisplay"))
    failed = call.get("status") in ("error", "cancelled") or any(r.failed for r in told.results)
    exited = call.get("name") == "run_shell_command" and bool(_EXIT_CODE.search(text[-400:]))
    lost = told.lost or next((result.lost for result in told.results if result.lost), "")
    if not text and "result" not in call and call.get("status") == "success":
        lost = "a call without its result"
    return Result(label(call.get("id")), label(call.get("name")), text, failed or exited, lost)
