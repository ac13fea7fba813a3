"""Past a limit the refusal is quick, in a process with little memory to spare."""

import gzip
import json
import subprocess
import sys
import zipfile
import zlib

import pytest

from legomem_core.bank.upkeep.study_records import MEMORY, RECORDS
from tests.ingest.damage import nested

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS and sparse files")

MB = 2**20
CAPPED = """
import json, resource, sys, time
from pathlib import Path
from legomem_core.bank.queries.task_files import read_tasks
from legomem_core.ingest.files import json_values
from legomem_core.ingest.outcomes.outcome_file import read_outcomes
from legomem_core.ingest.read import read_file
from legomem_core.ingest.files.sources import source_at
from legomem_core.records.errors import LegomemError
from legomem_core.study.experiment.results_folder import Folder

def with_a_lower_limit(path):  # at the real one, the refusal takes over a gigabyte
    json_values.MAX_BYTES = 32 * 2**20
    return next(read_file(path))

READERS = {
    "log with a lower limit": with_a_lower_limit,
    "log": lambda path: list(read_file(path))[-1],
    "outcomes": lambda path: read_outcomes(source_at(path)),
    "tasks": lambda path: read_tasks(path.name, path.read_bytes()),
    "study": lambda path: Folder(path).memory(),
}
used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
_, hard = resource.getrlimit(resource.RLIMIT_AS)
for reader, path, spare in json.loads(sys.argv[1]):
    resource.setrlimit(resource.RLIMIT_AS, (used + spare, hard))
    start = time.process_time()
    try:
        told = READERS[reader](Path(path))
    except LegomemError as error:
        told = error
    print(json.dumps([str(told), time.process_time() - start]))
"""


def sparse(path, size):
    """One string that never ends. It takes no room on the disk."""
    with path.open("wb") as file:
        file.write(b'{"task": "')
        file.truncate(size)


def zip_bomb(path, megabytes):
    packer = zlib.compressobj(wbits=-15)
    block = packer.compress(b" " * MB) + packer.flush(zlib.Z_FULL_FLUSH)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("log.json", block * megabytes + packer.flush())
        (member,) = archive.infolist()
        member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, megabytes * MB


def test_each_limit_is_told_within_seconds_and_a_cap_on_memory(tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b" " * MB) * 3000)
    (tmp_path / "study" / RECORDS).mkdir(parents=True)
    (tmp_path / "study" / RECORDS / MEMORY).hardlink_to(tmp_path / "bomb.gz")
    zip_bomb(tmp_path / "bomb.zip", 3000)
    (tmp_path / "deep").write_text(nested(1_000_000, "a"))
    sparse(tmp_path / "file", 17 * 2**30)
    sparse(tmp_path / "value", 520 * MB)
    cases = [
        *((reader, "bomb.gz", 150, "expands more") for reader in ("log", "outcomes", "tasks")),
        *((reader, "deep", 150, "nested too deeply") for reader in ("log", "outcomes", "tasks")),
        ("log", "bomb.zip", 150, "expands more"),
        ("study", "study", 150, "expands more"),
        ("log", "file", 150, "more than 16 GB"),
        ("outcomes", "value", 150, "more than 512 MB"),
        ("log", "value", 150, "does not fit in this machine's memory"),
        ("log with a lower limit", "value", 150, "one JSON value of more than 32 MB"),
    ]
    orders = [(reader, str(tmp_path / name), spare * MB) for reader, name, spare, _ in cases]
    command = [sys.executable, "-c", CAPPED, json.dumps(orders)]
    ran = subprocess.run(command, capture_output=True, text=True, check=False, timeout=300)
    assert (ran.returncode, ran.stderr) == (0, "")
    for case, line in zip(cases, ran.stdout.splitlines(), strict=True):
        told, seconds = json.loads(line)
        assert case[3] in told and seconds < 5, (case, told, seconds)
        assert ("unpack it first" in told) == case[1].startswith("bomb"), (case, told)
