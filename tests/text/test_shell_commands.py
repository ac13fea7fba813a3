import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from legomem_core.text.shell_commands import install_command

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


@pytest.mark.parametrize("extra", ["embedders", "ray", "s3"])
def test_an_extra_is_installed_into_this_python_by_its_own_packages(extra):
    python, *words = shlex.split(install_command(extra))
    assert (python, words[:3]) == (sys.executable, ["-m", "pip", "install"])
    wanted = PROJECT["optional-dependencies"][extra]
    assert set(map(Requirement, words[3:])) == set(map(Requirement, wanted))


def test_without_pip_the_command_is_uvs(monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    words = shlex.split(install_command("ray"))
    assert words[:5] == ["uv", "pip", "install", "--python", sys.executable]
