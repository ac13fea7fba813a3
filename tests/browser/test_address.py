"""The address is the view, on every page: after Back, after a reload, and in a second browser."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from legomem_core.bank.bank import Bank

TASK = "Book a room for the budget meeting & tell Ana"
_VIEW = """() => {
    const all = (css, read) => [...document.querySelectorAll(`.stMain :is(${css})`)].map(read);
    return {
        address: location.pathname + location.search,
        headings: all("h1, .lm-task, .cmp-task", found => found.innerText),
        chosen: all("[role=radio][aria-checked=true], [role=tab][aria-selected=true]",
            found => found.innerText),
        fields: all("input:not([type=radio], [type=checkbox]), textarea", found => found.value),
    };
}"""


def view_of(tab):
    tab.page.locator("h1").first.wait_for()
    if "/map" in tab.page.url:  # it is drawn in the background
        tab.page.locator(".js-plotly-plot").wait_for()
    tab.settle()
    return tab.page.evaluate(_VIEW)


def entries(tab):
    """How many presses of Back lead to the tab's first address."""
    return tab.page.evaluate("navigation.currentEntry.index")


def back(tab):
    with tab.acting():
        tab.page.go_back()


def pick(tab, name):
    tab.click(tab.page.get_by_role("radio", name=name).first)


def on_map(tab):
    pick(tab, "Subtasks")
    tab.choose("Colour by", "role")
    tab.choose("Status", "approved")
    tab.fill("Place a task on the map", TASK)
    pick(tab, "Near-duplicates")
    tab.click(tab.page.get_by_role("combobox", name="groups"))
    tab.click(tab.page.get_by_role("option").nth(2))


def in_review(tab):
    tab.press("s")
    pick(tab, "History")


def in_table(tab):
    pick(tab, "Table")
    tab.choose("Status", "approved")
    tab.fill("Search", "meeting")


def in_trajectories(tab):
    third = tab.page.locator('[class*="st-key-open-"] button').nth(2)
    tab.click(third)
    tab.choose("Outcome", "failure")
    tab.click(third)


def in_retrieval(tab):
    tab.fill("Task", TASK)
    pick(tab, "A lone agent")


def in_a_replay(tab):
    tab.click(tab.page.get_by_role("combobox", name="Replay"))
    tab.click(tab.page.get_by_role("option").nth(1))
    tab.click("Step")


def in_a_study(tab):
    tab.click(
        tab.page.get_by_test_id("stPageLink-NavLink")
        .and_(tab.page.locator("[href*='study=']"))
        .first
    )
    tab.click(tab.page.get_by_role("tab").nth(1))


def on_the_tour(tab):
    tab.click("Take the three-minute tour")
    tab.click("Next: ")


PAGES = {
    on_the_tour: "Overview",
    in_trajectories: "Trajectories",
    in_review: "Review",
    in_table: "Review",
    on_map: "Map",
    in_retrieval: "Retrieval",
    in_a_replay: "Compare",
    in_a_study: "Studies",
}


@pytest.mark.slow
@pytest.mark.parametrize("change", PAGES)
def test_back_a_reload_and_a_second_browser_show_the_same(app, new_tab, change):
    tab, title = new_tab(app.address), PAGES[change]
    tab.open("settings")
    start = entries(tab)
    tab.go(title)
    first = view_of(tab)
    assert entries(tab) == start + 1
    change(tab)
    changed, steps = view_of(tab), entries(tab) - start - 1
    assert changed != first

    tab.go("Settings")
    assert set(parse_qs(urlsplit(tab.page.url).query)) <= {"tour"}
    back(tab)
    assert view_of(tab) == changed
    if steps:
        with tab.acting():
            tab.page.evaluate("steps => history.go(-steps)", steps)
        assert view_of(tab) == first
        with tab.acting():
            tab.page.evaluate("steps => history.go(steps)", steps)
    tab.page.reload()
    assert view_of(tab) == changed
    assert entries(tab) == start + 1 + steps

    other = new_tab(app.address)
    other.page.goto(tab.page.url)
    assert view_of(other) == changed


def test_back_takes_one_press_and_leads_into_the_bank_that_was_left(app, bank, tab):
    other = Bank.open(bank.folder.with_name(f"{bank.folder.name}-other"))
    page = tab.open("review", view="bin")
    start, left = entries(tab), page.url
    assert left == tab.link("review", view="bin")
    tab.go("Map")
    assert (entries(tab), page.url) == (start + 1, tab.link("map"))
    tab.click("Bank: ")
    tab.choose("Bank", other.folder.name)
    assert (entries(tab), page.url) == (start + 2, f"{tab.link('map')}-other")
    with tab.acting():
        page.evaluate("history.go(-2)")
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    expect(page.get_by_role("button", name="Bank: ")).not_to_contain_text("other")
    assert page.url == left


@pytest.mark.slow
def test_the_map_hands_each_task_to_retrieval(app, new_tab):
    tab = new_tab(app.address)
    page = tab.open("map")
    for task in (TASK, "Archive the paid invoices"):
        tab.fill("Place a task on the map", task)
        tab.click(page.get_by_role("link", name="See why, in Retrieval"))
        assert task in view_of(tab)["fields"]
        back(tab)
        expect(page.get_by_role("textbox", name="Place a task on the map")).to_have_value(task)
