"""A reader gives its answer while another process writes, though it cannot store it."""

import pytest

from legomem_core import Bank
from legomem_core.bank.intake import tool_knowledge
from legomem_core.bank.review import source_checks
from legomem_core.store.heads import heads
from tests.samples import filled


@pytest.fixture
def writer(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    filled(bank, tmp_path)
    return bank


def test_the_tools_of_a_large_bank_are_counted(writer, monkeypatch):
    rows = writer.tools.table().rows
    monkeypatch.setattr(heads, "LARGE", 1)
    monkeypatch.setattr(tool_knowledge, "_WORTH_STORING", 1)
    with writer.store.lock():
        assert Bank.open(writer.folder).tools.table().rows == rows
    assert not writer.store.tools.read() and not writer.store.documents.call_notes.all()
    Bank.open(writer.folder).tools.table()
    assert writer.store.tools.read() and writer.store.documents.call_notes.all()


def test_units_are_checked_against_their_runs(writer, monkeypatch):
    monkeypatch.setattr(source_checks, "_WORTH_STORING", 1)
    units, reader = writer.units(), Bank.open(writer.folder).store
    bases = {unit.id: source_checks.basis(unit) for unit in units}
    given = units, bases, writer.trajectories.known_tools(), writer.tools.table()
    with writer.store.lock():
        flags = source_checks.check_units(reader, *given)
    assert not reader.documents.flags.all()
    assert source_checks.check_units(reader, *given) == flags
    assert reader.documents.flags.all().keys() == flags.keys() == bases.keys()
