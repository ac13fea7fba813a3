"""The steps that a run's events amount to. Memory and system prompts are never looked at."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from legomem_core.extract.result_outline import outline
from legomem_core.extract.speech import gist, speech_acts
from legomem_core.extract.tool_purpose import (
    Purpose,
    closes_run,
    purpose_given,
    purpose_of,
    tool_words,
)
from legomem_core.extract.tools.call_notes import is_made_up, reply_of, take_notes, value_key
from legomem_core.extract.tools.general_tools import action_of
from legomem_core.extract.tools.tool_table import Tally, ToolTable
from legomem_core.extract.values.provenance import Provenance
from legomem_core.extract.values.value_kinds import by_argument, seal_of
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.strings import one_line, shorten
from legomem_core.records.tools import Meaning, RunNotes
from legomem_core.records.trajectory import Event, Trajectory
from legomem_core.records.unit import Effect, Origin, Step, StepKind, ValueSource
from legomem_core.text.short_replies import suggests_consent
from legomem_core.text.user_requests import spoken

ARGUMENT_LIMIT = 4000
TASK_LIMIT = 10_000
OBSERVATION_LIMIT = 400
THOUGHT_LIMIT = 400
REPLY_LIMIT = 160
_ACTS = ("change", "unknown")


@dataclass(frozen=True)
class Move:
    """A step, with who took it and where in the run."""

    role: str
    position: int
    step: Step


@dataclass
class Reading:
    """A trajectory, read for its steps."""

    trajectory: Trajectory
    tools: ToolTable | None = None
    """What the bank knows of its tools. Without it, this run is all there is to learn from."""
    results: dict[int, Event] = field(init=False)

    def __post_init__(self) -> None:
        self.events = [_as_call(e) if _is_written_action(e) else e for e in self.trajectory.events]
        self.results = self.trajectory.results()

    @cached_property
    def calls(self) -> dict[int, Event]:
        return {i: event for i, event in enumerate(self.events) if event.kind == "call"}

    @cached_property
    def delegated(self) -> bool:
        return any(event.kind == "delegation" for event in self.events)

    @cached_property
    def provenance(self) -> Provenance:
        return Provenance(self.trajectory.task, self.events)

    @cached_property
    def _table(self) -> ToolTable:
        return self.tools or Tally([self.notes]).table()

    @cached_property
    def notes(self) -> RunNotes:
        return take_notes(self.trajectory, self.events, self.provenance)

    @cached_property
    def actions(self) -> dict[int, str]:
        return {i: action_of(call.tool, call.arguments) for i, call in self.calls.items()}

    @cached_property
    def _meanings(self) -> dict[int, Meaning]:
        return {
            i: self._table.meaning(self.actions[i], *reply_of(call, self.results.get(i)))
            for i, call in self.calls.items()
        }

    def failed(self, position: int) -> bool:
        """The call got an error or a refusal in plain words, or its arguments were malformed."""
        return self._meanings.get(position) == "refusal"

    def effect(self, position: int) -> Effect:
        call = self.events[position]
        closes = closes_run(call.tool, call.arguments)
        return "ends" if closes else self._table.effect(self.actions[position])

    def purpose(self, position: int) -> Purpose:
        call = self.events[position]
        return purpose_given(call.tool, call.arguments, self.effect(position))

    def sources(self, position: int) -> list[ValueSource]:
        return [self._settled(position, found) for found in self.provenance.sources(position)]

    def _settled(self, position: int, source: ValueSource) -> ValueSource:
        """Not every value that the run had not seen is invented."""
        if source.kind != "nowhere":
            return source
        arguments, effect = self.events[position].arguments, self.effect(position)
        values = by_argument(arguments)[source.argument]
        place = source.holds == "path" or str(values[0]).startswith(("http://", "https://"))
        exists = place and effect == "reads" and self._meanings[position] == "fine"
        # A file that the call writes needs a name.
        named = source.holds == "path" and effect != "reads" and len(arguments) > 1
        named = named or (source.holds == "path" and self._was_written(position, values[0]))
        if exists or named or value_key(source.argument, arguments) in self._table.constants:
            varies = is_made_up(source.argument, arguments, self.trajectory.task)
            return source.model_copy(update={"kind": "worked out" if varies else "constant"})
        return source

    def _was_written(self, position: int, path: object) -> bool:
        return self._first_written.get(str(path), position) < position

    @cached_property
    def _first_written(self) -> dict[str, int]:
        """For each text among the arguments of changes that worked, the first of them."""
        worked = (i for i in self.calls if self.effect(i) != "reads" and not self.failed(i))
        given = [(value, i) for i in worked for value in self.calls[i].arguments.values()]
        return {value: i for value, i in reversed(given) if isinstance(value, str)}

    @cached_property
    def dead_ends(self) -> set[int]:
        """Look-ups that found nothing, and that the run tried again or did without."""
        found: set[int] = set()
        ahead: set[str] = set()
        went_on = False
        for position, action in reversed(self.actions.items()):
            if self.failed(position) or not self.is_work(position):
                continue
            if self._meanings[position] == "nothing":
                invented = any(source.kind == "nowhere" for source in self.sources(position))
                if action in ahead or (invented and went_on):
                    found.add(position)
            elif self.effect(position) == "reads":
                ahead.add(action)
                went_on = True
            else:
                ahead.clear()
        return found

    @cached_property
    def consents(self) -> set[int]:
        """Messages that the user agreed to, after which the agent made a change."""
        found: set[int] = set()
        said = agreed = None
        for position, event in enumerate(self.events):
            if event.kind == "user":
                agreed, said = said if suggests_consent(event.text) else None, None
            elif event.kind in ("message", "answer"):
                said, agreed = position, None
            elif agreed is not None and event.kind == "call" and self.purpose(position) in _ACTS:
                found.add(agreed)
        return found

    def is_work(self, position: int) -> bool:
        """False for a call that only thinks or recalls, or by which a team organises itself."""
        call = self.events[position]
        if purpose_of(call.tool) == "think" or call.to or position in self._recalls:
            return False
        if len(self._roles) == 1:
            return True
        before, _, target = " ".join(tool_words(call.tool)).rpartition(" to ")
        leads = call.role == ORCHESTRATOR and (self.delegated or len(self._callers) > 1)
        return not leads and not (before and target in self._roles)

    @cached_property
    def _recalls(self) -> set[int | None]:
        return {event.call for event in self.events if event.kind == "memory"}

    @cached_property
    def _roles(self) -> set[str]:
        return {" ".join(tool_words(role)) for role in self.trajectory.roles}

    @cached_property
    def _callers(self) -> set[str]:
        return {call.role for call in self.calls.values()}

    def moves(self) -> Iterator[Move]:
        """Each call on the path that worked and each thing said to the user, in order."""
        for position, event in enumerate(self.events):
            if event.kind == "call" and self.is_work(position) and not self.failed(position):
                if position not in self.dead_ends:
                    yield Move(event.role, position, self.call_step(position))
            elif event.kind in ("message", "answer"):
                for kind, text in self.speech_acts(position):
                    yield Move(event.role, position, self.speech_step(position, kind, text))

    def speech_acts(self, position: int) -> list[tuple[StepKind, str]]:
        """Whatever its words, a message that the user agreed to is a request for consent."""
        acts = speech_acts(self.events[position].text)
        if position not in self.consents or "confirm" in dict(acts):
            return acts
        return [*(act for act in acts if act[0] == "decline"), ("confirm", "")]

    def call_step(self, position: int) -> Step:
        call, result = self.events[position], self.results.get(position)
        arguments = _shortened(call.arguments)
        return Step(
            thought=self._thought_before(position),
            tool=call.tool,
            arguments=arguments,
            observation=outline(result.text, OBSERVATION_LIMIT) if result else "",
            origins=[Origin(trajectory=self.trajectory.id, event=position)],
            effect=self.effect(position),
            sources=self._resealed(position, arguments),
        )

    def _resealed(self, position: int, arguments: dict[str, Any]) -> list[ValueSource]:
        sources = self.sources(position)
        if arguments == self.events[position].arguments:
            return sources
        values = by_argument(arguments)
        return [s.model_copy(update={"seal": seal_of(values[s.argument])}) for s in sources]

    def speech_step(self, position: int, kind: StepKind, text: str = "") -> Step:
        said = self.events[position].text
        following = self.events[position + 1 : position + 2]
        answered = following and following[0].kind == "user" and kind != "tell"
        return Step(
            kind=kind,
            thought=self._thought_before(position),
            text=text or gist(said) or one_line(said, REPLY_LIMIT),
            observation=one_line(spoken(following[0].text), REPLY_LIMIT) if answered else "",
            origins=[Origin(trajectory=self.trajectory.id, event=position)],
        )

    def _thought_before(self, position: int) -> str:
        thoughts: list[str] = []
        for index in range(position - 1, -1, -1):
            event = self.events[index]
            thinks = event.kind in ("call", "result") and purpose_of(event.tool) == "think"
            if event.role != self.events[position].role or not (thinks or event.kind == "thought"):
                break
            if event.kind == "thought":
                thoughts.insert(0, event.text)
            elif event.kind == "call":
                thoughts[:0] = [text for text in event.arguments.values() if isinstance(text, str)]
        return shorten(" ".join(thoughts).strip(), THOUGHT_LIMIT)


def _is_written_action(event: Event) -> bool:
    """An agent without function calling acts by what it writes. That is a step like a call."""
    return event.kind == "message" and bool(event.tool)


def _as_call(action: Event) -> Event:
    return action.model_copy(update={"kind": "call", "text": ""})


def _shortened(value: Any) -> Any:
    """The file that a call wrote is no part of its lesson."""
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item) for item in value]
    return shorten(value, ARGUMENT_LIMIT) if isinstance(value, str) else value
