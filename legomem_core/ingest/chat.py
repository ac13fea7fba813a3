"""OpenAI chat messages as events."""

import json
import math
import re
from typing import Any

from legomem_core.ingest.decoding import clean
from legomem_core.ingest.failure import reads_as_failure
from legomem_core.records.errors import LegomemError
from legomem_core.records.text import compact_json, one_line
from legomem_core.records.trajectory import Event

MAX_NESTING = 64
DEFAULT_ROLE = "assistant"

_ATTACHMENTS = {"image_url", "image", "input_image", "input_audio", "file", "input_file"}
_MEMORY = re.compile(
    r"Similar (?:sub)?tasks solved before\..*(?:\r?\n\r?\nPast (?:sub)?task: .*"
    r"""(?:\n(?:\{"|… |(?:Subtasks|Outcome|Lesson|Result): ).*)*)+"""
)
"""The text of `Recall.prompt`."""


def chat_events(messages: Any) -> list[Event]:
    if not isinstance(messages, list) or not messages:
        raise LegomemError("Its messages are not a list with at least one message.")
    chat = _Chat()
    for number, message in enumerate(messages, 1):
        try:
            chat.add(message)
        except LegomemError as error:
            raise LegomemError(f"Message {number} {error}.") from error
    events = chat.events
    if events and events[-1].kind == "message":
        events[-1] = events[-1].model_copy(update={"kind": "answer"})
    return events


class _Chat:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self._speaker = DEFAULT_ROLE
        self._unanswered: list[tuple[str, int]] = []
        """The id and position of each call that waits for its result, the latest turn's first."""

    def add(self, message: Any) -> None:
        if not isinstance(message, dict):
            raise LegomemError("is not a JSON object")
        role = _label(message.get("role")).lower()
        if role in ("system", "developer"):
            self._say("system", "system", text_of(message.get("content")))
        elif role in ("user", "human"):
            self._add_user_turn(text_of(message.get("content")))
        elif role in ("assistant", "ai"):
            self._add_turn(message)
        elif role in ("tool", "function"):
            self._add_result(message)
        else:
            found = f"the role '{one_line(role, 40)}'" if role else "no role"
            raise LegomemError(f"has {found}; expected system, user, assistant or tool")

    def _say(self, kind: Any, role: str, text: str) -> None:
        if text.strip():
            self.events.append(Event(kind=kind, role=role, text=text))

    def _add_user_turn(self, text: str) -> None:
        """Memory that was pasted into the turn is not what the user said."""
        for block in _MEMORY.findall(text):
            self._say("memory", self._speaker, block)
            text = text.replace(block, "").strip()
        self._say("user", "user", text)

    def _add_turn(self, message: dict[str, Any]) -> None:
        role = self._speaker = _label(message.get("name")) or DEFAULT_ROLE
        calls = message.get("tool_calls") or message.get("function_call") or []
        reasoning = message.get("reasoning_content") or message.get("reasoning")
        self._say("thought", role, clean(reasoning) if isinstance(reasoning, str) else "")
        text = text_of(message.get("content") or message.get("refusal"))
        self._say("thought" if calls else "message", role, text)
        made = []
        for call in calls if isinstance(calls, list) else [calls]:
            self.events.append(_call_event(call, role))
            made.append((_label(call.get("id")), len(self.events) - 1))
        self._unanswered[:0] = made

    def _add_result(self, message: dict[str, Any]) -> None:
        tool = _label(message.get("name"))
        position = self._take_call(_label(message.get("tool_call_id")), tool)
        call = None if position is None else self.events[position]
        text = text_of(message.get("content"), data_allowed=True)
        marked = message.get("is_error") is True or message.get("status") == "error"
        self.events.append(
            Event(
                kind="result",
                role=call.role if call else self._speaker,
                tool=call.tool if call else tool,
                text=text,
                call=position,
                error=marked or reads_as_failure(text),
            )
        )

    def _take_call(self, call_id: str, tool: str) -> int | None:
        """By id; then, as logs reuse and omit ids, by the tool's name and in order."""
        waiting = [c for c in self._unanswered if c[0] == call_id]
        waiting = waiting or [c for c in self._unanswered if not c[0] or not call_id]
        if not waiting:
            return None
        taken = next((c for c in waiting if self.events[c[1]].tool == tool), waiting[0])
        self._unanswered.remove(taken)
        return taken[1]


def _call_event(call: Any, role: str) -> Event:
    function = (call.get("function") or call) if isinstance(call, dict) else None
    if not isinstance(function, dict) or not (tool := _label(function.get("name"))):
        raise LegomemError("has a tool call without a name")
    arguments = written = function.get("arguments") or function.get("args") or {}
    if isinstance(written, str):
        try:
            arguments = json.loads(written.strip() or "{}", strict=False) or {}
        except (ValueError, RecursionError):
            arguments = None
    if isinstance(arguments, dict):
        return Event(kind="call", role=role, tool=tool, arguments=_clean_value(arguments))
    raw = written if isinstance(written, str) else compact_json(written)
    return Event(kind="call", role=role, tool=tool, text=clean(raw))


def _clean_value(value: Any, depth: int = 0) -> Any:
    if depth > MAX_NESTING:
        raise LegomemError(f"has arguments nested more than {MAX_NESTING} levels deep")
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, dict):
        return {clean(key): _clean_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_clean_value(item, depth + 1) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def text_of(content: Any, *, data_allowed: bool = False) -> str:
    """Content that is text, null or a list of parts. A tool may also return any JSON."""
    if content is None or isinstance(content, str):
        return clean(content or "")
    parts = content if isinstance(content, list) else [content]
    texts = [_part_text(part) for part in parts]
    if data_allowed and (None in texts or not any(isinstance(part, dict) for part in parts)):
        return clean(compact_json(content))
    joined = ""
    for part, text in zip(parts, texts, strict=True):
        if text is None:
            kind = one_line(_label(part.get("type")), 40) if isinstance(part, dict) else "list"
            raise LegomemError(f"has content of type '{kind}', which OpenAI chat messages lack")
        touching = joined[-1:].strip() and text[:1].strip()
        joined += f"\n{text}" if touching else text
    return clean(joined)


def _part_text(part: Any) -> str | None:
    if not isinstance(part, dict):
        return None if isinstance(part, list) else str(part or "")
    kind = _label(part.get("type"))
    if kind in _ATTACHMENTS:
        return f"[{kind.removeprefix('input_').removesuffix('_url')}]"
    text = part.get("refusal" if kind == "refusal" else "text")
    return text if isinstance(text, str) and (kind or len(part) == 1) else None


def _label(value: Any) -> str:
    return "" if value is None else clean(str(value)).strip()
