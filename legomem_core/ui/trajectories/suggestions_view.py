"""Suggested outcomes, one at a time beside the run, or all of a kind at once."""

from collections.abc import Mapping

import streamlit as st

from legomem_core.bank.curation.judging import Verdicts
from legomem_core.bank.curation.suggestions import accepted
from legomem_core.bank.queries.browsing import Listing
from legomem_core.extract.episodes.suggested_outcomes import Suggestion
from legomem_core.records.read_only import is_read_only
from legomem_core.records.strings import counted, one_line
from legomem_core.records.trajectory import Outcome
from legomem_core.ui.colours import state_chip
from legomem_core.ui.guards.presses import about
from legomem_core.ui.links import trajectory_link
from legomem_core.ui.safe import esc
from legomem_core.ui.session import current_bank
from legomem_core.ui.trajectories.trajectories_state import View
from legomem_core.ui.undo import attempt_judging
from legomem_core.ui.views.timeline_view import MOST_EVENTS, timeline_html

_OPPOSITE: dict[Outcome, Outcome] = {"success": "failure", "failure": "success"}


def suggestions_button(view: View, listing: Listing) -> None:
    if view.suggesting:
        st.button("Back to the list", icon=":material/list:", on_click=view.suggest, args=(False,))
    elif listing.unjudged and not is_read_only():
        st.button(
            "Suggest outcomes",
            icon=":material/rule:",
            help=f"For the {counted(listing.unjudged, 'run')} that have none, from their logs.",
            on_click=view.suggest,
            args=(True,),
        )


def suggested_outcomes(view: View, listing: Listing) -> None:
    with st.spinner("Reading the runs"):
        waiting = current_bank().suggestions.waiting()
    if bare := listing.unjudged - len(waiting):
        st.caption(f"Nothing is suggested for {counted(bare, 'run')}. Judge those in the list.")
    if not waiting:
        st.info("No suggestion is waiting.")
        return
    if view.skipped.issuperset(waiting):
        view.skipped = set()
    run = next(run for run in waiting if run not in view.skipped)
    left, right = st.columns([5, 7], gap="medium")
    with left:
        _one(view, run, waiting[run], listing)
        _all(waiting, listing)
    with right, st.container(height=450, key=f"timeline-{run}"):
        events = current_bank().trajectories.get(run).events
        st.html(timeline_html(events, first=max(0, len(events) - MOST_EVENTS)))


def _one(view: View, run: str, suggestion: Suggestion, listing: Listing) -> None:
    other = _OPPOSITE[suggestion.outcome]
    with st.container(border=True):
        st.html(
            f'<div class="lm-task lm-text">{esc(one_line(listing.summaries[run].task, 200))}</div>'
            f'<div class="lm-text">Suggested: {state_chip(suggestion.outcome)} because '
            f"{esc(suggestion.reason)}.</div>"
        )
        with st.container(horizontal=True, gap="small"):
            agreed, overruled = accepted({run: suggestion}), {run: (other, "")}
            key = about("accept", agreed)
            st.button("Accept", key, type="primary", shortcut="A", on_click=_judge, args=(agreed,))
            key = about("overrule", overruled)
            st.button(f"No, a {other}", key, shortcut="X", on_click=_judge, args=(overruled,))
            key = about("skip", run)
            st.button("Skip", key, shortcut="S", on_click=view.skipped.add, args=(run,))
        trajectory_link(run, "Open it in its session")


def _all(waiting: Mapping[str, Suggestion], listing: Listing) -> None:
    with st.container(horizontal=True, gap="small"):
        for outcome, plural in (("success", "successes"), ("failure", "failures")):
            if some := accepted({r: s for r, s in waiting.items() if s.outcome == outcome}):
                label = f"Accept {counted(len(some), outcome, plural)}"
                st.button(label, about(f"all-{outcome}", some), on_click=_judge, args=(some,))
    rows = [
        {"Suggested": found.outcome, "Task": listing.summaries[run].task, "Evidence": found.reason}
        for run, found in waiting.items()
    ]
    st.dataframe(rows, hide_index=True, height=180)


def _judge(verdicts: Verdicts) -> None:
    attempt_judging(verdicts, dict.fromkeys(verdicts, "unknown"))
