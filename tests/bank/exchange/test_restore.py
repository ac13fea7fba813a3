import json
import random

import pytest

from legomem_core import Bank
from legomem_core.bank.exchange.restoring import restorable, restore
from legomem_core.records.trajectory import Event, JudgedTrajectory, Judgement, Trajectory
from legomem_core.store.lance_table import Table
from tests.samples import RUNS, filled, run_given, stocked, unit


@pytest.fixture
def here(tmp_path):
    return Bank.open(tmp_path / "here")


@pytest.fixture
def there(tmp_path):
    return Bank.open(tmp_path / "there")


def text_of(bank):
    return b"".join(bank.exports.pieces("bank")).decode()


def take(bank, text):
    assert restorable(text[:65_536])
    return restore(bank.store, "bank.jsonl", (text[i : i + 999] for i in range(0, len(text), 999)))


def merge(source, target):
    restored = take(target, text_of(source))
    assert not any(problem.refused for problem in restored.problems)
    return " ".join(problem.message for problem in restored.problems)


def edit(bank, unit_id, **changes):
    head = bank.history(unit_id)[-1]
    bank.edit(head.unit.model_copy(update=changes), base=head.id, reason="Clearer")


def test_a_bank_comes_back_exactly_and_only_once(here, there, tmp_path):
    room, invoices, paper, weather, _ = filled(there, tmp_path)
    there.approve(room.id, invoices.id)
    there.snapshots.take("first", "ana")
    edit(there, room.id, task="Réserver \u2028 une salle \x00 =1", scope="user:ana")
    there.reject(invoices.subtasks[0].id)
    there.curation.set_outcome(weather.sources, "failure", reason="Wrong town")
    there.purge(paper.id)
    there.proposals.extract_again(room.id, "rules")
    for success in (False, True):
        there.report(room.sources[0], success)

    text = text_of(there)
    first, second = take(here, text), take(here, text)
    assert (first.units, first.trajectories, first.problems) == (4, 4, [])
    assert (second.units, second.trajectories, second.problems) == (0, 0, [])
    assert text_of(here) == text
    assert len(text.splitlines()) == text.count("\n")
    assert all(here.history(u.id) == there.history(u.id) for u in there.units())
    assert here.store.trajectories.summaries() == there.store.trajectories.summaries()
    assert here.store.purged() == there.store.purged()
    assert len(here.snapshots.revisions("first")) == 2
    assert here.proposals.of(room)
    here.curation.undo(here.history(room.id)[-1].change)
    assert here.store.head(room.id).task == room.task


def test_a_reader_sees_old_revisions_arrive_even_when_a_purge_evens_the_count(here, there):
    stocked(there, unit("u-old", "Water the plants"))
    stocked(here, unit("u-new", "Water the plants"), unit("u-other", "Pay the rent"))
    reader = Bank.open(here.folder)
    assert reader.retrieve("Water the plants").orchestrator[0].id == "u-new"
    here.purge("u-new")
    merge(there, here)
    assert reader.retrieve("Water the plants").orchestrator[0].id == "u-old"
    assert [u.id for u in reader.units()] == ["u-old", "u-other"]


def test_curation_done_elsewhere_follows_an_extraction_that_nobody_touched(here, there, tmp_path):
    [room], _ = filled(here, tmp_path, RUNS[:1]), filled(there, tmp_path, RUNS[:1])
    there.approve(room.id)
    merge(there, here)
    edit(here, room.id, reflections="Ask first")
    assert merge(here, there) == merge(there, here) == ""
    assert here.units("approved") == there.units("approved") != []
    assert there.units()[0].reflections == "Ask first"


def test_where_both_curated_ours_stands_and_theirs_is_proposed_once(here, there, tmp_path):
    room, invoices = filled(here, tmp_path, RUNS[:2])
    merge(here, there)
    for bank, word, outcome in ((here, "Ours", "failure"), (there, "Theirs", "success")):
        edit(bank, room.id, reflections=word)
        bank.curation.set_outcome(room.sources, outcome)
    here.reject(invoices.id)
    there.approve(invoices.id)
    there.snapshots.take("theirs", "ben")
    before = here.units(), here.stats()

    notes = merge(there, here)
    assert (here.units(), here.stats()) == before
    assert all(named in notes for named in (room.id, invoices.id, room.sources[0], "theirs"))
    assert here.snapshots.names() == []
    assert here.proposals.of(room).reflections == "Theirs"
    assert here.proposals.of(invoices) is None
    here.proposals.discard(room.id)
    merge(there, here)
    assert here.proposals.of(room) is None


def test_what_was_purged_stays_out_and_an_import_purges_nothing(here, there, tmp_path):
    room, invoices = filled(there, tmp_path, RUNS[:2])
    merge(there, here)
    here.purge(room.id)
    there.purge(invoices.id)
    stocked(there, unit("u-copy", room.task, sources=room.sources))
    given = Trajectory(
        id="r-1", task="Meet", events=[Event(kind="memory", role="a", text=room.task)]
    )
    judgement = Judgement(trajectory="r-1", outcome="success", judge="checker")
    there.store.trajectories.add([JudgedTrajectory(trajectory=given, judgement=judgement)])
    there.store.documents.runs.put("r-1", run_given("r-1", "u-copy", room.task))

    assert invoices.id in merge(there, here)
    assert here.units() == [invoices]
    assert room.task not in text_of(here)
    assert invoices.id not in here.store.purged()


def test_any_order_of_edits_and_merges_only_ever_adds_to_a_gapless_history(here, there):
    chance, ids = random.Random(6), ["u-1", "u-2", "u-3"]
    stocked(here, *map(unit, ids))
    merge(here, there)
    watchers = {bank: Bank.open(bank.folder) for bank in (here, there)}
    for turn in range(12):
        source, target = chance.sample([here, there], 2)
        edit(source, chance.choice(ids), reflections=f"Lesson {turn}")
        if chance.random() < 0.6:
            before = {i: target.history(i) for i in ids}
            merge(source, target)
            for i, earlier in before.items():
                after = target.history(i)
                assert after[: len(earlier)] == earlier
                assert [r.n for r in after] == list(range(1, len(after) + 1))
                assert [r.parent for r in after[1:]] == [r.id for r in after[:-1]]
                assert after == earlier or earlier[-1].id in {r.id for r in source.history(i)}
            assert watchers[target].units() == target.units()


def test_damage_costs_its_line_and_is_named(there, tmp_path):
    stocked(there, unit("u-1"), unit("u-2"))
    there.snapshots.take("first", "ana")
    start, one, two, snapshot, end = text_of(there).splitlines(keepends=True)
    ahead = one.replace('"at":"2', '"at":"9')
    for number, (lines, units, told) in enumerate(
        [
            ([start, one[:80] + "\n", two, snapshot, end], 1, "line 2: It is not JSON"),
            ([start, ahead, two, snapshot, end], 1, "line 2: It is damaged. history.0.at"),
            ([start, one, two, snapshot.replace("ana", "x"), end], 2, "line 4: It is damaged"),
            ([start, one], 1, "cut off"),
            ([start, two, snapshot, end], 1, "lacks 1 line"),
            ([start.replace(":1", ":2"), one, two, snapshot, end], 0, "Upgrade"),
        ]
    ):
        restored = take(Bank.open(tmp_path / str(number)), "".join(lines))
        [problem] = restored.problems
        assert (restored.units, problem.refused) == (units, True)
        assert told in str(problem)


def test_tombstones_are_imported_without_reading_those_before(here, monkeypatch):
    stone = {"legomem": "purge", "at": "2026-01-01T00:00:00Z", "author": "ana"}
    lines = [{"legomem": "bank", "format": 1}, *({**stone, "ids": [f"t-{n}"]} for n in range(3000))]
    read, scan = [], Table.scan
    monkeypatch.setattr(Table, "scan", lambda *asked: read.append(scan(*asked)) or read[-1])
    take(here, "\n".join(map(json.dumps, [*lines, {"legomem": "end", "lines": len(lines)}])))
    assert sum(map(len, read)) == 0
    assert len(here.store.purged()) == 3000


def test_a_log_that_speaks_of_subtasks_is_no_export():
    assert not restorable(json.dumps({**RUNS[0], "subtasks": []}))
    assert not restorable(json.dumps({"steps": [{"legomem": "bank", "subtasks": []}]}))
    assert not restorable(json.dumps({"note": '{"subtasks": []}'}))
