"""One name for each option of retrieval, on its control and wherever its value is told."""

from typing import Any

from legomem_core.records.recall import Form, RetrievalOptions
from legomem_core.records.strings import one_line
from legomem_core.records.unit import Authority
from legomem_core.retrieve.ranking.methods import METHODS
from legomem_core.ui.widgets import PLACEMENTS

LABELS = {
    "retriever": "Retriever",
    "placement": "Memory goes to",
    "k": "Orchestrator's units",
    "agent_k": "Units per agent",
    "floor": "Lowest score",
    "agent_floor": "Lowest score for agents",
    "diversity": "Diversity",
    "budget": "Orchestrator's tokens",
    "agent_budget": "Tokens per agent",
    "seed": "Seed",
    "thoughts": "Keep thoughts and reflections",
    "include_pending": "Preview pending units",
    "single_runs": "Single runs, as in the paper",
    "form": "Units are written as",
    "tool_k": "Examples of a tool when it fails",
    "links": "Further units that these link to",
    "two_tiers": "Outlines first, and steps only in trouble",
    "cite": "Ask each step to cite its units",
    "discreet": "Forbid stating remembered details",
    "scope": "Also units private to",
    "types": "Only units of these types",
    "authority": "Only units vouched for by",
    "roles": "Settings of their own for",
    "without": "Left out",
    "without_tasks": "Tasks left out",
}
LONE_LABELS = LABELS | {
    "k": "Units found",
    "agent_k": "Units given",
    "budget": "Tokens of a baseline",
    "agent_budget": "Tokens",
}
FORMS: dict[Form, str] = {
    "usual": "Steps for this task",
    "outline": "An outline",
    "script": "A script with blanks",
    "steps": "Every step, as it was",
}
AUTHORITIES: dict[Authority, str] = {
    "none": "Anyone, or no one",
    "checker": "A checker or a curator",
    "curator": "A curator",
}
_VALUES: dict[str, dict[Any, str]] = {
    "retriever": {name: method.label for name, method in METHODS.items()},
    "placement": PLACEMENTS,
    "form": FORMS,
    "authority": AUTHORITIES,
}


def changed_options(options: RetrievalOptions, *, lone: bool) -> list[str]:
    """Each that is not the default, as in `Units per agent: 1`."""
    labels = LONE_LABELS if lone else LABELS
    chosen = options.model_dump(exclude_defaults=True, include=set(labels))
    return [f"{labels[name]}: {_value(name, value)}" for name, value in chosen.items()]


def _value(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list | dict):
        return one_line(", ".join(value), 60)
    return _VALUES[name][value] if name in _VALUES else one_line(str(value), 60)
