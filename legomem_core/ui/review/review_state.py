"""Where this tab's curator is. It survives a visit to another page."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import streamlit as st

from legomem_core.bank.review.review_queue import Queue, UnitFilter
from legomem_core.records.errors import NotFoundError
from legomem_core.records.unit import Origin
from legomem_core.ui.address import followed_link, show_in_address
from legomem_core.ui.distil_button import start_button
from legomem_core.ui.review.edit.draft import drafts, start_draft
from legomem_core.ui.session import current_bank, remembered
from legomem_core.ui.widgets import bind_field

VIEWS = ["Queue", "Table", "Tools", "Proposals", "Activity", "Snapshots", "Bin"]
_FILTERS = {"status": "status", "flag": "flag", "kind": "kind", "role": "role", "search": "text"}
"""The parameters of the address, and their fields of `UnitFilter`."""
_ALL = "all"
SIMILAR = "near-duplicates"


@dataclass
class Desk:
    view: str = "Queue"
    queue: Queue = field(default_factory=Queue)
    table: UnitFilter = field(default_factory=UnitFilter)
    linked: str = ""
    """The unit that a link asked for, or that is on show. If it is gone, the queue says so."""
    hide_covered: bool = False
    """The table leaves out the units that an approved skill stands for."""
    page: int = 1
    """Of the table, or of the bin."""
    tool: str = ""
    sought: Origin | None = None
    """The event of a source that a link asked for."""
    beside: str = ""
    """What was chosen to stand beside `beside_unit`. The next unit starts afresh."""
    beside_unit: str = ""
    proposals: str = ""
    """The kind on show."""
    snapshots: dict[str, str] = field(default_factory=dict)
    """The names that were chosen to compare `from` and `to`."""
    awaits_skills: bool = False
    """Distil was pressed here, so the queue starts over when that ends."""

    def show(self, unit_id: str, beside: str = "") -> None:
        self.queue.start_over()
        self.view, self.queue.focus = "Queue", unit_id
        self.beside, self.beside_unit = beside, unit_id
        self.sought, self.awaits_skills = None, False


def desk() -> Desk:
    return remembered("review-desk", Desk)


def distil_here(key: str) -> None:
    here = desk()

    def started() -> None:
        here.awaits_skills, st.session_state["findings"] = True, False

    start_button(key, started)


def follow_address() -> None:
    """Go where a link points: a `view` with its filters; a `tool`; or a `unit`, to `edit` it or to
    an `event` of its `source`."""
    here, link = desk(), followed_link()
    if link is None:
        return
    view = link.get("view", "tools" if "tool" in link else "").capitalize()
    here.view = view if view in VIEWS else "Queue"
    page = link.get("page", "")
    here.page = max(1, int(page)) if page.isdecimal() and len(page) < 10 else 1
    if here.view == "Tools":
        here.tool = link.get("tool", "")
    elif here.view == "Table":
        here.table, here.hide_covered = _filter_in(link), "hide_covered" in link
    elif here.view == "Proposals":
        here.proposals = link.get("kind", "")
    elif here.view == "Snapshots":
        here.snapshots = {side: link[side] for side in ("from", "to") if side in link}
    elif here.view == "Queue":
        if link.keys() & _FILTERS:  # a link to a unit leaves the curator's filter as it is
            here.queue.filter = _filter_in(link)
            here.show("")
        if "unit" in link:
            _show_linked(link["unit"], edit="edit" in link)
            here.beside = link.get("beside", "")
        source, event = link.get("source"), link.get("event", "")
        if source and event.isdecimal() and len(event) < 10:
            here.sought = Origin(trajectory=source, event=int(event))


def _filter_in(link: Mapping[str, str]) -> UnitFilter:
    chosen = UnitFilter(**{field: link.get(name, "") for name, field in _FILTERS.items()})
    chosen.status = "" if chosen.status == _ALL else chosen.status
    return chosen


def _params_of(chosen: UnitFilter) -> dict[str, str]:
    return {name: getattr(chosen, field) for name, field in _FILTERS.items()}


def _show_linked(wanted: str, *, edit: bool) -> None:
    bank = current_bank()
    try:
        head = bank.lookup.head(bank.curation.unit_id_of(wanted))
    except NotFoundError:
        desk().show(wanted)  # the queue says that it is gone, and offers no other in its place
        desk().linked = wanted
        return
    desk().show(head.unit_id)
    desk().linked = head.unit_id
    if edit and head.unit_id not in drafts():
        start_draft(head.unit, head)


def put_in_address() -> None:
    here = desk()
    params = {"view": here.view.lower()}
    if here.view == "Queue":
        chosen = here.queue.filter
        params = _params_of(chosen) | {"status": chosen.status or _ALL}
        if here.linked == here.queue.focus:
            params |= {"unit": here.linked, "beside": here.beside}
    elif here.view == "Table":
        params |= _params_of(here.table) | {"hide_covered": "1" * here.hide_covered}
    elif here.view == "Tools":
        params["tool"] = here.tool
    elif here.view == "Proposals":
        params["kind"] = here.proposals
    elif here.view == "Snapshots":
        params |= here.snapshots
    if here.view in ("Table", "Bin") and here.page > 1:
        params["page"] = str(here.page)
    show_in_address(params)


def view_switch() -> None:
    st.segmented_control(
        "View", VIEWS, required=True, label_visibility="collapsed", **bind_field(desk(), "view")
    )
