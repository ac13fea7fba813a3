"""The source of every value that a run passed to a tool."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from legomem_core.extract.tools.general_tools import action_of, command_of
from legomem_core.extract.values.value_kinds import (
    CAPITALS,
    EMAIL,
    POINTERS,
    by_argument,
    date_form,
    id_form,
    is_plain,
    kind_of_value,
    seal_of,
)
from legomem_core.records.trajectory import Event
from legomem_core.records.unit import DaySource, Item, SourceKind, ValueKind, ValueSource
from legomem_core.text.dates import day_pattern, days_counted, today_in
from legomem_core.text.dictionary import is_word

_READ_LIMIT = 400_000
_MOST_MENTIONS = 40
_MOST_VALUES = 50
"""Of one list that is traced."""
_FAR_AHEAD = 28
"""Days. A date so far off that nobody named is the open end of a search."""
_SHORT_TEXT = 200
_SOURCES = ("user", "system", "result")
_FIELD_BEFORE = re.compile(r"""(?:^|["'{,;|\n] ?)([A-Za-z_][\w/]*)["']?\s?[:=]\s?["'\[]*$""")
_WORD_BEFORE = re.compile(r"([^\W\d_]+)[\s:,]*['\"‘“#$]?$")
_WORD_AFTER = re.compile(r"['\"’”]?(?:['’]s\b)?(?:[\s-]*([^\W\d_]+)|\s*([.,;?!]|$))")


class Found(NamedTuple):
    kind: SourceKind
    event: int | None = None
    field: str = ""
    cue: str = ""
    as_said: str = ""
    respelt: bool = False
    """`Front end` for 'front-end' may be the tool's own spelling, which has to be taught."""


class Provenance:
    """Only the user, the system prompt and tools are sources. What an agent said is none, and
    neither is the memory that it was given."""

    def __init__(self, task: str, events: Sequence[Event]) -> None:
        self._task, self._events = task, events
        self._opening = next((i for i, e in enumerate(events) if e.kind == "user"), None)
        self._last_call = max((i for i, e in enumerate(events) if e.kind == "call"), default=0)
        self._listed: dict[tuple[int | None, str], list[str]] = defaultdict(list)
        """By result and field, the values in their order. It is filled along with `_fields`."""
        self._traced: dict[int, list[ValueSource]] = {}

    def sources(self, position: int) -> list[ValueSource]:
        """One for each argument of the call. Of a list's values, an invented one speaks for all."""
        if position not in self._traced:
            call = self._events[position]
            command = command_of(call.tool, call.arguments)
            self._traced[position] = [
                self._source(position, path, given, bool(command and command.argument == path))
                for path, given in by_argument(call.arguments).items()
            ]
        return self._traced[position]

    def invented(self, position: int, argument: str, value: Any) -> list[str]:
        """The value if the run had not seen it, or the addresses within it that it had not."""
        holds = kind_of_value(argument, value)
        if holds in POINTERS:
            return [] if self._find(position, argument, value, holds) else [str(value)]
        short = isinstance(value, str) and len(value) < _SHORT_TEXT and "\n" not in value
        within = EMAIL.findall(value) if short and "@" in value else []
        return [found for found in within if not self._find(position, "", found, "address")]

    def _source(self, position: int, path: str, values: list[Any], commands: bool) -> ValueSource:
        unseen = [v for v in values[:_MOST_VALUES] if self.invented(position, path, v)]
        value = (unseen or values)[0]
        holds: ValueKind = "command" if commands else kind_of_value(path, value)
        found = Found("nowhere") if unseen else self._find(position, path, value, holds)
        if found is None:
            fixed = not isinstance(value, str | int | float) or isinstance(value, bool)
            fixed = fixed or value == "" or (holds == "text" and is_plain(value))
            found = Found("constant" if fixed else "worked out")
        answered = self._events[found.event].call if found.event is not None else None
        call = self._events[answered] if answered is not None else None
        form = date_form(value) if holds == "date" else ""
        if found.cue and holds in ("text", "name") and str(value).isupper():
            form = CAPITALS
        return ValueSource(
            argument=path,
            kind=found.kind,
            holds=holds,
            action=action_of(call.tool, call.arguments) if call else "",
            field=found.field,
            item=self._item(found, value) if holds in POINTERS else "",
            day=self._day(position, str(value)) if holds == "date" else "",
            event=found.event,
            form=id_form(str(value)) if holds == "id" and found.kind != "result" else form,
            cues=[found.cue] if found.cue else [],
            choices=[value] if found.respelt else [],
            seal=seal_of(values),
        )

    def _item(self, found: Found, value: Any) -> Item:
        listed = self._listed.get((found.event, found.field), []) if found.kind == "result" else []
        if len(listed) < 2:
            return ""
        text = str(value).lower()
        return "first" if text == listed[0] else "last" if text == listed[-1] else "other"

    def _day(self, position: int, value: str) -> DaySource:
        try:
            day = date.fromisoformat(value[:10])
        except ValueError:
            return ""
        named = rf"\b(?:{day_pattern(day)})\b"
        if re.search(named, self._task[:_READ_LIMIT], re.IGNORECASE):
            return "request"
        ahead = day - self._today if self._today else None
        if ahead == timedelta(0):
            return "today"
        if ahead and abs(ahead) == days_counted(self._task[:_READ_LIMIT]):
            return "days ahead" if ahead.days > 0 else "days ago"
        said = (self._events[at] for at, _ in self._occurrences(str(day), position) if at >= 0)
        if any(event.kind == "result" for event in said):
            return "result"
        return "far ahead" if ahead and ahead.days >= _FAR_AHEAD else ""

    @cached_property
    def _today(self) -> date | None:
        return today_in("\n".join(event.text for event in self._events if event.kind == "system"))

    def _find(self, position: int, argument: str, value: Any, holds: ValueKind) -> Found | None:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            return None
        written = str(value).strip()
        plain = holds == "text" and is_plain(written)
        for text in _spellings(written, holds):
            told = self._mention(position, text, holds)
            listed = self._in_field(position, argument, text, holds)
            if told and told.kind != "result" and (not listed or _at(told) < _at(listed)):
                # A word of the instructions is the procedure's own.
                if told.kind != "system" or not plain:
                    return told._replace(respelt=plain and told.as_said != written)
            elif found := listed or told:
                return found
        return None

    def _mention(self, position: int, text: str, holds: ValueKind) -> Found | None:
        """The first before the call. The system prompt counts only when nothing else does."""
        in_system = None
        for event, start in self._occurrences(text, position):
            said = self._task if event < 0 else self._events[event].text
            kind = "user" if event < 0 else self._events[event].kind
            if kind == "user":
                opens = event < 0 or event == self._opening
                where = self._opening if event < 0 else event
                end = start + len(text)
                kind_told: SourceKind = "request" if opens else "user"
                return Found(
                    kind_told, where, cue=cue_at(said, start, end), as_said=said[start:end]
                )
            if kind == "system":
                in_system = in_system or (Found("system", event) if holds != "number" else None)
            elif self._gives(event, text, holds):
                field = _FIELD_BEFORE.search(said[max(0, start - 40) : start])
                return Found("result", event, field[1] if field and is_plain(field[1]) else "")
        return in_system

    def _gives(self, event: int, text: str, holds: ValueKind) -> bool:
        """A result that only repeats what its call passed in is no source, and the names of a
        result's fields are the tool's vocabulary."""
        result = self._events[event]
        if holds not in POINTERS and (result.error or result.text[:1] in "[{" or len(text) < 3):
            return False
        passed = self._events[result.call].arguments if result.call is not None else {}
        return text not in str(passed).lower()

    def _in_field(self, position: int, argument: str, text: str, holds: ValueKind) -> Found | None:
        """The first result with the value in a field; the argument's own name is preferred."""
        earlier = [found for found in self._fields.get(text, ()) if _at(found) < position]
        name = argument.removesuffix("[]").rpartition(".")[2]
        named = [found for found in earlier if found.field == name]
        # A small number stands in some field of most results.
        telling = holds in POINTERS or len(text) >= 3
        return next(iter(named or (earlier if telling else ())), None)

    def _occurrences(self, text: str, position: int) -> Iterator[tuple[int, int]]:
        whole, starts, owners = self._said
        end = starts[bisect_right(owners, position - 1)]
        at = whole.find(text, 0, end) if text else -1
        for _ in range(_MOST_MENTIONS):
            if at < 0:
                return
            if _apart(whole, at, at + len(text)):
                index = bisect_right(starts, at) - 1
                yield owners[index], at - starts[index]
            at = whole.find(text, at + 1, end)

    @cached_property
    def _said(self) -> tuple[str, list[int], list[int]]:
        """All that the run was told, in lower case; where each event starts; its position."""
        told = [
            (i, e.text) for i, e in enumerate(self._events[: self._last_call]) if e.kind in _SOURCES
        ]
        # A task that is not made of the user's turns was given before all of them.
        if sum(self._events[i].kind == "user" for i, _ in told) <= 1:
            told.insert(0, (-1, self._task))
        texts = [text[:_READ_LIMIT].lower() for _, text in told]
        starts = [0]
        for text in texts:
            starts.append(starts[-1] + len(text) + 1)
        return "\n".join(texts), starts, [i for i, _ in told]

    @cached_property
    def _fields(self) -> dict[str, list[Found]]:
        """Each plain value of the results that are JSON, in lower case."""
        fields: dict[str, list[Found]] = defaultdict(list)
        for position, event in enumerate(self._events[: self._last_call]):
            if event.kind != "result" or event.error or event.call is None:
                continue
            passed = {str(v).lower() for v in self._events[event.call].arguments.values()}
            for text, field in _values_in(event.text):
                self._listed[position, field].append(text)
                if text not in passed:
                    fields[text].append(Found("result", position, field))
        return fields


def listed_in(result: str, field: str) -> list[Any]:
    """The values of one field of a result that is JSON, in their order."""
    return [value for value, name in _fields_in(result) if name == field]


def _values_in(result: str) -> dict[tuple[str, str], None]:
    return dict.fromkeys((str(value).lower(), field) for value, field in _fields_in(result))


def _fields_in(result: str) -> list[tuple[Any, str]]:
    found: list[tuple[Any, str]] = []
    if result[:1] not in ("[", "{") or len(result) > _READ_LIMIT:
        return found
    try:
        waiting: list[tuple[str, Any]] = [("", json.loads(result))]
    except (ValueError, RecursionError):
        return found
    for field, value in waiting:
        if isinstance(value, dict):
            waiting += value.items()
        elif isinstance(value, list):
            waiting += [(field, item) for item in value]
        else:
            # A key may be data itself, as in a table by id or by day.
            found.append((value, field if _is_name(field) else ""))
    return found


def _is_name(field: str) -> bool:
    return len(field) < 40 and sum(map(str.isdigit, field)) <= 1 and "@" not in field


def _spellings(written: str, holds: ValueKind) -> list[str]:
    text = written.lower()
    if holds == "id":
        return list(dict.fromkeys([text, text.lstrip("#"), text.lstrip("#0") or text]))
    if holds == "path":
        return list(dict.fromkeys([text, PureWindowsPath(text).name]))
    if holds == "address":
        return list(dict.fromkeys([text, re.sub(r"^https?://(?:www\.)?|/$", "", text)]))
    if holds == "text" and is_plain(written):
        return list(dict.fromkeys([text, *(re.sub(r"[ _-]", gap, text) for gap in (" ", "-", ""))]))
    return [text.removesuffix(".0") if holds == "number" else text]


def _at(found: Found) -> int:
    return -1 if found.event is None else found.event


def _apart(text: str, start: int, end: int) -> bool:
    """Not a piece of a longer word, number or address. Scripts without spaces have no edges."""
    before = "" if text[max(0, start - 2) : start] in ("\\n", "\\t") else text[start - 1 : start]
    after = text[end : end + 2]
    joined = after[:1] in ".:" and after[1:].isdigit() and text[end - 1].isdigit()
    return not (_goes_on(before, text[start]) or _goes_on(after[:1], text[end - 1]) or joined)


def _goes_on(neighbour: str, own: str) -> bool:
    return neighbour.isalnum() and own.isalnum() and max(neighbour, own) < "\u0e00"


def cue_at(text: str, start: int, end: int) -> str:
    """The ordinary words on both sides, as in `called|on`. A full stop stands for any ending."""
    before, after = (
        _WORD_BEFORE.search(text[max(0, start - 30) : start]),
        _WORD_AFTER.match(text, end),
    )
    left = before[1].lower() if before and is_word(before[1]) else ""
    right = "" if not after else "." if after[1] is None else after[1].lower()
    return f"{left}|{right if right == '.' or is_word(right) else ''}"
