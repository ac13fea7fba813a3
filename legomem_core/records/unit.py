"""A full-task unit with its subtask units."""

from typing import Any, Literal

from legomem_core.records.base import Record
from legomem_core.records.text import compact_json, digest

Status = Literal["pending", "approved", "rejected", "deleted"]
Resolution = Literal["done", "answered", "declined", "handed off"]
StepKind = Literal["call", "ask", "confirm", "decline", "tell"]


class Origin(Record):
    """The event of a trajectory that a step came from."""

    trajectory: str
    event: int


class Step(Record):
    """A call of a tool, or something said to the user."""

    kind: StepKind = "call"
    thought: str = ""
    """Empty when the log holds none: a thought is never invented."""
    tool: str = ""
    arguments: dict[str, Any] = {}
    text: str = ""
    """What was said, when the step is no call."""
    observation: str = ""
    """The tool's result or the user's reply, shortened."""
    origins: list[Origin] = []

    @property
    def action(self) -> str:
        if self.kind == "call":
            return f"{self.tool}({compact_json(self.arguments)})"
        return f"{self.kind}: {self.text}"


class Subtask(Record):
    id: str
    """Unique in the bank, and kept through edits and reordering."""
    agent: str
    description: str
    steps: list[Step] = []
    observations: str = ""
    """What the subtask found or achieved."""
    rejected: bool = False


class Unit(Record):
    id: str
    task: str
    status: Status = "pending"
    sources: list[str] = []
    """Ids of trajectories. A unit written from nothing has none."""
    plan: list[str] = []
    subtasks: list[Subtask] = []
    answer: str = ""
    reflections: str = ""
    resolution: Resolution = "done"
    made_by: str = "rules"
    """`rules`, `llm:<model>` or `curator`."""
    tags: list[str] = []
    notes: str = ""
    """For curators. Never part of a prompt."""
    dismissed: list[str] = []
    """Keys of the flags that a curator dismissed."""

    @property
    def kept_subtasks(self) -> list[Subtask]:
        return [subtask for subtask in self.subtasks if not subtask.rejected]

    def content_digest(self) -> str:
        """Equal for two units that teach the same, in any bank and whatever their status."""
        taught = [
            [s.agent, s.description, s.observations]
            + [[step.thought, step.action, step.observation] for step in s.steps]
            for s in self.kept_subtasks
        ]
        return digest(
            compact_json(
                [self.task, self.plan, taught, self.answer, self.reflections, self.resolution]
            )
        )


def unit_id_for(trajectory_id: str) -> str:
    """The id of the unit extracted from a trajectory: two extractions make one unit."""
    return f"u-{digest(trajectory_id)[:12]}"
