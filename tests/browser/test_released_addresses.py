"""The addresses of a release keep working. Add to this list, and remove nothing."""

from playwright.sync_api import expect

ADDRESSES = {
    "": "Overview",
    "trajectories": "Trajectories",
    "review": "Review",
    "map": "Map",
    "retrieval": "Retrieval",
    "compare": "Compare",
    "studies": "Studies",
    "settings": "Settings",
    "connect": "Connect your agent",
}


def test_each_address_opens_its_page(tab):
    for address, title in ADDRESSES.items():
        page = tab.open(address)
        expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
        expect(page.get_by_text("Page not found")).to_have_count(0)
