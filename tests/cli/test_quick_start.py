import subprocess
import sys

from legomem_core import Bank
from legomem_core.bank.demo import load_demo

PROGRAM = """
import sys
from legomem_core.cli.quick_start import start_quickly
start_quickly()
import lancedb
def loaded():
    return "lance_namespace_urllib3_client.api" in sys.modules
print(loaded())
from lance_namespace_urllib3_client import TableApi
print(loaded(), TableApi.__name__)
"""


def test_lancedbs_rest_client_loads_only_when_it_is_asked_for():
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], text=True)
    assert printed.split() == ["False", "True", "TableApi"]


def test_a_second_retrieval_from_the_demo_with_its_pitfalls_does_without_lancedb(tmp_path):
    bank = Bank.open(tmp_path)
    load_demo(bank.store)
    bank.search.warm()
    assert bank.lookup.census().count(["pitfall", "rule"])
    command = [sys.executable, "-X", "importtime", "-m", "legomem_core", "--bank", tmp_path]
    command += ["retrieve", "Cancel my meeting with Ana"]
    first, second = (subprocess.run(command, capture_output=True, check=True) for _ in range(2))
    assert first.stdout == second.stdout
    assert b"lancedb.table" in first.stderr
    assert b"lancedb.table" not in second.stderr
    assert b"pandas.core" not in second.stderr
