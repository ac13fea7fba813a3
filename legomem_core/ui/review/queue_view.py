"""The queue: one unit in focus, beside its source."""

from collections.abc import Mapping, Sequence

import streamlit as st

from legomem_core.bank.curation.editing import blank_unit
from legomem_core.bank.curation.inspection import Entry
from legomem_core.bank.curation.review_queue import units_by_flag
from legomem_core.records.flag import KINDS
from legomem_core.records.strings import counted, one_line
from legomem_core.ui.checked import inspection
from legomem_core.ui.jobs import watch_job
from legomem_core.ui.links import page_link
from legomem_core.ui.review.ahead import send_ahead
from legomem_core.ui.review.beside import beside
from legomem_core.ui.review.bulk import approve_dialog, fix_label, flag_dialog
from legomem_core.ui.review.decision_keys import EXTRACT_AGAIN, actions, review_undo
from legomem_core.ui.review.edit.draft import drafts, start_draft
from legomem_core.ui.review.edit.editor import editor, editor_actions
from legomem_core.ui.review.edit.related import links_html
from legomem_core.ui.review.flags import flag_list
from legomem_core.ui.review.proposals_view import amendments_of
from legomem_core.ui.review.review_state import desk, put_in_address
from legomem_core.ui.review.unit_filters import filter_summary, filter_widgets
from legomem_core.ui.review.unit_history import proposal
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank
from legomem_core.ui.undo import last_done
from legomem_core.ui.views.evidence_view import propose_retiring
from legomem_core.ui.views.unit_view import task_html, unit_html

_WIDESPREAD = 5


def queue_view(entries: Mapping[str, Entry]) -> None:
    queue = desk().queue
    selected = queue.filter.select(entries.values())
    unsaved = drafts().get(queue.focus) if queue.focus not in entries else None
    entry = None if unsaved and not unsaved.base else queue.current(entries, selected)
    put_in_address(entry.head.unit_id if entry else "")
    _toolbar(entries, selected)
    if entry:
        _focus(entry, entries, selected)
    elif unsaved and not unsaved.base:
        editor_actions(unsaved, None, skip=desk().queue.move_on)
        with st.container(key="pane-unit", height=460, width=760):
            editor(unsaved, None)
    else:
        _empty(bool(entries))


def _toolbar(entries: Mapping[str, Entry], selected: Sequence[Entry]) -> None:
    queue, done = desk().queue, last_done()
    pending = [entry.head.status for entry in entries.values()].count("pending")
    clean = [entry for entry in selected if not entry.flags and entry.head.status == "pending"]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.progress(
            1 - pending / len(entries) if entries else 0.0,
            f"**{len(selected):,} in the queue** · {len(entries) - pending:,} of {len(entries):,} "
            f"decided{f' · {done.label}' if done else ''}",
        )
        label = md(one_line(f"Filter: {filter_summary(queue.filter)}", 40))
        if (filters := st.popover(label, key="filter", on_change="rerun")).open:
            with filters:
                filter_widgets(queue.filter, "queue", lambda: desk().show(""))
        _widespread_fix(selected)
        if st.button(f"Approve all without flags ({len(clean):,})", "clean", disabled=not clean):
            approve_dialog(clean)
        st.button("Write a unit", on_click=_write)


def _widespread_fix(selected: Sequence[Entry]) -> None:
    """Offer first what would otherwise be the same decision on unit after unit."""
    for kind, units in units_by_flag(selected).most_common():
        if units >= _WIDESPREAD and (fix := fix_label(kind, selected)):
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


def _focus(entry: Entry, entries: Mapping[str, Entry], selected: Sequence[Entry]) -> None:
    head, checker, draft = entry.head, inspection(), drafts().get(entry.head.unit_id)
    unit, flags = head.unit, checker.flags(head.unit_id)
    group = [entries[other] for other in checker.duplicates(unit.id) if other in entries]
    sources = current_bank().trajectories.get_many(head.sources)
    if draft:
        editor_actions(draft, head, skip=desk().queue.move_on)
    else:
        actions(head, group)
    left, right = st.container(key="panes").columns([11, 9])
    with left.container(key=f"pane-unit-{unit.id}", height=460, gap="xsmall"):
        if draft:
            editor(draft, head)
        else:
            st.html(task_html(unit, [quote for flag in flags for quote in flag.quotes]))
            watch_job(EXTRACT_AGAIN)
            propose_retiring(unit)
            proposal(head)
            amendments_of(unit.id)
            flag_list(head, flags, sources, selected)
            st.html(unit_html(unit, flags, task=False) + links_html(unit))
    with right.container(key=f"pane-source-{unit.id}", height=460, gap="xsmall"):
        beside(head, flags, sources, group)
    if not draft and (upcoming := desk().queue.look_ahead(selected)):
        send_ahead(upcoming)


def _empty(has_units: bool) -> None:
    if not has_units:
        st.info("This bank has no units yet. Import a log and extract its successes, or write one.")
        page_link("trajectories", "Go to Trajectories", ":material/timeline:")
        return
    review_undo()
    approved = [head.status for head in current_bank().lookup.heads().values()].count("approved")
    chosen = md(filter_summary(desk().queue.filter))
    st.success(
        f"The queue is empty: nothing is left under the filter ({chosen}). "
        f"Agents can be given {counted(approved, 'approved unit')}."
    )
    page_link("retrieval", "See what a task retrieves", ":material/search:")
