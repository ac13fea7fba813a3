"""What can be done to one trajectory or to many: judge, extract, purge."""

from collections import defaultdict
from typing import get_args

import streamlit as st

from legomem_core.bank.queries.browsing import Listing
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import counted
from legomem_core.records.trajectory import Outcome
from legomem_core.ui.safe import md
from legomem_core.ui.session import curation, remembered
from legomem_core.ui.trajectories.extracting import is_extracting, start_extraction
from legomem_core.ui.trajectories.trajectories_state import (
    current_listing,
    current_view,
    trajectories,
)
from legomem_core.ui.views.purge_dialog import purge_dialog


def actions(ids: list[str], listing: Listing, scope: str) -> None:
    """`scope` tells the buttons for the ticked trajectories from those for the opened one."""
    many = f" {len(ids):,}" if scope == "ticked" else ""
    with st.popover("Set outcome", key=f"{scope}-outcome", on_change="rerun"):
        _outcome_form(ids, scope)
    if waiting := [trajectory_id for trajectory_id in ids if trajectory_id in listing.awaiting]:
        st.button(
            f"Extract {len(waiting):,}" if many else "Extract this one",
            key=f"{scope}-extract",
            disabled=is_extracting(),
            on_click=start_extraction,
            args=(waiting,),
        )
    if st.button(
        f"Purge{many}…", key=f"{scope}-purge", help="Shows what would be destroyed first."
    ):
        purge_dialog(ids)


def last_judgement() -> None:
    """Says what was just judged, and offers to take it back."""
    earlier = _earlier_outcomes()
    listing = current_listing()
    for purged in earlier.keys() - listing.summaries.keys():
        del earlier[purged]
    if not earlier:
        return
    outcome = listing.summaries[next(iter(earlier))].outcome
    message = f"Set {trajectories(len(earlier))} to **{outcome}**."
    units = {head.unit_id for i in earlier for head in listing.units_of(i)}
    if units and outcome != "success":
        message += f" Review flags the {counted(len(units), 'unit')} made from there."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(message, width="content")
        st.button("Undo", icon=":material/undo:", type="tertiary", on_click=_undo)
        st.button("Dismiss", key="dismiss-judgement", type="tertiary", on_click=earlier.clear)


def _outcome_form(ids: list[str], scope: str) -> None:
    st.caption(f"For {trajectories(len(ids))}. Only successes become units.")
    with st.form(f"{scope}-judge", border=False, clear_on_submit=True, enter_to_submit=False):
        st.text_input("Reason (optional)", key=f"{scope}-reason", max_chars=300)
        with st.container(horizontal=True):
            for outcome in get_args(Outcome):
                st.form_submit_button(outcome.title(), on_click=_judge, args=(ids, outcome, scope))


def _judge(ids: list[str], outcome: Outcome, scope: str) -> None:
    before = current_listing().summaries
    st.session_state[f"{scope}-outcome"] = False
    if scope != "ticked":  # it stays open, to be extracted, even if the filter now hides it
        current_view().open(ids[0])
    if _set_outcome(ids, outcome, st.session_state[f"{scope}-reason"]):
        _earlier_outcomes().clear()
        _earlier_outcomes().update({i: before[i].outcome for i in ids})


def _undo() -> None:
    groups: dict[Outcome, list[str]] = defaultdict(list)
    for trajectory_id, outcome in _earlier_outcomes().items():
        groups[outcome].append(trajectory_id)
    if all(_set_outcome(ids, outcome, "Undo") for outcome, ids in groups.items()):
        _earlier_outcomes().clear()


def _set_outcome(ids: list[str], outcome: Outcome, reason: str) -> bool:
    try:
        curation().set_outcome(ids, outcome, reason=reason)
    except LegomemError as error:  # a callback runs outside the page's own handling
        st.toast(md(error))
        return False
    return True


def _earlier_outcomes() -> dict[str, Outcome]:
    return remembered("earlier-outcomes", dict)
