import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core.ingest.messages.unstated_task import task_of
from tests.ingest.logs import call, calling, result, trajectory_of


def answers(trajectory):
    results = trajectory.results()
    return {trajectory.events[i].arguments["pot"]: event.text for i, event in results.items()}


@given(st.permutations("abcd"))
def test_parallel_calls_of_one_tool_get_their_results_by_id(order):
    asked = calling(*(call(pot, "water", pot=pot) for pot in "abcd"))
    trajectory = trajectory_of(asked, *(result(pot, f"{pot} is wet") for pot in order))
    assert answers(trajectory) == {pot: f"{pot} is wet" for pot in "abcd"}


@pytest.mark.parametrize("call_id", ["same", None])
def test_reused_or_missing_ids_are_paired_in_order(call_id):
    trajectory = trajectory_of(
        calling(call(call_id, "water", pot="a"), call(call_id, "water", pot="b")),
        result(call_id, "first"),
        result(call_id, "second"),
        calling(call(call_id, "water", pot="c")),
        result(call_id, "third"),
    )
    assert answers(trajectory) == {"a": "first", "b": "second", "c": "third"}


def test_a_name_is_a_role_and_a_result_belongs_to_its_caller():
    trajectory = trajectory_of(
        {"role": "system", "content": "Be brief."},
        calling(call("1", "water"), name="gardener", content="The soil is dry."),
        {"role": "assistant", "name": "clerk", "content": "One moment."},
        result("1", "Wet.", name="water"),
        {"role": "assistant", "content": "Watered."},
    )
    assert [(event.kind, event.role) for event in trajectory.events] == [
        ("system", "system"),
        ("thought", "gardener"),
        ("call", "gardener"),
        ("message", "clerk"),
        ("result", "gardener"),
        ("answer", "assistant"),
    ]


def test_malformed_arguments_are_kept_as_text():
    broken = {"id": "1", "function": {"name": "water", "arguments": '{"pot": '}}
    (event,) = trajectory_of(calling(broken)).events
    assert (event.arguments, event.text) == ({}, '{"pot": ')


def failed(content, **fields):
    return (
        trajectory_of(calling(call("1", "water")), result("1", content, **fields)).events[1].error
    )


@pytest.mark.parametrize(
    "content",
    [
        "Error: no such pot",
        "KeyError: 'pot'",
        "Traceback (most recent call last):",
        "Permission denied",
        "404 Not Found",
        "Pot 9 not found.",
        "Invalid pot",
        "Watering failed: the well is dry",
        "Exit code 2\nno such hose",
        {"detail": "Not authenticated"},
        {"status_code": 503, "message": "later"},
        '{"error": "dry well"}',
        {"success": False},
        {"status": "failed", "reason": "dry well"},
    ],
)
def test_a_result_that_reports_an_error_is_a_failed_call(content):
    assert failed(content)


@pytest.mark.parametrize(
    "content",
    [
        "No error found.",
        "Error rate: 2%",
        "404 pots",
        "12 passed, 0 failed",
        {"data": {"pots": 3}, "errors": ["one pot is slow"]},
        "No pots found.",
        "Cannot attend on Friday.\nRegards, the gardener",
        '{"error": null, "pots": 3}',
        {"job": 7, "status": "failed"},
        [],
    ],
)
def test_a_result_that_is_about_errors_is_not(content):
    assert not failed(content)


def test_a_log_may_mark_the_error_itself():
    assert failed("dry well", is_error=True)
    assert failed("dry well", status="error")


def test_the_task_of_a_conversation_is_what_was_asked_over_its_course():
    turns = [
        "Hello!",
        "Hi, I'd like to return a lamp.",
        "My user id is pat_41.",
        "Yes, please go ahead.",
        "Also, I need to change my delivery address.",
        "Thanks, that's all. ###STOP###",
    ]
    assert task_of(turns) == "I'd like to return a lamp. I need to change my delivery address."


def test_a_conversation_in_another_language_has_a_task_too():
    turns = ["Hallo!", "Ich möchte meine Bestellung stornieren.", "Danke"]
    assert task_of(turns) == "Ich möchte meine Bestellung stornieren."


def test_a_stated_task_wins():
    assert trajectory_of({"role": "user", "content": "Go on"}, task="Prune").task == "Prune"
