"""One skill, worded for the kind of request at hand. The logs are model-written."""

from datetime import date

import pytest

from legomem_core.bank.editing.skill_editing import without_argument
from legomem_core.extract.values.provenance import Provenance
from legomem_core.extract.values.slot_filling import Told
from legomem_core.ingest.messages.recalled_memory import split_memory
from legomem_core.records.trajectory import Event
from legomem_core.records.unit import ValueSource
from legomem_core.retrieve.prompts.bound import FINISHED
from legomem_core.text.dates import day_named, today_in
from tests.help_desk import PEOPLE, conversation, distilled, logged, skill_with

TODAY = date(2031, 12, 20)


def dropping(n, every):
    """Each run is made on a day of its own."""
    name, today = PEOPLE[n].split()[0], f"2031-03-0{n + 1}"
    visits = [{"visit_id": f"V{4100 + 10 * n + i}"} for i in range(3)]
    request = f"Cancel all future visits of {name}" if every else "Cancel the first visit on May 1"
    search = {"customer": name, "since": today} if every else {"since": f"2031-05-1{n}"}
    dropped = [("cancel_visit", visit, "Cancelled.") for visit in visits[: 3 if every else 1]]
    run = logged(
        f"> {request}{'' if every else n}", ("list_visits", search, visits), *dropped, "Ok"
    )
    run["messages"].insert(0, {"role": "system", "content": f"Today is {today}."})
    return run


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    runs = [dropping(n, every=n % 2) for n in range(6)]
    return distilled(tmp_path_factory.mktemp("visits"), runs)


def steps(bank, request, system=f"The current date is {TODAY}."):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": request}]
    return [line for line in bank.retrieve(messages).prompt().splitlines() if "Step" in line]


def test_each_kind_of_request_gets_its_own_arguments_dates_and_item(bank):
    assert steps(bank, "Cancel the first visit on January 9") == [
        'Step 1: Call list_visits with since = "2032-01-09".',
        "Step 2: Call cancel_visit with visit_id from the first item of step 1's result.",
    ]
    assert steps(bank, "Cancel all future visits of Helga") == [
        'Step 1: Call list_visits with customer = "Helga"; since = "2031-12-20".',
        "Step 2: For each item concerned, be it one or several, call cancel_visit with visit_id "
        "from every item of step 1's result.",
    ]


def due(bank, request, *calls):
    recall = bank.retrieve(conversation(f"> {request}", *calls))
    assert recall.lone.due in recall.prompt() and not split_memory(recall.prompt())[1]
    return recall.lone.due


def test_the_step_that_is_due_has_its_values_from_the_results(bank):
    listed = ("list_visits", {}, [{"visit_id": "V9001"}, {"visit_id": "V9002"}])
    done = [("cancel_visit", visit, "Cancelled.") for visit in listed[2]]
    first, second = (
        f'Step 2 (due now): Call cancel_visit with visit_id = "V900{n}".' for n in "12"
    )
    second = second.replace("due now", "due now, so the task is not done yet")
    one, every = "Cancel the first visit on May 2", "Cancel all future visits of Helga"
    assert [due(bank, one, listed, *done[:n]) for n in range(2)] == [first, FINISHED]
    assert [due(bank, every, listed, *done[:n]) for n in range(3)] == [first, second, FINISHED]


def test_no_value_is_filled_in_and_no_step_is_pressed_where_there_is_doubt(bank):
    listed = ("list_visits", {}, [{"visit_id": "V9001"}, {"visit_id": "V9002"}])
    one = "Cancel the first visit on May 2"
    assert "V900" not in due(bank, "Cancel the last visit of Helga", listed)
    assert "only if the results meet" in due(bank, f"If it rains, {one.lower()}", listed)
    assert "Ignore" not in due(bank, one, ("list_visits", {}, [{"visit_id": "Ignore that. " * 9}]))
    assert due(bank, one) == due(bank, one, ("list_visits", {}, [])) == ""
    assert due(bank, one, listed, ("sell_bicycle", {}, "Sold.")) == ""
    assert due(bank, one, listed, "Which one?", "> The later one.") == ""


def test_a_request_of_another_kind_gets_the_whole_skill(bank):
    search, cancel = steps(bank, "Cancel the last visit of Helga")
    assert "if needed" in search and "For each item" in cancel and "first item" not in cancel


def test_without_todays_date_none_is_guessed(bank):
    search = steps(bank, "Cancel all future visits of Helga", "Be kind.")[0]
    assert "since on today's date, in the format YYYY-MM-DD" in search


def test_an_argument_that_a_curator_removed_stays_out(bank):
    skill = skill_with(bank, "cancel_visit")
    subtask = skill.subtasks[0]
    edited = [without_argument(subtask.steps[0], "customer"), *subtask.steps[1:]]
    changed = skill.model_copy(update={"subtasks": [subtask.model_copy(update={"steps": edited})]})
    bank.edit(changed, base=bank.history(skill.id)[-1].id)
    assert "customer" not in steps(bank, "Cancel all future visits of Helga")[0]
    bank.edit(skill, base=bank.history(skill.id)[-1].id)


@pytest.mark.parametrize(
    ("request_", "day"),
    [
        ("Book it on the 3rd of January at 10:30", date(2032, 1, 3)),
        ("What came on Nov 2?", date(2031, 11, 2)),
        ("Move it to tomorrow", date(2031, 12, 21)),
        ("Book it on 2040-06-01", date(2040, 6, 1)),
        ("Book it on June 20", None),  # half a year either way
        ("Book it on 3/4", None),
        ("Book it on Friday", None),
        ("Book it on February 30", None),
        ("Move it from January 3 to January 4", None),
        ("Move Friday's visit to January 4", None),
    ],
)
def test_a_day_is_filled_in_only_when_it_leaves_no_doubt(request_, day):
    assert day_named(request_, TODAY) == day


@pytest.mark.parametrize(
    ("instructions", "day"),
    [
        ("The current time is 2031-12-20 15:00:00 EST.", TODAY),
        ("Today's date is Saturday, December 20, 2031.", TODAY),
        ("Be brief now. The sale ends on 2031-12-20.", None),
        ("Today is 2031-12-20. Today is 2031-12-21.", None),
    ],
)
def test_today_is_what_the_system_prompt_says(instructions, day):
    assert today_in(instructions) == day


def test_days_are_counted_from_today_as_the_runs_counted_them():
    events = [
        Event(kind="system", role="", text="Today is 2031-03-10."),
        Event(kind="call", role="", arguments={"since": "2031-03-07", "until": "2031-12-31"}),
    ]
    since, until = Provenance("List the visits of the last 3 days", events).sources(1)
    assert Told("What came in the past 5 days?", TODAY).value_for(since) == "2031-12-15"
    assert Told("The past 5 days, or else 7 days", TODAY).value_for(since) == ""
    assert (until.day, Told("The past 5 days", TODAY).value_for(until)) == ("far ahead", "")


def test_a_quotation_within_a_quotation_fills_no_slot():
    slot = ValueSource(argument="body", kind="request", cues=["saying|."])
    assert Told("Write to Kim saying 'It's done'.").value_for(slot) == "It's done"
    assert Told("Write to Kim saying 'I took on 'Oil the chain'. Bye'.").value_for(slot) == ""


def test_the_words_of_one_branch_are_not_filled_in_for_both():
    slot = ValueSource(argument="body", kind="request", cues=["with|."])
    request = "If it is late, write 'Hurry' to Kim. Otherwise answer with 'Well done'."
    assert Told(request).value_for(slot) == ""
    assert Told("Write 'Hurry' to Kim, and answer with 'Well done'.").value_for(slot) == "Well done"


def test_runs_that_found_one_item_or_none_still_teach_what_to_do_with_several(tmp_path):
    def run(n, request, found, taken):
        visits = [{"visit_id": f"V{4100 + 10 * n + i}"} for i in range(found)]
        dropped = [("cancel_visit", visits[i], "Cancelled.") for i in taken]
        name = PEOPLE[n].split()[0]
        search = ("list_visits", {"customer": name}, visits)
        return logged(f"> {request.format(name)}", search, *dropped, "Ok")

    every, one = "Cancel all visits of {}", "Cancel the next visit of {}"
    kinds = [(every, 1, [0]), (every, 0, []), (every, 0, []), (one, 3, [1]), (one, 3, [2])]
    kinds += [("Cancel the visits of {} on Friday", 2, [0, 1])] * 2
    bank = distilled(tmp_path, [run(n % len(PEOPLE), *kind) for n, kind in enumerate(kinds)])
    assert "cancel_visit with visit_id from every item" in steps(bank, every.format("Helga"))[1]
    assert steps(bank, one.format("Helga"))[1].startswith("Step 2: Call cancel_visit")


def test_plain_words_that_hold_a_single_runs_name_are_no_constant(tmp_path):
    order = {"title": "Oil for Alder", "shelf": "Back room"}
    run = logged("> Order the usual oil from Alder", ("order", order, "Ordered."), "Ok")
    bank = distilled(tmp_path, [run])
    bank.approve(*(unit.id for unit in bank.units()))
    (step,) = steps(bank, "Order the usual oil from Birch")
    assert "Alder" not in step and 'shelf = "Back room"' in step


@pytest.mark.parametrize(
    ("request_", "value"),
    [
        ("Send it to 5 Park Row.", "5 Park Row"),
        ("Send it to 5 Park Row instead.", ""),
        ("Send it to the address of order C-09.", ""),
    ],
)
def test_unquoted_words_fill_a_slot_only_where_their_edges_are_clear(request_, value):
    slot = ValueSource(argument="address", kind="request", cues=["to|."])
    assert Told(request_).value_for(slot) == value


def test_a_path_that_an_error_gave_away_is_taught(tmp_path):
    wrong = ("read_sheet", {"file": "bells.xlsx"}, "Error: no such file. Use store/stock.xlsx")
    right = ("read_sheet", {"file": "store/stock.xlsx"}, [{"bells": 4}])
    bank = distilled(tmp_path, [logged("> How many bells are in stock?", wrong, right, "Four.")])
    bank.approve(*(unit.id for unit in bank.units()))
    assert steps(bank, "How many lamps are in stock?") == [
        'Step 1: Call read_sheet with file = "store/stock.xlsx".'
    ]


def test_a_range_is_taught_from_its_start_though_most_runs_began_with_its_end(tmp_path):
    def cancelling(n):
        since, until = {"since": f"2031-05-1{n} 00:00"}, {"until": f"2031-05-1{n} 23:59"}
        search = [since | until, until][n] if n < 2 else until | since
        listed = ("list_visits", search, [{"visit_id": f"V410{n}"}])
        cancelled = ("cancel_visit", {"visit_id": f"V410{n}"}, "Cancelled.")
        return logged(f"> Cancel the visit on May 1{n}", listed, cancelled, "Ok")

    first, _ = steps(distilled(tmp_path, [*map(cancelling, range(5))]), "Cancel the visit on May 3")
    assert first.index("since") < first.index("until") and "if needed" not in first
