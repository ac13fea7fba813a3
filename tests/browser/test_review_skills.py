from playwright.sync_api import expect

from tests.browser.test_review import in_focus, statuses, view
from tests.samples import INVITATIONS, RUNS, filled, invitation, logged_run, write_log


def pane(tab, name):
    return tab.page.locator(f'[class*="st-key-pane-{name}"]')


def test_a_skill_is_distilled_edited_approved_and_extended(tab, bank, tmp_path):
    filled(bank, tmp_path, [*INVITATIONS, RUNS[2]])
    page = tab.open("review")
    tab.click("Distil")
    expect(pane(tab, "unit")).to_contain_text("this skill in place of 5 units")
    expect(page.locator(".stApp .lm-support")).to_have_text(["4 of 5 runs", "5 of 5 runs"])
    page.locator(".stApp summary", has_text="1 run did without it").click()
    expect(pane(tab, "unit").get_by_role("link")).to_have_text(INVITATIONS[-1]["task"])
    tab.press("e")
    tab.fill("to: where to get it", "from the <b>staff</b> list")
    tab.click("Save")
    expect(pane(tab, "unit")).to_contain_text("“to” from the <b>staff</b> list")
    tab.press("a")
    expect(page.get_by_text("1 in the queue · 1 of 2 decided · 5 covered")).to_be_visible()
    expect(in_focus(tab)).to_have_text(RUNS[2]["task"])
    assert statuses(bank) == ["approved"] + ["pending"] * 6

    bank.import_logs(write_log(tmp_path / "more.jsonl", [invitation("Femi")]))
    bank.distil()
    view(tab, "Proposals")
    expect(page.get_by_text("1 new run would extend it")).to_be_visible()
    tab.click("Accept all 1")
    (skill,) = bank.units("approved")
    assert (len(skill.sources), "staff" in skill.to_json()) == (6, True)
    bank.reject(skill.id)
    view(tab, "Queue")
    expect(page.get_by_text("7 in the queue")).to_be_visible()


def test_a_value_leads_to_the_result_that_it_came_from(tab, bank, tmp_path):
    run = logged_run(
        "Invite Ana",
        ("assistant", "find_address", {"name": "Ana"}, '{"address": "ana@mail.example"}'),
        ("assistant", "send", {"to": "ana@mail.example", "copy": "bo@made.example"}, "Sent."),
    )
    filled(bank, tmp_path, [run])
    page = tab.open("review")
    expect(page.locator(".lm-argument.lm-failed")).to_contain_text('"bo@made.example" from nowhere')
    link = page.get_by_role("link", name="from address in the result of find_address")
    link.click()
    expect(page.locator(".lm-sought")).to_contain_text("result of find_address")
    page.goto(f"{tab.address}/{link.get_attribute('href')}")
    expect(page.locator(".lm-sought")).to_contain_text("result of find_address")


def test_a_rule_is_written_pinned_and_approved(tab, bank, tmp_path):
    filled(bank, tmp_path, RUNS[2:3])
    page = tab.open("review")
    tab.click("Write")
    tab.click(page.get_by_role("menuitem", name="A rule"))
    page.get_by_role("textbox", name="Rule").fill("Order *one* box.")
    tab.choose("Only with the tool", "create_order")
    tab.click("Save the rule")
    expect(in_focus(tab)).to_have_text("Order *one* box.")
    tab.press("a")
    (rule,) = bank.advice("approved")
    assert (rule.task, str(rule.pin)) == ("Order *one* box.", "with create_order")


def test_a_reply_is_called_a_refusal_once_and_the_proposals_are_accepted(tab, bank, tmp_path):
    runs = [
        logged_run(
            f"Order {item}",
            ("shop", "reserve_stock", {"item": item}, "Come back on a weekday."),
            ("shop", "create_order", {"item": item}, "Ordered."),
        )
        for item in ("paper", "ink")
    ]
    filled(bank, tmp_path, runs)
    page = tab.open("review", tool="reserve_stock")
    expect(pane(tab, "tool")).to_contain_text("2× Come back on a weekday")
    tab.choose("Meaning of reply 1", "a refusal")
    tab.click("Save the correction")
    expect(page.get_by_text("2 units got a proposal")).to_be_visible()
    tab.click("Accept all 2")
    expect(page.get_by_text("Updated 2 units")).to_be_visible()
    assert [[step.tool for step in unit.steps] for unit in bank.units()] == [["create_order"]] * 2
