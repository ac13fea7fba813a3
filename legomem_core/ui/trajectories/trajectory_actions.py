"""What can be done to one trajectory or to many: judge, extract, purge."""

from typing import get_args

import streamlit as st

from legomem_core.bank.queries.browsing import Listing
from legomem_core.records.strings import counted
from legomem_core.records.trajectory import Outcome
from legomem_core.ui.guards.presses import about
from legomem_core.ui.session import remembered
from legomem_core.ui.trajectories.extracting import is_extracting, start_extraction
from legomem_core.ui.trajectories.trajectories_state import (
    current_listing,
    current_view,
    trajectories,
)
from legomem_core.ui.undo import attempt_judging, last_done, show_refusal, undo_button
from legomem_core.ui.views.purge_dialog import purge_dialog


def actions(ids: list[str], listing: Listing, scope: str) -> None:
    """`scope` tells the buttons for the ticked trajectories from those for the opened one."""
    many = f" {len(ids):,}" if scope == "ticked" else ""
    with st.popover("Set outcome", key=f"{scope}-outcome", on_change="rerun"):
        _outcome_form({i: listing.summaries[i].outcome for i in ids}, scope)
    if waiting := [run for trajectory_id in ids for run in listing.awaiting_in(trajectory_id)]:
        st.button(
            f"Extract {len(waiting):,}" if many or len(waiting) > 1 else "Extract this one",
            key=f"{scope}-extract",
            disabled=is_extracting(),
            on_click=start_extraction,
            args=(waiting,),
        )
    if st.button(
        f"Purge{many}…", key=f"{scope}-purge", help="Shows what would be destroyed first."
    ):
        purge_dialog(ids, then=lambda: current_view().open(""))


def last_judgement() -> None:
    """Says what was just judged, and offers to take it back."""
    done, listing = last_done(), current_listing()
    judged = [i for i in done.trajectories if i in listing.summaries] if done else []
    dismissed: set[str] = remembered("dismissed-judgements", set)
    show_refusal()
    if done is None or not judged or done.id in dismissed:
        return
    message = f"{done.label}."
    failed = (i for i in judged if listing.summaries[i].outcome != "success")
    if units := {head.unit_id for head in listing.units_of(*failed)}:
        message += f" Review flags the {counted(len(units), 'unit')} made from there."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(message, width="content")
        undo_button(shortcut="U")
        st.button(
            "Dismiss", "dismiss-judgement", type="tertiary", on_click=dismissed.add, args=(done.id,)
        )


def _outcome_form(seen: dict[str, Outcome], scope: str) -> None:
    st.caption(f"For {trajectories(len(seen))}. Only successes become units.")
    with st.form(f"{scope}-judge", border=False, clear_on_submit=True, enter_to_submit=False):
        st.text_input("Reason (optional)", key=f"{scope}-reason", max_chars=300)
        with st.container(horizontal=True):
            for outcome in get_args(Outcome):
                st.form_submit_button(
                    outcome.title(),
                    key=about(f"{scope}-{outcome}", seen),
                    on_click=_judge,
                    args=(seen, outcome, scope),
                )


def _judge(seen: dict[str, Outcome], outcome: Outcome, scope: str) -> None:
    st.session_state[f"{scope}-outcome"] = False
    if scope != "ticked":  # it stays open, to be extracted, even if the filter now hides it
        current_view().open(next(iter(seen)))
    attempt_judging(dict.fromkeys(seen, (outcome, st.session_state[f"{scope}-reason"])), seen)
