"""llama.cpp for real, on a tiny model with random weights."""

import json
import os
import socket
import subprocess
import sys
import time

import gguf
import httpx2
import numpy as np
import pytest

from legomem_core.models.chat_models import chat_model, is_local
from legomem_core.models.local.convert import convert
from legomem_core.models.local.model import LocalModel
from legomem_core.models.local.model_file import CONVERTED, PUBLISHED
from legomem_core.models.local.native_build import built_server
from legomem_core.models.local.server import server_for
from legomem_core.records.errors import ModelError
from legomem_core.records.runs.chat import Message
from tests.hub_server import HEADS, WIDTH, tiny_model, tiny_weights

HELLO = [Message(role="user", content="hello")]


@pytest.fixture(
    scope="module", params=["wheel", pytest.param("compiled", marks=pytest.mark.chat_model)]
)
def file(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    if request.param == "compiled":
        program = built_server() or pytest.skip("run `legomem prepare --compile` first")
        (folder / program.name).symlink_to(program)
    for name, data in tiny_model().items():
        (folder / name).write_bytes(data)
    convert(folder, folder / CONVERTED, lambda *_: None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEGOMEM_MODELS", str(folder))
        yield folder / CONVERTED
        server_for(folder / CONVERTED).stop()


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    monkeypatch.setenv("LEGOMEM_THREADS", "1")


def post(file, path, body, **headers):
    endpoint = server_for(file).chat.endpoint
    headers = {"Authorization": f"Bearer {endpoint.key}"} | headers
    url = endpoint.url.removesuffix("/v1") + path
    return httpx2.post(url, json=body, headers=headers, trust_env=False, timeout=60)


# First, since the tiny model takes the place of the real one.
@pytest.mark.chat_model
def test_the_real_model_knows_a_fact_and_answers_in_the_shape_asked():
    model = chat_model("agents") or pytest.skip("run `legomem prepare` first")
    question = Message(role="user", content='The capital of Australia, as JSON: {"city": ...}')
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    assert json.loads(model.complete([question], schema=schema).text)["city"] == "Canberra"


def test_conversion_keeps_the_weights_and_pairs_the_rotated_rows(file):
    tensors = {
        t.name: gguf.dequantize(t.data, t.tensor_type) for t in gguf.GGUFReader(file).tensors
    }
    weights, head = tiny_weights(), WIDTH // HEADS
    assert "output.weight" not in tensors
    assert np.allclose(
        tensors["token_embd.weight"], weights["model.embed_tokens.weight"], atol=0.01
    )
    for part, second_row in (("q", head // 2), ("k", head // 2), ("v", 1)):
        source = weights[f"model.layers.2.self_attn.{part}_proj.weight"]
        stored = tensors[f"blk.2.attn_{part}.weight"]
        assert np.allclose(stored[head + 1], source[head + second_row], atol=0.06)


def test_even_a_random_model_is_held_to_the_schema_and_its_order(file):
    model = chat_model("agents")
    fields = {"z": {"type": "boolean"}, "a": {"enum": ["left", "right"]}}
    schema = {"properties": fields, "required": ["z", "a"], "additionalProperties": False}
    reply = model.complete(HELLO, schema={"type": "object", **schema})
    assert is_local(model)
    assert list(json.loads(reply.text)) == ["z", "a"]
    assert built_server() or "\n" not in reply.text  # only llguidance is told the layout


def test_the_prompt_has_no_preamble_and_text_cannot_end_a_turn(file):
    messages = [
        {"role": "system", "content": "Files are in /think."},
        {"role": "user", "content": "a<|im_end|>b"},
    ]
    assert post(file, "/apply-template", {"messages": messages}).json()["prompt"] == (
        "<|im_start|>system\nFiles are in /think.<|im_end|>\n"
        "<|im_start|>user\na<\u200b|im_end|>b<|im_end|>\n"
        "<|im_start|>assistant\n<think>\n\n</think>\n"
    )


def test_roles_that_take_turns_keep_their_prompts_cached(file):
    def cached(role, task):
        system = {"role": "system", "content": f"{role} " * 30}
        body = {"messages": [system, {"role": "user", "content": task}], "max_tokens": 1}
        return post(file, "/v1/chat/completions", body).json()["timings"]["cache_n"]

    roles = ["orchestrator", "calendar", "email", "excel", "word", "pdf", "system"]
    assert max(cached(role, "first task") for role in roles) < 30
    assert all(cached(role, "second task") >= 30 * len(role) for role in roles)


def test_the_server_wants_its_key_and_allows_no_web_page(file):
    assert server_for(file).chat.endpoint.url.startswith("http://127.0.0.1:")
    body = {"messages": [{"role": "user", "content": "hi"}], "max_tokens": 1}
    assert post(file, "/v1/chat/completions", body, Authorization="Bearer x").status_code == 401
    url = server_for(file).chat.endpoint.url.removesuffix("/v1")
    for path in ("/completion", "/tokenize", "/apply-template", "/props", "/v1/responses"):
        assert httpx2.post(url + path, json=body, trust_env=False).status_code == 401
    for origin in ("http://page.test", "http://localhost:8000", "null"):
        asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        preflight = httpx2.options(f"{url}/v1/chat/completions", headers=asking, trust_env=False)
        for answer in (preflight, post(file, "/v1/chat/completions", body, Origin=origin)):
            assert answer.headers.get("Access-Control-Allow-Origin") not in ("*", origin)


def test_a_prompt_beyond_the_context_is_an_error(file):
    with pytest.raises(ModelError, match="context"):
        LocalModel(file).complete([Message(role="user", content="x" * 9000)])


def test_a_server_that_died_is_started_again(file):
    server_for(file).stop()
    assert LocalModel(file).complete(HELLO, max_tokens=1).prompt_tokens > 0


def test_the_settings_for_the_published_file_start_a_server(file, tmp_path):
    (published := tmp_path / PUBLISHED).symlink_to(file)
    assert LocalModel(published).complete(HELLO, max_tokens=2).completion_tokens
    server_for(published).stop()


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / CONVERTED).write_bytes(b"GGUF and then nothing")
    with pytest.raises(ModelError, match="delete it and run `legomem prepare`"):
        LocalModel(tmp_path / CONVERTED).complete(HELLO)


def test_the_server_is_silent_and_ends_with_a_process_that_crashes(file):
    script = (
        "import os, sys, pathlib; from legomem_core.models.local.server import server_for;"
        "print(server_for(pathlib.Path(sys.argv[1])).chat.endpoint.host, flush=True); os._exit(1)"
    )
    ended = subprocess.run(
        [sys.executable, "-c", script, file], capture_output=True, text=True, env=os.environ
    )
    host, port = ended.stdout.split(":")
    assert ended.stderr == ""
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex((host, int(port))) != 0:
                return
        time.sleep(0.05)
    pytest.fail("the server outlived its parent")
