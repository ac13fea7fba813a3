"""The particulars that a run took from its memory and put into its actions.

A particular counts when memory held it, and neither the task, a system prompt nor an earlier result
did. This matches text, so it misses a reworded detail and reports a lucky guess.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from legomem_core.bank.curation.linking import values_of
from legomem_core.records.base import Record
from legomem_core.records.runs.run import Run
from legomem_core.records.trajectory import Event
from legomem_core.text.dates import WEEKDAYS
from legomem_core.text.particulars import particulars

_QUOTED = re.compile(r'"(?:[^"\\\n]|\\.)*"')
_CLOCK = re.compile(r"(\d\d?):\d\d")
_SHORTEST, _LONGEST = 3, 80


class Copied(Record):
    value: str
    event: int
    """The position of the first call or answer that holds it."""
    role: str
    tool: str
    """Empty for the answer."""
    units: list[str]
    """Those whose part of the prompt held it."""


def copied_particulars(run: Run) -> list[Copied]:
    """Values in a call or the answer that memory held, and nothing else that the run had seen."""
    prompts = (m.content for e in run.exchanges for m in e.added if m.role == "system")
    seen = "\n".join([run.task, *dict.fromkeys(prompts)]).casefold()
    remembered: list[tuple[str, list[str]]] = []
    found: list[Copied] = []
    for position, event in enumerate(run.events):
        if event.kind == "memory":
            remembered += _parts(
                event.text, [given.unit for given in run.recalls.get(position, [])]
            )
        elif event.kind in ("result", "user"):
            seen += "\n" + event.text.casefold()
        elif event.kind in ("call", "answer"):
            for value in _candidates(event, (text for text, _ in remembered)):
                holders = [units for text, units in remembered if _holds(text, value)]
                if holders and not _accounted_for(value, seen, run.task.casefold()):
                    units = list(dict.fromkeys(unit for listed in holders for unit in listed))
                    role, tool = event.role, event.tool
                    found.append(
                        Copied(value=value, event=position, role=role, tool=tool, units=units)
                    )
                    seen += "\n" + value.casefold()
    return found


def _parts(block: str, units: list[str]) -> list[tuple[str, list[str]]]:
    """A block has a paragraph for each unit, unless two read the same: then any may be meant."""
    paragraphs = block.split("\n\n")[1:]
    if len(paragraphs) != len(units):
        return [(block, units)]
    return [(text, [unit]) for text, unit in zip(paragraphs, units, strict=True)]


def _candidates(event: Event, memories: Iterable[str]) -> list[str]:
    """Particulars within the values, then whole values that memory had as arguments too."""
    values = list(values_of(event.arguments)) if event.kind == "call" else [event.text]
    quoted = {text for memory in memories for text in _QUOTED.findall(memory)}
    whole = [v for v in values if json.dumps(v, ensure_ascii=False) in quoted]
    within = [p for value in values for p in particulars(value)]
    # A value that is only a date and a time is judged by each, since a task words them otherwise.
    worded = [v for v in whole if not any(map(str.isdigit, v))]
    return [v for v in dict.fromkeys([*worded, *within]) if _SHORTEST <= len(v) <= _LONGEST]


def _holds(text: str, value: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text, re.IGNORECASE) is not None


def _accounted_for(value: str, seen: str, task: str) -> bool:
    """Also when it is a rewording: 15:00 of '3 pm', or a date of 'Friday'."""
    if all(_holds(seen, word) for word in value.split()):
        return True
    if clock := _CLOCK.fullmatch(value):
        hour = int(clock[1])
        return re.search(rf"(?<![\d:])0?(?:{hour}|{hour % 12 or 12})(?!\d)", task) is not None
    with suppress(ValueError):
        day = date.fromisoformat(value)
        return any(_holds(task, w) for w in (WEEKDAYS[day.weekday()], "today", "tomorrow"))
    return False
