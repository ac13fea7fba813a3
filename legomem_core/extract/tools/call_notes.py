"""What one run's calls show about their tools. The notes need no knowledge of other runs."""

import json
import re
from typing import Any

from legomem_core.extract.tool_purpose import tool_words
from legomem_core.extract.tools.general_tools import action_of
from legomem_core.extract.values.provenance import Provenance
from legomem_core.extract.values.value_kinds import (
    EMAIL,
    GAP,
    POINTERS,
    by_argument,
    is_plain,
    leaves,
    named_after,
)
from legomem_core.records.nesting import is_too_deep
from legomem_core.records.strings import digest, one_line
from legomem_core.records.tools import CallNote, Remedy, ReplyForm, RunNotes
from legomem_core.records.trajectory import Event, Trajectory
from legomem_core.records.unit import ValueSource
from legomem_core.text.sentences import stem, words

_LONGEST_SENTENCE = 240
_EMPTY = re.compile(
    r"""\[\]|\{\}|\(\)|null|None|""|\{\s*(?:"\w+":\s*(?:\[\]|0|null|\{\}),?\s*)+\}|"""
)
_LABEL = re.compile(r"^\s*error\b\W*|</?tool_use_error>", re.IGNORECASE)
_VALUE = re.compile(rf"{EMAIL.pattern}|[#$]?[\w/.:-]*\d[\w/:-]*(?:\.\w+)?|(?:[\w.~-]*/)+[\w.-]+\w")
_RESERVED = re.compile(r"[@./]example\.(?:com|org|net)\b")
_BARE_ID = re.compile(r"\"?[\w-]*\d[\w-]{3,}\"?")


def take_notes(trajectory: Trajectory, events: list[Event], provenance: Provenance) -> RunNotes:
    results = trajectory.results()
    calls = {i: event for i, event in enumerate(events) if event.kind == "call"}
    replies = {i: reply_of(call, results.get(i)) for i, call in calls.items()}
    fed = {source.event for i in calls for source in provenance.sources(i)}
    feeding = {events[event].call for event in fed if event is not None}
    final = max((i for i, event in enumerate(events) if event.kind != "result"), default=0)
    following: dict[str, int] = {}
    notes = []
    for position, call in reversed(calls.items()):
        action = action_of(call.tool, call.arguments)
        later, following[action] = following.get(action), position
        form, sentence = replies[position]
        # Of several calls sent at once, none is a second try.
        retry = later if later is not None and _answered_before(events, position, later) else None
        if retry is not None and not (
            sentence and replies[retry] != (form, sentence) and _alike(call, calls[retry])
        ):
            retry = None
        notes.append(
            CallNote(
                position=position,
                action=action,
                arguments=list(call.arguments),
                reply=form,
                sentence=sentence,
                retried=retry is not None,
                remedies=_remedies(call, calls[retry], provenance, retry)
                if retry and replies[retry][0] != "error"
                else [],
                feeds=position in feeding,
                acknowledged=form != "error" and _acknowledges(call, results.get(position)),
                last=position == final,
                fed_by={
                    source.argument: source.action
                    for source in provenance.sources(position)
                    if source.holds in POINTERS and source.kind in ("result", "nowhere")
                },
                unsourced={
                    source.argument: value_key(source.argument, call.arguments)
                    for source in provenance.sources(position)
                    if source.kind == "nowhere"
                    and not is_made_up(source.argument, call.arguments, trajectory.task)
                },
            )
        )
    task = digest(trajectory.task_id or " ".join(trajectory.task.split()))
    return RunNotes(
        trajectory=trajectory.id, task=task, calls=notes[::-1], declared=trajectory.tools
    )


def value_key(argument: str, arguments: dict[str, Any]) -> str:
    """Equal wherever this value is passed, to whichever tool."""
    return digest(repr(by_argument(arguments)[argument]))


def is_made_up(argument: str, arguments: dict[str, Any], task: str) -> bool:
    """Built on a name in the request, or on a domain that is reserved for examples. However many
    runs do the same, such a value is no fixture of their world."""
    written = " ".join(map(str, by_argument(arguments)[argument])).lower()
    return bool(_RESERVED.search(written) or named_after(written, task))


def reply_of(call: Event, result: Event | None) -> tuple[ReplyForm, str]:
    """The form of a result and, if it is a short sentence or an error, its words without values."""
    if call.text:
        return "error", "The arguments are not a JSON object."
    if result is None:
        return "none", ""
    text = result.text[:2000].strip()
    if result.error:
        return "error", _with_gaps(_LABEL.sub("", _message_in(text)), call) or "No reason is given."
    if _EMPTY.fullmatch(text):
        return "empty", ""
    brief = len(text) <= _LONGEST_SENTENCE and "\n" not in text and text[0] not in "[{"
    if brief and len(words(text)) > 1 and (" " in text or not text.isascii()):
        return "sentence", _with_gaps(text.strip('"'), call)
    return "data", ""


def _message_in(error: str) -> str:
    try:
        value = json.loads(error) if error.startswith("{") else None
    except (ValueError, RecursionError):
        return error
    texts = [] if is_too_deep(value) else [v for _, v in leaves(value) if isinstance(v, str)]
    return max(texts, key=len, default=error)


def _with_gaps(text: str, call: Event) -> str:
    text = one_line(text, _LONGEST_SENTENCE)
    passed = (value for values in by_argument(call.arguments).values() for value in values)
    for value in dict.fromkeys(v for v in passed if isinstance(v, str) and len(v) > 2):
        # A word that the error lists among its choices is not the call's own.
        if value in text and not (is_plain(value) and f"'{value}'," in f"{text},"):
            text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", GAP, text)
    return _VALUE.sub(GAP, text)


def _answered_before(events: list[Event], position: int, later: int) -> bool:
    return any(events[i].call == position for i in range(position, later))


def _alike(call: Event, retry: Event) -> bool:
    same = sum(retry.arguments.get(name) == value for name, value in call.arguments.items())
    return len(call.arguments) <= 1 or 2 * same >= len(call.arguments) - 1


def _remedies(call: Event, retry: Event, provenance: Provenance, position: int) -> list[Remedy]:
    before, after = by_argument(call.arguments), by_argument(retry.arguments)
    gone = {path: values for path, values in before.items() if path not in after}
    remedies = []
    for source in provenance.sources(position):
        values = after[source.argument]
        if values != before.get(source.argument):
            was = next((path for path, old in gone.items() if old == values), "")
            gone.pop(was, None)
            fixed = [values[0]] if isinstance(values[0], str) and is_plain(values[0]) else []
            kept = source.model_copy(
                update={"choices": fixed, "cues": [], "seal": "", "event": None}
            )
            remedies.append(Remedy(source=kept, was=was))
    for path in gone:
        remedies.append(Remedy(source=ValueSource(argument=path, kind="nowhere"), dropped=True))
    return remedies


def _acknowledges(call: Event, result: Event | None) -> bool:
    if result is None or len(result.text) > _LONGEST_SENTENCE:
        return False
    if _BARE_ID.fullmatch(result.text.strip()):
        return True
    verbs = set(map(stem, tool_words(call.tool)))
    return any(word.endswith("ed") and stem(word) in verbs for word in words(result.text))
