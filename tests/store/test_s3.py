import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from legomem_core import Bank, LegomemError, RetrievalOptions
from legomem_core.bank.review.inspection import Inspection
from legomem_core.cli.main import main
from legomem_core.store.heads import heads
from legomem_core.store.lock import BankBusyError
from tests.samples import filled

pytest.importorskip("obstore")
from obstore.store import S3Store

from legomem_core.store.bucket import Lease


def test_two_processes_share_a_bank_and_a_purge_leaves_no_byte(s3_url, tmp_path, monkeypatch):
    monkeypatch.setattr(heads, "LARGE", 1)  # so that it keeps an index
    monkeypatch.setenv("AWS_ALLOW_HTTP", "True")
    bank = Bank.open(s3_url)
    unit = filled(bank, tmp_path)[2]
    words = RetrievalOptions(retriever="words")
    assert not bank.retrieve(unit.task, options=words).orchestrator
    other = [sys.executable, "-m", "legomem_core", "--bank", s3_url, "approve", unit.id]
    assert not bank.retrieve(unit.task).orchestrator and Inspection(bank).entries()
    subprocess.run(other, env=os.environ | {"LEGOMEM_HOME": str(tmp_path / "other")}, check=True)
    assert bank.retrieve(unit.task, options=words).orchestrator[0].id == unit.id

    assert bank.retrieve(unit.task, "dynamic").orchestrator[0].id == unit.id

    objects = S3Store.from_url(s3_url, client_options={"allow_http": True})
    assert objects.list("index/search").collect() and objects.list("index/checks.lance").collect()

    def holding():
        paths = (each["path"] for each in objects.list().collect())
        return [path for path in paths if b"printer" in bytes(objects.get(path).bytes())]

    asked = CliRunner().invoke(main, ["--bank", s3_url, "purge", unit.id])
    assert "Stop every other process" in asked.stderr and holding()
    bank.purge(unit.id)
    assert holding() == objects.list("index").collect() == []
    assert unit.id not in [hit.id for hit in bank.retrieve(unit.task).orchestrator]
    kept_here = {path.name for path in bank.folder.iterdir()}
    assert kept_here == {"last-asked", "remote.txt", "write.lock"}


def test_a_lease_outlasts_its_lapse_while_its_holder_lives_and_no_longer(s3_url, tmp_path):
    objects = S3Store.from_url(s3_url, client_options={"allow_http": True})
    ours, theirs = (Lease(objects, s3_url, tmp_path / name, lapse=1.5) for name in "ab")
    with ours(), ours(), pytest.raises(BankBusyError), theirs(wait=2):
        pass
    objects.put("write.lock", b"of a writer that was killed")
    with pytest.raises(BankBusyError), theirs(wait=0):
        pass
    with theirs(wait=30):
        objects.put("write.lock", b"of one that took over")
        with pytest.raises(BankBusyError, match="took over"):
            for _ in range(600):
                with theirs():
                    time.sleep(0.05)
    assert bytes(objects.get("write.lock").bytes()) == b"of one that took over"


def test_a_wrong_key_is_refused_in_words(s3_url, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another-secret")
    with pytest.raises(LegomemError, match="SignatureDoesNotMatch") as refusal:
        Bank.open(s3_url)
    assert "another-secret" not in str(refusal.value)


@pytest.fixture
def answering(monkeypatch):
    """A server on loopback that gives every request one status and one of S3's error codes."""
    answer, asked = [], []

    class Handler(BaseHTTPRequestHandler):
        def refuse(self):
            asked.append(self.command)
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, code = answer
            body = f"<Error><Code>{code}</Code><Message>As it says</Message></Error>" * bool(code)
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode() * (self.command != "HEAD"))

        do_GET = do_PUT = do_HEAD = refuse

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "REGION"):
        monkeypatch.setenv(f"AWS_{name}", "test")
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
    yield answer, asked
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("plain", "status", "code", "cause"),
    [
        ("true", 404, "NoSuchBucket", "No such bucket"),
        ("True", 404, "", "No such bucket"),
        ("1", 403, "SignatureDoesNotMatch", "SignatureDoesNotMatch: As it says"),
        ("", 404, "", "needs AWS_ALLOW_HTTP=true"),
    ],
)
def test_a_servers_refusal_is_told_at_once(answering, monkeypatch, plain, status, code, cause):
    answer, asked = answering
    answer += [status, code]
    monkeypatch.setenv("AWS_ALLOW_HTTP", plain)
    with pytest.raises(LegomemError, match=cause):
        Bank.open("s3://mistyped/bank")
    assert len(asked) <= 2
