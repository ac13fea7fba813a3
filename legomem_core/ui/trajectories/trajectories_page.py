"""The parts of the page, put together."""

from pathlib import Path

import streamlit as st

from legomem_core.bank.queries.browsing import Filters, Listing
from legomem_core.records.read_only import is_read_only
from legomem_core.ui.distil_button import distil_status
from legomem_core.ui.safe import md
from legomem_core.ui.trajectories.extracting import extract_buttons, extraction_status
from legomem_core.ui.trajectories.import_report import import_report
from legomem_core.ui.trajectories.rows import trajectory_list
from legomem_core.ui.trajectories.suggestions_view import suggested_outcomes, suggestions_button
from legomem_core.ui.trajectories.trajectories_state import View, current_listing, follow_address
from legomem_core.ui.trajectories.trajectory_actions import last_judgement
from legomem_core.ui.trajectories.trajectory_detail import trajectory_detail
from legomem_core.ui.trajectories.trajectory_filters import filter_row
from legomem_core.ui.trajectories.upload import import_panel, watch_import

_DISTIL = "trajectories-distil"


def trajectories_page() -> None:
    st.html(Path(__file__).with_name("styles.css"))
    view = follow_address()
    if watch_import():
        return
    listing = current_listing()
    empty = not listing.summaries
    with st.container():  # what comes and goes stays in here, so that the list keeps its scroll
        import_report(listing)
        if empty:
            st.info("This bank has no trajectories yet. Import a log of your own, or the sample.")
        if (view.importing or empty) and not is_read_only():
            import_panel(view, empty)
        if empty:
            return
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            if not view.importing and not is_read_only():
                st.button(
                    "Import logs", icon=":material/upload:", on_click=_open_panel, args=(view,)
                )
            suggestions_button(view, listing)
            extract_buttons(listing, _DISTIL)
            last_judgement()
        extraction_status(listing)
        distil_status(_DISTIL, onward=True)
    if view.suggesting and not is_read_only():
        suggested_outcomes(view, listing)
        return
    filter_row(view, listing)
    _list_and_detail(view, listing)


def _list_and_detail(view: View, listing: Listing) -> None:
    found = listing.matching(view.filters)
    view.ticked.intersection_update(found)
    shown = view.opened or next(iter(found), "")
    left, right = st.columns([5, 7], gap="medium")
    with left:
        if found:
            trajectory_list(view, listing, found, shown)
        else:
            st.info("No trajectory matches these filters.")
            st.button("Clear the filters", on_click=view.refilter, args=(Filters(),))
    with right:
        if shown in listing.summaries:
            trajectory_detail(shown, listing)
        elif shown:
            st.warning(f"This bank has no trajectory {md(shown)}. Choose one from the list.")


def _open_panel(view: View) -> None:
    view.importing = True
