import json
import random
from contextlib import suppress

import pytest

from legomem_core import Bank
from legomem_core.checks.unit_checks import check_unit
from legomem_core.extract.by_llm import extract_by_llm
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.models.scripted import ScriptedModel
from legomem_core.records.errors import ModelError
from legomem_core.records.unit import Unit
from legomem_core.retrieve.prompts.budget import block
from legomem_core.retrieve.prompts.render import DETAILS, TASKS_HEADER, render_unit
from legomem_core.text.model_replies import ATTEMPTS
from tests.extract.runs import SHOP, run_of, steps_of, tools_of
from tests.ingest.damage import damaged, nested
from tests.ingest.logs import only
from tests.samples import RUNS, logged_run, write_log

ROOM = logged_run("Book a room", ("calendar", "book_room", {"room": "Oak"}, "Booked."))


def draft(*steps, agent="calendar"):
    subtask = {"agent": agent, "description": "Book the room", "steps": list(steps)}
    return json.dumps({"subtasks": [subtask], "plan": ["Book the room"], "resolution": "done"})


BOOKING = {"line": 1, "action": "book_room"}


@pytest.fixture
def bank(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    bank.import_logs(write_log(tmp_path / "runs.jsonl", [ROOM]))
    return bank


@pytest.mark.parametrize(
    "wrapping", ["Using {your format}:\n%s", "```json\n%s\n```", '<think>{"a": 1}</think>%s Bye.']
)
def test_json_among_prose_is_read(wrapping):
    model = ScriptedModel([wrapping % draft(BOOKING)])
    unit = extract_by_llm(only(ROOM).trajectory, model)
    (step,) = steps_of(unit)
    assert (step.action, step.observation) == ('book_room({"room":"Oak"})', "Booked.")
    assert (unit.made_by, len(model.received)) == ("llm:scripted", 1)


def test_a_reply_that_stops_mid_object_is_a_visible_failure_that_can_be_retried(bank):
    model = ScriptedModel([draft(BOOKING)[:-30]] * 10)
    report = bank.extract("llm", chat=model)
    (why,) = report.failures.values()
    assert "cut off" in why
    assert (report.units, bank.units(), len(model.received)) == ([], [], ATTEMPTS)
    assert len(bank.extract("llm", chat=ScriptedModel([draft(BOOKING)])).units) == 1


def test_a_bad_reply_is_asked_again_with_its_fault():
    model = ScriptedModel(['{"subtasks": []}', draft(BOOKING)])
    assert tools_of(extract_by_llm(only(ROOM).trajectory, model)) == ["book_room"]
    assert "field 'plan'" in model.received[1][-1].content


@pytest.mark.parametrize("fax", [{"line": 2, "action": "send_fax"}, 'send_fax({"to": "hq"})'])
def test_a_call_that_the_model_adds_is_flagged(fax):
    run = only(ROOM).trajectory
    flag = check_unit(extract_by_llm(run, ScriptedModel([draft(BOOKING, fax)])), [run])[0]
    assert (flag.kind, flag.severity, flag.step) == ("invented-call", "high", 1)
    assert flag.quotes == ["send_fax"]


def test_a_failed_call_or_a_line_named_twice_is_dropped():
    lines = [{"line": n, "action": "get_order"} for n in (3, 5, 5)]
    unit = extract_by_llm(SHOP, ScriptedModel([draft(*lines, agent="assistant")]))
    assert [step.arguments for step in steps_of(unit)] == [{"order": 71}]


def test_a_long_run_is_fitted_into_the_models_room():
    run = run_of(*((f"get_part{n}", {}, "x" * 900) for n in range(200)), task="List the parts")
    model = ScriptedModel([draft(1)])
    extract_by_llm(run, model, room=3000)
    assert len(model.received[0][1].content) < 3300


def memory_of_invoices():
    unit = extract_by_rules(only(RUNS[1]).trajectory)
    return block(TASKS_HEADER, [render_unit(unit, DETAILS[0], thoughts=True)])


@pytest.mark.parametrize(
    "opening",
    [
        lambda memory: [("system", memory), ("user", "Book a room")],
        lambda memory: [("user", memory), ("user", "Book a room")],
        lambda memory: [("user", f"{memory}\nBook a room")],
        lambda memory: [("user", f"Book a room\n\n{memory}")],
    ],
)
def test_recalled_memory_is_never_extracted_again(opening):
    memory = memory_of_invoices()
    first = [{"role": role, "content": text} for role, text in opening(memory)]
    run = only({"messages": first + ROOM["messages"][1:], "success": True}).trajectory
    model = ScriptedModel([draft(BOOKING)])
    assert "invoices" in memory and "invoices" in run.to_json()
    for unit in (extract_by_rules(run), extract_by_llm(run, model)):
        assert (unit.task, tools_of(unit)) == ("Book a room", ["book_room"])
        assert "invoices" not in unit.to_json()
    assert "invoices" not in str(model.received)


def test_a_damaged_reply_is_refused_or_gives_a_unit_that_can_be_stored():
    run, chance = only(ROOM).trajectory, random.Random(1)
    sound = json.loads(draft({**BOOKING, "arguments": {"room": "Oak"}}, 3, 'fax({"to": 1})'))
    for _ in range(100):
        with suppress(ModelError):
            made = extract_by_llm(run, ScriptedModel([damaged([sound], chance).decode()] * 3))
            assert Unit.model_validate_json(made.to_json()).plan == made.plan


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(draft(f"fax({nested(220, 'a')})"), "nested more than 64"), ('{"a" \n' * 200_000, "broken")],
    ids=["deep", "long"],
)
def test_a_reply_past_the_limits_is_a_visible_failure(reply, cause):
    with pytest.raises(ModelError, match=cause):
        extract_by_llm(only(ROOM).trajectory, ScriptedModel([reply] * ATTEMPTS))
