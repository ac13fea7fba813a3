"""The dialog that saves a query with the units that it should find."""

from collections.abc import Collection, Sequence

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.saved_queries import save_query
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import one_line
from legomem_core.records.unit import ADVICE
from legomem_core.ui.retrieval.retrieval_state import Lens
from legomem_core.ui.retrieval.why_not_panel import OFFERED
from legomem_core.ui.safe import md

_CHOSEN = "lens-expected"


def save_button(bank: Bank, lens: Lens, expected: Collection[str], given: Sequence[str]) -> None:
    """Starts from what was saved before; else from the unit asked about, or the first given."""
    label = "Change saved query" if expected else "Save query"
    about = "Keep this task with the units that it should find, to score later changes against."
    if st.button(label, icon=":material/bookmark:", type="tertiary", help=about):
        heads = bank.lookup.heads()
        likely = [i for i in (lens.query.why, *given) if i in heads and heads[i].kind not in ADVICE]
        st.session_state[_CHOSEN] = list(expected) or likely[:1]
        _saving(bank, lens, given)


@st.dialog("Save this query", width="large")
def _saving(bank: Bank, lens: Lens, given: Sequence[str]) -> None:
    query = lens.query
    st.text(one_line(query.task, 400))
    text = st.text_input("Find units that it is not given", placeholder="Words or an id")
    others = list(given)
    if text:
        units = [head.unit for head in bank.lookup.find(text, OFFERED) if head.kind not in ADVICE]
        others = [i for unit in units for i in (unit.id, *(s.id for s in unit.kept_subtasks))]
    labels = {i: _label(bank, lens, i) for i in [*st.session_state.get(_CHOSEN, []), *others]}
    chosen = st.multiselect(
        "It should find", list(labels), format_func=lambda i: labels.get(i, i), key=_CHOSEN
    )
    st.caption("Saved queries are scored on these units, whatever changes in the bank afterwards.")
    if st.button("Save", type="primary", disabled=not chosen):
        try:
            save_query(bank, query.task, chosen, query.options, query.by)
        except LegomemError as error:
            st.error(md(error))
        else:
            st.rerun()


def _label(bank: Bank, lens: Lens, unit_or_subtask: str) -> str:
    found = bank.lookup.describe(unit_or_subtask)
    if found is None:
        return f"gone · {unit_or_subtask}"
    role = "" if lens.is_lone and found.role == ORCHESTRATOR else f"{found.role}: "
    return f"{role}{one_line(found.text, 90)} · {unit_or_subtask}"
