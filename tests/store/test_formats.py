"""A bank of each format, as the release that introduced it stored it. Never make them again."""

import shutil
from pathlib import Path

import pytest

from legomem_core import Bank
from legomem_core.bank.queries.saved_queries import saved_queries
from legomem_core.bank.review.inspection import Inspection
from legomem_core.store.heads import heads
from legomem_core.store.manifest import read_manifest
from legomem_core.study.compare import stored_comparisons


@pytest.mark.parametrize(("number", "large_from"), [(1, heads.LARGE), (1, 1), (2, heads.LARGE)])
def test_a_bank_of_each_format_opens_whole(tmp_path, monkeypatch, number, large_from):
    """The bank of format 2 is that of format 1, checked and searched as a large one."""
    monkeypatch.setattr(heads, "LARGE", large_from)
    shutil.unpack_archive(Path(__file__).with_name(f"format-{number}.zip"), tmp_path / "bank")
    bank = Bank.open(tmp_path / "bank")
    stats = bank.stats()
    assert stats["trajectories"] == {"success": 5, "failure": 3, "unknown": 0}
    assert stats["units"] == {"pending": 0, "approved": 2, "rejected": 1, "deleted": 1}

    recall = bank.retrieve("Book a room for the design review and tell the team")
    assert "Oak has a screen" in recall.prompt("orchestrator")
    assert 'room = "Oak"' in recall.prompt("calendar")
    assert recall.prompt("email") == ""
    revisions = bank.history(recall.orchestrator[0].id)
    assert [r.action for r in revisions] == ["extract", "approve", "edit", "reject"]
    assert (revisions[2].author, revisions[2].reason) == ("ana", "a lesson")
    [source] = bank.store.trajectories.get_many(revisions[-1].sources)
    assert "Booked Oak at 15." in [event.text for event in source.events]

    assert len(bank.snapshots.revisions("first")) == 3
    assert [query.task for query in saved_queries(bank).values()] == ["Buy paper for the printer"]
    [entry] = stored_comparisons.entries(bank)
    assert (
        stored_comparisons.comparison_of(bank, entry.sides[0].run).effect
        == "passed only with memory"
    )
    assert len(bank.store.purged()) == 2
    bank.restore(bank.units("deleted")[0].id)
    assert len(bank.units("pending")) == 1
    assert [
        entry.head.unit
        for entry in Inspection(bank).entries().all
        if entry.head.status == "pending"
    ] == bank.units("pending")
    assert read_manifest(bank.store.place).format == (2 if large_from == 1 else number)
