"""A large bank is searched through LanceDB's indexes, and answers as a scan of it does.

Here every bank counts as large. A snapshot is always scanned, so it gives the right answers.
"""

import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.banks import request_texts
from benchmarks.faults import Hashes
from legomem_core import Bank, LegomemError, RetrievalOptions
from legomem_core.bank.demo import load_demo
from legomem_core.bank.search_index import indexing, stored_index
from legomem_core.bank.upkeep.doctor import OF_THE_DATA, examine
from legomem_core.retrieve.ranking import finder
from legomem_core.store.heads import heads
from legomem_core.store.index import search_table
from legomem_core.store.index.search_table import SearchTable
from legomem_core.store.lock import UnwritableError
from legomem_core.store.manifest import read_manifest
from legomem_core.store.revisions import Revisions
from tests.samples import stocked, unit

ANY = RetrievalOptions(floor=0)
TASKS = ["Book a room", "Book a desk for Ana", "Cancel the room", "预订会议室", "Pay the invoice"]


@pytest.fixture(autouse=True)
def every_bank_is_large(monkeypatch):
    monkeypatch.setattr(heads, "LARGE", 1)


def opened(folder):
    return Bank.open(folder, embedder=Hashes("hashes"))


def with_units(folder, tasks=TASKS):
    bank = opened(folder)
    stocked(bank, *(unit(f"u-{number}", task) for number, task in enumerate(tasks)))
    return bank


def scanned(bank):
    return bank.search.at(bank.store.heads().values())


def told(recall):
    hits = [*recall.orchestrator, *(hit for own in recall.agents.values() for hit in own)]
    scores = [(hit.id, hit.revision, pytest.approx(hit.score, abs=2e-4)) for hit in hits]
    return scores, [hit.matched for hit in hits], recall.prompts, recall.notes, recall.steps


def agrees(bank, task, variant=None, **how):
    recall = bank.search.retrieve(task, variant, **how)
    assert told(recall) == told(scanned(bank).retrieve(task, variant, **how))
    return recall


def found(bank, task):
    return [hit.id for hit in bank.retrieve(task, options=ANY).orchestrator]


def test_the_demo_is_answered_and_explained_as_by_a_scan(tmp_path):
    bank = Bank.open(tmp_path / "demo")
    load_demo(bank.store)
    task = "Book a one-to-one with Priya on Friday and email her about it"
    best = agrees(bank, task).orchestrator[0]
    source = bank.store.head(best.id).sources[0]
    talk = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Yes?"}]
    lone = [*talk, {"role": "user", "content": task}]
    assert agrees(bank, lone).prompt() == scanned(bank).retrieve(lone).prompt() != ""
    for variant, options in [
        ("dynamic", {}),
        ("query-rewrite", {"include_pending": True}),
        ("dynamic", {"single_runs": True, "without": [source]}),
        ("vanilla", {"without": [best.id], "floor": 0}),
    ]:
        how = {"options": RetrievalOptions(**options)}
        ours, exact = (
            agrees(bank, task, variant, **how),
            scanned(bank).retrieve(task, variant, **how),
        )
        for asked in bank.units()[::17]:
            for name in (asked.id, asked.subtasks[0].id):
                answer, right = ours.why_not(name), exact.why_not(name)
                assert (answer.reason, answer.rank) == (right.reason, right.rank)
                assert answer.score == pytest.approx(right.score, abs=2e-4)
    assert read_manifest(bank.store.place).format == 2


@settings(max_examples=5, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(
            st.integers(0, 6),
            st.sampled_from(TASKS),
            st.sampled_from(["approved", "approved", "pending", "rejected"]),
            st.sampled_from(["", "", "user:o'neil"]),
        ),
        min_size=5,
        max_size=8,
    )
)
def test_every_change_by_another_process_shows_in_the_next_search(
    tmp_path_factory, monkeypatch, changes
):
    monkeypatch.setattr(stored_index, "MOST_CHANGES", 2)
    reader = with_units(tmp_path_factory.mktemp("bank"))
    writer, scoped = opened(reader.folder), RetrievalOptions(floor=0, scope="user:o'neil")
    for number, task, status, scope in changes:
        changed = unit(f"u-{number}", task).model_copy(update={"status": status, "scope": scope})
        writer.store.revisions.commit([changed], action="edit", author="Ben")
        agrees(reader, task, "dynamic", options=ANY)
        agrees(reader, "Book a room", options=scoped.model_copy(update={"include_pending": True}))


def test_a_skill_takes_the_place_of_stored_units_and_gives_it_back(tmp_path):
    bank = Bank.open(tmp_path / "demo")
    load_demo(bank.store)
    skill = next(each for each in bank.units("approved") if each.kind == "skill")
    covered = {i for i, by in bank.lookup.covered().items() if by == skill.id}
    task = bank.store.head(min(covered)).task
    assert agrees(bank, task).orchestrator[0].id == skill.id
    bank.reject(skill.id)
    assert agrees(bank, task).orchestrator[0].id in covered
    fewer = [run for run in skill.sources if run not in bank.store.head(min(covered)).sources]
    bank.store.revisions.commit([skill.model_copy(update={"sources": fewer})], action="", author="")
    assert min(covered) in [hit.id for hit in agrees(bank, task).orchestrator]


def test_a_new_process_reads_only_what_it_finds(tmp_path, monkeypatch):
    tasks = request_texts(1200)
    bank = with_units(tmp_path, tasks)
    found(bank, tasks[0])
    bank.reject("u-7")
    monkeypatch.setattr(Revisions, "heads", None)
    monkeypatch.setattr(indexing, "update_index", None)
    again = opened(shutil.copytree(tmp_path, tmp_path.with_name("copy")))
    assert found(again, tasks[900])[0] == "u-900"
    assert "u-7" not in found(again, tasks[7])


def test_a_unit_below_the_deepest_rank_keeps_its_score(tmp_path, monkeypatch):
    monkeypatch.setattr(finder, "DEEPEST_RANK", 10)
    bank = with_units(tmp_path, request_texts(300))
    recall, exact = (s.retrieve("Print the lease", options=ANY) for s in (bank, scanned(bank)))
    answers = {name: exact.why_not(name) for name in ("u-1", "u-2", "u-3")}
    lowest = max(answers, key=lambda name: answers[name].rank)
    answer = recall.why_not(lowest)
    assert (answer.rank, answer.score) == (None, answers[lowest].score)
    assert "It is beyond rank" in answer.message


def test_a_purge_leaves_nothing_in_the_index_and_another_process_notices(tmp_path):
    bank = with_units(tmp_path, [*TASKS, "Feed the axolotl"])
    reader = opened(tmp_path)
    assert reader.retrieve("Feed the axolotl", "dynamic").orchestrator[0].id == "u-5"
    assert "index" not in " ".join(map(str, bank.upkeep.plan_purge(["u-5"]).strangers))
    bank.purge("u-5")
    assert not (tmp_path / "index").exists()
    assert len(found(reader, "Feed the axolotl")) == 5
    assert not [f for f in tmp_path.rglob("*") if f.is_file() and b"axolotl" in f.read_bytes()]


def test_a_purge_during_indexing_is_not_undone_by_it(tmp_path, monkeypatch):
    bank, row_of = with_units(tmp_path, [*TASKS, "Feed the axolotl"]), indexing.row_of

    def purging(entry, cover):
        if entry.id == "u-5":
            opened(tmp_path).purge("u-5")
        return row_of(entry, cover)

    monkeypatch.setattr(indexing, "row_of", purging)
    assert len(found(bank, "Feed the axolotl")) == 5
    assert not [f for f in tmp_path.rglob("*") if f.is_file() and b"axolotl" in f.read_bytes()]


KILLED = """
import os, sys
from benchmarks.faults import Hashes
from legomem_core import Bank
from legomem_core.bank.search_index import indexing
from legomem_core.store.heads import heads
heads.LARGE, indexing._UNITS_PER_BATCH = 1, 2
bank = Bank.open(sys.argv[1], embedder=Hashes("hashes"))
bank.search.indexing = lambda done, total: done == 4 and os._exit(9)
bank.retrieve("Book a room")
"""


def test_indexing_that_is_killed_half_way_resumes(tmp_path):
    bank, told_of = with_units(tmp_path), []
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path], check=False).returncode == 9
    bank.search.indexing = lambda done, total: told_of.append(total)
    assert len(agrees(bank, "Book a room", options=ANY).orchestrator) == 5
    assert told_of == [1]


def test_a_folder_that_went_another_way_is_noticed_under_an_old_index(tmp_path):
    ours, theirs = (with_units(tmp_path / name) for name in ("ours", "theirs"))
    theirs.reject("u-0")
    assert "u-0" in found(ours, "Book a room")
    shutil.rmtree(tmp_path / "ours" / "tables")
    shutil.copytree(tmp_path / "theirs" / "tables", tmp_path / "ours" / "tables")
    assert "u-0" not in [hit.id for hit in agrees(ours, "Book a room", options=ANY).orchestrator]


def test_another_embedder_gets_an_index_of_its_own(tmp_path):
    bank = with_units(tmp_path)
    found(bank, "Book a room")
    bank.reembed("all-MiniLM-L6-v2")
    assert agrees(bank, "Settle the bill").orchestrator[0].task == "Pay the invoice"


def test_a_bank_that_cannot_be_written_is_scanned_and_says_so(tmp_path, monkeypatch):
    def full(*_):
        raise UnwritableError("No space left")

    monkeypatch.setattr(SearchTable, "append", full)
    recall = with_units(tmp_path).retrieve("Book a room")
    assert recall.orchestrator[0].id == "u-0"
    assert recall.notes == [
        "Every unit was read, since the index is behind. "
        "The bank cannot be written (No space left). All that was saved before is kept. "
        "`legomem doctor` checks the bank and its disk."
    ]


@pytest.mark.parametrize("pattern", ["units.npz", "units.lance/data/*"])
def test_a_damaged_index_is_named_and_can_be_deleted(tmp_path, pattern):
    found(with_units(tmp_path), "Book a room")
    for file in (tmp_path / "index" / "search").glob(pattern):
        file.write_bytes(file.read_bytes()[:50])
    with pytest.raises(LegomemError, match="index/search/units"):
        found(opened(tmp_path), "Book a room")
    [finding] = examine(opened(tmp_path).store, OF_THE_DATA)
    assert finding.remedy.startswith("Delete index/ ")
    shutil.rmtree(tmp_path / "index")
    assert found(opened(tmp_path), "Book a room")[0] == "u-0"


def test_a_bank_whose_subtasks_all_read_the_same_is_indexed(tmp_path, monkeypatch):
    monkeypatch.setattr(search_table, "_ROWS_PER_PARTITION", 1)
    bank = with_units(tmp_path, request_texts(400))
    recall = bank.retrieve("Book a room", role="calendar", subtask="book room", options=ANY)
    assert recall.agents["calendar"]
    assert bank.store.index.header().tables["subtasks"].trained_on == 400
