import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from legomem_core.records.errors import LegomemError
from legomem_core.records.revision import Cursor
from legomem_core.records.trajectory import Event, JudgedTrajectory, Judgement, Trajectory
from legomem_core.store.store import Store
from tests.samples import unit


def commit(store, *units):
    return store.revisions.commit(units, action="edit", author="ana")


def arrival(outcome, judge="log", text="hello"):
    events = [Event(kind="user", role="user", text=text)]
    return JudgedTrajectory(
        trajectory=Trajectory(id="t-1", task="greet", events=events),
        judgement=Judgement(trajectory="t-1", outcome=outcome, judge=judge),
    )


def test_a_reader_gets_only_what_another_writer_changed(opened):
    writer, reader = opened(), opened()
    commit(writer, unit("a"), unit("b"))
    first = reader.changes_since(Cursor())
    commit(writer, unit("b", "second"))
    commit(writer, unit("b", "third"))
    later = reader.changes_since(first.cursor)
    assert (first.afresh, len(first.revisions)) == (True, 2)
    assert (later.afresh, [(r.task, r.n) for r in later.revisions]) == (False, [("third", 3)])
    assert reader.changes_since(later.cursor).revisions == []


def test_a_reader_starts_afresh_when_as_many_units_were_destroyed_as_added(opened):
    writer, reader = opened(), opened()
    commit(writer, unit("a"), unit("b"))
    cursor = reader.changes_since(Cursor()).cursor
    writer.revisions.destroy(["a"])
    commit(writer, unit("c"))
    changes = reader.changes_since(cursor)
    assert changes.afresh
    assert sorted(r.unit_id for r in changes.revisions) == ["b", "c"]


def test_racing_writers_leave_one_unbroken_chain_through_compactions(opened):
    def write(name):
        store = opened()
        for number in range(12):
            commit(store, unit("a", f"{name} {number}"))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "wxyz"))
    history = opened().revisions.history(["a"])
    assert [r.n for r in history] == list(range(1, 49))
    assert [r.parent for r in history[1:]] == [r.id for r in history[:-1]]
    assert len({r.task for r in history}) == 48
    assert opened().head("a") == history[-1]


def test_a_stale_or_damaged_mirror_is_not_believed(tmp_path):
    store = Store(tmp_path)
    commit(store, unit("a", "old"))
    store.revisions.save_mirror()
    commit(store, unit("a", "new"))
    assert Store(tmp_path).head("a").task == "new"
    (tmp_path / "mirror" / "units.arrow").write_bytes(b"ARROW1 nonsense")
    assert Store(tmp_path).head("a").task == "new"


def test_a_fresh_mirror_spares_a_new_process_the_import_of_lancedb(tmp_path):
    store = Store(tmp_path)
    commit(store, unit("a", "mirrored"))
    store.vectors.put("e", ["h"], np.array([[0.5, 1]], np.float32))
    store.revisions.save_mirror()
    store.vectors.save_mirror()
    program = (
        "import sys, pathlib; from legomem_core.store.store import Store;"
        "s = Store(pathlib.Path(sys.argv[1]));"
        "print(s.head('a').task, s.vectors.get('e', ['h'])['h'].tolist(), 'lancedb' in sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", program, tmp_path], text=True)
    assert said.strip() == "mirrored [0.5, 1.0] False"


def test_vectors_of_two_embedders_and_sizes_stay_apart(opened):
    vectors = opened().vectors
    vectors.put("small", ["h", "h"], np.ones((2, 2), np.float32))
    vectors.put("large", ["h"], np.zeros((1, 3), np.float32))
    assert vectors.get("small", ["h", "other"])["h"].tolist() == [1, 1]
    vectors.keep_only("large")
    assert opened().vectors.get("small", ["h"]) == {}
    assert opened().vectors.get("large", ["h"])["h"].tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("said", "standing"),
    [
        ([("unknown", "log"), ("success", "log")], "success"),
        ([("success", "log"), ("unknown", "log")], "success"),
        ([("failure", "checker"), ("success", "log")], "failure"),
        ([("success", "log"), ("failure", "curator"), ("success", "log")], "failure"),
        ([("success", "log"), ("failure", "curator"), ("unknown", "curator")], "unknown"),
    ],
)
def test_whose_judgement_stands(opened, said, standing):
    trajectories = opened().trajectories
    added = [trajectories.add([arrival(*words)]) for words in said]
    assert sum(added) == 1
    assert trajectories.summaries()["t-1"].outcome == standing


@pytest.mark.parametrize("text", ["O'Neil", '" OR 1=1 --', "100%_\\", "日本語"])
def test_a_search_text_is_only_text(opened, text):
    store = opened()
    store.trajectories.add([arrival("success", text=f"before {text} after")])
    assert store.trajectories.containing(text.upper()) == {"t-1"}
    assert store.trajectories.containing(f"x{text}") == set()
    assert store.trajectories.containing("b%r") == set()


def test_a_lone_surrogate_is_stored_as_a_mark(opened):
    commit(opened(), unit("a", "half \ud83d pair"))
    assert opened().head("a").unit.task == "half \ufffd pair"


@pytest.mark.parametrize(
    ("manifest", "cause"), [('{"format": 3}', "has format 3"), ("{", "damaged")]
)
def test_a_bank_that_cannot_be_read_is_refused_and_left_alone(tmp_path, manifest, cause):
    (tmp_path / "bank.json").write_text(manifest)
    with pytest.raises(LegomemError, match=cause):
        Store(tmp_path)
    assert (tmp_path / "bank.json").read_text() == manifest


def test_a_file_is_no_bank(tmp_path):
    (tmp_path / "log.json").write_text("{}")
    with pytest.raises(LegomemError, match="it is a file"):
        Store(tmp_path / "log.json")


def test_edits_leave_no_old_copies_on_disk_and_a_reader_outlives_their_removal(tmp_path):
    writer, reader = Store(tmp_path), Store(tmp_path)
    commit(writer, *(unit(f"u-{number}") for number in range(300)))

    def edit():
        for number in range(40):
            commit(writer, unit("u-0", f"edit {number}"))
            writer.revisions.compact()

    with ThreadPoolExecutor(1) as pool:
        editing = pool.submit(edit)
        while not editing.done():
            assert len(list(reader.revisions.histories())) == 300
        editing.result()
    assert len(reader.revisions.history(["u-0"])) == 41
    assert len(list((tmp_path / "tables" / "revisions.lance" / "data").iterdir())) == 1
