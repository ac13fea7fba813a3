"""A lone agent's conversation so far, as far as retrieval reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from legomem_core.extract.tool_purpose import purpose_of
from legomem_core.extract.tools.general_tools import action_of
from legomem_core.records.trajectory import Event
from legomem_core.text.dates import today_in
from legomem_core.text.short_replies import suggests_consent
from legomem_core.text.user_requests import spoken

_TURN_LIMIT = 3000


class MadeCall(NamedTuple):
    action: str
    arguments: dict[str, Any]
    result: str


@dataclass(frozen=True)
class Conversation:
    told: str = ""
    """All that the user has said."""
    latest: tuple[str, ...] = ()
    """The last turn of the user and of the agent, where a dialogue names its next change."""
    called: frozenset[str] = frozenset()
    """The actions that worked."""
    refused: frozenset[str] = frozenset()
    """The actions whose latest call got an error."""
    agreed: bool = False
    """The last thing said is the user's yes."""
    made: tuple[MadeCall, ...] = ()
    """The calls that worked. Empty in a dialogue, whose next step is up to the user."""
    today: date | None = None
    """By the system prompt. The machine's own date may not be the agent's."""


def conversation_of(events: Sequence[Event]) -> Conversation:
    turns = [i for i, event in enumerate(events) if event.kind == "user"]
    errors = {event.call for event in events if event.kind == "result" and event.error}
    answered = {event.call: event.text for event in events if event.kind == "result"}
    calls = [(action_of(e.tool, e.arguments), i) for i, e in enumerate(events) if e.kind == "call"]
    latest = _latest(events[turns[-2] : turns[-1] + 1]) if len(turns) > 1 else []
    worked = [(action, i) for action, i in calls if i in answered and i not in errors]
    made = (MadeCall(action, events[i].arguments, answered[i]) for action, i in worked)
    return Conversation(
        told="\n".join(spoken(events[turn].text) for turn in turns),
        latest=tuple(text[:_TURN_LIMIT] for text in latest if text.strip()),
        called=frozenset(action for action, _ in worked),
        made=() if len(turns) > 1 else tuple(made),
        agreed=bool(latest) and events[-1].kind == "user" and suggests_consent(latest[0]),
        refused=frozenset(action for action, i in dict(calls).items() if i in errors),
        today=today_in("\n".join(event.text for event in events if event.kind == "system")),
    )


def _latest(exchange: Sequence[Event]) -> list[str]:
    """After a change the agent reports it, unless the user's yes shows that it offered more."""
    answer = spoken(exchange[-1].text)
    said = [event.text for event in exchange if event.kind in ("message", "answer")]
    reports = any(event.kind == "call" and purpose_of(event.tool) == "change" for event in exchange)
    return [answer] if reports and not suggests_consent(answer) else [answer, *said[-1:]]
