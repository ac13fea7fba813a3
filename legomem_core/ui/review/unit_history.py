"""A unit's revisions, and a proposal for its next."""

import streamlit as st

from legomem_core.records.revision import Revision
from legomem_core.ui.safe import esc
from legomem_core.ui.session import curation, current_bank
from legomem_core.ui.undo import attempt
from legomem_core.ui.views.diff_view import diff_html
from legomem_core.ui.views.evidence_view import offer_test

_AT_ONCE = 20


def history(head: Revision) -> None:
    revisions = current_bank().history(head.unit_id)
    newest = len(revisions)
    if newest > _AT_ONCE:
        newest = st.number_input("Show revisions up to", 1, newest, newest, _AT_ONCE)
    for revision in reversed(revisions[max(0, newest - _AT_ONCE) : newest]):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(
                f"<b>Revision {revision.n}: {esc(revision.action)}</b> by {esc(revision.author)} "
                f'<span class="lm-quiet">{revision.at:%Y-%m-%d %H:%M} UTC</span>'
                f'<div class="lm-text"><i>{esc(revision.reason)}</i></div>'
            )
            if revision.body != head.body:
                st.button(f"Revert to {revision.n}", on_click=_revert, args=(head, revision.n))
        if revision.n > 1:
            st.html(diff_html(revisions[revision.n - 2].unit, revision.unit))


def proposal(head: Revision) -> None:
    bank, unit = current_bank(), head.unit
    proposed = bank.proposals.of(unit)
    if proposed is None:
        return

    def accept() -> None:
        seen = {head.unit_id: head.id}
        attempt("Replaced", lambda: bank.proposals.accept(curation(), unit.id, seen))

    with st.container(border=True):
        st.write("**Another version is proposed.** Nothing changes until you accept it.")
        with st.container(horizontal=True):
            st.button("Accept proposal", on_click=accept)
            st.button("Discard proposal", on_click=bank.proposals.discard, args=(unit.id,))
            offer_test(proposed, "Test the proposal")
        st.html(diff_html(unit, proposed))


def _revert(head: Revision, n: int) -> None:
    attempt("Reverted", lambda: curation().revert(head.unit_id, n, seen={head.unit_id: head.id}))
