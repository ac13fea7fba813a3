"""An edit in progress. It lives in the tab, so it survives a visit to another page."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from legomem_core.bank.editing.editing import blank_unit
from legomem_core.bank.editing.three_way import Conflict
from legomem_core.records.base import new_id
from legomem_core.records.revision import Revision
from legomem_core.records.unit import Unit
from legomem_core.ui.session import bank_name

WHOLE = -1


@dataclass
class Draft:
    unit: Unit
    base: Revision | None
    """None for a unit written from nothing."""
    part: int = WHOLE
    """The position of the subtask that the form shows."""
    reason: str = ""
    layout: str = ""
    """In every widget's key. Renewed when parts move, so that no widget keeps another's text."""
    keeps_mine: dict[Conflict, bool] = dataclasses.field(default_factory=dict)
    """The choices made so far, where somebody else has changed the same thing."""

    @property
    def is_changed(self) -> bool:
        return self.unit != (self.base.unit if self.base else blank_unit(self.unit.id))

    def reshape(self, unit: Unit, part: int | None = None) -> None:
        self.unit, self.layout = unit, new_id("form")
        self.part = min(self.part if part is None else part, len(unit.subtasks) - 1)

    def discard(self) -> None:
        drafts().pop(self.unit.id, None)

    def while_shown(self, key: str, keep: Callable[[Any], None]) -> Callable[[], None]:
        """A widget's `on_change`. In a dialog, Streamlit also calls those of the widgets that a
        reshaping has replaced, which would write their old texts over the new."""
        layout = self.layout
        return lambda: keep(st.session_state[key]) if self.layout == layout else None

    def field(
        self,
        widget: Callable[..., Any],
        label: str,
        name: str,
        value: Any,
        change: Callable[[Unit, Any], Unit],
        **options: Any,
    ) -> None:
        """A widget that shows `value` and writes each change into the draft at once."""
        key = f"{self.layout}-{self.part}-{name}"

        def keep(new: Any) -> None:
            self.unit = change(self.unit, new)

        # Set on every run, or a widget that the browser draws late would start empty.
        st.session_state[key] = st.session_state.get(key, value)
        widget(label, key=key, on_change=self.while_shown(key, keep), **options)

    def own_field(self, widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        """For a field of the unit itself."""

        def change(unit: Unit, new: Any) -> Unit:
            return unit.model_copy(update={name: new})

        self.field(widget, label, name, getattr(self.unit, name), change, **options)

    def button(
        self,
        label: str,
        name: str,
        change: Callable[[Unit], Unit],
        *,
        part: int | None = None,
        **options: Any,
    ) -> None:
        """A button that changes the unit's shape, and then shows `part`."""
        key = f"{self.layout}-{self.part}-{name}"
        st.button(label, key, on_click=lambda: self.reshape(change(self.unit), part), **options)


def drafts() -> dict[str, Draft]:
    """Those of this tab's bank."""
    return _by_bank().setdefault(bank_name(), {})


def any_unsaved() -> bool:
    return any(draft.is_changed for own in _by_bank().values() for draft in own.values())


def _by_bank() -> dict[str, dict[str, Draft]]:
    kept: dict[str, dict[str, Draft]] = st.session_state.setdefault("drafts", {})
    return kept


def start_draft(unit: Unit, base: Revision | None) -> None:
    drafts()[unit.id] = Draft(unit, base, layout=new_id("form"))
