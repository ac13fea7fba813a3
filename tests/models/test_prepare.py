import hashlib
import os
import random
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from filelock import FileLock
from huggingface_hub import constants

from legomem_core.models.embedding.hub import require_reachable
from legomem_core.models.local.download import Remote, download
from legomem_core.models.local.model_file import CONVERTED, PUBLISHED, model_file
from legomem_core.models.local.prepare import (
    GGUF_FILE,
    GGUF_REPOSITORY,
    WEIGHTS_REPOSITORY,
    Plan,
    plan_preparation,
    prepare_model,
)
from legomem_core.records.errors import ModelError
from tests.hub_server import EMBEDDER, HubServer, tiny_model

DATA = random.Random(0).randbytes(3_500_000)


class StopError(Exception):
    pass


def stop(*_):
    raise StopError


def ignore(*_):
    pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.setenv("LEGOMEM_MODELS", str(tmp_path / "models"))
    with HubServer({**EMBEDDER, f"{GGUF_REPOSITORY}/{GGUF_FILE}": DATA}, tmp_path) as server:
        yield server


@pytest.fixture
def remote(hub):
    url = f"{hub.url}/{GGUF_REPOSITORY}/resolve/main/{GGUF_FILE}"
    return Remote(GGUF_FILE, url, len(DATA), hashlib.sha256(DATA).hexdigest())


@pytest.fixture
def pauses(hub, monkeypatch):
    """Points this process at the hub, and keeps the pauses instead of making them."""
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", hub.env["HF_HUB_CACHE"])
    monkeypatch.setattr(time, "sleep", (made := []).append)
    return made


def prepare(hub, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "legomem_core", "prepare", *arguments],
        env=os.environ | hub.env,
        input="",
        capture_output=True,
        text=True,
    )


def test_nothing_large_is_fetched_without_agreement_and_nothing_twice(hub):
    refused = prepare(hub)
    assert (refused.returncode, model_file()) == (1, None)
    assert "--yes" in refused.stderr
    assert not any(GGUF_FILE in path for path, _ in hub.gets)

    assert prepare(hub, "--yes").returncode == 0
    assert (model_file().name, model_file().read_bytes()) == (PUBLISHED, DATA)

    hub.files.clear()
    assert prepare(hub).returncode == 0


def test_the_weights_are_converted_where_the_published_file_is_refused(hub):
    hub.files = EMBEDDER | {f"{WEIGHTS_REPOSITORY}/{n}": data for n, data in tiny_model().items()}
    done = prepare(hub, "--yes")
    assert done.returncode == 0, done.stderr
    assert model_file().name == CONVERTED
    assert not list(model_file().parent.rglob("*.safetensors"))


def test_a_hub_that_refuses_everything_is_named_without_a_traceback(hub):
    hub.files = dict(EMBEDDER)
    failed = prepare(hub, "--yes")
    assert failed.returncode == 1
    assert f"{WEIGHTS_REPOSITORY} cannot be fetched" in failed.stderr
    assert "Traceback" not in failed.stderr


@pytest.mark.parametrize("obeys_range", [True, False])
def test_a_stopped_download_is_no_model_and_goes_on_where_it_was(hub, remote, obeys_range):
    hub.obeys_range = obeys_range
    plan = Plan([remote], None)
    with pytest.raises(StopError):
        prepare_model(plan, stop)
    assert model_file() is None
    assert plan.bytes_to_fetch == len(DATA) - 2**20
    assert prepare_model(plan, ignore).read_bytes() == DATA
    assert hub.gets[-1][1] == f"bytes={2**20}-"


def test_a_connection_that_keeps_breaking_still_delivers(hub, remote, tmp_path):
    hub.bytes_per_answer = 1_200_000
    assert download(remote, tmp_path, ignore).read_bytes() == DATA


def test_a_connection_that_delivers_nothing_is_given_up(hub, remote, tmp_path, pauses):
    hub.bytes_per_answer = 0
    with pytest.raises(ModelError, match="broke off"):
        download(remote, tmp_path, ignore)


def test_a_damaged_download_is_discarded(remote):
    plan = Plan([replace(remote, etag="0" * 64)], None)
    with pytest.raises(ModelError, match="damaged"):
        prepare_model(plan, ignore)
    assert (model_file(), plan.bytes_to_fetch) == (None, len(DATA))


def test_too_little_room_is_found_before_the_download(hub, remote):
    with pytest.raises(ModelError, match="Make room"):
        prepare_model(Plan([replace(remote, size=10**16)], None), ignore)
    assert hub.gets == []


def test_two_preparations_do_not_write_one_file(remote, tmp_path):
    with FileLock(tmp_path / "models" / "prepare.lock"), pytest.raises(ModelError, match="Another"):
        prepare_model(Plan([remote], None), ignore)


def test_a_busy_hub_is_asked_again_and_the_offer_stays_the_small_file(hub, pauses):
    published = f"{GGUF_REPOSITORY}/{GGUF_FILE}"
    hub.files |= {f"{WEIGHTS_REPOSITORY}/{name}": data for name, data in tiny_model().items()}
    hub.busy[published] = 1
    plan = plan_preparation()
    assert (plan.weights, plan.bytes_to_fetch, pauses) == (None, len(DATA), [1])
    hub.busy[published] = 2
    assert (prepare_model(plan, ignore).read_bytes(), pauses) == (DATA, [1, 1, 2])
    hub.busy[published] = 3
    with pytest.raises(ModelError, match=r"503.*Try again"):
        plan_preparation()


def test_a_busy_hub_does_not_make_the_embedder_unavailable(hub, pauses):
    config = next(iter(EMBEDDER))
    hub.busy[config] = 1
    require_reachable(config.removesuffix("/config.json"), afresh=True)
    assert pauses == [1]
