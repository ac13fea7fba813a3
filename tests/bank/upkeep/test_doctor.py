import json
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

from legomem_core import Bank
from legomem_core.cli.main import main
from legomem_core.records.stored.bookkeeping import Tombstone
from tests.samples import filled


@pytest.fixture
def bank(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    filled(bank, tmp_path)
    return bank


def damage(bank):
    done = CliRunner().invoke(main, ["--bank", str(bank.folder), "doctor", "--json"])
    found = [
        f"{f['what']} {f['remedy']}" for f in json.loads(done.stdout) if f["level"] == "damage"
    ]
    assert done.exit_code == bool(found)
    return found


def test_an_interrupted_purge_is_found_and_its_remedy_works(bank):
    assert damage(bank) == []
    unit = bank.units()[0]
    bank.store.documents.tombstones.put(unit.id, Tombstone(at="2026-01-01T00:00:00Z", author="a"))
    (said,) = damage(bank)
    command = said.partition("legomem ")[2].split()
    assert CliRunner().invoke(main, ["--bank", str(bank.folder), *command]).exit_code == 0
    assert damage(bank) == []


@pytest.mark.parametrize(("table", "named"), [("revisions", "units"), ("trajectories",) * 2])
def test_a_damaged_table_is_named(bank, table, named):
    for file in (bank.folder / "tables" / f"{table}.lance" / "data").iterdir():
        file.write_bytes(file.read_bytes()[:100])
    assert f"The {named} cannot be read" in damage(bank)[0]


def test_damaged_vectors_can_be_thrown_away(bank):
    bank.store.vectors.put("any", ["hash"], np.ones((1, 4), np.float32))
    shutil.rmtree(bank.folder / "tables" / "vectors.lance" / "data")
    assert "Delete tables/vectors.lance" in damage(bank)[0]
    shutil.rmtree(bank.folder / "tables" / "vectors.lance")
    assert damage(bank) == []
