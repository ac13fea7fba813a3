import re

import pytest
from playwright.sync_api import expect

from legomem_core.bank.demo import load_demo


@pytest.mark.slow
def test_the_tour_stays_with_you_from_a_run_to_a_run_that_it_helped(bank, tab):
    load_demo(bank.store)
    page = tab.open()
    bar = page.locator(".st-key-tour")
    tab.click("Take the three-minute tour")
    expect(bar).to_contain_text("1 of 5")
    task = page.locator(".lm-task").first.inner_text()

    tab.double_click("Next: See its")
    expect(bar).to_contain_text("2 of 5")
    expect(page.locator('[class*="st-key-pane-source"]')).to_contain_text(task)
    expect(page.get_by_role("radio", name="Near-duplicates", checked=True)).to_have_count(0)
    taught = page.locator(".lm-task").first.inner_text()
    tab.go("Settings")
    page.reload()
    tab.click("Go there")
    expect(page.locator(".lm-task").first).to_have_text(taught)

    for title in ("Ask for it", "Watch it work"):
        tab.click(f"Next: {title}")
        expect(page.get_by_text(taught).first).to_be_attached()
    verdicts = page.locator(".cmp-verdict")
    expect(verdicts).to_have_text([re.compile("Failed"), re.compile("Passed")])
    tab.click("Next: See if it holds")
    expect(page.get_by_text("Shipped with the product")).to_be_visible()
    with tab.acting():
        page.go_back()
    expect(bar).to_contain_text("4 of 5")
    tab.click("Leave the tour")
    expect(bar).to_have_count(0)
    assert "tour" not in page.url
    assert bank.last_asked.when() is None
