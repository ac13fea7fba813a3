import ast
import json
import subprocess
import sys
from importlib.metadata import distribution

import pytest

from tests.samples import RUNS, write_log
from tests.wheel import declared, install_wheel, top_names, wheel_in

OF_THE_EMBEDDERS_EXTRA = {"sentence_transformers", "torch", "transformers"}
LOOP = """
import sys
from importlib.metadata import entry_points
from importlib.util import find_spec
assert not find_spec("pytest")
main = entry_points(group="console_scripts")["legomem"].load()
for name in main.list_commands(None):
    main.get_command(None, name)
for words in ("import log.jsonl", "extract", "approve --all-pending", "export units.parquet"):
    main(["--bank", "bank", *words.split()], standalone_mode=False)
main(["--bank", "bank", "retrieve", sys.argv[1], "--json"])
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install_wheel(tmp_path_factory.mktemp("environment"))


def test_whatever_the_wheel_imports_it_declares(installed):
    site, imported = installed[1], set()
    package = site / "legomem_core"
    for file in set(package.rglob("*.py")) - set(package.glob("_manual/**/*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    packages = [distribution(wanted.name) for wanted in declared(wheel_in(site), "ray", "s3")]
    provided = {name.split(".")[0] for package in packages for name in top_names(package)}
    others = imported - provided - sys.stdlib_module_names - OF_THE_EMBEDDERS_EXTRA
    assert others == {"legomem_core"}


def test_the_wheel_imports_extracts_approves_and_retrieves(installed, tmp_path):
    write_log(tmp_path / "log.jsonl")
    command = [installed[0], "-I", "-c", LOOP, RUNS[2]["task"]]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    recall = json.loads(printed[printed.index("{") :])
    assert recall["orchestrator"][0]["task"] == RUNS[2]["task"]
    assert recall["orchestrator"][0]["parts"]["cosine"] == pytest.approx(1, abs=1e-3)
