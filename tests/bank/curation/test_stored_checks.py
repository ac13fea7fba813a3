"""A large bank stores its flags and groups, and lists them as a small one does.

Here every bank counts as large, but for the one that gives the right answers.
"""

import shutil
from contextlib import contextmanager

import pytest

from legomem_core import Bank
from legomem_core.bank.demo import load_demo
from legomem_core.bank.queries import map_keeper
from legomem_core.bank.review import inspection
from legomem_core.bank.review.entries import TURNS
from legomem_core.bank.review.inspection import Inspection
from legomem_core.bank.review.review_queue import Queue, UnitFilter
from legomem_core.checks import similarity
from legomem_core.checks.similarity import SimilarityIndex
from legomem_core.records.flag import SEVERITY_RANK
from legomem_core.records.tools import ToolCorrection
from legomem_core.store.heads import heads
from legomem_core.store.index.check_table import CheckTable
from legomem_core.store.trajectories import Trajectories
from tests.samples import stocked, unit

FILTERS = [
    UnitFilter(),
    UnitFilter("pending", "serious"),
    UnitFilter(flag="near-duplicate"),
    UnitFilter(role="calendar", text="Friday o"),
    UnitFilter(kind="skill"),
]


@pytest.fixture(autouse=True)
def every_bank_is_large(monkeypatch):
    monkeypatch.setattr(heads, "LARGE", 1)


@pytest.fixture
def bank(tmp_path):
    made = Bank.open(tmp_path / "bank")
    load_demo(made.store)
    return made


@contextmanager
def in_memory(bank):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(heads, "LARGE", 10**9)
        patch.setattr(CheckTable, "header", lambda table: "")
        yield Inspection(Bank.open(bank.folder))


def listed(checker):
    entries = checker.entries()
    flags = {e.head.id: (e.kinds, [flag.key for flag in e.flags], e.tags) for e in entries.all}
    selections = [chosen.select(entries, hide_covered=False) for chosen in FILTERS]
    orders = [(found.first(400, {}).ids, found.by_flag()) for found in selections]
    return flags, orders, Queue().current(selections[1]).head, entries.all.tools()


def agrees(checker, bank):
    with in_memory(bank) as exact:
        right = listed(exact)
    assert listed(checker) == right


def test_a_new_process_checks_nothing_again_and_reads_only_what_it_shows(bank, monkeypatch):
    first = listed(Inspection(bank))
    agrees(Inspection(bank), bank)
    monkeypatch.setattr(inspection, "check_units", None)
    monkeypatch.setattr(SimilarityIndex, "put", None)
    monkeypatch.setattr(heads.Reading, "whole", None)
    again = Inspection(Bank.open(shutil.copytree(bank.folder, bank.folder.with_name("copy"))))
    assert again.backlog() == 0
    assert listed(again) == first


@pytest.mark.parametrize("most_unstored", [1, 100])
def test_flags_and_groups_follow_another_processes_changes(bank, monkeypatch, most_unstored):
    monkeypatch.setattr(inspection, "_MOST_UNSTORED", most_unstored)
    ours, theirs = Inspection(bank), Bank.open(bank.folder)
    grouped = UnitFilter(flag="near-duplicate").select(ours.entries(), hide_covered=False)
    kept = min(grouped.ids, key=lambda unit_id: len(ours.duplicates(unit_id)))
    others = ours.duplicates(kept)

    theirs.reject(*others)
    assert ours.duplicates(kept) == [] and "near-duplicate" not in ours.entries()[kept].kinds
    theirs.restore(*others)
    assert set(Inspection(theirs).duplicates(kept)) == set(ours.duplicates(kept)) == set(others)
    theirs.reject(kept)
    assert kept not in ours.duplicates(others[0])
    theirs.approve(kept)

    head = theirs.lookup.head(kept)
    theirs.edit(head.unit.model_copy(update={"tags": ["axolotl"]}), base=head.id)
    assert UnitFilter(text="AXOLOTL").select(ours.entries(), hide_covered=False).ids == [kept]
    theirs.curation.set_outcome(head.sources, "failure")
    assert ours.entries()[kept].flags[0].kind == "source-outcome"
    agrees(ours, bank)
    agrees(Inspection(Bank.open(bank.folder)), bank)


def test_the_order_is_by_rank_then_kind_then_the_worst_flag(bank):
    entries = Inspection(bank).entries()
    ranks = {entries.all.ids[50]: -1, entries.all.ids[3]: 2}

    def place(entry):
        head, worst = entry.head, min((SEVERITY_RANK[f.severity] for f in entry.flags), default=3)
        return ranks.get(head.unit_id, 0), TURNS[head.kind], worst, -len(entry.flags), head.unit_id

    right = [entry.head.unit_id for entry in sorted(entries.all, key=place)]
    assert entries.all.first(1000, ranks).ids == right
    assert entries.all.first(40, ranks)[30:].ids == right[30:40]


def test_a_purge_removes_the_stored_checks_even_under_a_process_that_has_them(bank):
    stocked(bank, unit("u-pet", "Feed the axolotl"))
    checker = Inspection(bank)
    assert "u-pet" in checker.entries()
    Bank.open(bank.folder).purge("u-pet")
    assert "u-pet" not in checker.entries()
    files = [file for file in bank.folder.rglob("*") if file.is_file()]
    assert any("checks.lance" in file.parts for file in files)
    assert not [file for file in files if b"axolotl" in file.read_bytes()]


def test_units_are_read_as_they_were_listed_after_edits_and_a_compaction(tmp_path):
    writer = Bank.open(tmp_path)
    for number in range(4):
        stocked(writer, unit(f"u-{number}", f"Task {number}"))
    before = Bank.open(tmp_path).lookup.heads()
    writer.reject("u-1")
    writer.store.revisions.compact()
    assert (before["u-1"].status, before["u-3"].task) == ("approved", "Task 3")
    assert [head.unit_id for head in before.many(["u-2", "u-9", "u-0"])] == ["u-2", "u-0"]
    assert writer.stats()["units"] == {"pending": 0, "approved": 3, "rejected": 1, "deleted": 0}


def test_the_map_draws_a_sample_with_every_skill(bank, monkeypatch):
    monkeypatch.setattr(map_keeper, "SAMPLE", 30)
    kinds = [point.revision.kind for point in map_keeper.Keeper(bank, "task").update().points]
    assert kinds.count("run") == 30
    assert kinds.count("skill") == sum(each.kind == "skill" for each in bank.units()) > 0


class StoppedError(Exception):
    pass


def stopping_at(count):
    def progress(done, total):
        if done >= count:
            raise StoppedError

    return progress


@pytest.fixture
def small_rounds(monkeypatch):
    monkeypatch.setattr(inspection, "_ROUND", 30)
    monkeypatch.setattr(inspection, "_MOST_UNSTORED", 1)
    monkeypatch.setattr(similarity, "_WORTH_READING_AHEAD", 1)


def test_checking_in_rounds_finds_the_same_and_resumes_in_another_process(
    bank, small_rounds, monkeypatch
):
    monkeypatch.setattr(CheckTable, "sharing_most", None)  # a round makes no search for each unit
    with pytest.raises(StoppedError):
        Inspection(bank).entries(stopping_at(60))
    resumed = Inspection(Bank.open(bank.folder))
    assert resumed.backlog() == len(bank.lookup.heads()) - 60 > 0
    agrees(resumed, bank)


def test_checks_that_lapsed_are_still_due_after_a_kill_half_way(bank, small_rounds):
    Inspection(bank).entries()
    bank.store.documents.tool_corrections.put(
        "list_events", ToolCorrection(action="list_events", effect="changes")
    )
    with pytest.raises(StoppedError):
        Inspection(bank).entries(stopping_at(30))
    totals = []
    resumed = Inspection(Bank.open(bank.folder))
    resumed.entries(lambda done, total: totals.append(total))
    assert max(totals) >= len(bank.lookup.heads()) - 30
    agrees(resumed, bank)


def test_a_unit_that_a_round_only_regrouped_is_not_taken_for_checked(bank, small_rounds):
    first = Inspection(bank)
    grouped = UnitFilter(flag="near-duplicate").select(first.entries(), hide_covered=False)
    group = first.duplicates(grouped.ids[0]) + grouped.ids[:1]
    for unit_id in group:
        head = bank.lookup.head(unit_id)
        bank.edit(head.unit.model_copy(update={"tags": ["axolotl"]}), base=head.id)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(StoppedError):
        patch.setattr(inspection, "_ROUND", 1)
        first.entries(stopping_at(1))
    resumed = Inspection(Bank.open(bank.folder)).entries()
    assert [resumed[unit_id].tags for unit_id in group] == [["axolotl"]] * len(group)


def test_once_a_process_has_seen_new_runs_the_next_does_not_read_them_all(bank, monkeypatch):
    Inspection(bank).entries()
    bank.curation.set_outcome(bank.units()[0].sources[:1], "failure")
    first = listed(Inspection(bank))
    monkeypatch.setattr(Trajectories, "summaries", None)
    again = Bank.open(bank.folder)
    assert listed(Inspection(again)) == first
    assert again.stats() == bank.stats()
    assert again.lookup.skill_cover().runs == again.stats()["trajectories"]["success"]
    assert again.trajectories.awaiting_extraction() == bank.trajectories.awaiting_extraction()
