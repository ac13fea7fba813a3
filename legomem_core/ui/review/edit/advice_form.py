"""Writing a rule, and the form for a rule or a pitfall."""

from typing import Any

import streamlit as st

from legomem_core.bank.curation.decisions import RULE_LIMIT
from legomem_core.extract.tools.general_tools import tool_of
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.diff import TASK_LABELS
from legomem_core.records.errors import LegomemError
from legomem_core.records.unit import Pin, Unit
from legomem_core.ui.review.edit.draft import Draft
from legomem_core.ui.review.review_state import desk
from legomem_core.ui.safe import md
from legomem_core.ui.session import curation, current_bank

_LABELS = {"role": "Only for the role", "tool": "Only with the tool"}


@st.dialog("Write a rule", width="medium")
def rule_dialog() -> None:
    with st.form("rule", border=False):
        text = st.text_area("Rule", max_chars=RULE_LIMIT)
        with st.container(horizontal=True):
            pin = {
                name: st.selectbox(label, **_choices(name, "")) for name, label in _LABELS.items()
            }
        scope = st.text_input("Scope", placeholder="Everyone; or user:ana, or team:sales")
        st.caption("Without a role or a tool it is always given. It is pending until approved.")
        if not st.form_submit_button("Save the rule", type="primary"):
            return
    try:
        pinned = Pin(role=pin["role"] or "", tool=pin["tool"] or "")
        desk().show(curation().write_rule(text, pinned, scope))
    except LegomemError as error:
        st.error(md(error))
        return
    st.rerun()


def advice_form(draft: Draft) -> None:
    def pin_field(name: str) -> None:
        def change(unit: Unit, chosen: str | None) -> Unit:
            pin = (unit.pin or Pin()).model_copy(update={name: (chosen or "").strip()})
            return unit.model_copy(update={"pin": pin})

        now = getattr(draft.unit.pin or Pin(), name)
        draft.field(st.selectbox, _LABELS[name], name, now or None, change, **_choices(name, now))

    draft.own_field(st.text_area, TASK_LABELS[draft.unit.kind], "task", height="content")
    if draft.unit.kind == "pitfall":
        draft.own_field(st.text_area, "Remedy", "reflections", height="content")
    with st.container(horizontal=True):
        for name in _LABELS:
            pin_field(name)


def _choices(name: str, now: str) -> dict[str, Any]:
    bank = current_bank()
    if name == "role":
        known = {ORCHESTRATOR, *bank.trajectories.known_tools()}
    else:
        known = {tool for action in bank.tools.table().rows for tool in (action, tool_of(action))}
    return {
        "options": sorted({*known, now} - {""}),
        "index": None,
        "placeholder": f"Any {name}",
        "accept_new_options": True,
    }
