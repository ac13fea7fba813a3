"""One page of the list, with ticks for bulk actions."""

import math

import streamlit as st

from legomem_core.bank.queries.browsing import Listing
from legomem_core.records.runs.episodes import whole_id
from legomem_core.records.strings import counted, one_line
from legomem_core.ui.safe import md
from legomem_core.ui.trajectories.trajectories_state import PAGE_SIZE, View, trajectories
from legomem_core.ui.trajectories.trajectory_actions import actions

_BADGES = {"success": "green", "failure": "red", "unknown": "gray", "mixed": "orange"}


def trajectory_list(view: View, listing: Listing, found: list[str], shown: str) -> None:
    whole = whole_id(shown)
    shown = listing.summaries.later.get(whole, whole)
    pages = math.ceil(len(found) / PAGE_SIZE)
    if view.page is None:
        view.page = found.index(shown) // PAGE_SIZE + 1 if shown in found else 1
    view.page = min(view.page, pages)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        _tick_all(view, found, len(listing.listed))
        if view.ticked:
            actions([i for i in found if i in view.ticked], listing, "ticked")
    with st.container(height=400, gap=None, key=f"trajectory-rows-{view.page}"):
        listed = found[(view.page - 1) * PAGE_SIZE : view.page * PAGE_SIZE]
        for trajectory_id, units in listing.unit_statuses(listed).items():
            _row(view, listing, trajectory_id, units, trajectory_id == shown)
    if pages > 1:
        key = f"trajectories-page-{view.page}"
        st.pagination(pages, default=view.page, key=key, on_change=_turn, args=(view, key))


def _tick_all(view: View, found: list[str], total: int) -> None:
    def toggle() -> None:
        view.ticked = set() if view.ticked else set(found)

    count = (
        trajectories(total) if len(found) == total else f"{len(found):,} of {trajectories(total)}"
    )
    st.session_state["tick-all"] = bool(view.ticked)
    st.checkbox(
        f"{len(view.ticked):,} ticked" if view.ticked else count,
        key="tick-all",
        help=None if view.ticked else "Tick all that match, on every page, to act on them at once.",
        on_change=toggle,
    )


def _row(view: View, listing: Listing, trajectory_id: str, units: list[str], opened: bool) -> None:
    """`units` are the statuses of its units."""
    summary = listing.summaries[trajectory_id]
    task = md(one_line(summary.task, 110)) or "(no task)"
    runs = listing.summaries.runs_of(trajectory_id)
    notes = [f"unit {status}" for status in units[:1]]
    state: str = summary.outcome
    if len(runs) > 1:
        notes = [f"{len(runs):,} episodes", *[counted(len(units), "unit")] * bool(units)]
        state = state if len({listing.summaries[run].outcome for run in runs}) == 1 else "mixed"
    notes += ["to be extracted"] if listing.awaiting_in(trajectory_id) else []
    notes += ["scripted"] if summary.scripted else []
    label = f":{_BADGES[state]}-badge[{state}] {task}"
    key = f"tick-{trajectory_id}"
    st.session_state[key] = trajectory_id in view.ticked
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
        st.checkbox(
            f"Tick {task}",
            key=key,
            label_visibility="collapsed",
            on_change=lambda: view.ticked.symmetric_difference_update([trajectory_id]),
        )
        st.button(
            f"{label} :small[:gray[{' · '.join(notes)}]]" if notes else label,
            key=f"open-{trajectory_id}",
            type="secondary" if opened else "tertiary",
            width="stretch",
            wrap=True,
            on_click=view.open,
            args=(trajectory_id,),
        )


def _turn(view: View, key: str) -> None:
    view.page = st.session_state[key]
