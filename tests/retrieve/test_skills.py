"""Prompts that are bound to the task, for a team and for a lone agent."""

import json
import re

import pytest
from click.testing import CliRunner

from legomem_core import Bank, LegomemError, RetrievalOptions
from legomem_core.cli.main import main
from legomem_core.extract.values.slot_filling import Told
from legomem_core.ingest.messages.recalled_memory import is_recall, split_memory
from legomem_core.records.unit import ValueSource
from tests.help_desk import (
    RUNS,
    cancelling_turns,
    conversation,
    distilled,
    help_desk,
    logged,
    particulars,
    skill_with,
)

PAINT = "Paint the frame for Helga sea green, on ticket 90"


@pytest.fixture(scope="module")
def approved(tmp_path_factory):
    bank = distilled(tmp_path_factory.mktemp("skills"))
    bank.curation.decide_pending("approved")
    return bank


@pytest.fixture
def bank(tmp_path):
    return distilled(tmp_path)


def test_a_skill_is_found_by_its_runs_requests_and_takes_their_place(approved):
    skill, recall = skill_with(approved, "paint_frame"), approved.retrieve(PAINT)
    assert [hit.id for hit in recall.orchestrator][:1] == [skill.id]
    assert all(hit.id.startswith("skill-") for hit in recall.orchestrator)
    assert recall.orchestrator[0].parts.found_by.startswith("Paint the frame for someone")
    covered = next(unit for unit, by in approved.lookup.covered().items() if by == skill.id)
    assert recall.why_not(covered).reason == "skill" and skill.id in recall.why_not(covered).message
    for variant in ("dynamic", "query-rewrite"):
        hits = approved.retrieve(PAINT, variant).agents["assistant"]
        assert hits and all(hit.unit.startswith("skill-") for hit in hits)


def test_its_units_return_when_it_is_withdrawn(bank):
    bank.curation.decide_pending("approved")
    skill = skill_with(bank, "paint_frame")
    assert bank.retrieve(PAINT).orchestrator[0].id == skill.id
    bank.reject(skill.id)
    assert bank.lookup.head(bank.retrieve(PAINT).orchestrator[0].id).sources[0] in skill.sources


def test_a_value_is_this_requests_own_or_says_where_to_get_it(approved):
    assert (
        'Step 1: Call search_orders with name = "Helga".\n'
        'Step 2: Call paint_frame with order_id from step 1\'s result; colour = "Sea green".'
    ) in approved.retrieve(PAINT).prompt()


@pytest.mark.parametrize("with_skills", [True, False])
def test_no_prompt_holds_another_runs_value_or_a_placeholder(approved, with_skills):
    without = [] if with_skills else [u.id for u in approved.units() if u.kind == "skill"]
    for task in (PAINT, "I want to cancel my bicycle order", "Send Helga a reminder"):
        recall = approved.retrieve(task, options=RetrievalOptions(without=without))
        text = "\n".join([recall.prompt(), *recall.prompts.values()])
        assert "Step 1" in text and not re.search(r"<\w+>|\{\w+\}|\[[A-Z_]+\d\]", text)
        assert [value for n in range(30) for value in particulars(n) if value in text] == []


def test_what_a_curator_adds_to_a_unit_reaches_the_prompt(tmp_path):
    bank = help_desk(tmp_path, RUNS[:1])
    unit = bank.lookup.head(*bank.extract().units).unit
    lesson = "Copy legal@cycles.test on orders over 500, and never on a Friday."
    edited = unit.model_copy(
        update={"reflections": f"{lesson} As with B7310.", "status": "approved"}
    )
    bank.edit(edited, base=bank.history(unit.id)[-1].id)
    assert f"Lesson: {lesson} As with a certain id." in bank.retrieve("Cancel my order").prompt()


def test_the_papers_form_has_single_runs_with_their_values(approved):
    recall = approved.retrieve(PAINT, options=RetrievalOptions(single_runs=True))
    assert all(hit.id.startswith("u-") for hit in recall.orchestrator) and not recall.advice
    assert '"order_id": "B73' in recall.prompt("assistant") and '"B73' in recall.prompt()


def test_an_invented_value_is_not_taught_even_when_its_unit_is_approved(tmp_path):
    search = ("search_mail", {"sender": "kim@example.com"}, [])
    bank = help_desk(tmp_path, [logged("> Delete the last mail from Kim", search, "None found.")])
    bank.approve(*bank.extract().units)
    recall = bank.retrieve("Delete the last mail from Raj")
    assert "sender looked up first, never made up" in recall.prompt()
    assert "example.com" not in recall.prompt() + "".join(recall.prompts.values())


def test_a_lone_agents_memory_follows_its_conversation(approved):
    turns = cancelling_turns(77)
    asked, agreed = (approved.retrieve(conversation(*turns[:n])).prompt() for n in (3, 7))
    assert 'Step 1: Call find_customer with email = "omar.aziz77@post.test".' in asked
    assert "Step 1 (called already): find_customer" in agreed
    assert "Step 3 (done, if the user has just agreed to this)" in agreed
    later = [*turns, "> Also, I would like you to paint my other frame sea green."]
    assert "paint_frame" in approved.retrieve(conversation(*later)).lone.units[0].text


def test_a_conversation_may_have_any_shape_of_a_log(approved, tmp_path):
    plain = conversation(f"> {PAINT}", ("search_orders", {"name": "Helga"}, "B1 is the one."))
    use = {"type": "tool_use", "id": "t", "name": "search_orders", "input": {"name": "Helga"}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": "B1 is the one."}
    blocks = [
        plain[0],
        {"role": "assistant", "content": [use]},
        {"role": "user", "content": [result]},
    ]
    text = approved.retrieve(plain).prompt()
    assert "(called already): search_orders" in text
    assert (
        approved.retrieve(blocks).prompt()
        == approved.retrieve({"messages": plain}).prompt()
        == text
    )
    words = ["--bank", str(approved.folder), "retrieve", "--messages", "-"]
    for written in (json.dumps(plain), "\n".join(map(json.dumps, plain))):
        assert CliRunner().invoke(main, words, input=written).stdout == f"{text}\n"
    for wrong in ([], 7, [{"role": "system", "content": "Be kind."}]):
        with pytest.raises(LegomemError):
            approved.retrieve(wrong)


def test_a_pitfall_comes_with_its_tool_and_a_rule_by_its_pin(bank):
    always, paint, lead = (
        bank.add_rule("Be brief."),
        bank.add_rule("Mask the saddle.", tool="paint_frame"),
        bank.add_rule("Plan first.", role="orchestrator"),
    )
    assert "Be brief." not in bank.retrieve(PAINT).prompt()
    bank.approve(always, paint, lead)
    pitfall = next(
        p.id for p in bank.advice() if p.kind == "pitfall" and p.pin.tool == "paint_frame"
    )
    recall = bank.retrieve(PAINT)
    assert [advice.id for advice in recall.lone.advice][:3] == [always, paint, pitfall]
    assert recall.lone.advice[2].why.startswith("It was seen in 2 runs with paint_frame.")
    assert {advice.id for advice in recall.advice["orchestrator"]} == {always, lead}
    assert {paint, pitfall} <= {given.unit for given in recall.memory("assistant").given}
    other = bank.retrieve("I want to cancel my bicycle order")
    assert "saddle" not in other.prompt() and "Rule: Be brief." in other.prompt("a new role")
    assert "Rule: Be brief." in bank.retrieve("What is the capital of Peru?").prompt()


def test_a_scoped_rule_reaches_only_its_scope(bank):
    bank.approve(bank.add_rule("Call her Dr Lund.", scope="user:ana"))
    assert "Lund" not in bank.retrieve(PAINT).prompt()
    assert "Lund" in bank.retrieve(PAINT, options=RetrievalOptions(scope="user:ana")).prompt()


def test_memory_in_a_conversation_is_recognised_whole_and_changes_nothing(approved, tmp_path):
    messages = conversation(*cancelling_turns(77)[:7])
    recalls = [approved.retrieve(asked) for asked in (messages, PAINT)]
    for text in (t for r in recalls for t in (r.prompt(), *r.prompts.values()) if t):
        assert split_memory(f"{text}\n\nStep 1: mine")[1] == "Step 1: mine"
        assert is_recall(json.dumps({"memory": text}))
    given = [{"role": "system", "content": recalls[1].prompt()}, *messages]
    assert approved.retrieve(given).prompt() == recalls[0].prompt()
    run = (other := Bank.open(tmp_path / "other")).record("Cancel it", given, success=True)
    assert "paint" not in other.lookup.head(run.unit).body


def slot(holds, *cues, **fields):
    return ValueSource(argument="a", kind="request", holds=holds, cues=list(cues), **fields)


@pytest.mark.parametrize(
    ("request_", "wanted", "value"),
    [
        ("Mail bo@post.test", slot("address"), "bo@post.test"),
        ("Mail bo@post.test and al@post.test", slot("address"), ""),
        ("Print data/a-1.pdf.", slot("path"), "data/a-1.pdf"),
        ("Please cancel ZFA04Y", slot("id", form="6"), "ZFA04Y"),
        ("Please cancel it", slot("id", form="6"), ""),
        ("Book one called 'Kick off' on Monday", slot("text", "called|on"), "Kick off"),
        ("Cancel the next budget meeting", slot("text", "next|meeting"), "budget"),
        ("Fly from Boston to LAX", slot("text", "from|to", form="AAA"), ""),
        ("Pay the invoice and tell Ana", slot("name", "from|in"), ""),
        ("Wait 14 days, for 3 rooms", slot("number", "for|rooms"), "3"),
    ],
)
def test_a_slot_is_filled_only_when_the_request_leaves_no_doubt(request_, wanted, value):
    assert Told(request_).value_for(wanted) == value
