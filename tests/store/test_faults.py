from random import Random

import pytest

from benchmarks import faults


@pytest.mark.parametrize("large", [False, True])
def test_killed_racing_and_cramped_writers_lose_nothing(tmp_path, large):
    ledger = faults.Ledger(tmp_path, large)
    faults.kills(ledger, len(faults.WORK), Random(1))
    faults.race(ledger, writers=3, edits=3)
    assert "cannot be written" in faults.no_room(ledger, largest_file=1000)
    ledger.verify()
    ledger.acknowledged.append(("tag", "never written"))
    with pytest.raises(AssertionError, match="lost"):
        ledger.verify()
