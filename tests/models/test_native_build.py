"""The steps of a build, with real cmake on a project of a few lines in llama.cpp's place.

The real server is held to `test_local.py` by `-m chat_model`, after `legomem prepare --compile`.
"""

import shutil
import sys

import pytest

from legomem_core.models.local.native_build import build_server, built_server
from legomem_core.records.errors import ModelError

PROJECT = """
cmake_minimum_required(VERSION 3.14)
project(small NONE)
add_custom_command(OUTPUT made COMMAND mkdir -p bin COMMAND cp {program} bin/llama-server)
add_custom_target(llama-server DEPENDS made)
"""
needs_tools = pytest.mark.skipif(
    not all(map(shutil.which, ("cmake", "make", "c++"))), reason="needs cmake, make and a compiler"
)


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("LEGOMEM_MODELS", str(tmp_path))
    (tmp_path / "build" / "llama.cpp").mkdir(parents=True)
    return lambda program: (tmp_path / "build" / "llama.cpp" / "CMakeLists.txt").write_text(
        PROJECT.format(program=shutil.which(program))
    )


@needs_tools
def test_a_stopped_build_goes_on_and_leaves_only_the_program(source, tmp_path):
    def stop(*_):
        raise KeyboardInterrupt

    source("true")
    with pytest.raises(KeyboardInterrupt):
        build_server(stop)
    assert built_server() is None
    reports = []
    assert build_server(lambda *report: reports.append(report)) == built_server()
    assert reports[-1][1:] == (100, 100) and not (tmp_path / "build").exists()


@needs_tools
def test_a_program_that_does_not_run_is_never_used(source):
    source("false")
    with pytest.raises(ModelError, match=r"works as before.*--version"):
        build_server(lambda *_: None)
    assert built_server() is None


def test_missing_tools_are_named_before_anything_is_fetched(tmp_path, monkeypatch):
    monkeypatch.setenv("LEGOMEM_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ModelError, match="needs cmake and make"):
        build_server(lambda *_: None)
    assert not (tmp_path / "models").exists()


@needs_tools
def test_an_environment_without_pip_is_told_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("LEGOMEM_MODELS", str(tmp_path))
    monkeypatch.setitem(sys.modules, "pip", None)
    with pytest.raises(ModelError, match=r"needs pip.*uv pip install --python .* pip"):
        build_server(lambda *_: None)
