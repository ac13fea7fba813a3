"""A newcomer's first visit, to the app as a wheel installs it. The chat server is scripted."""

import re

from playwright.sync_api import expect

from legomem_core import Bank
from legomem_core.bank.demo import demo_units
from legomem_core.office.catalog import load_task
from tests.browser.map_page import MapPage
from tests.browser.studio import running_app
from tests.chat_server import ChatServer
from tests.study.players import TASK, miss_then_solve
from tests.wheel import install_wheel

LESSON = "Read the count before adding to it"


def test_browse_edit_map_retrieve_and_compare(new_tab, home, tmp_path, monkeypatch):
    python, site = install_wheel(tmp_path / "environment")
    (site / "torch.py").write_text("open(__file__ + '.imported', 'w').close()")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    with (
        ChatServer(miss_then_solve()) as server,
        running_app(home, server.env, command=[python, "-m", "legomem_core"]) as address,
    ):
        tab = new_tab(address)
        page = tab.open()
        expect(page.get_by_text("This is the demo bank")).to_be_visible()
        read_the_manual(page)
        bank = Bank.open()
        extract_from_a_run(tab)
        unit = edit_and_approve(tab, bank)
        open_from_the_map(tab, unit)
        retrieve(tab, unit)
        compare(tab, unit, server)
    assert not (site / "torch.py.imported").exists()


def read_the_manual(page):
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Manual").click()
    manual = opened.value
    expect(manual.locator("nav [aria-current]")).to_have_count(1)
    manual.get_by_role("link", name="Introduction").click()
    manual.wait_for_function("document.images.length && document.images[0].naturalWidth")
    manual.close()


def extract_from_a_run(tab):
    page = tab.open("trajectories", unit_state="awaiting", text="stock.xlsx", role="excel")
    timeline = page.locator('[class*="st-key-timeline-"]')
    for part in ("plans", "delegates to", "set_cell"):
        expect(timeline).to_contain_text(part)
    tab.click("Extract 16 successes")
    expect(page.get_by_role("button", name="Extract 16 successes")).to_have_count(0)


def edit_and_approve(tab, bank):
    shipped = {unit.id for unit in demo_units()}
    expect(tab.page.get_by_role("link", name="Next: review them")).to_be_visible()
    unit = next(u for u in bank.units() if u.id not in shipped and "stock" in u.to_json())
    page = tab.open("review", unit=unit.id, edit=1)
    expect(page.locator('[class*="st-key-pane-source"]')).to_contain_text(unit.task)
    for label, text in {"Task": load_task(TASK).text, "Reflections": LESSON}.items():
        tab.fill(label, text)
    tab.click("Save")
    tab.click(re.compile("^Approve(?! all)"))
    expect(page.get_by_text("Approved 1 unit")).to_be_visible()
    return bank.history(unit.id)[-1].unit


def open_from_the_map(tab, unit):
    MapPage(tab).open().click_point(unit.id)
    tab.click(tab.page.get_by_role("link", name="Open in Review"))
    expect(tab.page).to_have_url(re.compile(f"review.*{unit.id}"))


def retrieve(tab, unit):
    page = tab.open("retrieval", task=unit.task)
    expect(page.locator(f'.lens-hit[data-id="{unit.id}"]')).to_have_count(1)
    expect(page.locator('[class*="st-key-lens-prompt-"] code', has_text=LESSON)).to_have_count(1)


def compare(tab, unit, server):
    page = tab.open("compare", task=TASK)
    expect(page.get_by_text("for both runs")).to_be_visible()
    tab.click("Run both")
    expect(page.locator(".cmp-verdict")).to_have_text(["✗ Failed", "✓ Passed"])
    expect(page.get_by_text("The verdict turns on this")).to_have_count(2)
    expect(page.get_by_role("link", name=f"orchestrator: {unit.task[:30]}").first).to_be_visible()
    with_lesson = [LESSON in str(request.body) for request in server.requests]
    assert not with_lesson[0]
    assert with_lesson[-1]
