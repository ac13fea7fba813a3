"""A full-task unit with its subtask units. Skills, pitfalls and rules are stored as units too.

Lists have a factory, since copying a default of `[]` took half the time of parsing a unit.
"""

from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import Field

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
UnitKind = Literal["run", "skill", "pitfall", "rule"]
"""`run` is the paper's unit of one run. Any other kind opens its unit's id, as in `skill-3f9a`."""
ADVICE: tuple[UnitKind, ...] = ("pitfall", "rule")
"""These are given with a tool or a role. They are never searched for, or listed among units."""
Effect = Literal["reads", "changes", "ends", "unknown"]
SourceKind = Literal["request", "user", "result", "system", "constant", "worked out", "nowhere"]
ValueKind = Literal["id", "address", "path", "date", "number", "name", "text", "command"]
Item = Literal["first", "last", "every", "other", ""]
DaySource = Literal["request", "today", "days ago", "days ahead", "far ahead", "result", ""]

_UNLESS_EMPTY = Field(exclude_if=lambda value: not value)
"""Revisions are compared as text, so a field that a unit does not use is not written."""
_KINDS: dict[str, UnitKind] = {kind: kind for kind in get_args(UnitKind)}
_SOURCES_SAID: dict[SourceKind, str] = {
    "request": "from the request",
    "user": "from the user's answer",
    "system": "from the system prompt",
    "constant": "a constant",
    "worked out": "worked out",
    "nowhere": "from nowhere",
}
_LATER_FIELDS = ("keywords", "context", "links", "vouched_by")


class Origin(Record):
    """The event of a trajectory that a step came from."""

    trajectory: str
    event: int


class ValueSource(Record):
    """Where the value of an argument came from. It holds no value but those of the procedure."""

    argument: str
    """Its name, or its path within a nested argument, as in `flights[].date`."""
    kind: SourceKind
    holds: ValueKind = "text"
    action: Annotated[str, _UNLESS_EMPTY] = ""
    """For a result, the action that gave it. That is a tool, with its command if it has one."""
    field: Annotated[str, _UNLESS_EMPTY] = ""
    """For a result, the field that held the value."""
    item: Annotated[Item, _UNLESS_EMPTY] = ""
    """For a result that listed several, which of them had the value. In a skill, the usual one.
    A step that is repeated may have taken every one, of a result or of the request."""
    day: Annotated[DaySource, _UNLESS_EMPTY] = ""
    """For a date, where its day came from. Today is by the system prompt, and a number of days
    from it is the request's."""
    event: Annotated[int | None, Field(exclude_if=lambda event: event is None)] = None
    """In the step's own run, the position of the words or the result that held the value."""
    form: Annotated[str, _UNLESS_EMPTY] = ""
    """How the value is written: a date's format, an id's pattern, a text with gaps."""
    cues: Annotated[list[str], _UNLESS_EMPTY] = Field(default_factory=list)
    """The words on both sides of the value where the user gave it, as in `called|on`."""
    choices: Annotated[list[str], _UNLESS_EMPTY] = Field(default_factory=list)
    """In a skill, the few fixed words that the argument takes."""
    runs: Annotated[int, _UNLESS_EMPTY] = 0
    """In a skill, how many runs had the value from here."""
    note: Annotated[str, _UNLESS_EMPTY] = ""
    """A curator's own words on where to get the value. They take the place of ours."""
    seal: Annotated[str, _UNLESS_EMPTY] = ""
    """Four hex digits of the value's hash, which show that a curator has changed the value."""

    def __str__(self) -> str:
        if self.kind == "result":
            return f"from {f'{self.field} in ' * bool(self.field)}the result of {self.action}"
        return _SOURCES_SAID[self.kind]


class Step(Record):
    """A call of a tool, or something said to the user."""

    kind: StepKind = "call"
    thought: str = ""
    """Empty when the log holds none: a thought is never invented."""
    tool: str = ""
    arguments: dict[str, Any] = Field(default_factory=dict)
    text: str = ""
    """What was said, when the step is no call."""
    observation: str = ""
    """The tool's result or the user's reply, shortened."""
    origins: list[Origin] = Field(default_factory=list)
    """In a skill, one for each run that supports the step."""
    effect: Annotated[Effect | None, _UNLESS_EMPTY] = None
    """What the bank knew of the call's effect when the step was made."""
    command: Annotated[str, _UNLESS_EMPTY] = ""
    """In a skill, what a general tool is made to do, as in `git commit` or `DELETE sessions`."""
    sources: Annotated[list[ValueSource], _UNLESS_EMPTY] = Field(default_factory=list)
    """In a skill, `arguments` holds only the constants, and an argument may have two sources."""
    each: Annotated[bool, _UNLESS_EMPTY] = False
    """In a skill: the step is repeated for each item that the request is about."""
    branch: Annotated[bool, _UNLESS_EMPTY] = False
    """In a skill: some runs ended with this step, and did not make the change."""

    @property
    def is_general(self) -> bool:
        """It has slots where a run's step has values."""
        return any(not source.seal for source in self.sources)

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
    steps: list[Step] = Field(default_factory=list)
    observations: str = ""
    """What the subtask found or achieved."""
    rejected: bool = False


class Link(Record):
    """As in 'this unit follows that one'."""

    kind: LinkKind
    unit: str


class Usage(Record):
    """How the runs of one wording called an action of their skill."""

    action: str
    sources: list[ValueSource] = Field(default_factory=list)
    each: Annotated[bool, _UNLESS_EMPTY] = False


class Wording(Record):
    """A request that a skill is searched by, with its particulars masked."""

    text: str
    runs: list[str]
    usages: Annotated[list[Usage], _UNLESS_EMPTY] = Field(default_factory=list)


class Pin(Record):
    """To whom a rule or a pitfall is given. With neither a role nor a tool, to everyone."""

    role: str = ""
    tool: str = ""

    def __str__(self) -> str:
        said = [f"for {self.role}" * bool(self.role), f"with {self.tool}" * bool(self.tool)]
        return ", ".join(filter(None, said)) or "always"


class Standing(NamedTuple):
    """What decides, besides its status, whether a caller may be given a unit."""

    scope: str = ""
    type: MemoryType = "procedure"
    authority: Authority = "none"


_USUAL = Standing()


class Unit(Record):
    id: str
    task: str
    """The request; a skill's title; the text of a rule; what goes wrong in a pitfall."""
    status: Status = "pending"
    sources: list[str] = Field(default_factory=list)
    """Ids of trajectories. A unit written from nothing has none."""
    plan: list[str] = Field(default_factory=list)
    subtasks: list[Subtask] = Field(default_factory=list)
    answer: str = ""
    reflections: str = ""
    """In a pitfall, the remedy."""
    resolution: Resolution = "done"
    made_by: str = "rules"
    """`rules`, `llm:<model>` or `curator`."""
    tags: list[str] = Field(default_factory=list)
    notes: str = ""
    """For curators. Never part of a prompt."""
    dismissed: list[str] = Field(default_factory=list)
    """Keys of the flags that a curator dismissed."""
    keywords: list[str] = Field(default_factory=list)
    context: str = ""
    """A line on where the unit belongs. Like keywords and tags, never part of a prompt."""
    links: list[Link] = Field(default_factory=list)
    scope: str = ""
    """As `user:ana` or `team:sales`: only a caller that names it is given the unit. Empty: all."""
    type: MemoryType = "procedure"
    authority: Authority = "none"
    vouched_by: str = ""
    """The curator, or the run that the checker passed."""
    when: Annotated[str, _UNLESS_EMPTY] = ""
    """When to use a skill."""
    wordings: Annotated[list[Wording], _UNLESS_EMPTY] = Field(default_factory=list)
    pin: Annotated[Pin | None, _UNLESS_EMPTY] = None

    @property
    def kind(self) -> UnitKind:
        return kind_of(self.id)

    @property
    def steps(self) -> list[Step]:
        """Those of the subtasks that are not rejected."""
        return [step for subtask in self.kept_subtasks for step in subtask.steps]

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
        content = [self.task, self.plan, taught, self.answer, self.reflections, self.resolution]
        if self.kind != "run":
            slots = [step.model_dump(exclude={"origins"}) for step in self.steps]
            content += [self.when, repr(self.pin), compact_json(slots)]
        return digest(compact_json(content))


def kind_of(unit_id: str) -> UnitKind:
    return _KINDS.get(unit_id.partition("-")[0], "run")


def unit_id_for(trajectory_id: str) -> str:
    """The id of the unit extracted from a trajectory: two extractions make one unit."""
    return f"u-{digest(trajectory_id)[:12]}"
