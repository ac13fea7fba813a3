"""A reader gives its answer, though it cannot store it: another writes, or the disk refuses."""

from contextlib import contextmanager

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


@contextmanager
def refusing(folder):
    """A folder in place of the lock's file stops root too, as a read-only disk would."""
    lock = folder / "write.lock"
    lock.unlink(missing_ok=True)
    lock.mkdir()
    yield
    lock.rmdir()


@pytest.fixture(params=["busy", "unwritable"])
def hindered(request, writer):
    return writer.store.lock() if request.param == "busy" else refusing(writer.folder)


def test_the_tools_of_a_large_bank_are_counted(writer, hindered, monkeypatch):
    rows = writer.tools.table().rows
    monkeypatch.setattr(heads, "LARGE", 1)
    monkeypatch.setattr(tool_knowledge, "_WORTH_STORING", 1)
    with hindered:
        assert Bank.open(writer.folder).tools.table().rows == rows
    assert not writer.store.tools.read() and not writer.store.documents.call_notes.all()
    Bank.open(writer.folder).tools.table()
    assert writer.store.tools.read() and writer.store.documents.call_notes.all()


def test_units_are_checked_against_their_runs(writer, hindered, monkeypatch):
    monkeypatch.setattr(source_checks, "_WORTH_STORING", 1)
    units, reader = writer.units(), Bank.open(writer.folder).store
    bases = {unit.id: source_checks.basis(unit) for unit in units}
    given = units, bases, writer.trajectories.known_tools(), writer.tools.table()
    with hindered:
        flags = source_checks.check_units(reader, *given)
    assert not reader.documents.flags.all()
    assert source_checks.check_units(reader, *given) == flags
    assert reader.documents.flags.all().keys() == flags.keys() == bases.keys()
