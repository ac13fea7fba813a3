"""The form for a skill: its title, when to use it, and its steps with their slots."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from legomem_core.bank.editing import argument_rows, editing, skill_editing
from legomem_core.extract.skills.step_sentences import StepWriter
from legomem_core.extract.skills.support import Support, supports
from legomem_core.records.unit import Step, Unit
from legomem_core.ui.colours import chip
from legomem_core.ui.review.edit.draft import Draft
from legomem_core.ui.safe import esc, md
from legomem_core.ui.views.unit_view import STEP_KINDS
from legomem_core.ui.widgets import known_roles


def skill_form(draft: Draft) -> None:
    draft.field(st.text_input, "Title", "task", draft.unit.task, skill_editing.with_title)
    draft.own_field(st.text_area, "When to use it", "when", height="content")
    skill = draft.unit
    writer, supported = StepWriter(skill.steps), enumerate(supports(skill))
    for place, subtask in enumerate(skill.subtasks):
        _subtask_fields(draft, place)
        if subtask.rejected:
            continue
        for number in range(len(subtask.steps)):
            index, support = next(supported)
            with st.container(border=True, gap="xsmall", key=f"skill-step-{index + 1}"):
                _StepForm(draft, place, number).draw(writer.line(index, support), support)
        add = partial(_with_steps, place, skill_editing.with_new_step)
        draft.button("Add step", f"{place}-add", add, icon=":material/add:")


def _with_steps(place: int, change: Callable[[list[Step]], list[Step]], unit: Unit) -> Unit:
    return editing.change_subtask(unit, place, steps=change(unit.subtasks[place].steps))


def _subtask_fields(draft: Draft, place: int) -> None:
    """A lone agent's skill has one subtask, which has nothing to say for itself."""
    subtask = draft.unit.subtasks[place]
    titled = subtask.description == draft.unit.task
    if len(draft.unit.subtasks) == 1 and titled and not subtask.rejected:
        return

    def field(widget: Any, label: str, name: str, **options: Any) -> None:
        def change(unit: Unit, new: Any) -> Unit:
            return editing.change_subtask(unit, place, **{name: "" if new is None else new})

        draft.field(widget, label, f"{place}-{name}", getattr(subtask, name), change, **options)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        roles = sorted({*known_roles(), subtask.agent})
        field(st.selectbox, "Role", "agent", options=roles, accept_new_options=True, width=150)
        field(st.text_input, "What the subtask is for", "description")
        field(st.checkbox, "Rejected", "rejected")


@dataclass(frozen=True)
class _StepForm:
    draft: Draft
    place: int
    number: int

    def draw(self, line: str, support: Support) -> None:
        """Under the sentence that an agent would be given, as it reads with the edits so far."""
        step = self.draft.unit.subtasks[self.place].steps[self.number]
        st.html(
            f'<span class="lm-support">{chip(str(support))}</span>'
            f'<div class="lm-text">{esc(line)}</div>'
        )
        self._buttons(step)
        # The runs vouch for this tool, and would not for another.
        if not step.origins:
            with st.container(horizontal=True):
                self._own(
                    step,
                    st.selectbox,
                    "Kind",
                    "kind",
                    options=list(STEP_KINDS),
                    format_func=STEP_KINDS.get,
                    width=170,
                )
                if step.kind == "call":
                    self._own(step, st.text_input, "Tool", "tool")
        if step.kind == "call":
            for name in skill_editing.argument_names(step):
                self._argument(step, name)
            self._new_argument()
        else:
            self._own(step, st.text_area, "Text", "text", height="content")
        self._own(step, st.text_input, "Why", "thought", placeholder="Optional")

    def _buttons(self, step: Step) -> None:
        def button(label: str, change: Callable[[list[Step]], list[Step]], **options: Any) -> None:
            reshaped = partial(_with_steps, self.place, change)
            self.draft.button(label, self._key(label), reshaped, type="tertiary", **options)

        last = self.number == len(self.draft.unit.subtasks[self.place].steps) - 1
        with st.container(horizontal=True, vertical_alignment="center"):
            button("Up", partial(editing.moved, place=self.number, by=-1), disabled=not self.number)
            button("Down", partial(editing.moved, place=self.number, by=1), disabled=last)
            button("Remove step", partial(editing.without, place=self.number))
            if step.kind == "call":
                self._own(step, st.checkbox, "For each item", "each", help="Repeats over a result.")
            self._own(step, st.checkbox, "An exception", "branch", help="Only some runs end so.")

    def _argument(self, step: Step, name: str) -> None:
        fixed = name in step.arguments
        with st.container(horizontal=True, vertical_alignment="bottom"):
            self._field(
                st.text_input,
                f"{md(name)}: where to get it",
                f"note-{name}",
                skill_editing.note_on(step, name),
                lambda now, note: skill_editing.with_note(now, name, note),
                placeholder="" if fixed else "As above, or: from …",
                disabled=fixed,
            )
            constant = argument_rows.shown(step.arguments[name]) if fixed else ""
            self._field(
                st.text_area if "\n" in constant else st.text_input,
                f"{md(name)}: always",
                f"constant-{name}",
                constant,
                lambda now, text: skill_editing.with_constant(now, name, text),
                placeholder="No fixed value",
            )
            drop = partial(self._changed, lambda now: skill_editing.without_argument(now, name))
            self.draft.button("Remove", self._key(f"remove-{name}"), drop, type="tertiary")

    def _new_argument(self) -> None:
        key = f"{self.draft.layout}-{self._key('new')}"

        def add() -> None:
            if name := st.session_state[f"{key}-name"].strip():
                added = partial(skill_editing.with_argument, name=name)
                self.draft.reshape(self._changed(added, self.draft.unit))

        with st.popover("Add argument", type="tertiary"), st.form(key, border=False):
            st.text_input("Argument's name", key=f"{key}-name")
            st.form_submit_button("Add", on_click=add)

    def _own(self, step: Step, widget: Any, label: str, name: str, **options: Any) -> None:
        def change(now: Step, new: Any) -> Step:
            return now.model_copy(update={name: new})

        self._field(widget, label, name, getattr(step, name), change, **options)

    def _field(
        self,
        widget: Any,
        label: str,
        name: str,
        value: Any,
        change: Callable[[Step, Any], Step],
        **options: Any,
    ) -> None:
        def in_unit(unit: Unit, new: Any) -> Unit:
            return self._changed(lambda step: change(step, new), unit)

        self.draft.field(widget, label, self._key(name), value, in_unit, **options)

    def _changed(self, change: Callable[[Step], Step], unit: Unit) -> Unit:
        steps = list(unit.subtasks[self.place].steps)
        steps[self.number] = change(steps[self.number])
        return editing.change_subtask(unit, self.place, steps=steps)

    def _key(self, name: str) -> str:
        return f"{self.place}-{self.number}-{name}"
