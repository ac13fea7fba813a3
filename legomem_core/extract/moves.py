"""The steps that a run's events amount to. Memory and system prompts are never looked at."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from legomem_core.extract.result_outline import outline
from legomem_core.extract.speech import gist, speech_acts
from legomem_core.extract.tool_purpose import purpose_of, tool_words
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.strings import one_line, shorten
from legomem_core.records.trajectory import Event, Trajectory
from legomem_core.records.unit import Origin, Step, StepKind
from legomem_core.text.user_requests import spoken

ARGUMENT_LIMIT = 4000
TASK_LIMIT = 10_000
OBSERVATION_LIMIT = 400
THOUGHT_LIMIT = 400
REPLY_LIMIT = 160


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

    def failed(self, position: int) -> bool:
        """The call got an error, or its arguments were malformed."""
        result = self.results.get(position)
        return bool(self.events[position].text) or (result is not None and result.error)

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
        """Each call that worked and each thing said to the user, in order."""
        for position, event in enumerate(self.events):
            if event.kind == "call" and self.is_work(position) and not self.failed(position):
                yield Move(event.role, position, self.call_step(position))
            elif event.kind in ("message", "answer"):
                for kind, text in speech_acts(event.text):
                    yield Move(event.role, position, self.speech_step(position, kind, text))

    def call_step(self, position: int) -> Step:
        call, result = self.events[position], self.results.get(position)
        return Step(
            thought=self._thought_before(position),
            tool=call.tool,
            arguments=_shortened(call.arguments),
            observation=outline(result.text, OBSERVATION_LIMIT) if result else "",
            origins=[Origin(trajectory=self.trajectory.id, event=position)],
        )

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
