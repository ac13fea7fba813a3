import pytest

from legomem_core import Bank
from tests.samples import filled


@pytest.fixture
def bank(tmp_path):
    return Bank.open(tmp_path / "bank")


@pytest.fixture
def units(bank, tmp_path):
    """The sample runs as approved units: a room, invoices, paper, the weather and a server."""
    made = filled(bank, tmp_path)
    bank.approve(*(unit.id for unit in made))
    return made
