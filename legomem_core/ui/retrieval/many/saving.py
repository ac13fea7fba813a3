"""The dialog that saves a query with the units that it should find."""

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.saved_queries import save_query
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import one_line
from legomem_core.ui.retrieval.variant_columns import Results
from legomem_core.ui.retrieval.why_not_panel import OFFERED
from legomem_core.ui.safe import md

_CHOSEN = "lens-expected"


def open_saving(results: Results) -> None:
    """Starts from what was saved before; else from the unit asked about, or the first given."""
    heads = results.bank.lookup.heads()
    likely = [results.lens.query.why, *(hit.id for hit in results.hits("vanilla", ORCHESTRATOR))]
    st.session_state[_CHOSEN] = list(results.expected) or [i for i in likely if i in heads][:1]
    _saving(results)


@st.dialog("Save this query", width="large")
def _saving(results: Results) -> None:
    bank, query = results.bank, results.lens.query
    st.text(one_line(query.task, 400))
    text = st.text_input("Find units that it is not given", placeholder="Words or an id")
    if text:
        units = (head.unit for head in bank.lookup.find(text, OFFERED))
        others = [i for unit in units for i in (unit.id, *(s.id for s in unit.kept_subtasks))]
    else:
        roles = [ORCHESTRATOR, *results.agents]
        others = [h.id for role in roles for v in results.recalls for h in results.hits(v, role)]
    labels = {i: _label(bank, i) for i in [*st.session_state.get(_CHOSEN, []), *others]}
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


def _label(bank: Bank, unit_or_subtask: str) -> str:
    found = bank.lookup.describe(unit_or_subtask)
    return f"{f'{found.role}: {one_line(found.text, 90)}' if found else 'gone'} · {unit_or_subtask}"
