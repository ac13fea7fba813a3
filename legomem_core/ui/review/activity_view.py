"""The bank's activity log."""

import streamlit as st

from legomem_core.bank.curation.activity import Activity, recent_activity
from legomem_core.records.strings import counted
from legomem_core.ui.guards.presses import about
from legomem_core.ui.guards.ticks import ticks
from legomem_core.ui.links import trajectory_link, unit_link
from legomem_core.ui.safe import md
from legomem_core.ui.session import author, curation, current_bank
from legomem_core.ui.undo import attempting

_ROWS = 1000
_LINKS = 30


def activity_view() -> None:
    activities = recent_activity(current_bank(), _ROWS)
    if not activities:
        st.info("Nothing has happened in this bank yet. Import a log on the Trajectories page.")
        return
    left, right = st.columns([3, 2])
    rows = [
        {
            "When (UTC)": f"{a.at:%Y-%m-%d %H:%M:%S}",
            "Who": a.author,
            "What": a.action,
            "How many": len(a.subjects) or None,
            "Why": a.reason,
        }
        for a in activities
    ]
    ids = [a.change or f"{a.at} {a.author} {a.action} {a.reason}" for a in activities]
    with left:
        picked = ticks("activity").table(
            rows, ids, selection_mode="single-row", height=500, placeholder=""
        )
    if len(activities) == _ROWS:
        left.caption(f"The latest {_ROWS:,} changes. A unit's own history is complete.")
    with right.container(height=500, border=False):
        _detail(activities[picked[0] if picked else 0])


def _detail(activity: Activity) -> None:
    bank = current_bank()
    st.write(f"**{md(activity.action.capitalize())}** by {md(activity.author)}")
    if activity.change:
        own = activity.author == author()
        st.button(
            "Undo this change" if own else f"Undo this change by {md(activity.author)}",
            about("undo-change", activity.change),
            on_click=attempting("Put back", lambda: curation().undo(activity.change)),
        )
    heads = bank.lookup.heads()
    for subject in activity.subjects[:_LINKS]:
        if subject in heads:
            unit_link(subject, heads[subject].task)
        elif run := bank.trajectories.summaries().get(subject):
            trajectory_link(subject, run.task)
        else:
            st.text(f"{subject} (purged)")
    if len(activity.subjects) > _LINKS:
        st.caption(f"… and {counted(len(activity.subjects) - _LINKS, 'other')}")
