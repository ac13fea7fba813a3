import subprocess
import sys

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
