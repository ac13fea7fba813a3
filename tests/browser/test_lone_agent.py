from playwright.sync_api import expect

from legomem_core.bank.queries.conversations import run_until
from tests.browser.test_retrieval_page import link_of, rows
from tests.lone_runs import approve_skill, import_refunds


def prompt(page):
    return page.locator(".st-key-lens-lone-prompt code").text_content()


def test_a_logged_run_is_stepped_through_with_the_memory_of_each_turn(tab, bank, tmp_path):
    run = bank.trajectories.get(import_refunds(bank, tmp_path)[0])
    skill = approve_skill(bank)
    rule = bank.add_rule("Refund <b>once</b> only", tool="create_refund")
    bank.approve(rule)
    task = "Please refund order A-9009"
    page = tab.open("retrieval", task=task)
    expect(rows(page, skill)).to_contain_text("Its nearest past request")
    expect(rows(page, rule)).to_contain_text("Refund <b>once</b> only")
    assert prompt(page) == bank.retrieve(task).prompt()
    assert "orchestrator" not in page.locator("body").text_content().lower()

    tab.open("trajectories", trajectory=run.id)
    assert skill in page.get_by_role("link", name="Skill (approved)").get_attribute("href")
    tab.click(page.get_by_role("link", name="Its memory, turn by turn"))
    tab.click("Next turn")
    expect(page.locator(".lens-next")).to_contain_text("create_refund is a step of the memory")
    expect(page.locator(".lens-so-far")).not_to_contain_text("create_refund")
    expect(page.get_by_text("made from this very run")).to_be_visible()
    assert prompt(page) == bank.search.retrieve(run_until(run, 3)).prompt()

    tab.click(page.get_by_text("Leave out this run's task"))
    assert link_of(page) == {"run": run.id, "turn": "2", "unseen": "true", "bank": tab.bank}
    page.reload()
    expect(page.get_by_text("Left out here")).to_be_visible()
    expect(page.locator(".lens-next")).to_contain_text("create_refund is no step of the memory")
    expect(rows(page, skill)).to_have_count(0)
