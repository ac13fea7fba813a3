import zipfile

from playwright.sync_api import expect

from legomem_core.bank.queries.conversations import run_until
from legomem_core.records.unit import unit_id_for
from tests.browser.map_page import MapPage
from tests.browser.test_retrieval_page import link_of, rows
from tests.lone_runs import ODD_TASK, approve_skill, import_refunds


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


def test_skills_are_distilled_on_overview_mapped_and_downloaded(tab, bank, tmp_path):
    odd = unit_id_for(import_refunds(bank, tmp_path)[-1])
    page = tab.open()
    figures = page.locator(".st-key-overview-skills").get_by_test_id("stMetricValue")
    tab.click("Distil")
    expect(figures).to_have_text(["0", "0%", "6"])

    [skill] = [unit for unit in bank.units() if unit.kind == "skill"]
    bank.approve(skill.id, bank.add_rule("Refund once only"))
    tab.click("Dismiss")
    expect(figures).to_have_text(["1", "80%", "1"])
    expect(page.get_by_role("link", name="1 unit to review")).to_be_visible()

    assert bank.backtests.latest() is None
    tab.click("Backtest this bank")
    panel = page.locator(".st-key-overview-backtest")
    expect(panel).to_contain_text("4 of 5 passed runs are covered")
    expect(panel).to_contain_text("coverage, not success")
    expect(panel).not_to_contain_text("has changed since")
    tab.click(panel.get_by_text("Gaps: 1 run"))
    expect(panel.get_by_text("Missing: restart_host")).to_be_visible()
    assert "trajectory=" in panel.get_by_role("link", name=ODD_TASK).get_attribute("href")
    bank.reject(odd)
    expect(tab.open().get_by_text("has changed since this backtest")).to_be_visible()
    bank.restore(odd)
    assert "orchestrator" not in page.locator("body").text_content().lower()

    tab.click(page.get_by_role("link", name="Skills on the map"))
    expect(page.locator(".annotation")).to_have_text([skill.task, "restart host"])
    traces = MapPage(tab).traces()
    assert [point["id"] for point in traces["No skill covers it"]] == [odd]
    assert len(traces["Skills and their runs"]) == 5

    tab.go("Settings")
    with page.expect_download() as download:
        tab.click("Skills")
    [name] = zipfile.ZipFile(download.value.path()).namelist()
    assert name.endswith("/SKILL.md")
