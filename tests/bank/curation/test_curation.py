import pytest

from legomem_core import Bank, LegomemError
from legomem_core.bank.curation import snapshots
from legomem_core.bank.curation.activity import recent_activity
from legomem_core.bank.curation.decisions import Curation
from legomem_core.bank.editing.editing import change_step
from legomem_core.records.errors import StaleEditError
from tests.samples import RUNS, filled, logged_run, unit, write_log


@pytest.fixture
def bank(tmp_path):
    return Bank.open(tmp_path / "bank")


def statuses(bank):
    return {found.id: found.status for found in bank.units()}


def retitle(bank, unit_id, task, curation=None):
    head = bank.history(unit_id)[-1]
    edited = head.unit.model_copy(update={"task": task})
    return (curation or bank.curation).edit(edited, head.id, reason="clearer")


def test_decisions_and_edits_stand_when_the_log_is_imported_and_extracted_again(bank, tmp_path):
    rejected, edited, deleted, *_ = filled(bank, tmp_path)
    bank.reject(rejected.id)
    bank.delete(deleted.id)
    retitle(bank, edited.id, "My own words")
    before = bank.units()
    report = bank.import_logs(write_log(tmp_path / "renamed.jsonl"))
    assert (report.added, report.already_there, bank.extract().units) == (0, 5, [])
    assert bank.units() == before
    assert statuses(bank)[rejected.id] == "rejected"


def test_only_successes_become_units_and_a_curator_can_judge_the_rest(bank, tmp_path):
    filled(bank, tmp_path, [RUNS[0], RUNS[1] | {"success": False}, RUNS[2] | {"success": None}])
    assert [found.task for found in bank.units()] == [RUNS[0]["task"]]
    unjudged = [
        s.id for s in bank.store.trajectories.summaries().values() if s.outcome == "unknown"
    ]
    bank.curation.set_outcome(unjudged, "success")
    assert len(bank.extract().units) == 1


def test_an_edit_from_a_stale_revision_is_refused_with_the_other_change(bank):
    base = bank.curation.save([unit("u-a", "Book a room")], "write").revisions[0]
    retitle(bank, "u-a", "Book a desk", Curation(bank.store, "Bo"))
    with pytest.raises(
        StaleEditError, match=r"(?s)Bo changed.*-Task: Book a room\n\+Task: Book a desk"
    ):
        bank.edit(base.unit.model_copy(update={"answer": "mine"}), base=base.id)
    with pytest.raises(StaleEditError):
        bank.curation.decide(["u-a"], "approved", seen={"u-a": base.id})
    assert len(bank.history("u-a")) == 2


def test_history_says_who_and_why_and_any_revision_can_come_back(bank):
    bank.curation.save([unit("u-a", "first")], "write")
    retitle(bank, "u-a", "second", Curation(bank.store, "Bo"))
    bank.approve("u-a")
    bank.approve("u-a")
    bank.curation.revert("u-a", 1)
    history = bank.history("u-a")
    assert [r.action for r in history] == ["write", "edit", "approve", "revert"]
    assert (history[1].author, history[1].reason) == ("Bo", "clearer")
    assert history[-1].unit == history[0].unit
    assert [a.action for a in recent_activity(bank, 2)] == ["revert", "approve"]


def test_undo_takes_back_a_whole_change_but_not_somebody_elses_later_work(bank):
    bank.curation.save([unit("u-a"), unit("u-b", status="approved"), unit("u-c")], "write")
    change = bank.curation.decide(["u-a", "u-b", "u-c"], "rejected")
    retitle(bank, "u-c", "reworded")
    assert bank.curation.undo(change.id).left_alone == ["u-c"]
    assert statuses(bank) == {"u-a": "pending", "u-b": "approved", "u-c": "rejected"}


def test_changes_can_be_undone_one_after_the_other(bank):
    changes = [bank.curation.save([unit("u-a", "first")], "write"), retitle(bank, "u-a", "second")]
    changes.append(bank.curation.decide(["u-a"], "approved"))
    seen = []
    for change in reversed(changes):
        bank.curation.undo(change.id)
        seen.append((bank.units()[0].task, bank.units()[0].status))
    assert seen == [("second", "pending"), ("first", "pending"), ("first", "deleted")]


def test_undo_spares_a_later_approval_by_someone_else_until_they_take_it_back(bank):
    bank.curation.save([unit("u-a")], "write")
    ana, ben = bank.curation.by("Ana"), bank.curation.by("Ben")
    hers = ana.decide(["u-a"], "approved")
    his = [ben.decide(["u-a"], "pending"), ben.decide(["u-a"], "approved")]
    assert (ana.undo(hers.id).left_alone, statuses(bank)) == (["u-a"], {"u-a": "approved"})
    for change in reversed(his):
        ben.undo(change.id)
    assert (ana.undo(hers.id).left_alone, statuses(bank)) == ([], {"u-a": "pending"})


def test_an_outcome_is_undone_only_while_it_is_the_latest(bank, tmp_path):
    one, other = (made.sources[0] for made in filled(bank, tmp_path, RUNS[:2]))
    ana, ben = bank.curation.by("Ana"), bank.curation.by("Ben")
    first = ana.judge({one: ("failure", ""), other: ("failure", "")})
    ben.set_outcome([one], "unknown")
    with pytest.raises(LegomemError, match="set to unknown meanwhile"):
        ana.judge({one: ("success", "")}, seen={one: "failure"})
    second = ana.judge({other: ("unknown", "")})
    cancelled = {second.at, ana.undo_judgement(second).at}
    assert ana.undo_judgement(first, cancelled).left_alone == {one: "Ben"}
    summaries = bank.trajectories.summaries()
    assert (summaries[one].outcome, summaries[other].outcome) == ("unknown", "success")


def test_one_unknown_id_changes_nothing(bank):
    bank.curation.save([unit("u-a")], "write")
    with pytest.raises(LegomemError, match=r"no unit u-a\.9"):
        bank.approve("u-a", "u-a.9")
    assert statuses(bank) == {"u-a": "pending"}


def test_a_subtask_is_rejected_and_restored_alone(bank):
    bank.curation.save([unit("u-a", status="approved")], "write")
    bank.reject("u-a.1")
    assert (bank.units()[0].status, bank.units()[0].kept_subtasks) == ("approved", [])
    bank.restore("u-a.1")
    assert bank.units() == [unit("u-a", status="approved")]


def test_a_unit_without_a_task_is_refused(bank):
    bank.curation.save([unit("u-a")], "write")
    with pytest.raises(LegomemError, match="needs a task"):
        retitle(bank, "u-a", "  ")


def test_a_merge_keeps_every_source_and_can_be_undone(bank, tmp_path):
    twin = logged_run("Order more toner", ("shop", "create_order", {"item": "toner"}, "Ordered."))
    kept, other = filled(bank, tmp_path, [RUNS[2], twin])
    change = bank.curation.keep_one(kept.id, [other.id], merge=True)
    assert bank.units("approved")[0].sources == kept.sources + other.sources
    assert statuses(bank)[other.id] == "deleted"
    assert bank.extract().units == []
    bank.curation.undo(change.id)
    assert sorted(bank.units(), key=lambda found: found.task) == [kept, other]


def test_a_new_extraction_waits_as_a_proposal(bank, tmp_path):
    (extracted,) = filled(bank, tmp_path, RUNS[:1])
    retitle(bank, extracted.id, "My own words")
    bank.proposals.extract_again(extracted.id, "rules")
    assert bank.units()[0].task == "My own words"
    bank.proposals.accept(bank.curation, extracted.id, {})
    assert bank.units() == [extracted]
    assert bank.proposals.of(extracted) is None


def test_a_snapshot_keeps_what_was_approved_and_can_be_searched_and_compared(bank):
    approved = [unit("u-a", "Book a room", "approved"), unit("u-b", status="approved")]
    bank.curation.save([*approved, unit("u-c")], "write")
    bank.snapshots.take("before", "Ana")
    retitle(bank, "u-a", "Water the plants")
    bank.reject("u-b")
    bank.approve("u-c")
    pinned = bank.snapshots.revisions("before")
    diff = snapshots.compare_snapshots(pinned, bank.snapshots.revisions())
    assert [r.unit_id for r in (*diff.added, *diff.removed)] == ["u-c", "u-b"]
    assert [(old.task, new.task) for old, new in diff.changed] == [
        ("Book a room", "Water the plants")
    ]
    assert bank.search.at(pinned).retrieve("Book a room").orchestrator[0].task == "Book a room"
    with pytest.raises(LegomemError, match="already"):
        bank.snapshots.take("before", "Ana")


@pytest.mark.parametrize("depth", [250, 2000])
def test_an_edit_that_could_not_be_read_again_is_refused(bank, depth):
    bank.curation.save([unit("a")], "write")
    head, deep = bank.store.head("a"), []
    for _ in range(depth):
        deep = [deep]
    with pytest.raises(LegomemError, match="nested too deeply"):
        bank.edit(change_step(head.unit, 0, 0, arguments={"deep": deep}), base=head.id)
    assert Bank.open(bank.folder).units() == [unit("a")]
