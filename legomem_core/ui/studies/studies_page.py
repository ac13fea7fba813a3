"""The Studies page: all studies, one study, a pair of runs out of it, or a new study."""

import streamlit as st

from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import one_line
from legomem_core.study.experiment.catalogue import begun
from legomem_core.study.report.results import Results
from legomem_core.ui.address import addressed
from legomem_core.ui.links import page_link
from legomem_core.ui.safe import esc
from legomem_core.ui.session import current_bank
from legomem_core.ui.studies.pair import show_pair
from legomem_core.ui.studies.report import show_report
from legomem_core.ui.studies.running import show_progress
from legomem_core.ui.studies.starting import resume_button, show_new_study
from legomem_core.ui.studies.studies_state import View
from legomem_core.ui.studies.summary import show_summary


def show_studies() -> None:
    view, folders = addressed(View, steps=("study", "run", "new", "tab")), begun(current_bank())
    if view.run and view.study in folders:
        show_pair(view.study, folders[view.study], view.run)
        return
    show_progress()
    if not (view.study or view.new):
        show_summary(folders)
        return
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        page_link("studies", "All studies", ":material/arrow_back:")
    if view.new:
        show_new_study()
        return
    if view.study not in folders:
        raise LegomemError(f"This bank has no study named {one_line(view.study)}.")
    results = Results.of(folders[view.study])
    with bar:
        st.html(f'<div class="lm-task lm-text">{esc(results.title)}</div>')
        if results.left and not results.shipped:
            resume_button(results.folder)
    show_report(view, results, folders)
