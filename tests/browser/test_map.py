import pytest
from playwright.sync_api import expect

from tests.browser.map_page import MapPage
from tests.samples import unit

ROOMS = ["Book a meeting room", "Book a meeting room for us", "Please book a meeting room today"]
INVOICES = ["Archive the paid invoices", "Archive all paid invoices", "Archive the paid invoices"]
ODD = "<b>Snow</b> costs $5 and $9 ![x](http://127.0.0.1:9/x.png) <a href='/x'>here</a>"


@pytest.fixture
def filled(bank):
    rooms = [unit(f"room-{n}", task) for n, task in enumerate(ROOMS)]
    invoices = [unit(f"invoice-{n}", task, "approved") for n, task in enumerate(INVOICES)]
    bank.curation.save([*rooms, *invoices, unit("odd", ODD)], "write")
    return bank


def ids(bank, status):
    return [found.id for found in bank.units(status)]


def places(page):
    return {i: (point["x"], point["y"]) for i, point in page.points().items()}


def test_a_click_opens_the_unit_as_typed_and_a_lasso_decides_for_several(filled, tab):
    page = MapPage(tab).open()
    before = places(page)
    expect(tab.page.locator(".annotation", has_text="Book a meeting room")).to_be_visible()
    page.click_point("odd")
    expect(tab.page.locator(".lm-task")).to_have_text(ODD)
    assert "unit=odd" in tab.page.get_by_role("link", name="Open in Review").get_attribute("href")
    assert not any("x.png" in url for url in tab.requests)

    rooms = ["room-0", "room-1", "room-2"]
    page.lasso_around(rooms)
    page.act("Reject 3")
    assert ids(filled, "rejected") == rooms
    assert places(page) == before
    page.undo()
    assert ids(filled, "pending") == ["odd", *rooms]

    filled.approve("room-0")
    tab.choose("Status", "pending")
    page.act("Reject 2")
    assert ids(filled, "rejected") == rooms[1:]
    page.undo()
    tab.choose("Status", "approved")

    page.choose("Near-duplicates")
    page.act("Delete")
    assert "invoice-0" in ids(filled, "approved")
    assert "invoice-2" in ids(filled, "deleted")


@pytest.mark.slow
def test_a_typed_task_has_lines_to_what_it_retrieves_and_colours_have_names(filled, tab):
    task = "Archive the invoices that are paid"
    page = MapPage(tab).open(task=task)
    where = places(page)
    found = [hit.id for hit in filled.retrieve(task).orchestrator]
    ends = [(point["x"], point["y"]) for point in page.traces()["Retrieved"][1::2]]
    assert ends == [where[i] for i in found] != []

    for colouring, name in [
        ("status", "pending"),
        ("role", "calendar"),
        ("source", "no source"),
        ("use", "Never given"),
    ]:
        tab.choose("Colour by", colouring)
        expect(tab.page.locator(".legendtext", has_text=name)).to_be_visible()
    tab.choose("Status", "pending")
    page.expect_count("4 units")


@pytest.mark.slow
def test_the_map_of_subtasks_follows_an_edit_made_elsewhere(filled, tab):
    page = MapPage(tab).open()
    page.choose("Subtasks")
    page.expect_count("7 subtasks")
    head = filled.store.head("room-0")
    subtask = head.unit.subtasks[0].model_copy(update={"description": "cancel room"})
    filled.edit(head.unit.model_copy(update={"subtasks": [subtask]}), base=head.id)
    filled.reject("room-1.1")
    page.choose("Outliers")
    page.expect_count("6 subtasks")
    points = page.points()
    assert points["room-0.1"]["text"] == "cancel room"
    assert "room-1.1" not in points


@pytest.mark.slow
def test_no_unit_one_unit_and_three(bank, tab):
    tab.open("map")
    expect(tab.page.get_by_role("link", name="Import a log")).to_be_visible()
    for count, noun in ((1, "1 unit"), (3, "3 units")):
        tasks = [ROOMS[0], INVOICES[0], ODD][:count]
        bank.curation.save([unit(f"u-{n}", task) for n, task in enumerate(tasks)], "write")
        page = MapPage(tab).open(task="Book a room")
        page.expect_count(noun)
        for panel in ("Clusters", "Near-duplicates", "Outliers"):
            page.choose(panel)
        page.click_point("u-0")


@pytest.mark.slow
def test_a_crowded_map_draws_fewer_points_and_a_lasso_takes_them_all(bank, tab):
    texts = [ROOMS[0], INVOICES[0], ODD]
    bank.curation.save([unit(f"u-{n}", texts[n % 3]) for n in range(5100)], "write")
    page = MapPage(tab).open()
    drawn = [i for i in page.points() if int(i[2:]) % 3 == 0]
    assert 0 < len(drawn) < 1700
    page.lasso_around(drawn, margin=10)
    expect(tab.page.get_by_text("1,700 units selected")).to_be_visible()
