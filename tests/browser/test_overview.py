import json
import zipfile

from playwright.sync_api import expect

from legomem_core import Bank
from legomem_core.records.unit import unit_id_for
from tests.browser.map_page import MapPage
from tests.lone_runs import ODD_TASK, import_refunds
from tests.samples import refusing

COUNT_CLICKS = """addEventListener("click", event => {
    if (event.isTrusted) sessionStorage.clicks = Number(sessionStorage.clicks ?? 0) + 1;
}, true)"""


def test_five_steps_lead_from_a_dropped_log_to_a_backtest_and_an_agent(tab, bank, tmp_path, capsys):
    odd = unit_id_for(import_refunds(Bank.open(tmp_path / "other"), tmp_path)[-1])
    tab.page.add_init_script(COUNT_CLICKS)
    page = tab.open()
    steps = page.locator(".st-key-overview-steps")
    expect(steps.get_by_role("button", name="Backtest this bank")).to_be_disabled()
    assert "tasks passed" not in page.locator("body").inner_text()
    tab.click("Import logs")
    page.locator("input[type=file]").set_input_files(tmp_path / "refunds.jsonl")
    expect(page.get_by_text("Found 5 trajectories")).to_be_visible()
    tab.click("Import", exact=True)
    tab.click("Distil")
    tab.click(page.get_by_role("link", name="Next: review them"))
    tab.click("Approve Shortcut")
    tab.go("Overview")
    expect(steps).to_contain_text("1 skill approved. 1 unit to review.")
    tab.click("Backtest this bank")
    panel = page.locator(".st-key-overview-backtest")
    expect(panel).to_contain_text("4 of 5 passed runs are covered")
    assert int(page.evaluate("sessionStorage.clicks")) == 7  # the review among them

    expect(panel).to_contain_text("coverage, not success")
    expect(panel).not_to_contain_text("has changed since")
    tab.click(panel.get_by_text("Gaps: 1 run"))
    expect(panel.get_by_text("Missing: restart_host")).to_be_visible()
    assert "trajectory=" in panel.get_by_role("link", name=ODD_TASK).get_attribute("href")
    assert "orchestrator" not in page.locator("body").text_content().lower()
    tab.click(page.get_by_role("link", name="Skills on the map"))
    expect(page.locator(".annotation")).to_have_count(2)
    assert [point["id"] for point in MapPage(tab).traces()["No skill covers it"]] == [odd]

    bank.reject(odd)
    tab.go("Overview")
    expect(panel).to_contain_text("has changed since this backtest")
    tab.click("Connect", exact=True)
    expect(page.get_by_text("No agent has asked")).to_be_visible()
    lines, configuration = page.locator("pre code").all_text_contents()
    assert str(bank.folder) in json.loads(configuration)["mcpServers"]["legomem"]["args"]
    exec(lines, {})
    assert "create_refund" in capsys.readouterr().out
    with page.expect_download() as download:
        tab.click("Download 1 approved skill")
    [name] = zipfile.ZipFile(download.value.path()).namelist()
    assert name.endswith("/SKILL.md")
    expect(page.get_by_text("An agent last asked less than a minute ago")).to_be_visible()


def test_a_backtest_that_the_bank_cannot_store_is_still_shown(tab, bank, tmp_path):
    import_refunds(bank, tmp_path)
    bank.distil()
    page = tab.open()
    with refusing(bank.folder):
        tab.click("Backtest this bank")
        warning = page.get_by_role("alert").filter(has_text="This result is not kept.")
        expect(warning).to_contain_text("for 75% of 4 tasks")
