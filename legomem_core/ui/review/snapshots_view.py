"""Taking snapshots, and comparing two."""

import streamlit as st

from legomem_core.bank.curation import snapshots
from legomem_core.records.revision import Revision
from legomem_core.records.strings import counted
from legomem_core.ui.guards.freshness import result_of
from legomem_core.ui.links import unit_link
from legomem_core.ui.review.review_state import desk
from legomem_core.ui.session import author, current_bank
from legomem_core.ui.views.diff_view import diff_html
from legomem_core.ui.widgets import bind

_LISTED = 50
_NOW = "(now)"


def snapshots_view() -> None:
    bank = current_bank()
    left, right = st.columns([2, 3], gap="medium")
    with left:
        st.caption(
            "A snapshot keeps the approved units as they are now, under a name. Later you can see "
            "what has changed, or give an agent that memory again."
        )
        with st.form("snapshot", clear_on_submit=True):
            name = st.text_input("Name of the snapshot")
            if st.form_submit_button("Take snapshot", type="primary"):
                bank.snapshots.take(name, author())
        taken = bank.snapshots.all()
        if not taken:
            return
        st.dataframe(
            [
                {"Name": s.name, "Units": len(s.revisions), "By": s.author, "On": s.at.date()}
                for s in taken
            ]
        )
    with right:
        _comparison([snapshot.name for snapshot in taken])


def _comparison(names: list[str]) -> None:
    bank, here = current_bank(), desk()
    state, chosen = bank.lookup.state(), []

    def side(which: str, default: str) -> list[Revision]:
        asked = here.snapshots.get(which)
        name = asked if asked in names else "" if asked == _NOW else default
        st.selectbox(
            which.capitalize(),
            [*names, ""],
            format_func=lambda name: name or "The approved units now",
            **bind(f"snapshot-{which}", name, lambda n: here.snapshots.update({which: n or _NOW})),
        )
        chosen.append(name)
        return bank.snapshots.revisions(name)

    with st.container(horizontal=True):
        diff = snapshots.compare_snapshots(side("from", names[-1]), side("to", ""))
    if "" in chosen:
        result_of("Compared", state)
    counts = len(diff.added), len(diff.removed), len(diff.changed)
    st.write("**{:,} added, {:,} removed, {:,} changed**".format(*counts))
    with st.container(height=400, border=False):
        for before, after in diff.changed[:_LISTED]:
            unit_link(after.unit_id, f"Changed: {after.task}")
            st.html(diff_html(before.unit, after.unit))
        for word, revisions in (("Added", diff.added), ("Removed", diff.removed)):
            for revision in revisions[:_LISTED]:
                unit_link(revision.unit_id, f"{word}: {revision.task}")
        if max(counts) > _LISTED:
            st.caption(f"The first {counted(_LISTED, 'unit')} of each kind are listed.")
