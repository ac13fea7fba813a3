"""Proposed versions, corrections, merges and links: beside their unit, and all in one view."""

from collections import Counter
from collections.abc import Sequence

import streamlit as st

from legomem_core.bank.curation.decisions import Change
from legomem_core.bank.curation.organising import organise
from legomem_core.bank.review.entries import TURNS
from legomem_core.records.stored.amendment import Amendment
from legomem_core.records.strings import counted
from legomem_core.records.unit import kind_of
from legomem_core.ui.colours import WARNING, chip
from legomem_core.ui.guards.presses import about
from legomem_core.ui.jobs import find_job, start_job, watch_job
from legomem_core.ui.review.edit.related import links_html, unit_anchor
from legomem_core.ui.review.review_state import desk
from legomem_core.ui.review.unit_history import accept_proposals, proposal
from legomem_core.ui.safe import esc, md
from legomem_core.ui.session import curation, current_bank
from legomem_core.ui.undo import attempting, last_report, undo_button
from legomem_core.ui.views.diff_view import diff_html
from legomem_core.ui.views.evidence_view import offer_test
from legomem_core.ui.widgets import bind_field

_JOB = "organise"
_AT_ONCE = 10
_NAMES = {
    "version": "New versions",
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
            help="Looks for units to merge, and for keywords and links to add. It only proposes.",
            disabled=bool(job and job.running),
            on_click=start,
        )
        undo_button(shortcut="U")
        st.caption(md(last_report()) or "No unit changes until you accept a proposal.")
    waiting, versions = bank.amendments.waiting(), bank.proposals.waiting()
    job = watch_job(_JOB)
    if not waiting and not versions:
        nothing = "The last pass found nothing more. " if job and job.result is not None else ""
        st.info(
            f"No proposal is waiting. {nothing}Organising proposes merges, keywords and links."
            " A correction is proposed from a failed run, in Compare."
        )
        return
    _waiting(waiting, sorted(versions, key=lambda unit_id: TURNS[kind_of(unit_id)]))


def _waiting(amendments: Sequence[Amendment], versions: list[str]) -> None:
    bank = current_bank()
    counts = Counter(["version"] * len(versions) + [a.kind for a in amendments])
    here, kinds = desk(), [kind for kind in _NAMES if counts[kind]]
    here.proposals = kind = here.proposals if here.proposals in kinds else kinds[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.radio(
            "Kind",
            kinds,
            format_func=lambda kind: f"{_NAMES[kind]} ({counts[kind]:,})",
            horizontal=True,
            label_visibility="collapsed",
            **bind_field(here, "proposals"),
        )
        own, every = [a for a in amendments if a.kind == kind], f" all {counts[kind]:,}"
        if own:
            _decisions(own, every, f"all-{kind}")
        else:
            accept_proposals(versions, f"Accept{every}", "all-versions")
            st.button(
                f"Discard{every}",
                about("discard", versions),
                on_click=bank.proposals.discard,
                args=tuple(versions),
            )
    for unit_id in [] if own else versions[:_AT_ONCE]:
        proposal(bank.lookup.head(unit_id), unit_anchor(unit_id))
    for amendment in own[:_AT_ONCE]:
        _card(amendment, unit_anchor(amendment.unit))
    if (rest := counts[kind] - _AT_ONCE) > 0:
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

    st.button(
        f"Accept{which}", about(f"accept-{key}", ids, seen), on_click=attempting("Updated", accept)
    )
    st.button(
        f"Discard{which}", about(f"discard-{key}", ids), on_click=attempting("Discarded", discard)
    )
