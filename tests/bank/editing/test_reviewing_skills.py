import pytest

from legomem_core import Bank
from legomem_core.bank.editing import editing, skill_editing
from legomem_core.bank.queries.shown_sources import with_shown_sources
from legomem_core.bank.review.inspection import Inspection
from legomem_core.bank.review.review_queue import UnitFilter, stood_for, without_flags
from legomem_core.records.diff import diff_text
from legomem_core.records.errors import LegomemError
from legomem_core.records.unit import Pin, Step
from tests.samples import INVITATIONS, RUNS, filled, invitation, logged_run, write_log


@pytest.fixture
def bank(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    filled(bank, tmp_path, [*INVITATIONS, RUNS[2]])
    bank.distil()
    return bank


def skill_of(bank):
    (skill,) = bank.lookup.units(["skill"])
    return skill


def saved(bank, unit):
    bank.edit(unit, base=bank.history(unit.id)[-1].id)
    return bank.history(unit.id)[-1].unit


def with_steps(unit, *steps):
    return editing.change_subtask(unit, 0, steps=list(steps))


def test_an_edit_reaches_the_prompt_and_the_diff_and_keeps_support_and_wordings(bank):
    skill = skill_of(bank)
    find, send = skill.steps
    send = skill_editing.with_note(send, "to", "from the staff list")
    send = skill_editing.with_constant(send, "seats", "2").model_copy(update={"each": True})
    edited = saved(bank, skill_editing.with_title(with_steps(skill, find, send), "Invite someone"))
    bank.approve(skill.id)
    prompt = bank.retrieve("Invite Femi to the review").prompt()
    for said in ("For each item", "“to” from the staff list", "seats = 2", "Invite someone"):
        assert said in prompt
    assert edited.subtasks[0].description == "Invite someone"
    assert (edited.wordings, edited.sources) == (skill.wordings, skill.sources)
    assert [step.origins for step in edited.steps] == [step.origins for step in skill.steps]
    changes = diff_text(skill, edited)
    assert "+  Slot to of send_invitation: from the staff list" in changes
    assert "+  Step, for each item: send_invitation" in changes


def test_a_slot_holds_again_when_its_constant_is_cleared(bank):
    send = skill_of(bank).steps[1]
    fixed = skill_editing.with_constant(send, "to", "007")
    assert fixed.arguments["to"] == "007"
    assert skill_editing.with_constant(fixed, "to", "") == send


def test_the_plan_loses_the_line_of_a_removed_step(bank):
    skill = skill_of(bank)
    assert saved(bank, with_steps(skill, skill.steps[1])).plan == skill.plan[1:] != []


def test_a_skill_that_only_declines_has_no_flag_for_its_plan(bank):
    skill = skill_of(bank)
    refusal = Step(kind="decline", text="The room is not ours to book.", branch=True)
    saved(bank, skill_editing.with_title(with_steps(skill, skill.steps[0], refusal), "Decline"))
    assert Inspection(bank).flags(skill.id) == []


def test_a_proposal_names_the_new_runs_and_no_others(bank, tmp_path):
    bank.approve(skill_of(bank).id)
    names = ["Femi", "Gus", "Hana", "Ivo", "Jun", "Kai", "Lena"]
    bank.import_logs(write_log(tmp_path / "more.jsonl", map(invitation, names)))
    bank.distil()
    skill = skill_of(bank)
    changes = diff_text(skill, bank.proposals.of(skill))
    assert "+Sources: 12 runs" in changes
    assert "and 2 more" in changes
    assert not any(run in changes for run in skill.sources)


def test_approving_in_bulk_leaves_a_skills_units_as_they_are(bank):
    entries, skill = Inspection(bank).entries(), skill_of(bank)
    selected = UnitFilter("pending").select(entries)
    assert {e.head.task for e in without_flags(selected)} == {skill.task, RUNS[2]["task"]}
    bank.approve(skill.id)
    assert stood_for(entries, [skill.id]) == bank.lookup.covered().keys() != set()


def test_an_edited_rule_keeps_to_the_limit_and_its_diff_shows_the_pin(bank):
    rule = bank.history(bank.add_rule("Ask first."))[-1].unit
    with pytest.raises(LegomemError, match="at most 1,000 characters"):
        saved(bank, rule.model_copy(update={"task": "word " * 300}))
    pinned = saved(bank, rule.model_copy(update={"pin": Pin(tool="send_invitation")}))
    assert diff_text(rule, pinned) == "-Given: always\n+Given: with send_invitation"


def test_a_unit_without_stored_sources_shows_those_of_its_run(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    run = logged_run(
        "Invite Ana",
        ("assistant", "find_address", {"name": "Ana"}, '{"address": "ana@mail.example"}'),
        ("assistant", "send", {"to": "ana@mail.example", "copy": "bo@made.example"}, "Sent."),
    )
    (unit,) = filled(bank, tmp_path, [run])
    old = unit
    for place, subtask in enumerate(unit.subtasks):
        for number in range(len(subtask.steps)):
            old = editing.change_step(old, place, number, sources=[], effect=None)
    shown = [step.sources for step in with_shown_sources(bank, old).steps]
    assert shown == [step.sources for step in unit.steps]
    assert [str(source) for source in shown[1]] == [
        "from address in the result of find_address",
        "from nowhere",
    ]


def test_editing_a_runs_step_keeps_its_sources_and_effect(bank):
    unit = next(unit for unit in bank.units() if unit.task == RUNS[2]["task"])
    edited = saved(bank, editing.change_step(unit, 0, 0, thought="We are out of it."))
    assert (edited.steps[0].sources, edited.steps[0].effect) == (unit.steps[0].sources, "changes")
    assert editing.change_step(unit, 0, 0, tool="get_order").steps[0].effect is None
