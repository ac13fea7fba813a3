"""A unit's revisions, and a proposal for its next."""

import streamlit as st

from legomem_core.bank.curation.decisions import Change
from legomem_core.records.errors import StaleEditError
from legomem_core.records.revision import Revision
from legomem_core.records.strings import counted
from legomem_core.ui.guards.presses import about
from legomem_core.ui.safe import esc
from legomem_core.ui.session import curation, current_bank
from legomem_core.ui.undo import attempt, attempting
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
                st.button(
                    f"Revert to {revision.n}",
                    about("revert", head.id, revision.n),
                    on_click=_revert,
                    args=(head, revision.n),
                )
        if revision.n > 1:
            st.html(diff_html(revisions[revision.n - 2].unit, revision.unit))


def proposal(head: Revision, title_html: str = "") -> None:
    bank, unit = current_bank(), head.unit
    proposed = bank.proposals.of(unit)
    if proposed is None:
        return

    def require_as_shown() -> None:
        if bank.proposals.of(unit) not in (proposed, None):
            raise StaleEditError("The proposal was replaced meanwhile, so nothing was done.")

    def accept() -> Change:
        require_as_shown()
        return bank.proposals.accept(curation(), unit.id, {unit.id: head.id})

    def discard() -> Change:
        require_as_shown()
        bank.proposals.discard(unit.id)
        return Change()

    new = len(set(proposed.sources) - set(unit.sources))
    what = f"{counted(new, 'new run')} would extend it." if new else "Another version is proposed."
    with st.container(border=True, gap="xsmall"):
        st.html(f"<div>{title_html}</div><b>{what}</b> Nothing changes until you accept it.")
        with st.container(horizontal=True):
            for label, act in (("Accept proposal", accept), ("Discard proposal", discard)):
                st.button(
                    label, about(label, head.id, proposed), on_click=attempting("Updated", act)
                )
            offer_test(proposed, "Test the proposal")
        st.html(diff_html(unit, proposed))


def accept_proposals(unit_ids: list[str], label: str, key: str) -> None:
    """A button that accepts them as one change."""
    bank = current_bank()
    heads = bank.lookup.heads()
    seen = {unit_id: heads[unit_id].id for unit_id in unit_ids}
    accept = attempting("Updated", lambda: bank.proposals.accept_many(curation(), unit_ids, seen))
    st.button(label, about(f"accept-{key}", seen), on_click=accept)


def _revert(head: Revision, n: int) -> None:
    attempt("Reverted", lambda: curation().revert(head.unit_id, n, seen={head.unit_id: head.id}))
