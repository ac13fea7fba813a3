import re

import pytest
from playwright.sync_api import expect

from legomem_core.bank.editing.editing import change_step
from tests.samples import RUNS, filled, logged_run, write_log


@pytest.fixture
def units(bank, tmp_path):
    return filled(bank, tmp_path)


def in_focus(tab):
    return tab.page.locator(".stApp .lm-task")


def statuses(bank):
    return sorted(unit.status for unit in bank.units())


def stored(bank, unit):
    return bank.history(unit.id)[-1].unit


def view(tab, name):
    tab.click(tab.page.get_by_role("radio", name=name))


def tick(tab, *rows):
    grid = tab.page.get_by_test_id("stDataFrame")
    expect(grid.locator("canvas").first).to_be_visible()
    for row in rows:
        with tab.acting():
            box = grid.bounding_box()
            tab.page.mouse.click(box["x"] + 16, box["y"] + 33 * (row + 1.5), delay=50)


def test_five_approvals_show_each_of_five_units_once(tab, bank, units):
    page, shown = tab.open("review"), []
    for left in range(5, 0, -1):
        expect(page.get_by_text(f"{left} in the queue")).to_be_visible()
        shown.append(in_focus(tab).inner_text())
        tab.press("a")
    expect(page.get_by_text("The queue is empty")).to_be_visible()
    assert sorted(shown) == sorted(unit.task for unit in units)
    assert statuses(bank) == ["approved"] * 5


def test_the_unit_shown_at_the_key_press_is_the_one_that_comes(tab, bank, units):
    page = tab.open("review")
    first = in_focus(tab).inner_text()
    page.evaluate(
        "addEventListener('keydown', () => shown = document.querySelector('.lm-ahead').innerText)"
    )
    tab.press("a")
    expect(page.locator(".lm-ahead")).to_have_count(0)
    expect(in_focus(tab)).not_to_have_text(first)
    assert page.evaluate("shown").startswith(in_focus(tab).inner_text())


def test_a_slip_of_the_hand_decides_nothing_unseen_and_says_so(tab, bank, units):
    page = tab.open("review")
    sign = page.locator(".lm-dropped")
    sign.evaluate(
        """sign => {
            window.signs = new Set();
            const note = () => signs.add(sign.textContent);
            new MutationObserver(note).observe(sign, {childList: true});
        }"""
    )

    def approved():
        return statuses(bank).count("approved")

    with tab.acting():
        page.keyboard.down("a")
    for _ in range(2):  # the key is still held when the next unit is there
        with tab.acting():
            page.keyboard.down("a")
    page.keyboard.up("a")
    assert approved() == 1
    tab.double_click(re.compile("^Approve(?! all)"))
    assert approved() == 2
    tab.double_click("Undo")
    assert approved() == 1
    expect(page.get_by_test_id("stToast")).to_contain_text("Undone: Approved 1 unit")
    expect(page.get_by_text("decided · Undone: Approved 1 unit")).to_be_visible()
    tab.click("Approve all without flags")
    tab.press("x")
    assert statuses(bank) == ["approved"] + ["pending"] * 4
    assert set(page.evaluate("[...signs]")) >= {
        "Holding A counts once.",
        "A double click counts once.",
        "X did nothing: close what is open first.",
    }
    tab.open("review", unit="u-purged")
    tab.press("a")
    expect(page.get_by_text("This bank has no unit u-purged")).to_be_visible()
    assert approved() == 1


def test_skip_reject_with_a_reason_and_undo_by_key(tab, bank, units):
    tab.open("review")
    skipped = in_focus(tab).inner_text()
    tab.press("s")
    expect(in_focus(tab)).not_to_have_text(skipped)
    second = in_focus(tab).inner_text()
    tab.fill("Reason", "asks for the wrong thing")
    tab.press("x")
    expect(in_focus(tab)).not_to_have_text(second)
    (rejected,) = bank.units("rejected")
    assert (rejected.task, bank.history(rejected.id)[-1].reason) == (
        second,
        "asks for the wrong thing",
    )
    tab.press("u")
    expect(in_focus(tab)).to_have_text(second)
    assert statuses(bank) == ["pending"] * 5


def test_a_rejection_and_an_edit_survive_a_second_import(tab, bank, units, tmp_path):
    tab.open("review", unit=units[1].id)
    tab.press("x")
    page = tab.open("review", unit=units[0].id)
    tab.press("e")
    tab.fill("Task", "Reserve a room")
    tab.click("Save")
    expect(in_focus(tab)).to_have_text("Reserve a room")
    bank.import_logs(write_log(tmp_path / "again.jsonl"))
    bank.extract()
    tab.open("review", unit=units[0].id)
    expect(in_focus(tab)).to_have_text("Reserve a room")
    expect(page.get_by_text("1 of 5 decided")).to_be_visible()
    assert stored(bank, units[1]).status == "rejected"


def test_an_edited_and_a_rejected_subtask_show_in_every_prompt(tab, bank, units):
    unit = units[0]
    booking, telling = (subtask.description for subtask in unit.subtasks)
    bank.approve(unit.id)
    page = tab.open("review", unit=unit.id, edit=1)
    tab.click("1 · calendar")
    tab.fill("What the subtask is for", "cancel room")
    tab.click("2 · email")
    tab.click(page.get_by_text("Rejected: keep this subtask from agents"))
    tab.click("Save")
    expect(in_focus(tab)).to_be_visible()
    for variant in ("vanilla", "dynamic", "query-rewrite"):
        recall = bank.retrieve(unit.task, variant)
        prompts = "\n".join(recall.prompts.values())
        assert "cancel room" in recall.prompt("orchestrator")
        assert not any(gone in prompts for gone in (booking, telling, "send_email"))
    assert "cancel room" in bank.retrieve(unit.task).prompt("calendar")


def test_ticks_outlast_anothers_decisions_and_one_undo_takes_back_a_bulk_rejection(
    tab, bank, units
):
    page = tab.open("review", view="table")
    tick(tab, 0, 2, 3, 4)
    listed = sorted(unit.id for unit in units)
    bank.curation.by("Bo").decide([listed[1], listed[4]], "deleted")
    tab.fill("Search", " ")
    expect(page.get_by_text("3 of 3 units ticked")).to_be_visible()
    expect(page.get_by_text("Unticked 1 unit that changed meanwhile")).to_be_visible()
    bank.restore(listed[1], listed[4])
    tab.click("Merge…")
    expect(page.get_by_role("dialog")).to_contain_text("To the bin: 2 units")
    tab.press("Escape")
    tab.click("Reject")
    expect(page.get_by_text("Rejected 3 units")).to_be_visible()
    assert [unit.id for unit in bank.units("rejected")] == [listed[n] for n in (0, 2, 3)]
    tab.click("Undo")
    expect(page.get_by_text("ticked · Undone: Rejected 3 units")).to_be_visible()
    assert statuses(bank) == ["pending"] * 5


def test_filter_unit_and_draft_outlast_a_visit_to_the_source(tab, bank, units):
    page = tab.open("review")
    tab.click("Filter: pending")
    tab.fill("Search", "printer")
    tab.press("Escape")
    expect(in_focus(tab)).to_have_text("Order more printer paper")
    tab.click("Edit")
    page.get_by_role("textbox", name="Reflections").fill("Ask which size first")
    page.get_by_role("link", name="Open the trajectory").click()
    page.get_by_role("heading", name="Trajectories", exact=True).wait_for()
    tab.settle()
    tab.go("Review")
    expect(page.get_by_role("button", name="Filter: pending, “printer”")).to_be_visible()
    expect(page.get_by_role("textbox", name="Task")).to_have_value("Order more printer paper")
    expect(page.get_by_role("textbox", name="Reflections")).to_have_value("Ask which size first")
    assert len(bank.history(units[2].id)) == 1


def test_the_second_curator_sees_the_first_ones_change_and_keeps_both(tab, bank, units):
    page = tab.open("review", unit=units[0].id, edit=1)
    base = bank.history(units[0].id)[-1]
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.get_by_role("textbox", name="Final answer").click()
    page.get_by_role("textbox", name="Final answer").fill("Mine")
    with page.expect_event("dialog"):
        page.evaluate("setTimeout(() => location.reload())")
    assert asked == ["beforeunload"]
    tab.fill("Plan, a step a line", f"First mine\n{units[0].plan[1]}")
    theirs = {"answer": "Theirs", "plan": [units[0].plan[0], "Then theirs"]}
    bank.curation.by("Bo").edit(units[0].model_copy(update=theirs), base.id)
    tab.click("Save")
    expect(page.get_by_text("Bo changed this unit while you were editing")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Put mine on top").first).to_be_disabled()
    tab.click(page.get_by_text("Keep mine"))
    tab.click("Put mine on top of theirs")
    tab.click("Save")
    expect(in_focus(tab)).to_be_visible()
    saved = stored(bank, units[0])
    assert (saved.answer, saved.plan) == ("Mine", ["First mine", "Then theirs"])
    expect(page.locator("[data-unsaved]")).to_have_count(0)


@pytest.mark.slow
def test_a_unit_is_written_from_nothing_with_typed_arguments(tab, bank):
    page = tab.open("review")
    tab.click("Write")
    tab.click(page.get_by_role("menuitem", name="A unit"))
    tab.click("Save")
    expect(page.get_by_text("A unit needs a task")).to_be_visible()
    tab.fill("Task", "Water the plants")
    tab.click("Add subtask")
    page.get_by_role("combobox", name="Role").fill("gardener")
    tab.press("Enter")
    tab.fill("What the subtask is for", "Water the ferns")
    tab.click("Add step")
    tab.fill("Tool", "open_valve")
    tab.click("Add argument")
    tab.fill(page.get_by_label("Argument's name"), "minutes")
    tab.fill(page.get_by_role("textbox", name="Value"), "5")
    tab.click("Add", exact=True)
    tab.fill("minutes", "7")
    tab.click("Save")
    expect(in_focus(tab)).to_have_text("Water the plants")
    (subtask,) = bank.units()[0].subtasks
    assert (subtask.agent, subtask.steps[0].action) == ("gardener", 'open_valve({"minutes":7})')


def test_a_flawed_unit_comes_first_marked_on_both_sides_and_is_fixed(tab, bank, units):
    flawed = units[0]
    changed = change_step(flawed, 0, 0, arguments={"room": "Elm", "hour": 15})
    bank.edit(changed, base=bank.history(flawed.id)[-1].id)
    page = tab.open("review")
    expect(in_focus(tab)).to_have_text(flawed.task)
    expect(page.locator('[class*="st-key-pane-unit"] mark', has_text="Elm").first).to_be_visible()
    expect(page.locator('[class*="st-key-pane-source"] mark', has_text="Oak").first).to_be_visible()
    tab.click(page.locator('[class*="st-key-fix-"] button').first)
    expect(page.locator("mark")).to_have_count(0)
    assert stored(bank, flawed) == flawed
    view(tab, "History")
    tab.click("Revert to 2")
    tab.click("Dismiss")
    expect(page.get_by_role("button", name="Approve all without flags (5)")).to_be_visible()
    assert stored(bank, flawed).subtasks == changed.subtasks


def test_masking_and_approving_in_bulk_show_first_and_can_be_undone(tab, bank, tmp_path):
    runs = [
        logged_run(
            f"{run['task']}, for ana{n}@mail.example",
            (f"role{n}", f"tool{n}", {"to": f"ana{n}@mail.example"}, "Sent."),
        )
        for n, run in enumerate(RUNS)
    ]
    filled(bank, tmp_path, runs)
    page = tab.open("review")
    expect(page.get_by_text("Personal data")).to_have_count(0)
    tab.click("Common flags (1)")
    expect(page.get_by_text("Personal data: 5 units")).to_be_visible()
    tab.click("Mask all…")
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".lm-removed").first).to_contain_text("@mail.example")
    tab.click(dialog.get_by_role("button", name=re.compile("Mask.* in 5 units")))
    tab.click("Approve all without flags (5)")
    assert statuses(bank) == ["pending"] * 5
    tab.click("Approve 5 units")
    expect(page.get_by_text("The queue is empty")).to_be_visible()
    assert not any("@mail" in unit.to_json() for unit in bank.units("approved"))
    tab.click("Undo")
    expect(page.get_by_text("5 in the queue")).to_be_visible()
    tab.click("Undo")
    expect(page.get_by_role("button", name="Common flags (1)")).to_be_visible()
    assert all("@mail" in unit.to_json() for unit in bank.units("pending"))


def test_one_key_keeps_one_of_a_group(tab, bank, tmp_path):
    runs = [
        logged_run(
            f"Order more printer paper for room {n}", ("shop", "create_order", {"room": n}, "Ok")
        )
        for n in (11, 12, 13)
    ]
    filled(bank, tmp_path, runs)
    page = tab.open("review")
    tab.click("Common flags (1)")
    tab.click("Go through them by hand")
    kept = in_focus(tab).inner_text()
    assert sorted([*page.locator("mark").all_inner_texts(), kept[-2:]]) == ["11", "12", "13"]
    tab.press("k")
    expect(page.get_by_text("The queue is empty")).to_be_visible()
    expect(page.get_by_text("Kept one, rejected 2 near-duplicates")).to_be_visible()
    assert statuses(bank) == ["approved", "rejected", "rejected"]
    assert bank.units("approved")[0].task == kept


@pytest.mark.slow
def test_a_unit_goes_to_the_bin_comes_back_and_is_purged(tab, bank, units):
    bank.delete(units[0].id)
    page = tab.open("review", view="bin")
    tick(tab, 0)
    tab.click("Restore")
    expect(page.get_by_text("The bin is empty")).to_be_visible()
    tab.open("review", unit=units[0].id)
    tab.click("More")
    tab.click("Purge…")
    expect(page.get_by_role("dialog").filter(has_text="Purge for good")).to_contain_text(
        units[0].sources[0]
    )
    tab.click(page.get_by_text("I understand that there is no undo"))
    tab.click("Purge", exact=True)
    expect(page.get_by_text("0 of 4 decided")).to_be_visible()
    view(tab, "Activity")
    expect(page.get_by_text(f"{units[0].id} (purged)")).to_be_visible()


def test_a_snapshot_is_taken_and_compared_with_now(tab, bank, units):
    bank.approve(units[0].id)
    page = tab.open("review", view="snapshots")
    tab.fill(page.get_by_label("Name of the snapshot"), "first *cut*")
    tab.click("Take snapshot")
    expect(page.get_by_text("0 added, 0 removed, 0 changed")).to_be_visible()
    bank.approve(units[1].id)
    tab.open("review", view="snapshots")
    expect(page.get_by_role("link", name=f"Added: {units[1].task}")).to_be_visible()


def test_the_overview_leads_to_a_unit_whose_source_failed_after_all(tab, bank, units):
    bank.approve(units[0].id)
    bank.curation.set_outcome(units[0].sources, "failure")
    page = tab.open()
    expect(page.get_by_text("No memory of: list_folder, move_file")).to_be_visible()
    tab.click(page.get_by_role("link", name="1 unit in use with a serious flag"))
    expect(page.get_by_text("is now failure")).to_be_visible()
    expect(page.get_by_role("button", name="Keep approved").first).to_be_visible()


def test_markup_in_a_step_is_shown_as_typed_and_fetches_nothing(tab, bank, tmp_path):
    nasty = f"<think>hm</think> ```sh\nls``` $5 and $9 ![x]({tab.address}/x.png) <img src=x.png>"
    filled(bank, tmp_path, [logged_run(nasty, ("shop", "create_order", {"note": "a"}, nasty))])
    page = tab.open("review")
    expect(page.locator('[class*="st-key-pane-source"]')).to_contain_text(nasty)
    expect(in_focus(tab)).to_contain_text("$5 and $9")
    view(tab, "Activity")
    expect(page.get_by_role("link", name=re.compile(r"\$5 and \$9"))).to_be_visible()
    assert [url for url in tab.requests if url.endswith("x.png")] == []
