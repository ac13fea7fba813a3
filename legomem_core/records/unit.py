"""A full-task unit with its subtask units."""

from typing import Any, Literal, NamedTuple

from legomem_core.records.base import Record
from legomem_core.records.strings import as_reply, compact_json, digest, storable

Status = Literal["pending", "approved", "rejected", "deleted"]
LIVE: tuple[Status, ...] = ("pending", "approved")
"""The statuses of units that are not withdrawn."""
Resolution = Literal["done", "answered", "declined", "handed off"]
StepKind = Literal["call", "ask", "confirm", "decline", "tell"]
MemoryType = Literal["procedure", "policy", "preference"]
Authority = Literal["none", "checker", "curator"]
"""Who vouched for a unit, in rising order."""
LinkKind = Literal["similar", "follows", "caused by", "same entity"]

_LATER_FIELDS = ("keywords", "context", "links", "vouched_by")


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


class Link(Record):
    """As in 'this unit follows that one'."""

    kind: LinkKind
    unit: str


class Standing(NamedTuple):
    """What decides, besides its status, whether a caller may be given a unit."""

    scope: str = ""
    type: MemoryType = "procedure"
    authority: Authority = "none"


_USUAL = Standing()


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
    keywords: list[str] = []
    context: str = ""
    """A line on where the unit belongs. Like keywords and tags, never part of a prompt."""
    links: list[Link] = []
    scope: str = ""
    """As `user:ana` or `team:sales`: only a caller that names it is given the unit. Empty: all."""
    type: MemoryType = "procedure"
    authority: Authority = "none"
    vouched_by: str = ""
    """The curator, or the run that the checker passed."""

    @property
    def standing(self) -> Standing:
        return Standing(self.scope, self.type, self.authority)

    @staticmethod
    def standing_in(body: str) -> Standing:
        """Of a stored unit, without parsing the many that have the usual one."""
        return Unit.model_validate_json(body).standing if '"scope"' in body else _USUAL

    def to_json(self) -> str:
        """Revisions are compared as text, so a unit must read as earlier releases wrote it."""
        unused = {name for name in _LATER_FIELDS if not getattr(self, name)}
        left_out = unused | set(Standing._fields) if self.standing == _USUAL else unused
        try:
            return self.model_dump_json(exclude=left_out)
        except ValueError:  # a lone surrogate
            return storable(as_reply(self.model_dump(exclude=left_out)))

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
