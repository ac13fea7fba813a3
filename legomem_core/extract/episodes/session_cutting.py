"""Cutting a session into episodes, at the user's new requests.

In a service conversation the agent needs the user's answers, and all of it is one request. A
session is told from it by structure: its agent works on files or in a shell, or else it finishes
every turn by itself, with tools, and asks nothing.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from legomem_core.extract.tool_purpose import COMMANDS, HARMLESS, Purpose, closes_run, purpose_given
from legomem_core.extract.tools.general_tools import commands_in
from legomem_core.extract.values.value_kinds import POINTERS, by_argument, kind_of_value
from legomem_core.records.strings import one_line
from legomem_core.records.trajectory import Episode, Event, Trajectory
from legomem_core.text.reactions import only_urges_on, suggests_correction, without_praise
from legomem_core.text.sentences import topics
from legomem_core.text.user_requests import spoken, without_opener

_TASK_LIMIT = 1000
_CONTEXT_LIMIT = 200
_ASKS = re.compile(r"[?？؟](?!\w)")
_CLOSING_WORDS = 400
_READ_LIMIT = 20_000
_TOKEN = re.compile(r"[\w@./\\:~#+-]+")
_FILE_ARGUMENT = re.compile(r"(?:\w+_)?(?:path|file|file_?name)|filePath|patch")


@dataclass
class _Turn:
    """From what the user said to the agent's last words on it."""

    start: int
    events: Sequence[Event]

    @cached_property
    def said(self) -> list[str]:
        return [spoken(event.text) for event in self.events if event.kind == "user"]

    @cached_property
    def calls(self) -> list[Event]:
        return [event for event in self.events if event.tool and event.kind in ("call", "message")]

    @property
    def asks(self) -> bool:
        return ends_asking(self.events)

    @cached_property
    def purposes(self) -> list[Purpose]:
        return [purpose_given(c.tool, _with_script(c.arguments), None) for c in self.calls]

    @property
    def acts(self) -> bool:
        return any(purpose not in HARMLESS for purpose in self.purposes)

    def follows_up(self, before: "_Turn") -> bool:
        """It looks nothing up, and acts on what the turn before found, or runs what that wrote.
        The thing is named in its request, in its calls, and in that turn."""
        if not self.acts or {"look up", "search"}.intersection(self.purposes):
            return False
        if suggests_correction(self.said[0], was_asked=before.asks):
            return False
        if not before.acts:
            basis = [event.text for event in before.events if event.kind == "result"]
        elif all(commands_in(call.arguments) for call in self.calls):
            pairs = zip(before.calls, before.purposes, strict=True)
            changes = (call.arguments for call, purpose in pairs if purpose == "change")
            basis = [str(c[name]) for c in changes for name in c if _FILE_ARGUMENT.fullmatch(name)]
        else:
            return False
        passed = [str(value) for call in self.calls for value in call.arguments.values()]
        return bool(_about(self.said) & _about(passed) & _about(basis))


def episodes_of(run: Trajectory) -> list[Episode]:
    """Empty for a run with one request. Together they hold every event once."""
    turns = [] if run.task_id else _turns(run.events)
    if len(turns) < 2 or not (works_in_files(run) or _needs_no_answers(turns)):
        return []
    groups = _grouped(turns)
    if len(groups) < 2:
        return []
    bounds = pairwise([0, *(group[0].start for group in groups[1:]), len(run.events)])
    episodes: list[Episode] = []
    seen: set[str] = set()
    request = ""
    for group, (start, end) in zip(groups, bounds, strict=True):
        task = _task(group)
        was_asked = bool(episodes) and ends_asking(run.events[episodes[-1].start : start])
        if episodes and suggests_correction(group[0].said[0], was_asked=was_asked):
            task = _joined([one_line(request, _CONTEXT_LIMIT), task])
        else:
            request = task
        known = [value for value in _pointers(run.events[start:end]) if value in seen]
        episodes.append(
            Episode(number=len(episodes) + 1, start=start, end=end, task=task, known=known)
        )
        seen.update(_mentions(run.events[start:end]))
    return episodes


def ends_asking(events: Sequence[Event]) -> bool:
    last = next((event for event in reversed(events) if event.kind != "system"), None)
    speaks = last is not None and last.kind in ("message", "answer")
    return bool(last and speaks and _ASKS.search(last.text[-_CLOSING_WORDS:]))


def works_in_files(run: Trajectory) -> bool:
    names = {name for event in run.events for name in event.arguments}
    return bool(run.session) or any(n in COMMANDS or _FILE_ARGUMENT.fullmatch(n) for n in names)


def _turns(events: Sequence[Event]) -> list[_Turn]:
    """What the user adds before the agent has stopped belongs to the turn under way."""
    starts, stopped = [], True
    for position, event in enumerate(events):
        if event.kind == "user" and stopped and event.mark != "mid-turn":
            starts.append(position)
        if event.kind not in ("system", "memory") or event.mark:
            speaks = event.kind in ("message", "answer") and not event.tool
            stopped = speaks or event.mark == "interrupted" or closes_run(event.tool, {})
    return [_Turn(start, events[start:end]) for start, end in pairwise([*starts, len(events)])]


def _needs_no_answers(turns: list[_Turn]) -> bool:
    return all(turn.calls and not turn.asks for turn in turns[:-1])


def _grouped(turns: list[_Turn]) -> list[list[_Turn]]:
    """A turn goes on with the request if it answers a question that came before any change, only
    says to go on, or follows it up. Talk that leads to no call stays with the work before it."""
    groups: list[list[_Turn]] = []
    acted = False
    for turn in turns:
        answers = bool(groups) and groups[-1][-1].asks and not acted
        urges = all(map(only_urges_on, turn.said))
        if groups and (answers or urges or turn.follows_up(groups[-1][-1])):
            groups[-1].append(turn)
        else:
            groups.append([turn])
            acted = False
        acted = acted or turn.acts
    joined = groups[:1]
    for group in groups[1:]:
        if any(turn.calls for turn in group) and any(turn.calls for turn in joined[-1]):
            joined.append(group)
        else:
            joined[-1] += group
    return joined


def _task(group: list[_Turn]) -> str:
    """What the user said up to the last call, without greetings, praise and consent."""
    last = max(number for number, turn in enumerate(group) if turn.calls)
    said = [text for turn in group[: last + 1] for text in turn.said]
    asked = [without_opener(without_praise(text)) for text in said if not only_urges_on(text)]
    return _joined(list(filter(None, asked)) or said)


def _joined(asked: list[str]) -> str:
    ended = (f"{text}." if text[-1:].isalnum() else text for text in asked[:-1])
    return one_line(" ".join([*ended, asked[-1]]), _TASK_LIMIT)


def _about(texts: Iterable[str]) -> set[str]:
    return {topic for text in texts for topic in topics(text[:_READ_LIMIT])}


def _with_script(arguments: dict[str, Any]) -> dict[str, Any]:
    """A command may be a list of words."""
    commands = commands_in(arguments)
    return {"command": " && ".join(commands)} if commands else arguments


def _pointers(events: Iterable[Event]) -> Iterable[str]:
    """The ids, addresses and paths that the calls were passed."""
    return dict.fromkeys(
        str(value)
        for event in events
        for argument, values in by_argument(event.arguments).items()
        for value in values
        if kind_of_value(argument, value) in POINTERS
    )


def _mentions(events: Sequence[Event]) -> Iterable[str]:
    yield from _pointers(events)
    for event in events:
        if event.kind in ("user", "result"):
            for token in set(_TOKEN.findall(event.text)):
                yield from (token.rstrip(".:"), token.partition(":")[0])
