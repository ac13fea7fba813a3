"""The form for one subtask and its steps."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from legomem_core.bank.editing import argument_rows, editing
from legomem_core.records.unit import Step, Unit
from legomem_core.ui.review.edit.draft import Draft
from legomem_core.ui.safe import md
from legomem_core.ui.views.unit_view import STEP_KINDS
from legomem_core.ui.widgets import known_roles


def subtask_form(draft: Draft, place: int) -> None:
    subtask = draft.unit.subtasks[place]

    def field(widget: Any, label: str, name: str, **options: Any) -> None:
        def change(unit: Unit, new: Any) -> Unit:
            return editing.change_subtask(unit, place, **{name: "" if new is None else new})

        draft.field(widget, label, name, getattr(subtask, name), change, **options)

    _subtask_buttons(draft, place)
    roles = sorted({*known_roles(), *(s.agent for s in draft.unit.subtasks)})
    field(st.selectbox, "Role", "agent", options=roles, accept_new_options=True)
    field(st.text_area, "What the subtask is for", "description", height="content")
    field(st.checkbox, "Rejected: keep this subtask from agents", "rejected")
    for number in range(len(subtask.steps)):
        with st.container(border=True):
            _step_buttons(draft, place, number)
            _step_form(draft, place, number)
    draft.button(
        "Add step",
        "add-step",
        lambda u: editing.change_subtask(u, place, steps=[*u.subtasks[place].steps, Step()]),
        icon=":material/add:",
    )
    field(st.text_area, "What it found or achieved", "observations", height="content")


def _subtask_buttons(draft: Draft, place: int) -> None:
    def move(by: int, unit: Unit) -> Unit:
        return editing.with_subtasks(unit, editing.moved(unit.subtasks, place, by))

    def remove(unit: Unit) -> Unit:
        return editing.with_subtasks(unit, editing.without(unit.subtasks, place))

    last = place == len(draft.unit.subtasks) - 1
    button = partial(draft.button, type="tertiary")
    with st.container(horizontal=True, gap="medium"):
        button("Move earlier", "up", partial(move, -1), part=place - 1, disabled=place == 0)
        button("Move later", "down", partial(move, 1), part=place + 1, disabled=last)
        merge = partial(editing.merge_subtasks, place=place)
        button("Merge with next subtask", "merge", merge, disabled=last)
        button("Remove subtask", "remove", remove)


def _step_buttons(draft: Draft, place: int, number: int) -> None:
    def move(by: int, unit: Unit) -> Unit:
        steps = editing.moved(unit.subtasks[place].steps, number, by)
        return editing.change_subtask(unit, place, steps=steps)

    def remove(unit: Unit) -> Unit:
        steps = editing.without(unit.subtasks[place].steps, number)
        return editing.change_subtask(unit, place, steps=steps)

    def button(label: str, change: Any, possible: bool = True, **options: Any) -> None:
        if possible:
            draft.button(label, f"{number}-{label}", change, type="tertiary", **options)

    def here(edit: Callable[[Unit, int, int], Unit]) -> Callable[[Unit], Unit]:
        return lambda unit: edit(unit, place, number)

    steps = draft.unit.subtasks[place].steps
    last = number == len(steps) - 1
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**Step {number + 1}**", width="content")
        button("Up", partial(move, -1), number > 0)
        button("Down", partial(move, 1), not last)
        button("Split step", here(editing.split_step))
        mergeable = not last and editing.can_merge_steps(steps[number], steps[number + 1])
        button("Merge with next", here(editing.merge_steps), mergeable)
        button("New subtask from here", here(editing.split_subtask), number > 0)
        button("Remove step", remove)


def _step_form(draft: Draft, place: int, number: int) -> None:
    step = draft.unit.subtasks[place].steps[number]

    def field(widget: Any, label: str, name: str, **options: Any) -> None:
        def change(unit: Unit, new: Any) -> Unit:
            return editing.change_step(unit, place, number, **{name: new})

        draft.field(widget, label, f"{number}-{name}", getattr(step, name), change, **options)

    with st.container(horizontal=True):
        field(
            st.selectbox,
            "Kind",
            "kind",
            options=list(STEP_KINDS),
            format_func=STEP_KINDS.get,
            width=170,
        )
        if step.kind == "call":
            field(st.text_input, "Tool", "tool")
    if step.kind == "call":
        _arguments_form(draft, place, number)
    else:
        field(st.text_area, "What is said", "text", height="content")
    field(st.text_area, "Thought", "thought", height="content")
    field(st.text_area, "Observation", "observation", height="content")


def _arguments_form(draft: Draft, place: int, number: int) -> None:
    def current(unit: Unit) -> dict[str, Any]:
        return unit.subtasks[place].steps[number].arguments

    def put(path: argument_rows.Path, like: Any, unit: Unit, text: str) -> Unit:
        changed = argument_rows.with_value(current(unit), path, argument_rows.typed(text, like))
        return editing.change_step(unit, place, number, arguments=changed)

    def drop(path: argument_rows.Path, unit: Unit) -> Unit:
        changed = argument_rows.without_value(current(unit), path)
        return editing.change_step(unit, place, number, arguments=changed)

    for path, value in argument_rows.leaves(current(draft.unit)):
        text, name = argument_rows.shown(value), f"{number}-{path}"
        with st.container(horizontal=True, vertical_alignment="bottom"):
            widget = st.text_area if "\n" in text else st.text_input
            label = md(argument_rows.path_label(path))
            draft.field(widget, label, name, text, partial(put, path, value))
            draft.button("Remove", f"{name}-remove", partial(drop, path), type="tertiary")

    key = f"{draft.layout}-{place}-{number}-new"

    def add() -> None:
        if name := st.session_state[f"{key}-name"].strip():
            draft.reshape(put((name,), None, draft.unit, st.session_state[f"{key}-value"]))

    with st.popover("Add argument", type="tertiary"), st.form(key, border=False):
        st.text_input("Argument's name", key=f"{key}-name")
        st.text_input("Value", key=f"{key}-value", help="Put a number in quotes to keep it a text.")
        st.form_submit_button("Add", on_click=add)
