import re

import pytest
from playwright.sync_api import expect

from legomem_core import Bank
from legomem_core.study.experiment.catalogue import begun
from tests.browser.studio import running_app
from tests.chat_server import ChatServer
from tests.study import shop
from tests.workbench import tiny_clone


def test_a_study_is_written_run_and_read_and_its_regression_is_repaired(new_tab, home, tmp_path):
    bank = Bank.open(tmp_path / "bank")
    units = [
        shop.taught("u-spice", "Order the spice cumin", item="fresh cumin"),
        shop.taught("u-wrong", "Order the fruit kiwi", wrong="kiwi"),
    ]
    bank.curation.save(units, "write")
    bank.approve(bank.add_rule("Be brief"))
    text = shop.study_file(tmp_path, "k = 1").read_text()
    with ChatServer(shop.player) as server, running_app(home, server.env, bank.folder) as address:
        tab = new_tab(address)
        page = tab.open("studies", new="1")
        editor = page.get_by_label("The study file")
        for typed, said in ((f"{text}\n[limits]\nseconds = 9", "by the clock"), (text, "8 runs")):
            tab.fill(editor, typed)
            expect(page.get_by_test_id("stAlert")).to_contain_text(said)
        tab.click("Start", exact=True)
        paired = page.locator(".lm-table").filter(has_text="paired differences")
        expect(paired.locator("td").nth(2)).to_have_text("4")
        expect(page.get_by_role("button", name="Stop")).to_have_count(0)
        expect(page.get_by_text("Memory: 2 units")).to_be_attached()
        tab.settle()

        tab.click(page.get_by_role("tab", name="Fixed and broken"))
        expect(page.get_by_text("Fixed: 2")).to_be_visible()
        tab.click(page.get_by_role("link", name="pear: Order the fruit pear"))
        expect(page.locator(".cmp-verdict")).to_have_text(["✓ Passed", "✗ Failed"])
        expect(page.get_by_role("link", name="Order the fruit kiwi").first).to_be_visible()
        tab.click("Rerun without")
        expect(page.get_by_text(re.compile("without 1 unit.*not confirmed"))).to_be_visible()
        tab.click("Confirm it")
        tab.click("Retire")
        expect(page.get_by_text("Now rejected.")).to_be_visible()
    assert bank.store.head("u-wrong").status == "rejected"


@pytest.mark.slow
def test_the_summary_holds_every_study_and_the_address_holds_the_view(app, bank, tab, new_tab):
    name = next(n for n, folder in begun(bank).items() if len(folder.manifest().study.arms) > 1)
    page = tab.open("studies")
    rows = page.locator('[class*="st-key-study-row-"]')
    expect(rows).to_have_count(len(begun(bank)))
    tab.click(rows.filter(has=page.get_by_text(name, exact=True)).get_by_role("link"))
    tab.click(page.get_by_role("tab", name="Fixed and broken"))
    for each in (tab, new_tab(app.address)):
        each.page.goto(page.url)
        expect(each.page.get_by_text("passed only in the other")).to_be_visible()
    tab.go("Settings")
    for shown in ("passed only in the other", "paired differences", "Shipped with the product"):
        with tab.acting():
            page.go_back()
        expect(page.get_by_text(shown).first).to_be_visible()
    page = tab.open("studies", study=name, tab="none such", arm="nobody", beside="nothing")
    expect(page.get_by_text("paired differences").first).to_be_visible()


@pytest.mark.slow
def test_a_study_of_workbench_asks_for_its_clone(new_tab, home, tmp_path):
    clone, bank = tiny_clone.write_clone(tmp_path / "clone"), Bank.open(tmp_path / "bank")
    bank.curation.save([shop.taught("u-kiwi", "Order a kiwi")], "write")
    with (
        ChatServer(tiny_clone.canceller) as server,
        running_app(home, server.env, bank.folder) as address,
    ):
        tab = new_tab(address)
        page = tab.open("studies", new="1")
        tab.fill(page.get_by_label("The study file"), tiny_clone.STUDY)
        expect(page.get_by_test_id("stAlert")).to_contain_text("This study needs WorkBench")
        for folder, said in ((tmp_path, "has no tasks of WorkBench"), (clone, "2 runs")):
            tab.fill(page.get_by_label("The folder of WorkBench"), str(folder))
            expect(page.get_by_test_id("stAlert")).to_contain_text(said)
        tab.click("Start", exact=True)
        expect(page.get_by_text("1 of 2").first).to_be_visible()
