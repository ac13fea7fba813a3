"""The queue: one unit in focus, beside its source."""

import streamlit as st

from legomem_core.bank.editing.editing import blank_unit
from legomem_core.bank.queries.shown_sources import with_shown_sources
from legomem_core.bank.review.entries import TURNS, Entries, Entry, Selection
from legomem_core.bank.review.review_queue import stood_for, without_flags
from legomem_core.records.flag import KINDS
from legomem_core.records.strings import counted, one_line
from legomem_core.ui.checked import inspection
from legomem_core.ui.distil_button import distil_status, is_distilling
from legomem_core.ui.jobs import watch_job
from legomem_core.ui.links import page_link
from legomem_core.ui.review.ahead import send_ahead
from legomem_core.ui.review.beside.side_pane import side_pane
from legomem_core.ui.review.bulk import approve_dialog, fix_label, flag_dialog
from legomem_core.ui.review.consequences import consequence_html
from legomem_core.ui.review.decision_keys import EXTRACT_AGAIN, actions, review_undo
from legomem_core.ui.review.edit.advice_form import rule_dialog
from legomem_core.ui.review.edit.draft import drafts, start_draft
from legomem_core.ui.review.edit.editor import editor, editor_actions
from legomem_core.ui.review.edit.related import links_html
from legomem_core.ui.review.flags import flag_list
from legomem_core.ui.review.proposals_view import amendments_of
from legomem_core.ui.review.review_state import desk, distil_here, put_in_address
from legomem_core.ui.review.unit_filters import filter_summary, filter_widgets
from legomem_core.ui.review.unit_history import proposal
from legomem_core.ui.review.whole_bank.common_findings import findings_popover, open_findings
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank
from legomem_core.ui.undo import last_report
from legomem_core.ui.views.evidence_view import propose_retiring
from legomem_core.ui.views.unit_view import task_html, unit_html

_WIDESPREAD = 5
_ABOUT_FLAGS = "A flag is a doubt that an automatic check has raised, such as a value from nowhere."


def queue_view(entries: Entries) -> None:
    here, queue = desk(), desk().queue
    if here.awaits_skills and not is_distilling() and queue.focus not in drafts():
        # The checks may have been read before the skills were stored.
        here.show("")
        st.rerun()
    selected = queue.filter.select(entries)
    unsaved = drafts().get(queue.focus) if queue.focus not in entries else None
    if queue.focus not in entries and queue.focus and here.linked == queue.focus:
        _gone(queue.focus)
        return
    entry = None if unsaved and not unsaved.base else queue.current(selected)
    here.linked = entry.head.unit_id if entry else ""
    if here.beside_unit != here.linked:
        here.beside, here.beside_unit = "", here.linked
    put_in_address()
    _toolbar(entries, selected)
    if entry:
        _focus(entry, entries, selected)
    elif unsaved and not unsaved.base:
        editor_actions(unsaved, None, skip=desk().queue.move_on)
        with st.container(key="pane-unit", height=460, width=760):
            editor(unsaved)
    else:
        _empty(bool(entries))


def _gone(unit_id: str) -> None:
    """The address names a unit that is not there, so no key may decide another in its place."""
    drafts().pop(unit_id, None)
    st.warning(
        f"This bank has no unit {md(one_line(unit_id, 60))}. It was purged, or the link is to "
        "another bank.",
        icon=":material/link_off:",
    )
    st.button("Go to the queue", type="primary", on_click=desk().show, args=("",))


def _toolbar(entries: Entries, selected: Selection) -> None:
    queue, clean, findings = desk().queue, without_flags(selected), open_findings(entries)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _progress(entries, len(selected))
        label = md(one_line(f"Filter: {filter_summary(queue.filter)}", 40))
        if (filters := st.popover(label, key="filter", on_change="rerun")).open:
            with filters:
                filter_widgets(queue.filter, "queue", lambda: desk().show(""))
        findings_popover(findings, entries)
        _widespread_fix(selected)
        label = f"Approve all without flags ({len(clean):,})"
        if st.button(label, "clean", disabled=not clean, help=_ABOUT_FLAGS):
            approve_dialog(clean)
        distil_here("distil")
        chosen = st.menu_button("Write", ["A unit", "A rule"], key="write")
    if chosen == "A rule":
        rule_dialog()
    elif chosen:
        _write()
        st.rerun()
    # One container whatever it holds, or the panes would be drawn anew when a report comes.
    with st.container(key="review-notice"):
        distil_status("distil")
        alike = sum(len(found.units) for found in findings if found.kind == "near-duplicate")
        fresh = alike >= _WIDESPREAD and not is_distilling()
        if fresh and not entries.census.count(["skill"]):
            st.caption(
                f"**Distil first.** {alike:,} units are near-duplicates, and one skill can take "
                "the place of each group."
            )


def _progress(entries: Entries, in_queue: int) -> None:
    census = entries.census
    covered = int(census.covered.sum())
    due = len(entries) - covered
    decided = due - int((census.having(statuses=["pending"]) & ~census.covered).sum())
    parts = [
        f"**{in_queue:,} in the queue**",
        f"{decided:,} of {due:,} decided",
        f"{covered:,} covered by skills" if covered else "",
        md(last_report()),
    ]
    st.progress(decided / due if due else 0.0, " · ".join(filter(None, parts)))


def _widespread_fix(selected: Selection) -> None:
    """Offer first what would otherwise be the same decision on unit after unit."""
    for kind, units in selected.by_flag().most_common():
        if kind != "personal-data" and units >= _WIDESPREAD and (fix := fix_label(kind, selected)):
            if st.button(
                f"{md(fix)} ({units:,})", "widespread", help=KINDS[kind], icon=":material/build:"
            ):
                flag_dialog(kind, selected)
            return


def _write() -> None:
    begun = [draft.unit for draft in drafts().values() if not draft.base]
    unit = begun[0] if begun else blank_unit()
    if not begun:
        start_draft(unit, None)
    desk().show(unit.id)


def _focus(entry: Entry, entries: Entries, selected: Selection) -> None:
    head, checker, draft = entry.head, inspection(), drafts().get(entry.head.unit_id)
    unit, flags = head.unit, checker.flags(head.unit_id)
    bank = current_bank()
    stands_for = stood_for(entries, [unit.id])
    group = entries.named(checker.duplicates(unit.id)).only(~entries.census.covered)
    sources = bank.trajectories.get_many(head.sources) if unit.kind == "run" else []
    if draft:
        editor_actions(draft, head, skip=desk().queue.move_on)
    else:
        actions(head)
    left, right = st.container(key="panes").columns([11, 9])
    with left.container(key=f"pane-unit-{unit.id}", height=460, gap="xsmall"):
        if draft:
            editor(draft)
        else:
            quotes = [quote for flag in flags for quote in flag.quotes]
            st.html(task_html(unit, quotes) + consequence_html(unit, stands_for))
            watch_job(EXTRACT_AGAIN)
            propose_retiring(unit)
            proposal(head)
            amendments_of(unit.id)
            flag_list(head, flags, sources, selected)
            shown = with_shown_sources(bank, unit)
            if body := unit_html(shown, flags, task=False, sourced=True) + links_html(unit):
                st.html(body)
    with right.container(key=f"pane-source-{unit.id}", height=460, gap="xsmall"):
        side_pane(head, unit, flags, sources, group)
    upcoming = None if draft else desk().queue.look_ahead(selected)
    # Whether one of a skill's own units comes next depends on the decision.
    if upcoming and upcoming.head.unit_id not in stands_for:
        send_ahead(upcoming)


def _empty(has_units: bool) -> None:
    if not has_units:
        st.info("This bank has no units yet. Import a log and press Distil, or write a unit.")
        page_link("trajectories", "Go to Trajectories", ":material/timeline:")
        return
    review_undo()
    bank = current_bank()
    census = bank.lookup.census()
    kinds = census.by_kind(census.having(statuses=["approved"]) & ~census.covered)
    given = [counted(kinds[k], "unit" if k == "run" else k) for k in TURNS if kinds[k]]
    chosen = md(filter_summary(desk().queue.filter))
    st.success(
        f"The queue is empty: nothing is left under the filter ({chosen}). "
        f"Approved for agents: {', '.join(given) or 'nothing'}."
    )
    if waiting := len(bank.proposals.waiting()) + len(bank.amendments.waiting()):
        st.button(
            f"See {counted(waiting, 'proposal')}",
            on_click=setattr,
            args=(desk(), "view", "Proposals"),
        )
    page_link("overview", "Next: see whether it helps", ":material/arrow_forward:")
    page_link("retrieval", "See what a task retrieves", ":material/search:")
