"""The decisions on the unit in focus, a key each.

Every button's key holds the revision on show, so a second, quick press cannot reach a unit that
the curator has not yet seen.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from legomem_core.bank.curation import flag_fixes
from legomem_core.bank.curation.decisions import Change
from legomem_core.bank.intake.extraction import Curator
from legomem_core.records.revision import Revision
from legomem_core.records.unit import Status
from legomem_core.ui.guards.presses import about
from legomem_core.ui.jobs import start_job
from legomem_core.ui.review.edit.draft import start_draft
from legomem_core.ui.review.review_state import desk
from legomem_core.ui.session import curation, current_bank
from legomem_core.ui.undo import Done, attempt, undo_button
from legomem_core.ui.views.purge_dialog import purge_dialog

EXTRACT_AGAIN = "extract-again"


def actions(head: Revision) -> None:
    queue, curator, reason_key = desk().queue, curation(), f"reason-{head.unit_id}"
    seen = {head.unit_id: head.id}

    button = partial(decision_button, head)

    def then_next(label: str, change: Callable[[], Change]) -> None:
        if attempt(label, change):
            queue.move_on()

    def decide(status: Status) -> Callable[[], object]:
        def change() -> Change:
            reason = st.session_state.get(reason_key, "")
            return curator.decide([head.unit_id], status, reason=reason, seen=seen)

        if status == "pending":
            return lambda: attempt("Returned {} to pending", change)
        return lambda: then_next(status.capitalize(), change)

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        # On a unit that is decided already, the same key confirms it and moves on.
        approve = "Keep approved" if head.status == "approved" else "Approve"
        main = "primary" if head.status == "pending" else "secondary"
        button(approve, decide("approved"), "A", type=main)
        button("Keep rejected" if head.status == "rejected" else "Reject", decide("rejected"), "X")
        if head.status != "pending":
            back = "Restore" if head.status == "deleted" else "To pending"
            button(back, decide("pending"), None, help="Puts it back among the units to review.")
        button("Skip", queue.move_on, "S")
        button("Edit", lambda: start_draft(head.unit, head), "E")
        review_undo()
        if (more := st.popover("More", key=f"more-{head.id}", on_change="rerun")).open:
            with more:
                button("Delete", decide("deleted"), None, help="Moves the unit to the bin.")
                _rare_actions(head)
        st.text_input(
            "Reason", key=reason_key, placeholder="Reason (optional)", label_visibility="collapsed"
        )


def decision_button(
    head: Revision,
    label: str,
    act: Callable[[], object],
    key: str | None,
    *others: str,
    **options: Any,
) -> None:
    """`others` are the revisions of further units that it decides."""
    queue = desk().queue

    def once() -> None:
        if queue.focus == head.unit_id:
            act()

    st.button(label, about(label, head.id, others), on_click=once, shortcut=key, **options)


def review_undo() -> None:
    here = desk()

    def look_again(done: Done) -> None:
        if done.units and here.queue.focus not in done.units:
            here.queue.focus = done.units[0]

    undo_button(shortcut="U", then=look_again)


def _rare_actions(head: Revision) -> None:
    bank, seen = current_bank(), {head.unit_id: head.id}

    def mask() -> None:
        units = flag_fixes.masked(bank, [head.unit])
        attempt("Masked", lambda: curation().save(units, "mask", seen=seen))

    def extract_again(curator: Curator) -> None:
        start_job(
            EXTRACT_AGAIN,
            "Extracting again",
            lambda job: bank.proposals.extract_again(head.unit_id, curator),
        )

    st.button("Mask personal data", about("mask", head.id), on_click=mask)
    if head.sources and head.kind == "run":
        st.button("Extract again by rules", on_click=extract_again, args=("rules",))
        st.button("Extract again with the chat model", on_click=extract_again, args=("llm",))
    if st.button("Purge…", help="Destroys it for good. Shows first what would go with it."):
        purge_dialog([head.unit_id], partial(desk().show, ""))
