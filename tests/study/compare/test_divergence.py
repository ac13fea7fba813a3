import pytest

from legomem_core.records.runs.environment import Verdict
from legomem_core.records.runs.run import Run
from legomem_core.records.trajectory import Event
from legomem_core.study.compare.explanation import accepted, explain
from legomem_core.study.compare.replays import replays
from legomem_core.study.compare.tool_effects import effects_in

PASSED = None


def effects(action):
    return "reads" if action.startswith("find") else "unknown"


def call(tool, reply="ok", *, error=False, **arguments):
    return tool, arguments, reply, error


def run(faults, *calls, answer="Done.", ending="answered"):
    events = [Event(kind="user", role="user", text="Refund my order")]
    for tool, arguments, reply, error in calls:
        events.append(Event(kind="call", role="desk", tool=tool, arguments=arguments))
        at = len(events) - 1
        events.append(Event(kind="result", role="desk", text=reply, call=at, error=error))
    events.append(Event(kind="answer", role="desk", text=answer))
    verdict = Verdict(passed=faults is PASSED, reasons=faults or [])
    made = {"model": "m", "agent_model": "m", "ending": ending, "verdict": verdict}
    return Run(id="r", task=events[0].text, events=events, **made)


def test_the_change_that_the_checker_names_is_marked_and_its_value_is_traced():
    wrong = run(
        ["Order A-1001 was not refunded."],
        call("find_order", "Order A-2002", user="bo"),
        call("add_note", text="Looking into it"),
        call("refund", order="A-2002", reason="Asked"),
    )
    right = run(
        PASSED,
        call("find_order", "Order A-1001", user="ana"),
        call("add_note", text="On it"),
        call("refund", reason="asked", order="A-1001"),
    )
    failed, passed = explain(wrong, right, effects)
    assert (failed.heading, failed.event, passed.values) == ("Why it failed", 5, ("A-1001",))
    assert failed.text == (
        "It called refund with order = “A-2002”."
        " A-2002 came from its call of find_order with user = “bo”."
    )
    assert (passed.heading, passed.event) == ("Why it passed", 5)
    assert explain(right, wrong, effects) == (passed, failed)


def test_without_findings_one_of_several_differences_is_only_probable():
    right = run(PASSED, call("add_note", text="a"), call("refund", "Paid 5", sum=5))
    wrong = run([], call("add_note", text="b"), call("refund", "Paid 6", sum=6))
    failed, _ = explain(wrong, right, effects)
    assert (failed.heading, failed.event) == ("Why it probably failed", 3)


def test_one_of_several_items_is_left_out_or_one_too_many_is_changed():
    one, two = call("cancel", order="A-1001"), call("cancel", order="A-2002")
    failed, passed = explain(run([], two), run(PASSED, one, two), effects)
    assert failed.text == "It made no call of cancel with order = “A-1001”."
    assert (failed.weight, failed.event, passed.event) == ("decides", 3, 1)
    failed, passed = explain(run([], one), run(PASSED), effects)
    assert (failed.event, passed.text) == (1, "It never called cancel.")


def test_no_step_is_marked_when_both_pass_both_err_alike_or_one_still_runs():
    right, wrong = run(PASSED, call("refund", sum=5)), run([], call("refund", sum=6))
    detour = run(PASSED, call("find_order"), call("refund", sum="5"))
    for pair in (right, detour), (wrong, wrong), (wrong, run(PASSED, ending="running")):
        assert [why.weight for why in explain(*pair, effects)] == [None, None]
    assert explain(right, detour, effects)[1].text == "It made 1 change, with refund."


@pytest.mark.parametrize(
    ("task", "without", "given"),
    [
        ("record-leave/215", "Its 3 calls of add_row were refused", "It called add_row"),
        ("book-one-to-one/200", "with end = “Tuesday 18:00”.", "with end = “Tuesday 16:45”."),
        ("tell-manager/230", "It called send_email", "It never called send_email."),
        ("welcome-letter/233", "data/welcome_card", "data/letters/Ben.docx"),
        ("invoice-total/181", "585.60", "It answered “The Brightline invoice was read"),
        ("settle-invoice/206", "INV-1138", "read_pdf with file = “data/invoices/everly.pdf”"),
    ],
)
def test_the_replays_are_explained_by_what_decided_them(task, without, given):
    [replay] = [each for each in replays() if each.setup.task_id == task]
    left, right = explain(*replay.runs, effects_in(None, replay.setup))
    assert without in left.text
    assert given in right.text
    assert left.weight == ("differs" if replay.effect == "both failed" else "decides")
    assert [bool(accepted(r)) for r in replay.runs] == [r.verdict.passed for r in replay.runs]
