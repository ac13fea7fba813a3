"""Purge, export, merge and doctor know every kind of document. A new kind needs a sample here.

In a sample, every id of a unit or trajectory has the word "ref" in it.
"""

import re

import pytest

from legomem_core import Bank, LegomemError
from legomem_core.bank.upkeep.doctor import OF_THE_DATA, examine
from legomem_core.bank.upkeep.purge import plan_purge
from legomem_core.records.base import now
from legomem_core.records.flag import Flag
from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.runs.comparisons import Comparison, Entry, Setup, Side
from legomem_core.records.runs.culprits import Blame, Probe
from legomem_core.records.runs.statistics import Estimate
from legomem_core.records.stored.amendment import Amendment
from legomem_core.records.stored.backtest import Backtest, Gap
from legomem_core.records.stored.bookkeeping import GivenTo, Offered, Snapshot, Terms, Tombstone
from legomem_core.records.stored.caches import CheckedUnit, Layout, Spot
from legomem_core.records.stored.saved_query import SavedQuery
from legomem_core.records.tools import RunNotes, ToolCorrection
from legomem_core.records.unit import Link, Origin, Step, Subtask, Unit
from legomem_core.store.documents import Document
from tests.samples import run_given, stocked, unit

LINKS = [Link(kind="similar", unit="ref-linked")]
ORIGIN = Origin(trajectory="ref-origin", event=0)
BLAME = Blame(
    failed="ref-failed", probes=[Probe(without=["ref-out"], run=run_given("ref-probe", "ref-next"))]
)
SIDE = Side(
    run="ref-run",
    arm="vanilla",
    models=("m", "m"),
    scripted=True,
    outcome="success",
    started=now(),
    seconds=1,
    given=["ref-unit"],
)
SETUP = Setup(task="Meet", options=RetrievalOptions(without=["ref-left"]))
FLAG = Flag(key="k", kind="secret", severity="low", message="", origin=ORIGIN, other_unit="ref-too")

SAMPLES = {
    "run": run_given("ref-run", "ref-unit"),
    "comparison": Entry(comparison=Comparison(id="c", setup=SETUP, blame=BLAME), sides=[SIDE]),
    "blame": BLAME,
    "proposal": Unit(
        id="ref-unit",
        task="Meet",
        sources=["ref-run"],
        links=LINKS,
        vouched_by="ref-checked",
        subtasks=[Subtask(id="s", agent="a", description="", steps=[Step(origins=[ORIGIN])])],
    ),
    "amendment": Amendment(
        kind="correction",
        unit="ref-unit",
        reason="Run ref-run was given it and failed. No mail was sent.",
        links=LINKS,
        absorbs=["ref-copy"],
    ),
    "offered": Offered("ref-unit"),
    "terms": Terms(trajectory="ref-run", scope="team:sales"),
    "query": SavedQuery(id="q", task="Meet", expected=["ref-unit.2"], quotes=["ref-quoted"]),
    "snapshot": Snapshot(name="sample", author="Ana", at=now(), revisions=["r-1"]),
    "tombstone": Tombstone(at=now(), author="Ana"),
    "calls": RunNotes(trajectory="ref-run", task="digest"),
    "tool": ToolCorrection(action="book", effect="changes"),
    "backtest": Backtest(
        runs=1,
        tasks=1,
        arms={},
        gain=Estimate(0, 0, 0, 1),
        gaps=[Gap(run="ref-run", missing=["pay"])],
        notes=[],
        at=now(),
        basis="",
    ),
    "given": GivenTo(trajectory="ref-run", given=[("mail", "ref-unit")]),
    "flags": CheckedUnit(unit="ref-unit", basis="", flags=[FLAG]),
    "layout": Layout(space="words", spots={"ref-unit.1": Spot(0, 0, 0, "")}),
}
IDS = {kind: set(re.findall(r"ref-\w+", sample.to_json())) for kind, sample in SAMPLES.items()}


@pytest.fixture
def bank(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    kinds = bank.store.documents.kinds
    bank.store.documents.adopt(kinds[k].document("sample", record) for k, record in SAMPLES.items())
    return bank


def held(bank):
    found = {kind: each.get("sample") for kind, each in bank.store.documents.kinds.items()}
    return {kind: record for kind, record in found.items() if record is not None}


def merged(bank, other, tmp_path):
    bank.export(tmp_path / "whole.jsonl")
    return other.import_logs(tmp_path / "whole.jsonl").problems


def test_every_kind_has_a_sample_that_reads_back(bank):
    assert bank.store.documents.kinds.keys() == SAMPLES.keys()
    assert held(bank) == SAMPLES
    assert examine(bank.store, OF_THE_DATA) == []


def test_a_purge_of_any_id_takes_just_the_records_that_refer_to_it(bank):
    ids = sorted(set().union(*IDS.values()))
    stocked(bank, *map(unit, [*ids, "ref", "Meet"]))
    for purged in [*ids, "ref", "Meet"]:
        planned = {k for k, names in plan_purge(bank.store, [purged]).documents.items() if names}
        assert planned == {kind for kind in SAMPLES if purged in IDS[kind]}, purged
    bank.purge(*ids)
    assert held(bank).keys() == {kind for kind in SAMPLES if not IDS[kind]}


def test_an_export_carries_every_kind_that_is_not_derived(bank, tmp_path):
    other, kinds = Bank.open(tmp_path / "other"), bank.store.documents.kinds
    assert merged(bank, other, tmp_path) == []
    assert held(other) == {kind: s for kind, s in SAMPLES.items() if not kinds[kind].derived}


def test_a_merge_leaves_out_the_records_that_refer_to_what_was_purged(bank, tmp_path):
    other, kinds = Bank.open(tmp_path / "other"), bank.store.documents.kinds
    stocked(other, unit("ref-unit"))
    other.purge("ref-unit")
    merged(bank, other, tmp_path)
    welcome = {k for k in SAMPLES if not kinds[k].derived and "ref-unit" not in IDS[k]}
    assert held(other).keys() == welcome


def test_doctor_names_unreadable_records_and_a_purge_takes_them(bank):
    documents = bank.store.documents
    documents.adopt(Document(kind, "broken", now(), '["u-1') for kind in SAMPLES)
    assert [finding.what for finding in examine(bank.store, OF_THE_DATA)] == [
        f"1 stored {kind} record cannot be read."
        for kind, collection in documents.kinds.items()
        if not collection.derived
    ]
    stocked(bank, unit("u-1"))
    bank.purge("u-1")
    assert [kind for kind in SAMPLES if "broken" in documents.kinds[kind]] == ["tombstone"]
    assert held(bank) == SAMPLES


def test_a_kind_of_a_later_release_is_kept_and_named_and_stops_a_purge(bank, tmp_path):
    bank.store.documents.adopt([Document("later", "one", now(), '"u-1"')])
    stocked(bank, unit("u-1"))
    (finding,) = examine(bank.store, OF_THE_DATA)
    assert (finding.level, "'later'" in finding.what) == ("warning", True)
    with pytest.raises(LegomemError, match="Upgrade legomem to purge"):
        bank.purge("u-1")
    (problem,) = merged(bank, Bank.open(tmp_path / "other"), tmp_path)
    assert "no record of the kind 'later'" in problem.message
