"""Skills and pitfalls: how they are made, reviewed, extended, exchanged and purged."""

import json
import random

import pytest
from click.testing import CliRunner

from legomem_core import Bank, LegomemError
from legomem_core.bank.review.inspection import Inspection
from legomem_core.bank.review.review_queue import Queue, UnitFilter
from legomem_core.bank.upkeep.doctor import OF_THE_DATA, examine
from legomem_core.cli.main import main
from legomem_core.extract.skills.grouping import most_skills
from legomem_core.extract.skills.step_sentences import StepWriter
from legomem_core.extract.skills.support import main_runs, supports
from legomem_core.models.scripted import ScriptedModel
from legomem_core.office.catalog import FAMILIES
from legomem_core.study.experiment.frozen_memory import from_runs, reference_runs
from legomem_core.study.experiment.study_file import MemoryPlan
from tests.extract.runs import changed
from tests.help_desk import (
    RUNS,
    cancelling,
    cancelling_turns,
    conversation,
    distilled,
    help_desk,
    logged,
    particulars,
    skill_with,
)
from tests.samples import write_log


@pytest.fixture
def bank(tmp_path):
    return distilled(tmp_path)


def lines_of(skill):
    writer = StepWriter(skill.steps)
    return [f"{writer.line(i, support)} [{support}]" for i, support in enumerate(supports(skill))]


def legomem(bank, *words, status=0):
    result = CliRunner().invoke(main, ["--bank", str(bank.folder), *map(str, words)])
    assert result.exit_code == status, result.output
    return result


def add(bank, tmp_path, *runs):
    bank.import_logs(write_log(tmp_path / "more.jsonl", runs))


def test_runs_that_do_the_same_make_one_skill_with_consent_and_a_branch(bank):
    skill = skill_with(bank, "cancel_order")
    assert (skill.task, len(skill.sources)) == ("Cancel the order", 5)
    assert lines_of(skill) == [
        "Step 1: Call find_customer with email from the user. [4 of 4 runs]",
        "Step 2: Call get_order with order_id from the orders in step 1's result. [4 of 4 runs]",
        "Step 3: Set out what will change, and wait for the user to confirm it. [4 of 4 runs]",
        "Step 4: Call cancel_order with order_id from the orders in step 1's result; "
        'refund = "original payment". [4 of 4 runs]',
        "Exception: Decline where the like of this holds: “I cannot cancel the order, because it "
        "has been shipped already.” [1 of 5 runs]",
    ]
    assert bank.lookup.skill_cover() == (3, 0, 14, 14, 14)


@pytest.mark.parametrize(("picks", "said"), [((0, 0, 0), True), ((0, 0, 1), False)])
def test_a_skill_says_which_item_of_a_result_its_runs_all_took(tmp_path, picks, said):
    def dropping(n, pick):
        visits = [{"visit_id": f"V{n}00{i}"} for i in range(3)]
        calls = ("list_visits", {}, visits), ("delete_visit", visits[pick], "Visit deleted.")
        return logged(f"> Drop my next service visit, on ticket {n}", *calls)

    bank = distilled(tmp_path, [dropping(*pair) for pair in enumerate(picks)])
    assert ("it was the first listed" in lines_of(skill_with(bank, "delete_visit"))[1]) == said


def test_no_skill_or_pitfall_holds_anybodys_particulars(bank):
    text = "".join(u.to_json() for u in [*bank.units(), *bank.advice()] if u.kind != "run")
    assert [value for n in range(30) for value in particulars(n) if value in text] == []


def test_pitfalls_come_from_refusals_and_from_failed_runs(bank):
    said = {p.pin.tool: (p.task, p.reflections, len(p.sources)) for p in bank.advice()}
    assert said == {
        "paint_frame": (
            "It refused calls with “Colour not valid. Please choose from: 'Red', 'Sea green'”.",
            "It worked after spelling colour exactly as the error does.",
            2,
        ),
        "send_reminder": (
            "5 of the 5 runs that made up a value for “to” failed, against 0 of the 5 others. "
            "That is an association, not a proven cause.",
            "Passed runs took it from the result of find_address.",
            5,
        ),
    }
    assert len(bank.units()) == sum(bank.stats()["units"].values()) == 14 + 3


def test_the_order_of_the_runs_makes_no_difference_and_a_rerun_none(bank, tmp_path):
    (tmp_path / "other").mkdir()
    other = distilled(tmp_path / "other", random.Random(1).sample(RUNS, len(RUNS)))
    assert (other.units(), other.advice()) == (bank.units(), bank.advice())
    before = bank.lookup.heads()
    assert str(bank.distil()).startswith("Nothing new") and bank.lookup.heads() is before


def test_a_run_that_passed_by_luck_is_in_no_skill(tmp_path):
    def lucky(name):
        search = ("search_mail", {"sender": f"{name}@example.com"}, [])
        return logged(f"> Delete the last mail from {name}", search, "There is none.")

    assert help_desk(tmp_path, list(map(lucky, ["kim", "raj", "olga"]))).distil().skills == []


def test_an_approved_skill_takes_its_units_out_of_the_queue_until_it_is_withdrawn(bank):
    def waiting():
        entries = Inspection(bank).entries()
        selected = UnitFilter(status="pending").select(entries)
        return len(selected), Queue().current(selected)

    assert waiting() == (0, None) and len(bank.units("pending")) == 14
    bank.restore(skill_id := skill_with(bank, "cancel_order").id)
    count, first = waiting()
    assert (count, first.head.unit_id) == (6, skill_id)


def test_new_runs_extend_an_approved_skill_by_a_proposal_that_keeps_edits(bank, tmp_path):
    skill = skill_with(bank, "cancel_order")
    bank.edit(changed(skill, task="Call off an order"), base=bank.history(skill.id)[-1].id)
    add(bank, tmp_path, cancelling(40))
    report = bank.distil()
    assert (report.extracted, report.skills, report.proposals) == (1, [], [skill.id])
    assert len(skill_with(bank, "cancel_order").sources) == 5
    bank.proposals.accept_many(bank.curation, [skill.id])
    extended = skill_with(bank, "cancel_order")
    assert (extended.task, extended.status) == ("Call off an order", "approved")
    assert lines_of(extended)[0].endswith("[5 of 5 runs]") and bank.distil().proposals == []


def test_a_rejected_skill_stays_rejected_and_an_untouched_one_follows_its_runs(tmp_path):
    bank = help_desk(tmp_path)
    bank.distil()
    cancel, paint = skill_with(bank, "cancel_order"), skill_with(bank, "paint_frame")
    bank.reject(cancel.id)
    add(bank, tmp_path, cancelling(40))
    bank.curation.set_outcome(paint.sources[1:], "failure")
    report = bank.distil()
    assert (report.skills, report.proposals, report.withdrawn) == ([], [], [paint.id])
    assert skill_with(bank, "cancel_order").status == "rejected"


def test_a_distillation_that_was_undone_can_be_made_again(tmp_path):
    bank = help_desk(tmp_path)
    made = bank.distil().skills
    bank.curation.undo(bank.lookup.head(made[0]).change)
    assert bank.lookup.skill_cover().pending == 0 and bank.distil().skills == made


def test_runs_of_different_scopes_never_share_a_skill(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    for n, scope in enumerate(["user:ana", "user:ana", "user:bo"]):
        messages = conversation(*cancelling_turns(n))
        bank.record("Cancel my order", messages, success=True, scope=scope)
    bank.distil()
    skill = skill_with(bank, "cancel_order")
    assert (skill.scope, len(skill.sources)) == ("user:ana", 2)


def test_a_models_wording_is_taken_only_where_the_sources_bear_it_out(tmp_path):
    bank = help_desk(tmp_path, RUNS[:5])
    reply = {"title": "Cancel a bicycle order", "when": "When Priya wants a refund by cheque."}
    bank.distil(chat=ScriptedModel([json.dumps(reply)]))
    bank.distil()
    skill = skill_with(bank, "cancel_order")
    assert (skill.task, skill.when[:20]) == ("Cancel a bicycle order", "For requests such as")


def test_a_purged_run_leaves_its_skill_which_stays_and_no_export_brings_it_back(bank, tmp_path):
    skill = skill_with(bank, "cancel_order")
    refused = skill.steps[-1].origins[0].trajectory
    bank.export(tmp_path / "before.jsonl")
    bank.purge(refused)
    other = Bank.open(tmp_path / "other")
    other.import_logs(write_log(tmp_path / "one.jsonl", [RUNS[4]]))
    other.purge(refused)
    other.import_logs(tmp_path / "before.jsonl")
    for each in (bank, other):
        thinned = skill_with(each, "cancel_order")
        assert (len(thinned.sources), thinned.status) == (4, "approved")
        assert len(each.history(skill.id)) == 2 and examine(each.store, OF_THE_DATA) == []
        files = (file for file in each.folder.rglob("*") if file.is_file())
        assert not any(b"shipped already" in file.read_bytes() for file in files)
        assert all("shipped already" not in r.body for r in each.history(skill.id))


def test_purging_a_skill_takes_its_runs_and_purging_a_pitfall_does_not(bank):
    bank.purge(bank.advice()[0].id)
    assert sum(bank.stats()["trajectories"].values()) == len(RUNS)
    bank.purge(skill_with(bank, "cancel_order").id)
    assert sum(bank.stats()["trajectories"].values()) == len(RUNS) - 5
    assert str(bank.distil()).startswith("Nothing new") and len(bank.advice()) == 1


def test_an_export_carries_skills_pitfalls_rules_and_corrections(bank, tmp_path):
    bank.approve(bank.add_rule("Be brief."))
    bank.proposals.correct_tool("get_order", "changes")
    bank.export(tmp_path / "whole.jsonl")
    other = Bank.open(tmp_path / "other")
    assert other.import_logs(tmp_path / "whole.jsonl").problems == []
    assert (other.units(), other.advice()) == (bank.units(), bank.advice())
    assert other.tools.table().rows["get_order"].known_by == "curator"


def test_correcting_a_tool_once_gives_the_units_that_it_affects_a_proposal(bank):
    painted = {u.id for u in bank.units() if u.kind == "run" and "Paint" in u.task}
    legomem(bank, "tools", "paint_frame", "--refusal", "Frame painted.")
    assert set(bank.proposals.waiting()) == painted
    unit = bank.lookup.head(min(painted)).unit
    assert "paint_frame" in [step.tool for step in unit.steps]
    assert "paint_frame" not in [step.tool for step in bank.proposals.of(unit).steps]
    legomem(bank, "tools", "paint_frame", "--fine", "Frame painted.")
    assert bank.proposals.waiting() == []
    with pytest.raises(LegomemError, match="has the tool nothing"):
        bank.proposals.correct_tool("nothing", "reads")


def test_check_lists_each_flag_and_tells_what_most_units_have_once(bank, tmp_path):
    search = ("search_mail", {"sender": "kim@example.com"}, [])
    add(bank, tmp_path, logged("> Delete Kim's mail", search, "There is none."))
    (lucky,) = bank.extract().units
    found = json.loads(legomem(bank, "check", "--json").stdout)
    assert [(f["kind"], f["severity"]) for f in found] == [
        ("invented-value", "high"),
        ("near-duplicate", "low"),
        ("personal-data", "low"),
    ]
    assert found[0]["unit"] == lucky and len(found[2]["units"]) > 5


def test_the_commands_go_from_a_log_to_approved_memory(tmp_path):
    bank = help_desk(tmp_path)
    assert "Distilled 3 skills and 2 pitfalls." in legomem(bank, "distil").stdout
    rule = legomem(bank, "rule", "Ask  first.", "--tool", "cancel_ordr")
    assert "has used the tool cancel_ordr" in rule.stderr
    assert legomem(bank, "rule", "Ask first.", "--tool", "cancel_ordr").stdout == rule.stdout
    legomem(bank, "rule", " ", status=1)
    legomem(bank, "approve", "--all-pending")
    listed = json.loads(legomem(bank, "units", "--json").stdout)
    assert sorted(len(unit["sources"]) for unit in listed)[-4:] == [1, 4, 5, 5]
    assert len(json.loads(legomem(bank, "advice", "--status", "approved", "--json").stdout)) == 3
    assert "2 × refusal: Colour not valid." in legomem(bank, "tools").stdout


@pytest.mark.parametrize("seeds", [(0, 2), (1, 3, 4)])
def test_a_teams_skill_delegates_only_what_each_of_its_runs_did(seeds):
    """Several families make the same change after other look-ups, and there are more families
    than a bank of this size should have skills."""
    runs = reference_runs(f"{family}/{seed}" for family in FAMILIES for seed in seeds)
    memory = from_runs(runs, MemoryPlan(source="references"), None, "")
    units = [revision.unit for revision in memory.revisions]
    roles = {u.sources[0]: {s.agent for s in u.subtasks} for u in units if u.kind == "run"}
    skills = [unit for unit in units if unit.kind == "skill"]
    assert len(skills) > most_skills(len(runs))
    for skill in skills:
        planned = {line.partition(":")[0] for line in skill.plan}
        assert all(roles[run] == planned for run in main_runs(skill)), skill.plan
        assert len({run.rpartition("-")[0] for run in main_runs(skill)}) == 1, skill.sources
