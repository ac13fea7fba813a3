import re

import pytest
from playwright.sync_api import expect

from legomem_core import Bank
from legomem_core.study.compare.replays import moments, replays
from legomem_core.team import script
from tests.browser.studio import running_app
from tests.chat_server import ChatServer
from tests.lone_runs import approve_skill, import_refunds, refunds_with_memory


def test_a_replay_is_labelled_can_be_stepped_and_tells_of_a_withdrawn_unit(app, new_tab):
    replay = replays()[0]
    last = len(moments(replay)) - 1
    tab = new_tab(app.address)
    page = tab.open("compare")
    heading, verdicts = page.locator(".cmp-task"), page.locator(".cmp-verdict")
    expect(heading).to_contain_text(f"Replay {replay.setup.task}")
    expect(page.get_by_text(re.compile("Recorded from SmolLM3.*None has changed"))).to_be_visible()
    ending = verdicts.all_inner_texts()
    assert ["Passed" in word for word in ending] == [r.outcome == "success" for r in replay.runs]

    for button, step in (("Step", 0), ("Step", 1), ("Back", 0)):
        tab.click(button, exact=True)
        expect(heading).to_contain_text(f"step {step} of {last}")
    expect(verdicts).to_have_text(["Running", "Running"])
    assert "step=0" in page.url
    page.get_by_role("button", name="Play").click()
    expect(heading).to_contain_text(re.compile(r"step [2-9] of"))
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    tab.click("End", exact=True)
    expect(verdicts).to_have_text(ending)

    demo, given = Bank.open(app.home / "banks" / "demo"), replay.with_memory.given[0].unit
    demo.reject(given)
    expect(tab.open("compare").get_by_text("1 now rejected")).to_be_visible()
    demo.approve(given)
    tab.click(page.get_by_role("radio", name="Run live"))
    assert "agent=lone" in page.url
    expect(page.get_by_text("A live run needs a chat model")).to_be_visible()
    expect(page.get_by_role("button", name="Run both")).to_be_disabled()


@pytest.mark.slow
def test_a_typed_task_gets_no_verdict_and_foreign_tools_get_a_warning(new_tab, home, tmp_path):
    bank = Bank.open(tmp_path / "bank")
    runs = import_refunds(bank, tmp_path)
    approve_skill(bank)
    bank.approve(bank.add_rule("Refund once only"))
    said = "Nothing to do: <think> $5 and $9 ![x](x.png)"
    team = [script.plan(["system: look"]), script.answer(said)] * 2
    alone = [{"next": {"report": "Alone, and done."}}] * 2
    with (
        ChatServer(team + alone) as server,
        running_app(home, server.env, bank.folder) as address,
    ):
        tab = new_tab(address)
        page = tab.open("compare", task="Please refund order A-9009")
        expect(page.get_by_text("This bank's tools are not all the office's")).to_be_visible()
        expect(page.get_by_text("A typed task has no checker")).to_be_visible()
        tab.click("Run both")
        expect(page.locator(".cmp-verdict")).to_have_text(["No verdict"] * 2)
        expect(page.locator(".cmp-steps").first).to_contain_text(said)
        expect(page.locator(".cmp-card").last).to_contain_text("1 rule given")
        expect(page.get_by_role("link", name="orchestrator (skill)")).to_be_visible()
        tab.click(page.get_by_role("radio", name="Past runs"))
        expect(page.get_by_text("Memory: 1 unit from")).to_be_visible()
        expect(page.locator(".cmp-task")).to_contain_text("Past run Please refund order A-9009")

        tab.click(page.get_by_role("radio", name="Run live"))
        tab.choose("Agent", "Lone agent")
        expect(page.get_by_role("combobox", name="Variant")).to_have_count(0)
        expect(page.get_by_text("a guess until")).to_be_visible()
        assert "agent=lone" in page.url
        tab.click("Run both")
        expect(page.locator(".cmp-steps").last).to_contain_text("Alone, and done.")
        expect(page.locator(".cmp-card").last).to_contain_text("With memory: lone agent")
        assert "orchestrator" not in page.locator("body").text_content().lower()

        server.reply_to = refunds_with_memory
        tab.open("compare", logged=runs[0])
        tab.click("Propose the next step")
        proposals = page.locator(".cmp-proposal")
        expect(proposals).to_contain_text(["What <b>now</b>?", "The same call"])
        tab.click("Measure agreement")
        expect(page.get_by_text("for 0 without memory and for 3 with it")).to_be_visible()
    assert [url for url in tab.requests if url.endswith("x.png")] == []


@pytest.mark.slow
def test_every_replay_fits_the_window_and_its_address_holds_its_step(app, new_tab):
    tab = new_tab(app.address)
    for replay in replays():
        page = tab.open("compare", run=replay.runs[-1].id)
        marked = page.locator(".cmp-task, .cmp-verdict, .cmp-why, .cmp-parting, .lm-marked")
        assert marked.count() == (5 if replay.effect == "both passed" else 9)
        for part in marked.all():
            expect(part).to_be_in_viewport()
        if replay.is_regression:
            expect(page.get_by_role("button", name="Which memory broke")).to_be_disabled()
            expect(page.get_by_text(re.compile("needs a chat model|lacks a unit"))).to_be_visible()

    for _ in range(3):
        tab.click("Step", exact=True)
    other = new_tab(app.address).page
    other.goto(page.url)
    tab.click(page.get_by_role("radio", name="Past runs"))
    page.reload()
    expect(page.get_by_text("No comparison has been run")).to_be_visible()
    page.go_back()
    for each in (page, other):
        expect(each.locator(".cmp-task")).to_contain_text("step 2 of")
        expect(each.locator(".cmp-task")).to_contain_text(replay.setup.task)
