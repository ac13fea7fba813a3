"""What is asked of retrieval, checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import get_args

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.errors import LegomemError
from legomem_core.records.protocols import Vectors
from legomem_core.records.recall import BASELINES, DraftStep, RetrievalOptions, StepsBy, Variant
from legomem_core.records.strings import storable
from legomem_core.retrieve.conversation import Conversation


@dataclass(frozen=True)
class Request:
    task: str
    variant: Variant
    options: RetrievalOptions
    role: str | None = None
    """The only agent to retrieve for."""
    steps: list[DraftStep] | None = None
    """None asks for stand-ins."""
    steps_by: StepsBy = "user"
    notes: tuple[str, ...] = ()
    conversation: Conversation = field(default_factory=Conversation)
    team: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """The tools of each role, where the request is a run's."""
    embedded: dict[str, dict[str, Vectors]] = field(default_factory=dict, compare=False)
    """By embedder, the vectors of its queries, for what is asked of its `Recall` later."""

    def noting(self, note: str) -> "Request":
        return replace(self, notes=(*self.notes, note))

    @property
    def searches_subtasks(self) -> bool:
        options = self.options
        agents_are_served = options.placement != "orchestrator"
        return (
            agents_are_served and self.variant != "vanilla" and options.retriever not in BASELINES
        )


def make_request(
    task: str,
    variant: Variant | None,
    role: str | None,
    subtask: str | None,
    options: RetrievalOptions,
) -> Request:
    if not task.strip():
        raise LegomemError("The task is empty: say what is to be done.")
    if variant not in (None, *get_args(Variant)):
        known = ", ".join(get_args(Variant))
        raise LegomemError(f"There is no variant {variant!r}. Choose from: {known}.")
    role = None if role == ORCHESTRATOR else role or None
    subtask = (subtask or "").strip()
    if subtask and role is None:
        raise LegomemError("A subtask is searched for in one agent's bank: name its role too.")
    if role is not None and options.agent_floor is None:
        options = options.model_copy(update={"agent_floor": 0.0})
    variant = variant or ("dynamic" if subtask else "vanilla")
    request = Request(storable(task), variant, options, role, _users_steps(variant, options))
    if not (role and subtask):
        return request
    if variant == "vanilla":
        note = "Vanilla does not search with the subtask: the dynamic variant does."
        return replace(request, notes=(note,))
    return replace(request, steps=[DraftStep(agent=role, subtask=storable(subtask))])


def _users_steps(variant: Variant, options: RetrievalOptions) -> list[DraftStep] | None:
    drafted = [(step.agent, step.subtask) for step in options.draft]
    given = options.delegations.items() if variant == "dynamic" else drafted
    steps = [DraftStep(agent=role, subtask=storable(text)) for role, text in given if text.strip()]
    return steps or None
