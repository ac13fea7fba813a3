import csv
import json
import re
import subprocess
import sys
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from legomem_core.bank.demo import example_tasks
from legomem_core.bank.editing.editing import change_step
from legomem_core.records.recall import Ask
from legomem_core.records.strings import digest
from legomem_core.records.unit import Step, Subtask
from tests.browser.studio import running_app
from tests.chat_server import ChatServer
from tests.samples import filled, stocked, unit

VARIANTS = ("vanilla", "dynamic", "query-rewrite")
ROOM = "Book a room for the review and tell the team"


def meeting(unit_id="u-room", task=ROOM):
    send = Step(tool="send_email", arguments={"to": "team"})
    tell = Subtask(id=f"{unit_id}.2", agent="email", description="tell the team", steps=[send])
    plan = ["calendar: book room", "email: tell the team"]
    return unit(unit_id, task, plan=plan, subtasks=[*unit(unit_id).subtasks, tell])


def search(tab, task, **params):
    page = tab.open("retrieval", task=task, **params)
    expect(page.get_by_text("Send to Compare")).to_have_count(3)
    tab.settle()
    return page


def rows(page, unit_id):
    return page.locator(f'.lens-hit[data-id="{unit_id}"]')


def act(tab, action, unit_id):
    key = f'[class*="st-key-lens-{action}-"][class*="-{unit_id.replace(".", "-")} "]'
    tab.click(tab.page.locator(f"{key} button:visible"))


def prompts(page, variant, *roles):
    """The orchestrator's, and then these roles'."""
    keys = (f"st-key-lens-prompt-{digest(role)}-" for role in ("orchestrator", *roles))
    boxes = (page.locator(f'[class*="{key}"][class*="-{variant}"] code') for key in keys)
    return ["".join(box.all_text_contents()) for box in boxes]


def link_of(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def enter(tab, label, text, keys="Enter"):
    box = tab.page.get_by_label(label, exact=label == "Task").first
    with tab.acting():
        box.fill(text)
        box.press(keys)


def test_an_empty_bank_says_what_to_do_and_pending_units_are_only_a_preview(tab, bank):
    page = tab.open("retrieval", task=ROOM)
    expect(page.get_by_text("Import a log and extract its successes")).to_be_visible()

    bank.curation.save([meeting()], "write")
    enter(tab, "Task", "Book a room")
    expect(page.get_by_text("No unit is approved yet")).to_be_visible()
    tab.click("Preview pending units")
    expect(rows(page, "u-room").first).to_contain_text("pending: preview")
    compare = page.get_by_role("link", name="Send to Compare").nth(1).get_attribute("href")
    assert "variant=dynamic" in compare
    assert "pending" not in compare


def test_an_edit_and_a_rejection_from_rows_reach_the_prompts_of_all_variants(tab, bank):
    stocked(bank, meeting())
    # As on a slow machine, the code of the inputs arrives only after the page was drawn again.
    late, inputs = [], re.compile(r"/(Number|Text)Input\.[^/]*js")
    tab.page.route(inputs, lambda route: late.append(route))
    page = tab.page
    page.goto(f"{tab.address}/retrieval?{urlencode({'bank': tab.bank, 'task': ROOM})}")
    page.get_by_text("Options", exact=True).click()
    page.get_by_text("Related methods").wait_for()
    page.get_by_text("Why not this one?").click()
    page.locator(".st-key-lens-why-panel").wait_for()
    for route in late:
        route.continue_()
    expect(page.get_by_label("Orchestrator's units", exact=True)).to_have_value("5")
    expect(page.get_by_label("Task", exact=True)).to_have_value(ROOM)
    assert len(late) == 2
    assert all("tell the team" in prompts(page, variant, "email")[1] for variant in VARIANTS)

    act(tab, "edit", "u-room.1")
    enter(tab, "What the subtask is for", "cancel room", "Control+Enter")
    head = bank.lookup.head("u-room")
    bank.curation.by("Bo").edit(change_step(head.unit, 0, 0, thought="Ask first"), head.id)
    expect(page.get_by_text("Out of date. Units have changed since.")).to_be_visible()
    for button in ("Save", "Put mine on top of theirs", "Save"):
        tab.click(button, exact=True)
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_text("Out of date")).to_have_count(0)
    assert bank.lookup.head("u-room").unit.steps[0].thought == "Ask first"
    act(tab, "reject", "u-room.2")
    expect(rows(page, "u-room.2")).to_have_count(0)
    for variant in VARIANTS:
        orchestrator, calendar, email = prompts(page, variant, "calendar", "email")
        assert not email
        assert "cancel room" in orchestrator and "cancel room" in calendar
        assert "book room" not in orchestrator + calendar
        assert "email" not in orchestrator + calendar

    tab.click("Undo")
    expect(rows(page, "u-room.2").first).to_contain_text("new")


@pytest.mark.slow
def test_a_unit_that_the_command_line_deletes_is_gone_and_the_page_says_why(tab, bank):
    stocked(bank, meeting(), meeting("u-hall", "Book a hall for the party and tell the team"))
    page = search(tab, ROOM)
    expect(rows(page, "u-room")).to_have_count(1)

    command = [sys.executable, "-m", "legomem_core", "--bank", bank.folder, "delete", "u-room"]
    subprocess.run(command, check=True, capture_output=True)
    tab.click(page.get_by_text("Why not this one?"))
    expect(page.locator('.lens-hit[data-id^="u-room"]')).to_have_count(0)
    expect(rows(page, "u-hall").first).to_contain_text("↑ was 2")
    enter(tab, "Find a unit", "review")
    expect(page.locator(".lens-table")).to_contain_text("It is deleted")


def test_markup_is_shown_as_typed_and_the_prompt_is_what_a_run_is_given(tab, bank):
    typed = "<think>a</think> ```x``` $5 and $9 ![x](http://127.0.0.1:9/x.png) :red[b]"
    step = Step(tool="pay", thought=typed, observation=typed)
    subtask = Subtask(id="u-odd.1", agent="*o'neil* bot", description=typed, steps=[step])
    stocked(bank, unit("u-odd", typed, plan=[typed], subtasks=[subtask]))
    page = search(tab, typed, why="u-odd")
    assert page.locator(".lens-hit a").all_inner_texts() == [typed] * 2
    for variant in VARIANTS:
        memory = bank.search.for_run(typed, variant)
        asks = [
            Ask(moment="plan", task=typed, role="orchestrator"),
            Ask(moment="delegation", task=typed, role=subtask.agent, subtask=typed),
        ]
        assert prompts(page, variant, subtask.agent) == [memory.recall(ask).text for ask in asks]

    tab.click("Save query")
    tab.click("Save", exact=True)
    tab.click(page.get_by_text("Saved queries", exact=True))
    expect(page.locator(".lens-expected a")).to_have_text(typed)
    assert not [url for url in tab.requests if url.startswith("http://127.0.0.1:9/")]


@pytest.mark.slow
def test_the_link_carries_an_edited_query_and_a_mangled_one_is_explained(tab, bank, new_tab):
    cancel = Subtask(id="u-off.1", agent="calendar", description="cancel an event")
    stocked(bank, meeting(), unit("u-off", "Call off my lunch", subtasks=[cancel]))
    page = search(tab, ROOM, options='{"k":1,"agent_k":1}')
    calendar = page.locator(f".st-key-lens-band-{digest('calendar')}")
    tab.click(calendar.get_by_text("Change what is searched for"))
    tab.fill(calendar.get_by_label("Dynamic searches for"), "cancel an event")
    cells = rows(page, "u-off.1").locator(".lens-cell")
    expect(cells).to_contain_text(["not given", "No. 1", "not given"])
    expect(rows(page, "u-off.1")).to_be_in_viewport()

    other = new_tab(tab.address, tab.bank)
    copy = search(other, **link_of(page))
    for variant in VARIANTS:
        assert prompts(copy, variant, "calendar") == prompts(page, variant, "calendar")
    expect(copy.get_by_text("(your words)")).to_have_count(1)
    expect(copy.get_by_text("cut from your task")).to_have_count(1)

    search(other, ROOM, options=link_of(page)["options"][:-4])
    expect(copy.get_by_text("'options' is cut off")).to_be_visible()
    expect(rows(copy, "u-room")).to_have_count(1)


def test_each_role_shows_its_rules_and_the_papers_form_is_kept_in_the_link(tab, bank):
    stocked(bank, meeting())
    rule = bank.add_rule("Never book <b>Oak</b> on Fridays", role="calendar")
    idle = bank.add_rule("Keep the originals", role="files")
    bank.approve(rule, idle)
    page = search(tab, ROOM, why=rule, shows_options="true")
    expect(rows(page, rule)).to_have_count(1)
    expect(rows(page, rule).first).to_contain_text("Never book <b>Oak</b> on Fridays")
    expect(rows(page, idle)).to_contain_text("for files")
    expect(page.locator(".lens-table")).to_contain_text("given to calendar")
    recall = bank.retrieve(ROOM)
    roles = "calendar", "email"
    assert prompts(page, "vanilla", *roles) == [*map(recall.prompt, ["orchestrator", *roles])]

    tab.click(page.get_by_text("Single runs, as in the paper", exact=True))
    expect(page.locator(".lens-advice")).to_have_count(0)
    assert json.loads(link_of(page)["options"]) == {"single_runs": True}


@pytest.mark.slow
def test_a_saved_query_is_scored_again_after_a_change(tab, bank):
    stocked(bank, meeting(), meeting("u-hall", "Book a hall for the party"))
    page = search(tab, ROOM)
    tab.click("Save query")
    tab.click("Save", exact=True)
    expect(rows(page, "u-room").first).to_contain_text("expected")
    tab.click(page.get_by_text("Saved queries", exact=True))
    values = page.locator(".st-key-lens-total-vanilla").get_by_test_id("stMetricValue")
    expect(values).to_have_text(["1 of 1", "100%"])

    tab.click(page.locator('[class*="st-key-lens-open-"] button'))
    act(tab, "reject", "u-room")
    tab.click(page.get_by_text("Saved queries", exact=True))
    expect(values).to_have_text(["0 of 1", "0%"])
    expect(page.get_by_text("Missed by every variant: It is rejected")).to_be_visible()

    bank.approve("u-room")
    tab.click("Refresh")
    expect(values).to_have_text(["1 of 1", "100%"])
    tab.click("Remove")
    expect(page.get_by_text("No query is saved yet")).to_be_visible()
    tab.click("Undo")
    expect(values).to_have_text(["1 of 1", "100%"])


def test_a_file_of_tasks_is_run_and_exported(tab, bank, tmp_path):
    units = filled(bank, tmp_path)
    bank.approve(*(each.id for each in units))
    file = tmp_path / "tasks.csv"
    file.write_text("id;Task\n1;=Order more printer paper\n2;Restart the server\n", "utf-16")
    page = tab.open("retrieval", view="batch", options='{"k":1}')
    expect(page.get_by_role("button", name="Run 5 tasks")).to_be_enabled()
    tab.click(page.get_by_text("A file of tasks"))
    page.locator("input[type=file]").set_input_files(file)
    tab.click("Run 2 tasks")
    expect(page.get_by_role("tab", name="All tasks (2)")).to_be_visible()
    with page.expect_download() as download:
        tab.click("Results as CSV")
    first = next(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert (first["task"], first["id"]) == ("'=Order more printer paper", units[2].id)

    expect(page.get_by_text("for the 2 tasks of tasks.csv")).to_be_visible()
    expect(page.get_by_text("Out of date")).to_have_count(0)
    bank.reject(units[2].id)
    expect(page.get_by_text("Out of date. Units have changed since.")).to_be_visible()
    tab.click(page.get_by_text("All trajectories", exact=True))
    expect(page.get_by_text("These are not the tasks chosen above.")).to_be_visible()


@pytest.mark.slow
def test_offline_the_demo_is_searched_by_words_and_a_model_drafts_only_when_asked(
    new_tab, tmp_path
):
    draft = {"steps": [{"agent": "excel", "subtask": "add a row to the expenses"}]}
    offline = {"HF_HUB_CACHE": str(tmp_path / "no-models"), "HF_HUB_OFFLINE": "1"}
    with ChatServer([draft]) as server, running_app(tmp_path, server.env | offline) as address:
        tab = new_tab(address)
        page = tab.open("retrieval")
        tab.click(example_tasks()[0])
        expect(page.get_by_text("Searched by words only")).to_be_visible()
        expect(page.locator(".lens-hit").first).to_contain_text(re.compile(r"score \S+ words"))
        expect(page.get_by_text("under the floor, 0.03,")).to_be_visible()
        assert not server.requests

        tab.click(page.locator(".st-key-lens-ask-query-rewrite button:visible"))
        written = "“add a row to the expenses” (written by the chat model)"
        expect(page.get_by_text(written)).to_be_visible()
        assert json.loads(link_of(page)["options"])["draft"] == draft["steps"]


@pytest.mark.slow
def test_back_a_reload_and_the_maps_link_lead_to_the_task_and_the_view(tab, bank):
    hall = "Book a hall for the party"
    stocked(bank, meeting(), meeting("u-hall", hall))
    page = search(tab, ROOM)
    task = page.get_by_label("Task", exact=True)
    enter(tab, "Task", "Call off my lunch")
    tab.click(page.get_by_text("Many tasks", exact=True))
    for before in ("Call off my lunch", ROOM):
        page.go_back()
        expect(task).to_have_value(before)
    tab.click(page.get_by_text("Options", exact=True))
    page.reload()
    expect(page.get_by_text("Related methods")).to_be_visible()

    tab.go("Map")
    tab.fill("Place a task on the map", hall)
    tab.click(page.get_by_role("link", name="See why, in Retrieval"))
    expect(task).to_have_value(hall)
    assert link_of(page) == {"task": hall, "bank": tab.bank}
