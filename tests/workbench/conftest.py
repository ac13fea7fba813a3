import pytest

from tests.workbench.tiny_clone import write_clone


@pytest.fixture
def clone(tmp_path):
    return write_clone(tmp_path / "clone")
