"""The Studies page: results, a pair of runs out of them, or a new study."""

import streamlit as st

from legomem_core.records.errors import LegomemError
from legomem_core.study.experiment.catalogue import SHIPPED_MARK, begun
from legomem_core.study.report.results import Results
from legomem_core.ui.links import page_link
from legomem_core.ui.session import current_bank
from legomem_core.ui.studies.pair import show_pair
from legomem_core.ui.studies.report import show_report
from legomem_core.ui.studies.running import show_progress
from legomem_core.ui.studies.starting import resume_button, show_new_study


def show_studies() -> None:
    folders = begun(current_bank())
    name = st.query_params.get("study") or next(iter(folders), "")
    if name and name not in folders:
        page_link("studies", "All studies", ":material/arrow_back:")
        raise LegomemError(f"This bank has no study named {name}.")
    if name and st.query_params.get("run"):
        show_pair(name, folders[name], st.query_params["run"])
        return
    show_progress()
    if st.query_params.get("new") or not name:
        if name:
            page_link("studies", "Back to the results", ":material/arrow_back:")
        show_new_study()
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.session_state["study-chosen"] = name
        st.selectbox(
            "Study",
            list(folders),
            format_func=_title,
            key="study-chosen",
            on_change=lambda: st.query_params.update(study=st.session_state["study-chosen"]),
            label_visibility="collapsed",
        )
        page_link("studies", "New study", ":material/add:", new="1")
        results = Results.of(folders[name])
        if results.left and not name.startswith(SHIPPED_MARK):
            resume_button(results.folder)
    show_report(name, results, folders)


def _title(name: str) -> str:
    if name.startswith(SHIPPED_MARK):
        return f"{name.removeprefix(SHIPPED_MARK)} (recorded results that ship with the product)"
    return name
