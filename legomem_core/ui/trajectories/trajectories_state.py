"""What this tab is looking at. The address holds the same, so that it can be shared."""

from dataclasses import asdict, dataclass, field, fields

from legomem_core.bank.queries.browsing import Filters, Listing
from legomem_core.records.strings import counted
from legomem_core.ui.address import followed_link, show_in_address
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

    def open(self, trajectory_id: str) -> None:
        self.opened = trajectory_id

    def suggest(self, shown: bool) -> None:
        self.suggesting, self.skipped = shown, set()


def current_view() -> View:
    return remembered("trajectories", View)


def follow_address() -> View:
    view = current_view()
    if (link := followed_link()) is not None:
        named = Filters(**{f.name: link[f.name] for f in fields(Filters) if f.name in link})
        if named != view.filters:
            view.refilter(named)
        page = link.get("page", "")
        view.opened = link.get("trajectory", "")
        view.page = max(int(page), 1) if page.isdecimal() and len(page) < 10 else None
        view.suggesting, view.importing = "suggestions" in link, "upload" in link
    _show_in_address(view)
    return view


def _show_in_address(view: View) -> None:
    """The page of the list is left out where a link without it leads to the same."""
    found = current_listing().matching(view.filters)
    usual = found.index(view.opened) // PAGE_SIZE + 1 if view.opened in found else 1
    shown = {
        "trajectory": view.opened,
        "page": "" if view.page in (None, usual) else str(view.page),
        "suggestions": "1" * view.suggesting,
        "upload": "1" * view.importing,
    }
    show_in_address(asdict(view.filters) | shown, steps=("trajectory", "suggestions"))


def current_listing() -> Listing:
    view = current_view()
    if view.listing is None or view.listing.outdated:
        view.listing = current_bank().trajectories.listing()
    return view.listing


def trajectories(number: int) -> str:
    return counted(number, "trajectory", "trajectories")


def successes(number: int) -> str:
    return counted(number, "success", "successes")
