"""What the reader has to know before trusting a result."""

from collections.abc import Iterable

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.ui.links import page_link
from legomem_core.ui.retrieval.retrieval_state import Lens
from legomem_core.ui.safe import md


def show_notes(notes: Iterable[str]) -> None:
    if listed := list(notes):
        st.warning(md("\n".join(listed).replace("`", "")), icon=":material/info:")


def has_units(bank: Bank, lens: Lens) -> bool:
    """When there is nothing to retrieve, says what to do next."""
    census = bank.lookup.census()
    if census.count(statuses=["approved"]):
        return True
    if not census.count(statuses=["pending"]):
        st.info("This bank has no unit to retrieve. Import a log and extract its successes first.")
        page_link("trajectories", "Go to Trajectories", ":material/timeline:")
        return False
    if not lens.query.options.include_pending:
        st.info("No unit is approved yet, and an agent is given only approved ones.")
        with st.container(horizontal=True, vertical_alignment="center"):
            previewing = lens.query.with_options(include_pending=True)
            st.button("Preview pending units", on_click=lens.ask, args=(previewing,))
            page_link("review", "Go to Review", ":material/fact_check:")
    return lens.query.options.include_pending
