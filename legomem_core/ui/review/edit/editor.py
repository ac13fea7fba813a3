"""The form for a unit: its own fields, and saving."""

from collections.abc import Callable
from typing import get_args

import streamlit as st

from legomem_core.bank.editing import editing
from legomem_core.records.revision import Revision
from legomem_core.records.strings import one_line
from legomem_core.records.unit import Authority, MemoryType, Unit
from legomem_core.ui.guards.unsaved import UNSAVED
from legomem_core.ui.review.edit.advice_form import advice_form
from legomem_core.ui.review.edit.conflicts import conflict_panel
from legomem_core.ui.review.edit.draft import WHOLE, Draft, drafts
from legomem_core.ui.review.edit.related import links_form
from legomem_core.ui.review.edit.skill_form import skill_form
from legomem_core.ui.review.edit.subtask_form import subtask_form
from legomem_core.ui.safe import md
from legomem_core.ui.session import curation, current_bank
from legomem_core.ui.undo import attempt
from legomem_core.ui.views.evidence_view import offer_test
from legomem_core.ui.views.unit_view import ENDINGS


def editor_actions(
    draft: Draft, head: Revision | None, skip: Callable[[], None] | None = None
) -> None:
    key = f"{draft.layout}-reason"
    st.session_state.setdefault(key, draft.reason)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Save", type="primary", on_click=_save, args=(draft,), disabled=_overtaken(draft, head)
        )
        st.button("Discard draft", on_click=draft.discard)
        if skip:
            st.button("Finish later", on_click=skip)
        if head:
            offer_test(editing.with_plan_in_step(head.unit, draft.unit), "Test this edit")
        st.text_input(
            "Why this edit",
            key=key,
            placeholder="Why this edit (optional)",
            label_visibility="collapsed",
            on_change=draft.while_shown(key, lambda why: setattr(draft, "reason", why)),
            width=320,
        )
        mark = UNSAVED * draft.is_changed  # in a dialog, the rest of the page is not drawn anew
        st.html(f'<div class="lm-quiet">The draft is kept while you look around.{mark}</div>')
    with st.container():
        if head and draft.base and _overtaken(draft, head):
            conflict_panel(draft, draft.base, head)


def editor(draft: Draft) -> None:
    with st.container(key="draft-form", gap="xsmall"):
        _form(draft)


def _form(draft: Draft) -> None:
    if draft.unit.kind == "run":
        _run_form(draft)
    elif draft.unit.kind == "skill":
        skill_form(draft)
        draft.own_field(st.text_area, "Reflections", "reflections", height="content")
        with st.expander("Plan, scope, tags and notes"):
            _plan_field(draft)
            _filing_fields(draft)
    else:
        advice_form(draft)
        with st.expander("Scope, tags and notes"):
            _filing_fields(draft)


def _run_form(draft: Draft) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _part_button(draft, WHOLE, "Task and plan")
        for place, subtask in enumerate(draft.unit.subtasks):
            _part_button(draft, place, f"{place + 1} · {one_line(subtask.agent, 16) or 'new'}")
        draft.button(
            "Add subtask",
            "add",
            editing.add_subtask,
            part=len(draft.unit.subtasks),
            icon=":material/add:",
            type="tertiary",
        )
    if draft.part == WHOLE:
        _unit_form(draft)
    else:
        subtask_form(draft, draft.part)


def _part_button(draft: Draft, part: int, label: str) -> None:
    st.button(
        md(label),
        key=f"part-{part}",
        type="primary" if part == draft.part else "secondary",
        on_click=lambda: setattr(draft, "part", part),
    )


def _unit_form(draft: Draft) -> None:
    draft.own_field(st.text_area, "Task", "task", height="content")
    _plan_field(draft)
    draft.own_field(
        st.selectbox, "How it ended", "resolution", options=list(ENDINGS), format_func=ENDINGS.get
    )
    draft.own_field(st.text_area, "Final answer", "answer", height="content")
    draft.own_field(st.text_area, "Reflections", "reflections", height="content")
    _filing_fields(draft)


def _plan_field(draft: Draft) -> None:
    draft.field(
        st.text_area,
        "Plan, a step a line",
        "plan",
        "\n".join(draft.unit.plan),
        lambda unit, text: unit.model_copy(update={"plan": _pieces(text, "\n")}),
        height="content",
    )


def _filing_fields(draft: Draft) -> None:
    """Those that every kind of unit has."""
    field = draft.own_field

    def listed(label: str, name: str) -> None:
        def change(unit: Unit, text: str) -> Unit:
            return unit.model_copy(update={name: _pieces(text, ",")})

        draft.field(st.text_input, label, name, ", ".join(getattr(draft.unit, name)), change)

    listed("Tags, separated by commas", "tags")
    listed("Keywords, separated by commas", "keywords")
    field(st.text_input, "Context, in a line", "context")
    with st.container(horizontal=True):
        field(
            st.text_input,
            "Scope",
            "scope",
            placeholder="Everyone; or user:ana, or team:sales",
            help="Whose agents may be given it.",
        )
        field(st.selectbox, "Type", "type", options=get_args(MemoryType), width=140)
        checked = draft.base and draft.base.unit.authority == "checker"
        vouchers = [name for name in get_args(Authority) if name != "checker" or checked]
        field(
            st.selectbox,
            "Vouched for by",
            "authority",
            options=vouchers,
            width=140,
            help="A search can ask for only what a checker or a curator vouched for.",
        )
    links_form(draft)
    field(st.text_area, "Notes for curators (agents never see them)", "notes", height="content")


def _pieces(text: str, between: str) -> list[str]:
    return [piece.strip() for piece in text.split(between) if piece.strip()]


def _overtaken(draft: Draft, head: Revision | None) -> bool:
    return bool(head and draft.base and head.id != draft.base.id)


def _save(draft: Draft) -> None:
    if _overtaken(draft, current_bank().lookup.heads().get(draft.unit.id)):
        return  # and the page says who was quicker
    base = draft.base.id if draft.base else None
    if attempt("Edited", lambda: curation().edit(draft.unit, base, reason=draft.reason)):
        drafts().pop(draft.unit.id, None)
