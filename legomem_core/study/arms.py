"""The configurations that a study compares. They differ in their memory alone."""

from typing import Any, NamedTuple, Self

from pydantic import ConfigDict, Field, model_validator

from legomem_core.records.base import Record
from legomem_core.records.recall import RetrievalOptions, Variant
from legomem_core.records.runs.run import NO_MEMORY
from legomem_core.records.strings import counted, one_line

DEFAULT = "default"
_AS_IT_COMES = "The memory that is given when no option is set"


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
        return {"name": value, **READY[value].fields}

    @model_validator(mode="after")
    def _checked(self) -> Self:
        if RetrievalOptions(**self.options).include_pending:
            raise ValueError("Pending units are never given to a run")
        own = self.model_dump(exclude_defaults=True, exclude={"name"})
        if self.name in READY and own != READY[self.name].fields:
            raise ValueError(f"{self.name} is a ready arm. Give yours a name of its own")
        return self

    @property
    def meaning(self) -> str:
        if self.name in READY:
            return READY[self.name].meaning
        if self.rules:
            return f"{counted(len(self.rules), 'fixed rule')} in the place of memory"
        own = {"variant": self.variant} if self.variant != "vanilla" else {}
        listed = ", ".join(f"{name} = {value}" for name, value in (own | self.options).items())
        return one_line(f"The default memory, but with {listed}", 200) if listed else _AS_IT_COMES


class ReadyArm(NamedTuple):
    title: str
    meaning: str
    fields: dict[str, Any] = {}


def _with(**options: Any) -> dict[str, Any]:
    return {"options": options}


_DEFAULT = ReadyArm("Default (vanilla)", _AS_IT_COMES)
READY = {
    NO_MEMORY: ReadyArm("No memory", "The same prompts and tools, with nothing remembered"),
    DEFAULT: _DEFAULT,
    "vanilla": _DEFAULT,
    "units": ReadyArm(
        "Single runs",
        "The paper's form: units of single runs with their own values, and no skills",
        _with(single_runs=True),
    ),
    "dynamic": ReadyArm(
        "Dynamic", "Each agent searches anew when it is handed a subtask", {"variant": "dynamic"}
    ),
    "query-rewrite": ReadyArm(
        "QueryRewrite",
        "A model drafts a plan first, and each agent's memory is searched with its steps",
        {"variant": "query-rewrite"},
    ),
    "random": ReadyArm(
        "Random memory",
        "Drawn by lot, to show whether it matters which memory is given",
        _with(retriever="random"),
    ),
    "synapse": ReadyArm(
        "Synapse",
        "Another method: the raw trajectories of similar tasks",
        _with(retriever="synapse"),
    ),
    "awm": ReadyArm(
        "AWM",
        "Another method, Agent Workflow Memory: one workflow for each group of similar runs",
        _with(retriever="awm"),
    ),
    "planning": ReadyArm(
        "Planning and agents",
        "The agents get memory, and the orchestrator only while it plans",
        _with(placement="planning"),
    ),
    "orchestrator-only": ReadyArm(
        "Orchestrator only",
        "The role that plans gets memory, and the agents that call tools get none",
        _with(placement="orchestrator"),
    ),
    "agents-only": ReadyArm(
        "Agents only",
        "The agents that call tools get memory, and the role that plans gets none",
        _with(placement="agents"),
    ),
    "no-thoughts": ReadyArm(
        "No thoughts", "Units without their thoughts and lessons", _with(thoughts=False)
    ),
    "dense": ReadyArm(
        "Dense search", "The paper's search, by embeddings alone", _with(retriever="dense")
    ),
    "scripts": ReadyArm(
        "Scripts", "Units as general scripts, without their values", _with(form="script")
    ),
    "per-tool": ReadyArm(
        "Per-tool examples",
        "The default, and two examples of a tool when a call of it fails",
        _with(tool_k=2),
    ),
    "two-tiers": ReadyArm(
        "Two tiers",
        "Outlines first, and their steps only when the run stalls or a call fails",
        _with(two_tiers=True),
    ),
    "linked": ReadyArm(
        "Linked units", "The three nearest units, and two that they link to", _with(k=3, links=2)
    ),
    "cited": ReadyArm("Cited units", "Steps cite the units that they use", _with(cite=True)),
    "per-role": ReadyArm(
        "Per-role options",
        "Three outlines for the orchestrator; the agents' units as usual",
        _with(roles={"orchestrator": {"k": 3, "form": "outline"}}),
    ),
    "discreet": ReadyArm(
        "Discreet", "No remembered detail may be stated or presupposed", _with(discreet=True)
    ),
}
"""By the name that a study's file and its runs give it."""
