"""The configurations that a study compares. They differ in their memory alone."""

from typing import Any, Self

from pydantic import ConfigDict, Field, model_validator

from legomem_core.records.base import Record
from legomem_core.records.recall import RetrievalOptions, Variant
from legomem_core.records.runs.run import NO_MEMORY

DEFAULT = "default"


class Arm(Record):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(min_length=1, max_length=60)
    variant: Variant = "vanilla"
    options: dict[str, Any] = {}
    """Fields of `RetrievalOptions`, over those of the study."""
    rules: list[str] = Field(default=[], max_length=100, exclude_if=lambda rules: not rules)
    """Given to every role as pinned rules, in the place of the study's memory."""

    @model_validator(mode="before")
    @classmethod
    def _by_name(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if value not in READY:
            raise ValueError(f"There is no arm {value[:40]!r}. Ready are: {', '.join(READY)}")
        return {"name": value, **READY[value][1]}

    @model_validator(mode="after")
    def _checked(self) -> Self:
        if RetrievalOptions(**self.options).include_pending:
            raise ValueError("Pending units are never given to a run")
        ready = READY.get(self.name, ("", None))[1]
        own = self.model_dump(exclude_defaults=True, exclude={"name"})
        if ready is not None and own != ready:
            raise ValueError(f"{self.name} is a ready arm. Give yours a name of its own")
        return self


def _with(**options: Any) -> dict[str, Any]:
    return {"options": options}


READY: dict[str, tuple[str, dict[str, Any]]] = {
    NO_MEMORY: ("No memory", {}),
    DEFAULT: ("The product's default, which is vanilla", {}),
    "vanilla": ("Agents get the subtasks of the orchestrator's units", {}),
    "units": ("The paper's form: single runs with their own values", _with(single_runs=True)),
    "dynamic": ("Each delegation searches its agent's bank", {"variant": "dynamic"}),
    "query-rewrite": ("A drafted plan searches the agents' banks", {"variant": "query-rewrite"}),
    "random": ("Units drawn by lot: a control", _with(retriever="random")),
    "synapse": ("Raw trajectories of similar tasks: a baseline", _with(retriever="synapse")),
    "awm": ("Workflows of clusters: a baseline", _with(retriever="awm")),
    "planning": ("Agents, and the orchestrator only when it plans", _with(placement="planning")),
    "orchestrator-only": ("The agents get none", _with(placement="orchestrator")),
    "agents-only": ("The orchestrator gets none", _with(placement="agents")),
    "no-thoughts": ("Units without their thoughts and lessons", _with(thoughts=False)),
    "dense": ("Vanilla with the paper's plain dense search", _with(retriever="dense")),
    "scripts": ("Units as general scripts, without their values", _with(form="script")),
    "per-tool": ("Vanilla, and two examples of a tool when it fails", _with(tool_k=2)),
    "two-tiers": ("Outlines, and steps only at a stall or an error", _with(two_tiers=True)),
    "linked": ("The three nearest units, and two that they link to", _with(k=3, links=2)),
    "cited": ("Steps cite the units that they use", _with(cite=True)),
    "per-role": (
        "Three outlines for the orchestrator; the agents' units as usual",
        _with(roles={"orchestrator": {"k": 3, "form": "outline"}}),
    ),
    "discreet": ("No remembered detail may be stated or presupposed", _with(discreet=True)),
}
"""What each means, and its fields."""
