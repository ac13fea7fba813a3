"""Editing and rejecting a unit from its row."""

import streamlit as st

from legomem_core.records.recall import Hit
from legomem_core.ui.retrieval.retrieval_state import Lens
from legomem_core.ui.review.edit.draft import WHOLE, drafts, start_draft
from legomem_core.ui.review.edit.editor import editor, editor_actions
from legomem_core.ui.session import curation, current_bank
from legomem_core.ui.undo import attempt, show_refusal


def row_actions(lens: Lens, key: str, hit: Hit) -> None:
    whole = hit.id == hit.unit
    with st.container(width=24, gap=None):
        st.button(
            ":material/edit:",
            f"lens-edit-{key}",
            help="Edit this unit",
            type="tertiary",
            on_click=_start_editing,
            args=(lens, hit),
        )
        st.button(
            ":material/block:",
            f"lens-reject-{key}",
            help="Reject this unit, with its subtasks" if whole else "Reject this subtask alone",
            type="tertiary",
            on_click=_reject,
            args=(hit,),
        )


def _reject(hit: Hit) -> None:
    label = "Rejected" if hit.id == hit.unit else "Rejected a subtask of"
    seen = {hit.unit: hit.revision}
    if attempt(label, lambda: curation().decide([hit.id], "rejected", seen=seen)):
        st.toast("Rejected. Undo is at the bottom right.", icon=":material/block:")
    else:
        st.toast("Not rejected: the unit has changed since it was shown.")


def _start_editing(lens: Lens, hit: Hit) -> None:
    """The draft is the Review page's too, so one that was begun there goes on here."""
    head, draft = current_bank().lookup.heads().get(hit.unit), drafts().get(hit.unit)
    if head is None:  # purged since it was shown
        return
    if draft is None or not draft.is_changed:
        start_draft(head.unit, head)
    draft = drafts()[hit.unit]
    draft.part = next((n for n, s in enumerate(draft.unit.subtasks) if s.id == hit.id), WHOLE)
    lens.editing = hit.unit


def edit_dialog(lens: Lens) -> None:
    def close() -> None:
        lens.editing = ""

    if lens.editing in drafts() and lens.editing in current_bank().lookup.heads():
        st.dialog("Edit the unit", width="large", on_dismiss=close)(_edit)(lens.editing)
    else:
        close()


def _edit(unit_id: str) -> None:
    draft, head = drafts().get(unit_id), current_bank().lookup.heads().get(unit_id)
    if draft is None or head is None:
        st.rerun()
    editor_actions(draft, head)
    show_refusal()
    editor(draft)
