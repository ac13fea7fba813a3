import pytest
from click.testing import CliRunner

from legomem_core import Bank
from legomem_core.cli.main import main
from tests.samples import filled


@pytest.fixture
def bank(tmp_path):
    return Bank.open(tmp_path / "bank")


@pytest.fixture
def units(bank, tmp_path):
    """The five sample runs as approved units: room, invoices, paper, weather, server."""
    made = filled(bank, tmp_path)
    bank.approve(*(unit.id for unit in made))
    return made


@pytest.fixture
def legomem(bank):
    def run(*words, status=0):
        arguments = ["--bank", str(bank.folder), *map(str, words)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
