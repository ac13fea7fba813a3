import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's banks, settings or keys."""
    for name in list(os.environ):
        if name.startswith(("LEGOMEM_", "OPENAI_")) and name != "LEGOMEM_MODELS":
            monkeypatch.delenv(name)
    monkeypatch.setenv("LEGOMEM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return SHARED_DATA


@pytest.fixture(scope="session")
def tau_bench(shared_data):
    return shared_data / "trajectories" / "tau-bench" / "gpt-4o-airline.json"
