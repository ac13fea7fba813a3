"""The options taken from related methods, and what they hold back for a stall or an error."""

from typing import Any, get_args

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import Memory, Recall, RetrievalOptions, RoleOptions
from legomem_core.records.unit import MemoryType
from legomem_core.ui.retrieval.link import LARGEST
from legomem_core.ui.retrieval.options.labels import AUTHORITIES, FORMS, LABELS
from legomem_core.ui.retrieval.retrieval_state import Lens, bound
from legomem_core.ui.widgets import known_roles

_ABOUT = {
    "form": "From Memp. A script has a blank for each name, date and number.",
    "tool_k": "From Agent Memory Distillation. An agent whose call fails is shown so many.",
    "links": "From MAGMA. Units that are linked to the given ones come too, whatever they score.",
    "two_tiers": "From REM. The steps are shown for one reply, when a call fails or a run stalls.",
    "cite": "From Agent Zero Memory. Each unit gets a label, which a step can name.",
    "discreet": "From Disclosure Begets Disclosure. It adds one instruction to the prompt.",
    "scope": "From SAFE-Mem. A unit with a scope is given only to a caller who names that scope.",
    "types": "From SAFE-Mem. A unit is a procedure, unless a curator has given it another type.",
    "authority": "From SAFE-Mem. Approving a unit is not vouching for it.",
}
_FOR_TEAMS = ("two_tiers", "tool_k")


def methods_popover(lens: Lens) -> None:
    def option(name: str) -> dict[str, Any]:
        def keep(value: Any) -> None:
            lens.ask(lens.query.with_options(**{name: value}))

        value = getattr(lens.query.options, name)
        return {"label": LABELS[name], "help": _ABOUT[name], **bound(name, value, keep)}

    def offered(*names: str) -> list[str]:
        return [name for name in names if not (lens.is_lone and name in _FOR_TEAMS)]

    options, usual = lens.query.options, RetrievalOptions()
    in_use = sum(getattr(options, name) != getattr(usual, name) for name in [*_ABOUT, "roles"])
    label = "Related methods" + f" ({in_use} on)" * bool(in_use)
    with st.popover(label, key="lens-methods", type="tertiary"):
        st.caption("Ideas from other papers on memory. All are off by default.")
        left, right = st.container(width=660).columns(2)
        left.selectbox(options=list(FORMS), format_func=FORMS.__getitem__, **option("form"))
        for name in offered("tool_k", "links"):
            left.number_input(min_value=0, max_value=LARGEST[name], **option(name))
        right.text_input(placeholder="user:ana, team:sales", **option("scope"))
        right.multiselect(options=get_args(MemoryType), placeholder="Any", **option("types"))
        right.selectbox(
            options=list(AUTHORITIES), format_func=AUTHORITIES.__getitem__, **option("authority")
        )
        switches = st.container(horizontal=True, width=660, gap="xsmall")
        for name in offered("two_tiers", "cite", "discreet"):
            switches.toggle(**option(name))
        if not lens.is_lone:
            _one_role(lens)


def _one_role(lens: Lens) -> None:
    roles = lens.query.options.roles
    offered = list(dict.fromkeys([*roles, ORCHESTRATOR, *known_roles()]))
    row = st.container(horizontal=True, width=660)
    role = row.selectbox(LABELS["roles"], offered, key="lens-own-role", width=160)

    def setting(name: str) -> dict[str, Any]:
        def keep(value: Any) -> None:
            now = lens.query.options.roles
            changed = now | {role: now.get(role, RoleOptions()).model_copy(update={name: value})}
            kept = {r: own for r, own in changed.items() if own != RoleOptions()}
            lens.ask(lens.query.with_options(roles=kept))

        value = getattr(roles.get(role, RoleOptions()), name)
        return {"placeholder": "As others", **bound(f"own-{name}", value, keep)}

    row.number_input("Units for it", 0, value=None, width=145, **setting("k"))
    row.number_input("Tokens for it", 0, value=None, step=100, width=140, **setting("budget"))
    row.selectbox("Written as", list(FORMS), None, FORMS.__getitem__, width=165, **setting("form"))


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
