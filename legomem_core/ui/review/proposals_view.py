"""Proposed corrections, merges and links: beside their unit, and all in one view."""

from collections.abc import Sequence

import streamlit as st

from legomem_core.bank.curation.decisions import Change
from legomem_core.bank.curation.organising import organise
from legomem_core.records.stored.amendment import Amendment, AmendmentKind
from legomem_core.records.strings import counted
from legomem_core.ui.colours import WARNING, chip
from legomem_core.ui.jobs import find_job, start_job, watch_job
from legomem_core.ui.review.edit.related import links_html, unit_anchor
from legomem_core.ui.safe import esc
from legomem_core.ui.session import curation, current_bank
from legomem_core.ui.undo import attempting, last_done, undo_button
from legomem_core.ui.views.diff_view import diff_html
from legomem_core.ui.views.evidence_view import offer_test

_JOB = "organise"
_AT_ONCE = 10
_NAMES: dict[AmendmentKind, str] = {
    "correction": "Corrections",
    "merge": "Merges",
    "links": "Keywords and links",
}


def amendments_of(unit_id: str) -> None:
    for amendment in current_bank().amendments.waiting(unit_id):
        _card(amendment, "")


def proposals_view() -> None:
    bank, job = current_bank(), find_job(_JOB)

    def start() -> None:
        start_job(_JOB, "Organising", lambda job: len(organise(bank, job.progress)))

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Organise the bank",
            type="primary",
            disabled=bool(job and job.running),
            on_click=start,
        )
        undo_button(shortcut="U")
        done = last_done()
        st.caption(done.label if done else "No unit changes until you accept a proposal.")
    waiting = bank.amendments.waiting()
    job = watch_job(_JOB)
    kinds = {kind: own for kind in _NAMES if (own := [a for a in waiting if a.kind == kind])}
    if not kinds:
        nothing = "The last pass found nothing more. " if job and job.result is not None else ""
        st.info(
            f"No proposal is waiting. {nothing}Organising proposes merges, keywords and links."
            " A correction is proposed from a failed run, in Compare."
        )
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = st.radio(
            "Kind",
            list(kinds),
            format_func=lambda kind: f"{_NAMES[kind]} ({len(kinds[kind]):,})",
            horizontal=True,
            label_visibility="collapsed",
        )
        _decisions(kinds[kind], f" all {len(kinds[kind]):,}", f"all-{kind}")
    for amendment in kinds[kind][:_AT_ONCE]:
        _card(amendment, unit_anchor(amendment.unit))
    if (rest := len(kinds[kind]) - _AT_ONCE) > 0:
        st.caption(f"And {counted(rest, 'other')}, which follow as you decide these.")


def _card(amendment: Amendment, title_html: str) -> None:
    bank = current_bank()
    before, (after, *absorbed) = (
        bank.lookup.head(amendment.unit).unit,
        bank.amendments.applied(amendment),
    )
    # Links and sources are ids in a diff; they are shown by their tasks instead.
    new_links = [link for link in after.links if link not in before.links]
    rest = after.model_copy(update={"links": before.links, "sources": before.sources})
    binned = "".join(f"<div>{chip('to the bin')} {unit_anchor(u.id)}</div>" for u in absorbed)
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(
                f"{chip(f'proposed: {amendment.kind}', WARNING)} {title_html}"
                f'<div class="lm-quiet lm-text">{esc(amendment.reason)}</div>'
            )
            _decisions([amendment], "", amendment.id)
            if amendment.kind == "correction":
                offer_test(after, "Test it", amendment.id)
        changes = "" if rest == before else diff_html(before, rest)
        changes += links_html(after.model_copy(update={"links": new_links})) + binned
        st.html(changes or '<div class="lm-quiet">It would change nothing any more.</div>')


def _decisions(chosen: Sequence[Amendment], which: str, key: str) -> None:
    bank, ids = current_bank(), [amendment.id for amendment in chosen]
    heads = bank.lookup.heads()
    seen = {i: heads[i].id for a in chosen for i in (a.unit, *a.absorbs) if i in heads}

    def accept() -> Change:
        return bank.amendments.accept(curation(), ids, seen)

    def discard() -> Change:
        bank.amendments.discard(ids)
        return Change()

    st.button(f"Accept{which}", f"accept-{key}", on_click=attempting("Changed", accept))
    st.button(f"Discard{which}", f"discard-{key}", on_click=attempting("Discarded", discard))
