import re

import pytest
from playwright.sync_api import expect


@pytest.mark.slow
def test_the_tour_follows_one_procedure_from_its_run_to_a_run_that_it_helped(app, new_tab):
    tab = new_tab(app.address)

    def stop(title):
        page = tab.open()
        tab.click(page.get_by_text("A three-minute tour"))
        tab.click(page.get_by_role("link", name=title))
        expect(page.get_by_text("A three-minute tour")).to_have_count(0)
        tab.settle()
        return page

    taught = stop("See its unit").locator(".lm-task").first.inner_text()
    for title in ("Read a run", "Ask for it", "Watch it work"):
        expect(stop(title).get_by_text(taught).first).to_be_attached()
    verdicts = tab.page.locator(".cmp-verdict")
    expect(verdicts).to_have_text([re.compile("Failed"), re.compile("Passed")])
    expect(stop("See if it holds").get_by_text("paired differences").first).to_be_visible()
