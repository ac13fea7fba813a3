"""What this tab is looking at. The address holds the same, so that it can be shared."""

from dataclasses import asdict, dataclass, field, fields

import streamlit as st

from legomem_core.bank.queries.browsing import Filters, Listing
from legomem_core.records.strings import counted
from legomem_core.ui.session import current_bank, remembered

PAGE_SIZE = 20


@dataclass
class View:
    filters: Filters = field(default_factory=Filters)
    opened: str = ""
    page: int | None = 1
    """None: the page that holds the opened trajectory."""
    ticked: set[str] = field(default_factory=set)
    importing: bool = False
    suggesting: bool = False
    skipped: set[str] = field(default_factory=set)
    """Suggestions that were left for later."""
    listing: Listing | None = None

    def refilter(self, filters: Filters) -> None:
        """Ticks go too: a bulk action must never reach what the list does not show."""
        self.filters, self.opened, self.page, self.ticked = filters, "", 1, set()
        self.write_address()

    def open(self, trajectory_id: str) -> None:
        self.opened = trajectory_id
        self.write_address()

    def suggest(self, shown: bool) -> None:
        self.suggesting, self.skipped = shown, set()
        self.write_address()

    def write_address(self) -> None:
        shown = {"trajectory": self.opened, "suggestions": "1" * self.suggesting}
        for name, value in (asdict(self.filters) | shown).items():
            if value and st.query_params.get(name) != value:
                st.query_params[name] = value
            elif not value and name in st.query_params:
                del st.query_params[name]


def current_view() -> View:
    return remembered("trajectories", View)


def follow_address() -> View:
    """What a link names replaces what this tab remembers; what it leaves out stays."""
    view, link = current_view(), st.query_params.to_dict()
    named = Filters(**{f.name: link[f.name] for f in fields(Filters) if f.name in link})
    if named not in (Filters(), view.filters):
        view.refilter(named)
    if link.get("trajectory", view.opened) != view.opened:
        view.opened, view.page = link["trajectory"], None
    elif "trajectory" not in link and view.opened not in current_listing().summaries:
        view.opened = ""
    if "suggestions" in link or "trajectory" in link:
        view.suggesting = "suggestions" in link
    if st.query_params.pop("upload", None):
        view.importing = True
    view.write_address()
    return view


def current_listing() -> Listing:
    view = current_view()
    if view.listing is None or view.listing.outdated:
        view.listing = current_bank().trajectories.listing()
    return view.listing


def trajectories(number: int) -> str:
    return counted(number, "trajectory", "trajectories")


def successes(number: int) -> str:
    return counted(number, "success", "successes")
