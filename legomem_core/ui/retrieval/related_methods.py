"""The options taken from related methods, and what they hold back for a stall or an error."""

from typing import Any, get_args

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import Form, Memory, Recall, RetrievalOptions, RoleOptions
from legomem_core.records.unit import Authority, MemoryType
from legomem_core.ui.retrieval.link import LARGEST
from legomem_core.ui.retrieval.retrieval_state import Lens, bound
from legomem_core.ui.widgets import known_roles

_FORMS: dict[Form, str] = {
    "usual": "Plan; steps for agents",
    "outline": "Outline",
    "script": "General script",
    "steps": "Every step",
}
_SWITCHES = {
    "two_tiers": "Two tiers: steps only at a stall or an error",
    "cite": "Ask steps to cite their units",
    "discreet": "Forbid stating remembered details",
}
_COUNTS = {"tool_k": "Examples of a tool that fails", "links": "Further units by link"}
_FOR_TEAMS = ("two_tiers", "tool_k")
_OPTIONS = ("form", *_SWITCHES, *_COUNTS, "scope", "types", "authority", "roles")


def methods_popover(lens: Lens) -> None:
    def option(name: str) -> dict[str, Any]:
        def keep(value: Any) -> None:
            lens.ask(lens.query.with_options(**{name: value}))

        return bound(name, getattr(lens.query.options, name), keep)

    options, usual = lens.query.options, RetrievalOptions()
    in_use = sum(getattr(options, name) != getattr(usual, name) for name in _OPTIONS)
    with st.popover(f"Methods ({in_use})" if in_use else "Methods", key="lens-methods"):
        left, right = st.container(width=620).columns(2)
        forms = _FORMS | {"usual": "Steps for this task"} if lens.is_lone else _FORMS
        hidden = _FOR_TEAMS if lens.is_lone else ()
        left.selectbox("Form", list(forms), format_func=forms.__getitem__, **option("form"))
        for name, label in _COUNTS.items():
            if name not in hidden:
                left.number_input(label, 0, LARGEST[name], **option(name))
        for name, label in _SWITCHES.items():
            if name not in hidden:
                left.toggle(label, **option(name))
        right.text_input("Caller's scopes", placeholder="user:ana, team:sales", **option("scope"))
        right.multiselect("Types", get_args(MemoryType), placeholder="Any", **option("types"))
        right.selectbox("Least authority", get_args(Authority), **option("authority"))
        if not lens.is_lone:
            _one_role(lens)


def _one_role(lens: Lens) -> None:
    roles = lens.query.options.roles
    offered = list(dict.fromkeys([*roles, ORCHESTRATOR, *known_roles()]))
    row = st.container(horizontal=True, width=620)
    role = row.selectbox("One role's own", offered, key="lens-own-role", width=150)

    def setting(name: str) -> dict[str, Any]:
        def keep(value: Any) -> None:
            now = lens.query.options.roles
            changed = now | {role: now.get(role, RoleOptions()).model_copy(update={name: value})}
            kept = {r: own for r, own in changed.items() if own != RoleOptions()}
            lens.ask(lens.query.with_options(roles=kept))

        value = getattr(roles.get(role, RoleOptions()), name)
        return {"placeholder": "As others", **bound(f"own-{name}", value, keep)}

    row.number_input("Its k", 0, value=None, width=120, **setting("k"))
    row.number_input("Its tokens", 0, value=None, step=100, width=160, **setting("budget"))
    row.selectbox("Its form", list(_FORMS), None, _FORMS.__getitem__, width=180, **setting("form"))


def held_back(bank: Bank, recall: Recall) -> None:
    if not recall.options.meets_trouble:
        return
    with st.expander("Held back for a stall or an error, under Vanilla", key="lens-held-back"):
        if recall.options.two_tiers:
            st.caption("When the run stalls, the orchestrator is shown this, for one reply.")
            _show(recall.on_stall())
        calls = [
            (role, tool)
            for role, tools in bank.trajectories.known_tools().items()
            for tool in tools
        ]
        calls.sort(key=lambda call: (call[0] not in recall.agents, call))
        with st.container(horizontal=True):
            call = st.selectbox("When this call fails", calls, format_func=": ".join)
            error = st.text_input("With this error")
        if call:
            _show(recall.on_error(*call, error))


def _show(memory: Memory) -> None:
    st.code(memory.text or "Nothing.", language=None, wrap_lines=True)
