import os
import secrets
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from legomem_core import Bank
from legomem_core.models.cluster import Cluster
from tests.samples import RUNS, write_log
from tests.study import shop

ray = pytest.importorskip("ray")

HEAD = """
import sys, ray
ray.init("local", num_cpus=1, include_dashboard=False, object_store_memory=80_000_000)
print(ray.get_runtime_context().gcs_address, flush=True)
sys.stdin.read()
"""


@pytest.fixture
def cluster(server, tmp_path, monkeypatch):
    """On loopback. Told its provider by this file, Ray asks no cloud's metadata server."""
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setattr(ray._private.ray_constants, "ENABLE_RAY_CLUSTER", False)
    env = os.environ | {"HOME": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[2])}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", HEAD], env=env, **pipes) as head:
        try:
            yield Cluster(head.stdout.readline().strip())
        finally:
            ray.shutdown()


@pytest.mark.slow
def test_a_study_and_an_extraction_give_the_local_results_although_a_worker_is_killed(
    cluster, server, shop_bank, tmp_path
):
    file = shop.study_file(tmp_path)
    here = shop.conducted(shop_bank, file, tmp_path / "here")
    worker, kill_at = cluster.call(os.getpid), len(server.requests) + 3

    def killing(body):
        if len(server.requests) == kill_at:
            os.kill(worker, signal.SIGKILL)
        return shop.player(body)

    server.reply_to = killing
    there = shop.conducted(shop_bank, file, tmp_path / "there", cluster=cluster)
    assert cluster.call(os.getpid) != worker
    varying = {"run", "seconds", "cached"}
    one, other = (
        {line.key: line.model_dump(exclude=varying) for line in results.lines}
        for results in (here, there)
    )
    assert one == other and len(one) == 8

    draft = {"plan": ["Do it"], "subtasks": [], "reflections": "By a model"}
    server.reply_to = lambda body: "no JSON" if "printer" in str(body) else draft
    extracted = []
    for name, where in (("a", None), ("b", cluster)):
        bank = Bank.open(tmp_path / name)
        bank.import_logs(write_log(tmp_path / "runs.jsonl", RUNS[1:4]))
        extracted.append((bank.extract("llm", cluster=where).failures, bank.units()))
    assert extracted[0] == extracted[1]
    assert (len(extracted[0][0]), len(extracted[0][1])) == (1, 2)
