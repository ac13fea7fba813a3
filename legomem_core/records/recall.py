"""What retrieval gives each role."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

from pydantic import ConfigDict, Field

from legomem_core.records.base import ORCHESTRATOR, Record
from legomem_core.records.trajectory import Event
from legomem_core.records.unit import (
    Authority,
    Link,
    MemoryType,
    Resolution,
    Standing,
    Status,
    UnitKind,
)

Variant = Literal["vanilla", "dynamic", "query-rewrite"]
Moment = Literal["plan", "delegation", "stall", "error", "alone"]
RetrieverName = Literal["default", "dense", "words", "reranked", "synapse", "awm", "random"]
Placement = Literal["all", "planning", "orchestrator", "agents"]
"""`planning` is `all`, but the orchestrator has memory only when it plans or plans again."""
Form = Literal["usual", "outline", "script", "steps"]
"""How a unit is worded. `usual` is its plan for the orchestrator and its steps for an agent."""
StepsBy = Literal["user", "model", "scripted", "stand-in"]
Reason = Literal[
    "given",
    "status",
    "left out",
    "scope",
    "role",
    "placement",
    "parent",
    "floor",
    "near-copy",
    "rank",
    "budget",
    "baseline",
    "skill",
    "pin",
]

BASELINES = ("synapse", "awm")
LONE_AGENT = "assistant"
"""The role whose `RoleOptions` hold for a lone agent."""
ANY_ROLE = ""
_AUTHORITIES = get_args(Authority)


class Ask(Record):
    """A running team's request for memory."""

    moment: Moment
    task: str
    role: str
    subtask: str = ""
    tool: str = ""
    error: str = ""
    events: list[Event] = []
    """A lone agent's run so far, once it has made a call."""


class Given(Record):
    """A unit that went into a role's prompt, as it was then."""

    role: str
    unit: str
    subtask: str = ""
    revision: str
    content_digest: str
    text: str
    """The unit's task, or the subtask's description."""
    score: float
    label: str = ""
    """What a step may cite it as. Empty unless citations are asked for."""


class Memory(Record):
    """The answer to an `Ask`: the block for the prompt, and the units in it."""

    text: str = ""
    given: list[Given] = []
    once: bool = False
    """To be taken out of the prompt when the role has replied to it."""


class DraftStep(Record):
    """A subtask as it might be handed to a role."""

    agent: str
    subtask: str


class RoleOptions(Record):
    """One role's own settings. None leaves a setting as it is for the others."""

    model_config = ConfigDict(extra="forbid")

    k: int | None = Field(default=None, ge=0)
    budget: int | None = Field(default=None, ge=0)
    form: Form | None = None


class RetrievalOptions(Record):
    """How to retrieve. The defaults are the product's."""

    model_config = ConfigDict(extra="forbid")

    k: int = Field(default=5, ge=0)
    """Full-task units for the orchestrator."""
    agent_k: int = Field(default=3, ge=0)
    """Subtask units for each agent."""
    retriever: RetrieverName = "default"
    placement: Placement = "all"
    thoughts: bool = True
    floor: float | None = Field(default=None, ge=0, le=1)
    """A full-task unit that scores less is not given. None: the retriever's own."""
    agent_floor: float | None = Field(default=None, ge=0, le=1)
    """The same for subtask units. None: the retriever's own, or 0 when one role is asked for."""
    diversity: float | None = Field(default=None, ge=0, le=1)
    """A near-copy of a given unit yields its place to a different unit that scores up to this
    much less. None: the retriever's own."""
    budget: int = Field(default=1200, ge=0)
    """Tokens of memory for the orchestrator. Units are shortened before any is dropped."""
    agent_budget: int = Field(default=700, ge=0)
    include_pending: bool = False
    """A preview of what approving would do. A run refuses it."""
    without: list[str] = []
    """Ids of units, subtasks, or source trajectories whose units are left out."""
    without_tasks: list[str] = []
    """Task ids of logs. Units made from any run of these tasks are left out."""
    delegations: dict[str, str] = {}
    """By role, what Dynamic searches for outside a run, in place of a written delegation."""
    draft: list[DraftStep] = []
    """What QueryRewrite searches for, in place of a drafted plan."""
    seed: int = 0
    """For the random control, and for a chat model's draft."""
    scope: str = ""
    """The caller's scopes, as in `user:ana, team:sales`. Units of any other are never given."""
    types: list[MemoryType] = []
    """Only units of these types. Empty: of any."""
    authority: Authority = "none"
    """Only units with at least this authority."""
    form: Form = "usual"
    roles: dict[str, RoleOptions] = {}
    two_tiers: bool = False
    """Outlines at the start; steps only at a stall or an error, and for one reply."""
    tool_k: int = Field(default=0, ge=0)
    """Examples of a tool's use, given when a call of it fails."""
    links: int = Field(default=0, ge=0)
    """Further full-task units, reached by a link from one that was found."""
    cite: bool = False
    """Label the units, so that a step can say which it used."""
    discreet: bool = False
    """Tell each role neither to state nor to presuppose what it remembers."""
    single_runs: bool = Field(default=False, exclude_if=lambda chosen: not chosen)
    """The paper's form: single runs with their own values, and no skill, pitfall or rule."""

    @property
    def uses_single_runs(self) -> bool:
        return self.single_runs or self.retriever in BASELINES

    @property
    def meets_trouble(self) -> bool:
        return self.two_tiers or self.tool_k > 0

    @property
    def rewords(self) -> bool:
        forms = {self.form, *(own.form for own in self.roles.values())}
        return self.meets_trouble or not forms <= {"usual", None}

    def k_for(self, role: str) -> int:
        if (own := self.roles.get(role)) and own.k is not None:
            return own.k
        return self.k if role == ORCHESTRATOR else self.agent_k

    def budget_for(self, role: str) -> int:
        if (own := self.roles.get(role)) and own.budget is not None:
            return own.budget
        return self.budget if role == ORCHESTRATOR else self.agent_budget

    def form_for(self, role: str) -> Form:
        if (own := self.roles.get(role)) and own.form:
            return own.form
        return "outline" if self.two_tiers and self.form == "usual" else self.form

    def bars(self, standing: Standing) -> str:
        """Why a unit of this standing may not be given. Empty when it may."""
        if standing.scope and standing.scope not in map(str.strip, self.scope.split(",")):
            return "It belongs to a scope that the caller does not name."
        if self.types and standing.type not in self.types:
            return f"It is a {standing.type}, and that type is not asked for."
        if _AUTHORITIES.index(standing.authority) < _AUTHORITIES.index(self.authority):
            return f"No {self.authority} has vouched for it."
        return ""


class Parts(Record):
    """What a score is made of. Each part is a similarity: 1 is the same."""

    cosine: float | None = None
    """Between the embeddings of the two texts as searched. None when only words are matched."""
    meaning: float | None = None
    """The cosine, rescaled so that unrelated texts get 0."""
    words: float | None = None
    """The TF-IDF cosine of their words and pairs of words."""
    outline: float | None = None
    """How far the two agree in their kinds of action, their conditions and their kinds of value."""
    topic: float | None = None
    """The cosine of their topic words, for a request in a language that the embedder lacks."""
    reranker: float | None = None
    exact: bool = False
    found_by: str = Field(default="", exclude_if=lambda request: not request)
    """For a skill, the nearest of the requests that it was made from. The parts are that one's."""


class Hit(Record):
    """What is known of any unit that is given."""

    id: str
    unit: str
    """The id of the full-task unit: for a subtask, its parent."""
    revision: str
    status: Status
    resolution: Resolution
    rank: int
    """Its place among those given to the role, from 1."""
    score: float
    parts: Parts
    query: str
    matched: list[str]
    """Words of the query that the searched text has too, rarest first."""
    text: str
    """Its part of the prompt."""
    tokens: int
    """An estimate, since every chat model counts in its own way."""
    shortened: bool
    content_digest: str
    label: str = ""
    """What a step may cite it as."""
    link: Link | None = None
    """For a unit that a link led to: its kind, and the unit that it starts from."""

    def given(self, role: str, text: str) -> Given:
        return Given(
            role=role,
            unit=self.unit,
            subtask="" if self.id == self.unit else self.id,
            revision=self.revision,
            content_digest=self.content_digest,
            text=text,
            score=self.score,
            label=self.label,
        )


class UnitHit(Hit):
    task: str


class SubtaskHit(Hit):
    description: str
    via_parent: bool = False
    """It came with its parent, whose score, query and matched words it shows."""


class Advice(Record):
    """A rule or a pitfall that is given."""

    id: str
    kind: UnitKind
    revision: str
    content_digest: str
    text: str
    """Its line of the prompt."""
    why: str

    def given(self, role: str) -> Given:
        return Given(
            role=role,
            unit=self.id,
            revision=self.revision,
            content_digest=self.content_digest,
            text=self.text,
            score=1,
        )


class LoneMemory(Record):
    """What an agent that has no orchestrator is given."""

    text: str = ""
    units: list[UnitHit] = []
    advice: list[Advice] = []
    due: str = ""
    """Once a call is made, the line of `text` that says which step is due, or that none is."""


class WhyNot(Record):
    reason: Reason
    message: str
    """Plain text: it may name a role."""
    rank: int | None = None
    """Its place in the search, where it took part in one."""
    score: float | None = None
    parts: Parts | None = None


@dataclass(frozen=True)
class Recall:
    """What each role would be given for a task."""

    task: str
    variant: Variant
    options: RetrievalOptions
    searched_as: str
    """The task as it was embedded."""
    orchestrator: list[UnitHit]
    agents: dict[str, list[SubtaskHit]]
    prompts: dict[str, str]
    steps: list[DraftStep]
    """What the agents' banks were searched with: Dynamic's delegations, QueryRewrite's draft."""
    steps_by: StepsBy | None
    notes: list[str]
    explain: Callable[[str, str | None], WhyNot] = field(repr=False, compare=False)
    in_trouble: Callable[[Ask], Memory] = field(repr=False, compare=False)
    for_lone_agent: Callable[[], LoneMemory] = field(repr=False, compare=False)
    no_memory: str = ""
    """Why no full-task unit is given. Empty when one is."""
    advice: dict[str, list[Advice]] = field(default_factory=dict)
    """By role. `ANY_ROLE` has the rules for a role that the bank does not know."""

    @cached_property
    def lone(self) -> LoneMemory:
        return self.for_lone_agent()

    def prompt(self, role: str | None = None) -> str:
        """The text to put in that role's prompt, or without a role, in a lone agent's.

        Empty when it is given nothing.
        """
        if role is None:
            return self.lone.text
        return self.prompts.get(role, self.prompts.get(ANY_ROLE, ""))

    def why_not(self, unit_or_subtask: str, role: str | None = None) -> WhyNot:
        """Why a unit was not given to the orchestrator, or a subtask to its agent or to `role`."""
        return self.explain(unit_or_subtask, role)

    def on_stall(self) -> Memory:
        """What the orchestrator is given besides, when the run stalls. Needs `two_tiers`."""
        return self.in_trouble(Ask(moment="stall", task=self.task, role=ORCHESTRATOR))

    def on_error(self, role: str, tool: str, error: str = "") -> Memory:
        """What an agent is given besides, when its call fails. Needs `tool_k` or `two_tiers`."""
        ask = Ask(moment="error", task=self.task, role=role, tool=tool, error=error)
        return self.in_trouble(ask)

    def memory(self, role: str | None = None) -> Memory:
        if role is None:
            given = [hit.given(LONE_AGENT, hit.task) for hit in self.lone.units]
            given += [advice.given(LONE_AGENT) for advice in self.lone.advice]
            return Memory(text=self.lone.text, given=given)
        if role == ORCHESTRATOR:
            given = [hit.given(role, hit.task) for hit in self.orchestrator]
        else:
            given = [hit.given(role, hit.description) for hit in self.agents.get(role, [])]
        advice = self.advice.get(role, self.advice.get(ANY_ROLE, []))
        return Memory(text=self.prompt(role), given=given + [each.given(role) for each in advice])

    def memories_made(self) -> list[Memory]:
        """Of each role, and of a lone agent if that has been asked for."""
        roles: list[str | None] = [*self.prompts, *[None] * ("lone" in vars(self))]
        return list(map(self.memory, roles))

    def as_dict(self) -> dict[str, Any]:
        """What `legomem retrieve --json` prints."""
        return {
            "orchestrator": [hit.model_dump() for hit in self.orchestrator],
            "agents": {role: [h.model_dump() for h in hits] for role, hits in self.agents.items()},
            "advice": {
                role: [a.model_dump() for a in given] for role, given in self.advice.items()
            },
            "prompt": self.prompt(),
            "variant": self.variant,
            "retriever": self.options.retriever,
            "searched_as": self.searched_as,
            "steps": [step.model_dump() for step in self.steps],
            "steps_by": self.steps_by,
            "notes": self.notes,
            "no_memory": self.no_memory,
        }
