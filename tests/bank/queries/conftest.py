import pytest
from click.testing import CliRunner

from legomem_core.cli.main import main
from tests.retrieve.conftest import bank, units

__all__ = ["bank", "units"]


@pytest.fixture
def legomem(bank):
    def run(*words, status=0):
        arguments = ["--bank", str(bank.folder), *map(str, words)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
