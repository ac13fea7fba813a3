"""Where this tab's curator is. It survives a visit to another page."""

import time
from dataclasses import dataclass, field

import streamlit as st

from legomem_core.bank.curation.review_queue import Queue, UnitFilter
from legomem_core.records.errors import NotFoundError
from legomem_core.records.unit import Origin
from legomem_core.ui.distil_button import start_button
from legomem_core.ui.review.edit.draft import drafts, start_draft
from legomem_core.ui.session import current_bank, remembered

VIEWS = ["Queue", "Table", "Tools", "Proposals", "Activity", "Snapshots", "Bin"]
_ECHO_SECONDS = 1.0


@dataclass
class Desk:
    view: str = "Queue"
    queue: Queue = field(default_factory=Queue)
    table: UnitFilter = field(default_factory=UnitFilter)
    in_address: str = ""
    left: tuple[str, float] = ("", 0.0)
    """The unit that the address named before, and until when."""
    hide_covered: bool = False
    """The table leaves out the units that an approved skill stands for."""
    tool: str = ""
    tool_in_address: str = ""
    sought: Origin | None = None
    """The event of a source that a link asked for."""
    comparing: str = ""
    """A unit that was reached from its near-duplicates, which stay beside it."""
    awaits_skills: bool = False
    """Distil was pressed here, so the queue starts over when that ends."""

    def show(self, unit_id: str) -> None:
        self.queue.start_over()
        self.view, self.queue.focus = "Queue", unit_id
        self.sought, self.comparing, self.awaits_skills = None, "", False


def desk() -> Desk:
    return remembered("review-desk", Desk)


def distil_here(key: str) -> None:
    here = desk()

    def started() -> None:
        here.awaits_skills, st.session_state["findings"] = True, False

    start_button(key, started)


def follow_address() -> None:
    """Go where a link points: a `unit`, to `edit` it or to an `event` of its `source`; a `view`;
    a `tool`; or a filter by `status`, `flag` and `kind`."""
    here, asked = desk(), st.query_params
    if (view := asked.pop("view", "").capitalize()) in VIEWS:
        here.view = view
    if (tool := asked.get("tool")) and tool != here.tool_in_address:
        here.view, here.tool = "Tools", tool
    if "status" in asked or "flag" in asked or "kind" in asked:
        status, flag, kind = (asked.pop(name, "") for name in ("status", "flag", "kind"))
        here.queue.filter = UnitFilter(status, flag, kind=kind)
        here.show("")
    wanted, edit = asked.get("unit"), asked.pop("edit", None)
    # A key pressed twice sends the address of the unit just decided once more.
    echo = wanted == here.left[0] and time.monotonic() - here.left[1] < _ECHO_SECONDS
    if wanted and (edit or (wanted != here.in_address and not echo)):
        _show_linked(wanted, edit=bool(edit))
    source, event = asked.pop("source", ""), asked.pop("event", "")
    if source and event.isdecimal() and len(event) < 10:
        here.sought = Origin(trajectory=source, event=int(event))


def _show_linked(wanted: str, *, edit: bool) -> None:
    bank = current_bank()
    try:
        head = bank.lookup.head(bank.curation.unit_id_of(wanted))
    except NotFoundError:
        desk().show(wanted)  # the queue says that it is gone, and offers no other in its place
        return
    desk().show(head.unit_id)
    if edit and head.unit_id not in drafts():
        start_draft(head.unit, head)


def put_in_address(unit_id: str) -> None:
    here = desk()
    if unit_id != here.in_address:
        here.left, here.in_address = (here.in_address, time.monotonic()), unit_id
    if not unit_id:
        here.left = ("", 0.0)
        st.query_params.pop("unit", None)
    elif st.query_params.get("unit") != unit_id:
        st.query_params["unit"] = unit_id


def view_switch() -> None:
    here = desk()
    st.session_state["review-view"] = here.view
    st.segmented_control(
        "View",
        VIEWS,
        key="review-view",
        required=True,
        label_visibility="collapsed",
        on_change=lambda: setattr(here, "view", st.session_state["review-view"]),
    )
