"""A reader gives its answer, though it cannot store it: another writes, or the disk refuses."""

import pytest

from legomem_core import Bank, LegomemError
from legomem_core.bank.intake import tool_knowledge
from legomem_core.bank.queries.map_keeper import Keeper
from legomem_core.bank.review import source_checks
from legomem_core.store.heads import heads
from tests.samples import filled, refusing


@pytest.fixture
def writer(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    filled(bank, tmp_path)
    return bank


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


def test_memory_that_was_never_embedded_is_recalled(writer, hindered):
    units = writer.units()
    writer.approve(*(unit.id for unit in units))
    with hindered:
        recall = Bank.open(writer.folder).retrieve(units[0].task)
    assert not writer.store.vectors.count()
    assert units[0].task in recall.prompt()
    assert recall.prompt() == writer.retrieve(units[0].task).prompt()
    assert writer.store.vectors.count()


def test_a_map_is_drawn(writer, hindered):
    with hindered:
        drawn = Keeper(Bank.open(writer.folder), "task").update()
    assert len(drawn.points) == len(writer.units())
    assert not writer.store.documents.layouts.all()


def test_a_backtest_gives_its_result_and_says_that_it_is_not_kept(writer):
    with refusing(writer.folder):
        unkept = Bank.open(writer.folder).backtest()
    assert unkept.notes[-1].startswith("This result is not kept. The bank cannot be written")
    assert writer.backtests.latest() is None
    assert unkept.arms == writer.backtest().arms


def test_a_writer_is_told_why_the_bank_refuses(writer):
    unit = writer.units()[0]
    with refusing(writer.folder), pytest.raises(LegomemError, match="Is a directory"):
        writer.approve(unit.id)
