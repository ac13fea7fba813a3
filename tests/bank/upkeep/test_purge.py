import pytest

from legomem_core import Bank, LegomemError
from legomem_core.bank.upkeep.purge import plan_purge, purge
from legomem_core.records.recall import Given
from legomem_core.records.runs.run import Run
from legomem_core.records.trajectory import Event
from tests.samples import RUNS, filled, logged_run, write_log

SECRETS = ["zorvathek", "quillimbra", "xanthorrin", "vexmoraine", "plindrogast"]
PRIVATE_RUN = logged_run(
    "Wire the zorvathek settlement",
    ("bank", "send_money", {"to": "quillimbra"}, "Sent, reference xanthorrin."),
)


def holding(folder, word):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path for path in files if word.encode() in path.read_bytes()]


def stored_values(folder):
    """Every row of every version that is left, decoded: Lance may compress what it writes."""
    import lancedb

    database = lancedb.connect(folder / "tables")
    for path in (folder / "tables").glob("*.lance"):
        table = database.open_table(path.stem)
        for version in table.list_versions():
            table.checkout(version["version"])
            yield str(table.to_arrow().to_pylist())


def record_run_given(bank, unit, run_id="run-1"):
    given = Given(
        role="orchestrator", unit=unit.id, revision="", content_digest="", text=unit.task, score=1
    )
    events = [
        Event(kind="memory", role="orchestrator", text=f"Past task: {unit.task}"),
        Event(kind="answer", role="orchestrator", text="Nothing to do."),
    ]
    run = Run(
        id=run_id, task="Say hello", model="m", agent_model="m", events=events, recalls={0: [given]}
    )
    bank.store.documents.runs.put(run.id, run)
    bank.store.trajectories.add([run.judged("compare")])


@pytest.mark.parametrize("by", ["unit", "trajectory"])
def test_no_byte_of_a_purged_unit_is_left_and_all_else_is(tmp_path, by):
    bank = Bank.open(tmp_path / "bank")
    private, *others = filled(bank, tmp_path, [PRIVATE_RUN, *RUNS])
    bank.approve(private.id, *(other.id for other in others))
    open_elsewhere = Bank.open(bank.folder)
    assert open_elsewhere.retrieve(private.task, "dynamic").orchestrator[0].id == private.id
    bank.snapshots.take("before", "Ana")
    for answer in ["An older wording: vexmoraine", *(f"Edit {n}" for n in range(34))]:
        head = bank.history(private.id)[-1]
        bank.edit(head.unit.model_copy(update={"answer": answer}), base=head.id)
    bank.curation.set_outcome(private.sources, "success", reason="Checked with plindrogast")
    bank.proposals.extract_again(private.id, "rules")
    record_run_given(bank, private)
    bank.store.revisions.save_mirror()
    hashes = list(bank.search.hashes_of(private))
    assert all(holding(bank.folder, secret) for secret in SECRETS)
    assert bank.store.vectors.get(bank.store.embedder, hashes)

    bank.purge(private.id if by == "unit" else private.sources[0])

    assert [path for secret in SECRETS for path in holding(bank.folder, secret)] == []
    assert not any(secret in rows for rows in stored_values(bank.folder) for secret in SECRETS)
    assert bank.store.vectors.get(bank.store.embedder, hashes) == {}
    assert private.id not in [hit.id for hit in open_elsewhere.retrieve(private.task).orchestrator]
    assert {unit.id for unit in Bank.open(bank.folder).units()} == {other.id for other in others}
    assert len(bank.snapshots.revisions("before")) == len(others)
    again = bank.import_logs(write_log(tmp_path / "again.jsonl", [PRIVATE_RUN, *RUNS]))
    assert (again.added, again.purged, bank.extract().units) == (0, 1, [])


def test_a_unit_that_ever_had_the_trajectory_as_a_source_goes_too(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    private, kept, unrelated = filled(bank, tmp_path, [PRIVATE_RUN, *RUNS[:2]])
    bank.curation.keep_one(kept.id, [private.id], merge=True)
    assert set(plan_purge(bank.store, private.sources).units) == {private.id, kept.id}
    bank.purge(*private.sources)
    assert bank.units() == [unrelated]


def test_a_run_that_became_a_source_itself_loses_only_the_memory(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    (private,) = filled(bank, tmp_path, [PRIVATE_RUN])
    record_run_given(bank, private)
    bank.curation.set_outcome(["run-1"], "success")
    bank.extract()
    bank.purge(private.id)
    assert [unit.sources for unit in bank.units()] == [["run-1"]]
    assert [e.text for e in bank.store.trajectories.get("run-1").events] == [
        "[purged]",
        "Nothing to do.",
    ]
    assert holding(bank.folder, "zorvathek") == []


def test_nothing_is_destroyed_beyond_the_preview(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    private, other = filled(bank, tmp_path, [PRIVATE_RUN, RUNS[0]])
    shown = plan_purge(bank.store, [private.id])
    bank.curation.keep_one(other.id, [private.id], merge=True)
    with pytest.raises(LegomemError, match="changed after the preview"):
        purge(bank.store, bank.search, shown, "Ana")
    assert len(bank.units()) == 2
