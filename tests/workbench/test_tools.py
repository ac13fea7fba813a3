import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from legomem_core.study.suites import task_of
from legomem_core.workbench.environment import ACTIONS
from tests.workbench.tiny_clone import call

CRM, PM = "customer_relationship_manager", "project_management"
INES = "ines.roth@mill.test"
TASK = {
    "task_name": "Fire it",
    "assigned_to_email": "INES.roth@mill.test",
    "list_name": "Backlog",
    "due_date": "2023-12-09",
    "board": "Design",
}
PLOT = {"time_min": "a", "time_max": "b", "value_to_plot": "visits_direct", "plot_type": "bar"}


@pytest.fixture
def world(clone):
    return task_of("workbench", "calendar/0", clone).open()


def read(world, tool, **arguments):
    result = call(world, tool, **arguments)
    assert not result.error, result.text
    return json.loads(result.text)


def ids(world, tool, **arguments):
    return [int(next(iter(row.values()))) for row in read(world, tool, **arguments)]


def test_six_roles_hold_27_tools_of_which_14_write(world):
    tools = [tool for role in world.roles for tool in role.tools]
    assert (len(world.roles), len(tools), sum(t.changes_state for t in tools)) == (6, 27, 14)
    assert all(0 < len(tool.description) < 90 for tool in tools)
    assert "Thursday 2023-11-30" in world.context


@pytest.mark.parametrize(
    ("tool", "arguments", "found"),
    [
        ("calendar.search_events", {}, [7, 2, 3]),
        ("calendar.search_events", {"query": "KILN"}, [7, 3]),
        ("calendar.search_events", {"query": "check|omar", "time_max": "2023-12-04"}, [7, 2]),
        ("calendar.search_events", {"query": "(Blue"}, [2]),
        ("calendar.search_events", {"time_min": "2023-12-01T14:00:00Z"}, [2, 3]),
        ("calendar.search_events", {"time_min": "December 2"}, [3]),
        ("email.search_emails", {"query": "DRY ines"}, [7, 6, 5, 4, 3]),
        ("email.search_emails", {"date_min": "2023-11-22 23:00", "date_max": "2023-11-23"}, [3, 2]),
        (f"{PM}.search_tasks", {"task_name": "jug", "board": "back"}, [5]),
        (f"{PM}.search_tasks", {"due_date": "2024"}, []),
        (f"{CRM}.search_customers", {"customer_name": "lund"}, [1, 2]),
        (f"{CRM}.search_customers", {"last_contact_date_min": "2023-11-20"}, [2]),
        (f"{CRM}.search_customers", {"follow_up_by_max": "2023-12-10"}, [1]),
    ],
)
def test_searches(world, tool, arguments, found):
    assert ids(world, tool, **arguments) == found


def test_finding_nothing_is_no_error_and_no_pattern_runs_away(world):
    call(
        world, "calendar.update_event", event_id="00000007", field="event_name", new_value="a" * 99
    )
    result = call(world, "calendar.search_events", query="(a*)*z!")
    assert (result.text, result.error) == ("No events found.", False)
    assert call(world, "email.search_emails", query="b.tch").text == "No emails found."


def test_look_ups(world):
    event = read(
        world, "calendar.get_event_information_by_id", event_id="00000002", field="duration"
    )
    email = read(world, "email.get_email_information_by_id", email_id="00000001", field="subject")
    task = read(world, f"{PM}.get_task_information_by_id", task_id="00000004", field="board")
    assert event | email | task == {"duration": "60", "subject": "Batch 1", "board": "Design"}
    assert read(world, "company_directory.find_email_address", name="Ines") == [INES]
    assert len(read(world, "analytics.get_visitor_information_by_id", visitor_id=11)) == 2


@pytest.mark.parametrize(
    ("tool", "arguments", "days"),
    [
        ("total_visits_count", {}, [2, 1]),
        ("total_visits_count", {"time_max": "2023-11-01"}, [2]),
        ("engaged_users_count", {}, [2, 0]),
        ("get_average_session_duration", {}, [7.5, 9]),
        ("traffic_source_count", {"traffic_source": "referral"}, [1, 0]),
        ("traffic_source_count", {}, [2, 1]),
    ],
)
def test_analytics_go_by_day(world, tool, arguments, days):
    found = read(world, f"analytics.{tool}", **arguments)
    assert list(found.items()) == list(zip(["2023-11-01", "2023-11-02"], days, strict=False))


def test_each_change_is_listed(world):
    event = {"event_name": "Tea", "participant_email": INES, "event_start": "soon", "duration": 30}
    results = [
        call(world, "calendar.create_event", **event),
        call(world, "calendar.delete_event", event_id="00000002"),
        call(world, "analytics.create_plot", **PLOT),
        call(world, f"{PM}.create_task", **TASK),
        call(world, f"{PM}.update_task", task_id="00000004", field="board", new_value="Back end"),
        call(world, f"{PM}.delete_task", task_id="00000005"),
        call(world, f"{CRM}.add_customer", customer_name="Al", assigned_to_email=INES, status="x"),
        call(
            world, f"{CRM}.update_customer", customer_id="00000001", field="status", new_value="Won"
        ),
        call(world, f"{CRM}.delete_customer", customer_id="00000002"),
    ]
    assert not any(result.error for result in results)
    assert [(change.kind, change.path) for change in world.changes()] == [
        ("removed", "events/00000002"),
        ("added", "events/00000008"),
        ("added", "plots/a_b_visits_direct_bar.png"),
        ("changed", "tasks/00000004"),
        ("removed", "tasks/00000005"),
        ("added", "tasks/00000006"),
        ("changed", "customers/00000001"),
        ("removed", "customers/00000002"),
        ("added", "customers/00000003"),
    ]
    assert world.changes()[3].detail == "board: Back end"
    assert read(world, f"{PM}.search_tasks", task_name="Fire")[0]["assigned_to_email"] == INES
    assert ids(world, "calendar.search_events", time_min="2023-12-02") == [3]


def test_mail_goes_to_the_outbox_and_overwrites_nothing(world):
    call(world, "email.delete_email", email_id="00000001")
    call(world, "email.forward_email", email_id="00000002", recipient="Al@inn.test")
    call(world, "email.reply_email", email_id="00000003", body="Good")
    sent = read(world, "email.search_emails", date_min="2023-11-30")
    assert [tuple(email.values()) for email in sent] == [
        ("8", "outbox", "al@inn.test", "FW: Batch 2", "2023-11-30 00:00:00", "Clay\\nis dry"),
        ("9", "outbox", INES, "Batch 3", "2023-11-30 00:00:00", "Good"),
    ]
    assert [change.kind for change in world.changes()] == ["removed", "added", "added"]


def test_an_events_unknown_field_becomes_a_column(world):
    call(world, "calendar.update_event", event_id="00000002", field="room", new_value="Shed")
    assert [row["room"] for row in read(world, "calendar.search_events")] == [None, "Shed", None]


@pytest.mark.parametrize(
    ("tool", "arguments", "reply"),
    [
        ("calendar.delete_event", {}, "Event ID not provided."),
        ("calendar.delete_event", {"event_id": 7}, "Event not found."),
        ("calendar.delete_event", {"id": "7"}, "Unknown argument id. The arguments are: event_id."),
        ("calendar.delete_event", {"event_id": ["7"]}, "event_id must be text."),
        ("calendar.delete_event", {"event_id": 10**5000}, "event_id is longer than"),
        ("calendar.create_event", {"event_name": "Tea"}, "Participant email not provided."),
        ("calendar.search_events", {"time_min": "soon"}, "'soon' is no date."),
        ("calendar.book", {}, "The role has no such tool. It has: calendar.search_events"),
        ("diary.book", {}, "No such role."),
        (
            "email.get_email_information_by_id",
            {"email_id": "00000001", "field": "x"},
            "Field not f",
        ),
        ("email.forward_email", {"email_id": "00000001", "recipient": "al"}, "Invalid recipient"),
        ("email.reply_email", {"email_id": "1", "body": "Hm"}, "Email not found."),
        ("analytics.create_plot", PLOT | {"value_to_plot": "direct"}, "Value to plot must be"),
        ("analytics.create_plot", PLOT | {"plot_type": "pie"}, "Plot type must be"),
        ("analytics.get_visitor_information_by_id", {"visitor_id": "1"}, "Visitor not found."),
        (f"{PM}.search_tasks", {"board": None}, "No search parameters provided."),
        (f"{PM}.create_task", TASK | {"due_date": ""}, "Missing task details."),
        (f"{PM}.create_task", TASK | {"assigned_to_email": "a@b.c"}, "Assignee email not valid."),
        (f"{PM}.create_task", TASK | {"list_name": "backlog"}, "List not valid."),
        (f"{PM}.update_task", {"task_id": "00000004", "field": "board", "new_value": "x"}, "Board"),
        (f"{PM}.update_task", {"task_id": "00000004", "field": "x", "new_value": "x"}, "Field not"),
        (f"{CRM}.add_customer", {"customer_name": "Al"}, "Please provide all required fields"),
        (f"{CRM}.update_customer", {"customer_id": 1, "field": "status", "new_value": "x"}, "Stat"),
        ("company_directory.find_email_address", {}, "Name not provided."),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_call_is_an_error_and_changes_nothing(world, tool, arguments, reply):
    result = call(world, tool, **arguments)
    assert result.error
    assert result.text.startswith(reply)
    assert world.changes() == []


LIKELY = ["00000001", "00000004", "00000007", INES, "event_id", "task_id", "event_start", "9" * 30]
VALUES = st.sampled_from(LIKELY) | st.text(max_size=8) | st.none() | st.floats() | st.integers()


@settings(deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.data())
def test_no_calls_raise_and_only_writing_tools_write(clone, data):
    world = task_of("workbench", "calendar/0", clone).open()
    for name in data.draw(st.lists(st.sampled_from(list(ACTIONS)), min_size=5, max_size=10)):
        tool, before = ACTIONS[name].tool, world.changes()
        result = call(world, name, **{p: data.draw(VALUES) for p in tool.parameters["properties"]})
        assert world.changes() == before or (tool.changes_state and not result.error)
    assert world.verdict("") is not None
