"""What the controls of several pages share."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from legomem_core.records.recall import Placement, Variant
from legomem_core.study.compare.stored_comparisons import SOURCE
from legomem_core.ui.session import current_bank

VARIANT_NAMES: dict[Variant, str] = {
    "vanilla": "Vanilla",
    "dynamic": "Dynamic",
    "query-rewrite": "QueryRewrite",
}
PLACEMENTS: dict[Placement, str] = {
    "all": "Every role",
    "planning": "Planning and agents",
    "orchestrator": "Orchestrator only",
    "agents": "Agents only",
}
ABOUT_PLACEMENTS = (
    "Who is given memory. With *Planning and agents*, the orchestrator has it only while it plans."
)


def bind(key: str, value: Any, keep: Callable[[Any], None]) -> dict[str, Any]:
    """The arguments that make a widget show `value` and hand each change to `keep`."""
    # On every run: a widget that the browser draws late sees only the latest, and without a value
    # there it would start from 0 or from nothing, and send that back as the user's change.
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: keep(st.session_state[key])}


def bind_field(view: object, field: str) -> dict[str, Any]:
    """`bind`, for an attribute of what a page remembers."""
    key = f"{type(view).__name__}-{field}"
    return bind(key, getattr(view, field), partial(setattr, view, field))


def hides_orchestrator() -> bool:
    """A comparison leaves runs of the built-in team in the bank, which are not the user's."""
    return current_bank().trajectories.are_single_agent(apart_from=SOURCE)


def known_roles() -> list[str]:
    """Those of the bank's units."""
    census = current_bank().lookup.census()
    return sorted(census.by_role(census.having()))
