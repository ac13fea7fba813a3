from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.browsing import AWAITING, Filters, Listing
from tests.samples import RUNS, write_log


def tasks(listing, **filters):
    return [listing.summaries[found].task for found in listing.matching(Filters(**filters))]


def test_a_listing_filters_and_knows_when_another_writer_outdated_it(tmp_path):
    bank, other = Bank.open(tmp_path / "bank"), Bank.open(tmp_path / "bank")
    bank.import_logs(write_log(tmp_path / "runs.jsonl"))
    listing = Listing(bank.store)
    assert tasks(listing, unit_state=AWAITING) == [run["task"] for run in reversed(RUNS)]
    assert tasks(listing, text="OAK sent") == [RUNS[0]["task"]]
    assert tasks(listing, text="oak snow") == tasks(listing, text="%") == []
    assert tasks(listing, text="o'neil \"") == []
    assert not listing.outdated

    other.extract()
    other.approve(next(unit.id for unit in other.units() if unit.task == RUNS[1]["task"]))
    assert listing.outdated
    listing = Listing(bank.store)
    assert tasks(listing, unit_state="approved") == [RUNS[1]["task"]]
    assert tasks(listing, unit_state=AWAITING) == []

    other.curation.set_outcome(listing.matching(Filters(role="ops")), "failure")
    assert listing.outdated
    assert tasks(Listing(bank.store), outcome="failure") == [RUNS[4]["task"]]
