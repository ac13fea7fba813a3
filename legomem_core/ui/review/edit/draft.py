"""An edit in progress. It lives in the tab, so it survives a visit to another page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from legomem_core.records.base import new_id
from legomem_core.records.revision import Revision
from legomem_core.records.unit import Unit
from legomem_core.ui.session import remembered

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

    def reshape(self, unit: Unit, part: int | None = None) -> None:
        self.unit, self.layout = unit, new_id("form")
        self.part = min(self.part if part is None else part, len(unit.subtasks) - 1)

    def discard(self) -> None:
        drafts().pop(self.unit.id, None)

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

        def keep() -> None:
            self.unit = change(self.unit, st.session_state[key])

        # Set on every run, or a widget that the browser draws late would start empty.
        st.session_state[key] = st.session_state.get(key, value)
        widget(label, key=key, on_change=keep, **options)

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
    return remembered("drafts", dict)


def start_draft(unit: Unit, base: Revision | None) -> None:
    drafts()[unit.id] = Draft(unit, base, layout=new_id("form"))
