import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from legomem_core.checks.unit_checks import check_unit
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.extract.phrases import goal_of
from legomem_core.extract.result_outline import outline
from legomem_core.extract.tool_purpose import purpose_of, tool_phrase
from legomem_core.records.trajectory import Event, Trajectory
from tests.extract.runs import SHOP, UNIT, run_of, steps_of, tools_of


def unit_of(*turns, task=None):
    return extract_by_rules(run_of(*turns, task=task))


def test_a_dialogue_is_cut_where_its_purpose_changes():
    assert UNIT.plan == [
        "Ask for the order number, then look up the order",
        "Get the user's confirmation, then cancel the order",
    ]
    assert [subtask.description for subtask in UNIT.subtasks] == [
        "Look up the order, for a request to cancel the lamp order",
        "Cancel the order once the user has confirmed, for a request to cancel the lamp order",
    ]
    assert [step.kind for step in steps_of(UNIT)] == ["ask", "call", "confirm", "call", "tell"]
    assert (UNIT.resolution, UNIT.answer) == ("done", "The lamp order is cancelled.")


def test_a_failed_call_is_a_lesson_and_no_step():
    assert [step.arguments["order"] for step in steps_of(UNIT) if step.tool] == [71, 71]
    lesson = "get_order failed with “no such order”; it worked after changing order."
    assert UNIT.reflections == lesson


def test_each_step_points_at_its_event_and_has_no_invented_thought():
    for step in steps_of(UNIT):
        (origin,) = step.origins
        assert (origin.trajectory, SHOP.events[origin.event].tool) == (SHOP.id, step.tool)
        assert step.thought == ""


def test_a_thinking_tool_is_the_thought_of_the_next_step():
    unit = unit_of(("think", {"thought": "Stock first."}, ""), ("get_stock", {}, "4"), task="Count")
    assert [(step.tool, step.thought) for step in steps_of(unit)] == [("get_stock", "Stock first.")]


REFUSED = (
    "> I want to return my mattress.",
    ("get_order", {"order": 5}, "opened"),
    "I'm sorry, but opened mattresses cannot be returned.",
    "> Please make an exception.",
)


def test_a_refusal_keeps_its_request_and_its_reason():
    unit = unit_of(*REFUSED)
    assert unit.resolution == "declined"
    assert unit.subtasks[1].description == (
        "For a request to return the mattress, decline: opened mattresses cannot be returned"
    )


def test_a_hand_off_outweighs_the_refusal_before_it():
    assert unit_of(*REFUSED, ("transfer_to_human", {}, "ok")).resolution == "handed off"


def test_a_change_is_not_put_down_to_a_request_that_was_refused():
    unit = unit_of(
        "> I'd like to move my lesson to Friday. I also want to get a refund for the last lesson.",
        "I cannot give a refund for the last lesson.",
        "> Fine.",
        ("update_lesson", {"day": 5}, "Moved."),
    )
    assert unit.subtasks[1].description.endswith("to move the lesson to Friday")


def test_a_run_without_a_call_is_a_plan_alone():
    unit = unit_of("> I want to return my mattress.", "Opened mattresses cannot be returned.")
    assert (unit.plan, unit.subtasks) == (["Decline: opened mattresses cannot be returned"], [])


def test_speech_wrapped_in_json_reads_as_speech():
    said = json.dumps({"status": "ok", "message": "Opened mattresses cannot be returned."})
    unit = unit_of("How can I help you today?", "> I want to return my mattress.", said)
    assert unit.plan == ["Decline: opened mattresses cannot be returned"]
    assert unit.answer == "Opened mattresses cannot be returned."


def test_each_role_gets_its_subtasks_and_a_hand_over_between_them_is_none():
    unit = unit_of(
        ("transfer_to_clerk", {}, "ok", "lead"),
        ("create_invoice", {}, "ok", "clerk"),
        ("send_email", {}, "ok", "mailer"),
        task="Bill the bakery",
    )
    assert unit.plan == ["clerk: Create an invoice", "mailer: Send an email"]
    assert [subtask.agent for subtask in unit.subtasks] == ["clerk", "mailer"]


def test_a_delegation_is_a_subtask_in_the_orchestrators_words():
    events = [
        Event(kind="plan", role="orchestrator", text="calendar: book a room"),
        Event(kind="delegation", role="orchestrator", to="calendar", text="Book a room at 3"),
        Event(kind="call", role="calendar", tool="book_room"),
        Event(kind="result", role="calendar", call=2, text="ok"),
        Event(kind="report", role="calendar", text="Oak is booked."),
    ]
    unit = extract_by_rules(Trajectory(id="t", task="Get us a room", events=events))
    assert unit.plan == ["calendar: book a room"]
    (subtask,) = unit.subtasks
    assert (subtask.description, subtask.observations) == ("Book a room at 3", "Oak is booked.")


def test_many_similar_calls_are_cut_to_nine_and_the_last():
    run = run_of(*(("delete_row", {"row": n}, "ok") for n in range(30)), task="Empty the sheet")
    unit = extract_by_rules(run)
    assert [step.arguments["row"] for step in steps_of(unit)] == [*range(9), 29]
    assert "20 more of delete_row" in unit.reflections
    assert check_unit(unit, [run]) == []


def test_a_huge_argument_is_shortened_and_passes_the_checks():
    run = run_of(("write_file", {"text": "line\n" * 200_000}, "ok"), task="Save the dump")
    unit = extract_by_rules(run)
    assert steps_of(unit)[0].arguments["text"].endswith("[… 996,000 more characters]")
    assert check_unit(unit, [run]) == []


def test_looking_around_is_one_subtask_and_finishing_is_none():
    unit = unit_of(
        ("sh", {"command": "ls -la && cat setup.py | grep name"}, "ok"),
        ("Grep", {"pattern": "main"}, "app.py"),
        ("sh", {"command": "cat a > b"}, "ok"),
        ("finish", {"message": "Copied."}, ""),
        task="Copy it",
    )
    assert unit.plan == [
        "Use sh to run “ls” and search the files for “main”",
        "Use sh to run “cat >”",
    ]
    assert unit.answer == "Copied."


def test_a_shell_is_described_by_its_commands():
    commands = ["cd app && pytest -q", "git commit -m fix"]
    unit = unit_of(*(("sh", {"command": c}, "ok") for c in commands), task="Mend the build")
    assert unit.plan == ["Use sh to run “pytest”", "Use sh to run “git commit”"]


@pytest.mark.parametrize(
    ("task", "resolution"), [("Where is the van?", "answered"), ("Fuel the van", "done")]
)
def test_a_tool_of_unknown_effect_is_judged_by_the_task(task, resolution):
    assert unit_of(("fleet", {}, "ok"), task=task).resolution == resolution


@pytest.mark.parametrize(
    ("tool", "purpose", "phrase"),
    [
        ("getOrderDetails", "look up", "look up the order details"),
        ("refund_status", "look up", "look up the refund status"),
        ("issue_refund", "change", "issue the refund"),
        ("issue_create", "change", "create an issue"),
        ("calendar.create_event", "change", "create an event"),
        ("get_or_create_folder", "change", "create a folder"),
        ("web_search", "search", "run the web search"),
        ("escalate", "hand off", "hand the request over to someone else"),
        ("check_in_guest", "unknown", "call check_in_guest"),
        ("天気", "unknown", "call 天気"),
    ],
)
def test_a_tools_name_tells_its_purpose(tool, purpose, phrase):
    assert (purpose_of(tool), tool_phrase(tool)) == (purpose, phrase)


@pytest.mark.parametrize(
    ("said", "goal"),
    [
        ("I'd like to move my 3 pm, please.", "to move the 3 pm"),
        ("I need help changing my plan.", "about changing the plan"),
        ("I want a refund for the boots, they leak.", "about a refund for the boots"),
        ("Could you do that?", ""),
    ],
)
def test_a_wish_gives_its_goal(said, goal):
    assert goal_of(said) == goal


def test_a_long_json_result_keeps_its_plain_fields():
    seen = outline(json.dumps({"items": [{"n": n} for n in range(200)], "state": "sent"}), 100)
    assert len(seen) <= 100 and seen.endswith('"state":"sent"}')


TOOLS = st.sampled_from(
    ["get_order", "search", "cancel_order", "book_room", "think", "escalate", "x.y", "_", "sum"]
)
CALLS = st.tuples(
    TOOLS,
    st.dictionaries(st.sampled_from(["n", "command"]), st.sampled_from([1, 2, "", "ls -l"])),
    st.sampled_from(["ok", "", "Error: no"]),
    st.sampled_from(["", "", "clerk"]),
)
SPEECH = st.sampled_from(
    [
        "> I need to cancel my order.",
        "> Yes",
        "Shall I?",
        "Which one?",
        "I cannot do that.",
        "Done.",
    ]
)


@example([("escalate", {}, "ok")] * 2)
@given(st.lists(CALLS | SPEECH, min_size=1, max_size=12))
def test_a_unit_by_rules_passes_the_checks(turns):
    run = run_of(*turns, task="Sort out the order")
    unit = extract_by_rules(run)
    assert unit.plan and all(subtask.steps for subtask in unit.subtasks)
    assert set(tools_of(unit)) <= {event.tool for event in run.events}
    assert check_unit(unit, [run]) == []
