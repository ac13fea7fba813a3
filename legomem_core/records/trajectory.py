"""A recorded run, and the judgements of how it ended."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from legomem_core.records.base import Record, now

Outcome = Literal["success", "failure", "unknown"]
EventKind = Literal[
    "system",  # a system prompt, or what a harness wrote in the user's name
    "user",  # a turn of the user, in the user's own words
    "memory",  # memory given to the role; never extracted again
    "plan",  # the orchestrator's plan, a step a line
    "delegation",  # a subtask handed to the role in `to`
    "thought",
    "message",  # said to the user, in the course of the run
    "call",
    "result",
    "report",  # an agent's summary for the orchestrator
    "stall",  # the orchestrator noticed that the run is not moving
    "answer",
]
NO_TASK = "(The log holds no task.)"
"""Of a run whose producer leaves the prompt out. Its unit is flagged until a curator words one."""
Mark = Literal[
    "",
    "interrupted",  # on a `system` event: the user stopped the agent here
    "mid-turn",  # on a `user` event: typed while the agent was working
]


class Event(Record):
    """One thing that happened in a run. Its position in the run is its address."""

    kind: EventKind
    role: str
    """Who acted. A result belongs to its caller."""
    text: str = ""
    """For a call, empty unless its arguments were no JSON object: then their raw text."""
    to: str = ""
    tool: str = ""
    arguments: dict[str, Any] = Field(default_factory=dict)
    call: int | None = None
    """For a result, the position of the call that it answers."""
    error: bool = False
    """For a result, whether the call failed."""
    cites: list[str] = Field(default_factory=list)
    """For a plan, a delegation or a call, the ids of the given units that it says it used."""
    mark: Mark = Field(default="", exclude_if=lambda mark: not mark)


class ToolDeclaration(Record):
    """What a log says of a tool that the agents were offered."""

    name: str
    description: str = ""
    parameters: dict[str, Any] = {}
    """A JSON schema."""
    read_only: bool | None = None
    """None unless the log says whether the tool changes anything."""


class Episode(Record):
    """One request of a long session, with the work that it led to."""

    number: int
    """Part of its id, so it is kept when the log is read again."""
    start: int
    end: int
    task: str
    known: list[str] = []
    """Values that its calls use, and that came up earlier in the session."""


class Account(Record):
    """What became of each message, item or span of a run's log."""

    read: int = 0
    passed_over: dict[str, int] = {}
    """How many for each reason, such as "undone by the user"."""
    not_understood: dict[str, int] = {}
    """How many of each description, such as "an item of the type 'x'"."""
    undone_calls: int = 0
    """Calls in the turns that the user went back on. They were made, and are no events."""

    @property
    def lost(self) -> int:
        return sum(self.not_understood.values())


def listed_counts(counts: dict[str, int]) -> str:
    """As in "a broken line; a result of no call (3 times)"."""
    return "; ".join(what if n == 1 else f"{what} ({n:,} times)" for what, n in counts.items())


class Trajectory(Record):
    id: str
    task: str
    events: list[Event]
    source: str = ""
    """The name of the log file, without its folder, or of whatever else made the run."""
    format: str = ""
    task_id: str = ""
    trial: str = ""
    model: str = ""
    scripted: bool = False
    """No model made this run. It is labelled so wherever it shows."""
    tools: list[ToolDeclaration] = Field(default=[], exclude_if=lambda tools: not tools)
    """Most logs declare none. They have no part in the id."""
    session: str = Field(default="", exclude_if=lambda session: not session)
    """The id that a coding agent gave its session. It stays the same while the log grows."""
    account: Account | None = Field(default=None, exclude_if=lambda account: not account)
    """None for a run that came from no log, or that an earlier release imported."""
    ids: dict[str, str] = Field(default={}, exclude_if=lambda ids: not ids)
    """What the log calls the run, by field, as in `session_id`."""
    episodes: list[Episode] = Field(default=[], exclude_if=lambda episodes: not episodes)
    """Empty unless the run holds several requests."""

    @property
    def roles(self) -> list[str]:
        """The roles that acted, in order of appearance."""
        return list(dict.fromkeys(e.role for e in self.events if e.kind not in ("system", "user")))

    @property
    def tool_calls(self) -> int:
        """Every logged call."""
        undone = self.account.undone_calls if self.account else 0
        return undone + sum(event.kind == "call" for event in self.events)

    def results(self) -> dict[int, Event]:
        """Each result, by the position of its call."""
        return {e.call: e for e in self.events if e.kind == "result" and e.call is not None}


class Judgement(Record):
    """Somebody's word on a trajectory's outcome. Judgements are only ever added."""

    trajectory: str
    outcome: Outcome
    judge: Literal["log", "checker", "curator"]
    author: str = ""
    reason: str = ""
    at: datetime = Field(default_factory=now)


class JudgedTrajectory(Record):
    """A trajectory as it arrives: from a log, from the demo or from a run."""

    trajectory: Trajectory
    judgement: Judgement
