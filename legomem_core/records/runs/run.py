"""A run of our team, with everything needed to audit it."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from legomem_core.records.base import Record, now
from legomem_core.records.recall import Given
from legomem_core.records.runs.chat import Message, Reply
from legomem_core.records.runs.environment import Verdict, WorkspaceChange
from legomem_core.records.trajectory import Event, JudgedTrajectory, Judgement, Outcome, Trajectory

NO_MEMORY = "none"
TEAM, LONE = "team", "lone"
"""The built-in agents. A user's own is named by its import path."""
AgentName = Annotated[
    str, Field(pattern=r"^(?:team|lone|\w+(?:\.\w+)*:\w+)$", exclude_if=lambda name: name == TEAM)
]

Ending = Literal[
    "running",
    "answered",
    "stalled",
    "step limit",
    "token limit",
    "time limit",
    "ran away",
    "stopped",
    "error",
]
RunOutcome = Literal["running", "success", "failure", "unchecked", "stopped", "error"]


class Limits(Record):
    """A run that reaches a limit ends there, and is judged as it stands."""

    steps: int = 30
    """Delegations and tool calls together."""
    tokens: int = 100_000
    """Read and written, summed over all requests."""
    seconds: float | None = None
    calls_per_subtask: int = 6
    plans: int = 2


class Exchange(Record):
    """One request to a model. A role's prompts only grow, so each holds just what is new."""

    role: str
    kept: int
    """How many messages of this role's previous prompt come first."""
    added: list[Message]
    reply: Reply
    event: int
    """How many events had happened before."""


class Run(Record):
    id: str
    task: str
    task_id: str = ""
    """Empty for a typed task."""
    arm: str = NO_MEMORY
    model: str
    agent_model: str
    scripted: bool = False
    seed: int = 0
    limits: Limits = Limits()
    started: datetime = Field(default_factory=now)
    seconds: float = 0.0
    events: list[Event] = []
    times: list[float] = []
    """For each event, the seconds since the start."""
    recalls: dict[int, list[Given]] = {}
    """The units in each memory event, by its position."""
    exchanges: list[Exchange] = []
    ending: Ending = "running"
    error: str = ""
    verdict: Verdict | None = None
    changes: list[WorkspaceChange] = []

    @property
    def outcome(self) -> RunOutcome:
        if self.ending in ("running", "stopped", "error"):
            return self.ending
        if self.verdict is None:
            return "unchecked"
        return "success" if self.verdict.passed else "failure"

    @property
    def answer(self) -> str:
        return next((event.text for event in self.events if event.kind == "answer"), "")

    @property
    def steps(self) -> int:
        return sum(event.kind in ("delegation", "call") for event in self.events)

    @property
    def failed_steps(self) -> int:
        return sum(event.error for event in self.events)

    @property
    def prompt_tokens(self) -> int:
        return sum(exchange.reply.prompt_tokens for exchange in self.exchanges)

    @property
    def completion_tokens(self) -> int:
        return sum(exchange.reply.completion_tokens for exchange in self.exchanges)

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    @property
    def given(self) -> list[Given]:
        """Each unit and subtask unit once for each role that received it."""
        every = (given for recall in self.recalls.values() for given in recall)
        return list({(g.role, g.unit, g.subtask, g.revision): g for g in every}.values())

    def prompts(self) -> list[list[Message]]:
        """What the model received in each exchange, exactly."""
        latest: dict[str, list[Message]] = {}
        prompts = []
        for exchange in self.exchanges:
            prompt = latest.get(exchange.role, [])[: exchange.kept] + exchange.added
            latest[exchange.role] = prompt
            prompts.append(prompt)
        return prompts

    def until(self, events: int) -> "Run":
        """The run as it stood after its first `events` events."""
        if events >= len(self.events):
            return self
        return self.model_copy(
            update={
                "events": self.events[:events],
                "times": self.times[:events],
                "seconds": self.times[events - 1] if events else 0.0,
                "recalls": {at: given for at, given in self.recalls.items() if at < events},
                "exchanges": [e for e in self.exchanges if e.event < events],
                "ending": "running",
                "error": "",
                "verdict": None,
                "changes": [],
            }
        )

    def judged(self, source: str) -> JudgedTrajectory:
        """The run as a trajectory. Without a verdict its outcome is unknown."""
        outcome: Outcome = "unknown"
        reason = self.error or ("It was stopped." if self.ending == "stopped" else "No checker.")
        if self.verdict:
            outcome = "success" if self.verdict.passed else "failure"
            reason = " ".join(self.verdict.reasons)
        trajectory = Trajectory(
            id=self.id,
            task=self.task,
            events=self.events,
            source=source,
            format="team",
            task_id=self.task_id,
            trial=str(self.seed),
            model=self.model,
            scripted=self.scripted,
        )
        judgement = Judgement(trajectory=self.id, outcome=outcome, judge="checker", reason=reason)
        return JudgedTrajectory(trajectory=trajectory, judgement=judgement)
