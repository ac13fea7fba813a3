import json
import re
from urllib.parse import parse_qs, urlparse

import pytest
from playwright.sync_api import expect

from legomem_core.bank.bank import Bank
from legomem_core.ingest.read import read_one_run
from tests.browser.studio import running_app
from tests.chat_server import ChatServer
from tests.coding_sessions import WEEK, write_session
from tests.samples import RUNS, logged_run, write_log

MARKUP = "<think>$5 and $9 **bold** ![x](http://127.0.0.1:9/x.png) `code`"


def rows(page):
    return page.locator('[class*="st-key-open-"] button:visible')


def timeline(page):
    return page.locator('[class*="st-key-timeline-"]')


def address(page):
    return {name: values[0] for name, values in parse_qs(urlparse(page.url).query).items()}


def upload(tab, path, previewed, uploader=0):
    tab.page.locator("input[type=file]").nth(uploader).set_input_files(path)
    expect(tab.page.get_by_text(previewed)).to_be_visible()
    tab.settle()


def test_an_upload_goes_to_a_new_bank_and_says_what_comes_next(app, bank, tab, tmp_path):
    bank.import_logs(write_log(tmp_path / "old.jsonl", RUNS[:1]))
    page = tab.open("trajectories", upload="1")
    (tmp_path / "notes.txt").write_text("not a log")
    upload(tab, tmp_path / "notes.txt", "nothing to import")
    expect(page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    page = tab.open("trajectories", upload="1")

    lines = [json.dumps(run | {"id": n, "success": n > 0 or None}) for n, run in enumerate(RUNS)]
    lines[2] = lines[2][:40]
    (tmp_path / "helpdesk.jsonl").write_text("\n".join(lines))
    upload(tab, tmp_path / "helpdesk.jsonl", "Found 4 trajectories: 3 successes")
    expect(page.locator(".lm-table")).to_contain_text(RUNS[0]["task"])
    (tmp_path / "outcomes.csv").write_text("id;exit_code\n0;0")
    upload(tab, tmp_path / "outcomes.csv", "Say what a success is", uploader=1)
    expect(page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    tab.choose("Value", "0")
    expect(page.get_by_text("Found 4 trajectories: 4 successes")).to_contain_text("1 passed, 0")
    assert not (app.home / "banks" / "helpdesk").exists()
    tab.click("Import", exact=True)
    expect(page.get_by_text("Next: press Distil to make skills of 4 successes")).to_be_visible()
    expect(page.get_by_text("helpdesk.jsonl, line 3")).to_be_visible()
    assert address(page)["bank"] == "helpdesk"
    assert bank.stats()["trajectories"]["success"] == 1
    assert Bank.open(app.home / "banks" / "helpdesk").stats()["trajectories"]["success"] == 4


@pytest.mark.slow
def test_filters_live_in_the_link_and_text_stays_text(bank, tab, new_tab, tmp_path):
    odd = logged_run(MARKUP, ("ops", "read_log", {"name": MARKUP}, "zebra"), success=False)
    odd["messages"].insert(0, {"role": "system", "content": "Be careful. " * 20 + "Last words."})
    filler = [logged_run(f"Chore {number}") for number in range(25)]
    bank.import_logs(write_log(tmp_path / "a.jsonl", [*RUNS, odd]))
    bank.import_logs(write_log(tmp_path / "b.jsonl", filler))
    page = tab.open("trajectories")
    expect(rows(page)).to_have_count(20)
    tab.choose("Source", "a.jsonl")
    expect(rows(page)).to_have_count(6)
    tab.choose("Role", "ops")
    expect(rows(page)).to_have_count(2)
    tab.choose("Outcome", "failure")
    expect(rows(page)).to_have_count(1)
    expect(rows(page)).to_contain_text(MARKUP)
    expect(timeline(page).locator(".lm-task")).to_have_text(MARKUP)
    expect(page.get_by_text("Last words.")).to_be_hidden()
    assert not [url for url in tab.requests if "x.png" in url]
    tab.click(rows(page))
    link = address(page)
    assert {"source": "a.jsonl", "role": "ops", "outcome": "failure"}.items() <= link.items()

    tab.go("Settings")
    tab.go("Trajectories")
    assert address(page) == link
    for _ in range(3):
        with tab.acting():
            page.go_back()
    assert address(page) | {"trajectory": link["trajectory"]} == link != address(page)
    expect(rows(page)).to_have_count(1)

    tab.open("trajectories")
    tab.click(page.get_by_role("button", name=re.compile("^(Page )?2$")))
    second = new_tab(tab.address).page
    second.goto(page.url)
    expect(rows(second)).to_have_count(11)
    tab.open("trajectories", text="ZEBRA read_log")
    expect(rows(page)).to_have_count(1)
    tab.open("trajectories", trajectory=link["trajectory"])
    expect(rows(page)).to_have_count(11)
    expect(timeline(page)).to_contain_text("zebra")
    tab.open("trajectories", trajectory="gone", role="nobody")
    expect(page.get_by_text("This bank has no trajectory gone")).to_be_visible()
    tab.click("Clear the filters")
    expect(rows(page)).to_have_count(20)


@pytest.mark.slow
def test_outcomes_are_set_in_bulk_and_singly_and_a_run_is_purged(bank, tab, tmp_path):
    unjudged = [logged_run(f"Chore {number}", success=None) for number in range(22)]
    bank.import_logs(write_log(tmp_path / "runs.jsonl", [RUNS[0], *unjudged]))
    page = tab.open("trajectories", outcome="unknown")
    tab.click(page.get_by_text("22 of 23 trajectories"))
    tab.click(page.locator(".st-key-ticked-outcome button:visible"))
    tab.click("Failure", exact=True)
    expect(page.get_by_text("Set 22 trajectories to failure")).to_be_visible()
    assert bank.stats()["trajectories"] == {"success": 1, "failure": 22, "unknown": 0}
    tab.click("Undo")
    expect(rows(page)).to_have_count(20)

    tab.click("Set outcome")
    tab.fill(page.get_by_label("Reason (optional)"), "I read it")
    tab.click("Success", exact=True)
    expect(timeline(page)).to_contain_text("says success: I read it")
    tab.click("Extract this one")
    expect(page.get_by_role("link", name="Its unit (pending)")).to_be_visible()
    assert [unit.task for unit in bank.units()] == ["Chore 21"]

    tab.click("Purge…")
    expect(page.get_by_role("dialog")).to_contain_text("Chore 21")
    tab.click(page.get_by_text("I understand that there is no undo"))
    tab.click("Purge", exact=True)
    expect(timeline(page)).to_contain_text("Chore 20")
    assert bank.units() == []
    assert bank.stats()["trajectories"] == {"success": 1, "failure": 0, "unknown": 21}


@pytest.mark.slow
def test_a_failed_llm_extraction_is_shown_and_can_be_retried(home, new_tab, tmp_path):
    bank = Bank.open(tmp_path / "bank")
    bank.import_logs(write_log(tmp_path / "runs.jsonl", RUNS[2:3]))
    with (
        ChatServer(lambda request: '{"plan": ["Order') as server,
        running_app(home, server.env, bank.folder) as app_address,
    ):
        tab = new_tab(app_address)
        page = tab.open("trajectories")
        tab.click("By rules")
        tab.click(page.get_by_text("LLM", exact=True))
        expect(page.get_by_role("button", name="By LLM")).to_be_visible()
        tab.press("Escape")
        tab.click("Extract 1 success")
        expect(page.get_by_text("1 success gave no unit")).to_be_visible()
        expect(page.get_by_text("cut off")).to_be_visible()
        asked = len(server.requests)
        tab.click("Try again")
        expect(page.get_by_text("1 success gave no unit")).to_be_visible()
        assert len(server.requests) > asked and bank.units() == []
        tab.click("Use rules instead")
        expect(page.get_by_text("Extracted 1 pending unit")).to_be_visible()
    assert [unit.made_by for unit in bank.units()] == ["rules"]


@pytest.mark.slow
def test_suggested_outcomes_are_accepted_by_key_and_in_bulk(bank, tab, tmp_path):
    def outcomes():
        return [run.outcome for run in bank.trajectories.summaries().runs.values()]

    log = write_session(tmp_path, WEEK["tuesday"])
    bank.store.trajectories.add([read_one_run(log.name, log.read_bytes())])  # uncut
    page = tab.open("trajectories", upload="1")
    upload(tab, log, "Cut 1 long session into 5 episodes")
    tab.click(page.get_by_text("This bank,"))
    tab.click("Import", exact=True)
    assert outcomes() == ["unknown"]
    tab.click("Take the better readings")
    expect(rows(page)).to_contain_text("5 episodes")

    tab.click("Suggest outcomes")
    expect(page.get_by_text("Suggested:").first).to_contain_text("the tests failed")
    tab.press("a")
    tab.press("s")
    tab.press("x")
    assert outcomes() == ["failure", "unknown", "failure", "unknown", "unknown"]
    tab.press("u")
    page.reload()
    tab.double_click("Accept 3 successes")
    assert outcomes() == ["failure", "success", "success", "unknown", "success"]

    tab.click(page.get_by_role("link", name="Open it in its session"))
    expect(timeline(page).locator(".lm-task")).to_have_text("Rename the package")
    tab.choose("Episode", "5. Add rich as a dependency (success)")
    tab.click("Extract this one")
    expect(page.get_by_role("link", name="Its unit (pending)")).to_be_visible()
    assert [unit.task for unit in bank.units()] == ["Add rich as a dependency"]
