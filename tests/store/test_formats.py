"""A bank of each format, as the release that introduced it stored it. Never make them again."""

import shutil
from pathlib import Path

from legomem_core import Bank
from legomem_core.bank.queries.saved_queries import saved_queries
from legomem_core.study.compare import stored_comparisons


def test_a_bank_of_format_1_opens_whole(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path / "bank")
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
