"""A key goes only to the server that it was entered for, and into nothing that is kept or shown.

The embedded server's own key and origins are tested in tests/models/test_local.py.
"""

import gzip
import json
import logging
import traceback
from urllib.parse import quote

import pytest

from legomem_core import Bank, LegomemError
from legomem_core.models.chat_models import chat_model
from legomem_core.models.embedding.remote import RemoteEmbedder
from legomem_core.models.endpoint import Endpoint
from legomem_core.models.openai_chat import OpenAIChat
from legomem_core.models.settings import JOBS, load_settings, save_settings, settings_file
from legomem_core.records.runs.chat import Message
from tests.chat_server import ChatServer, Failure, Raw
from tests.models.wire import answering
from tests.study import shop
from tests.study.shop import legomem

SECRET = "Zq8vTm41"
KEY = f"key/{SECRET}+of=mine"
HELLO = [Message(role="user", content="hello")]


def save_key(url):
    settings = load_settings()
    save_settings(settings.choosing(JOBS, settings.entered(url, "small", KEY)))


@pytest.fixture(params=["chat", "embedder"])
def ask(request, monkeypatch):
    """Sends one request, with the key entered for this URL."""

    def chat(url, key=KEY):
        OpenAIChat(Endpoint(url, "small", key)).complete(HELLO)

    def embed(url, key=KEY):
        monkeypatch.setenv("LEGOMEM_EMBEDDER", f"openai:small@{url}")
        monkeypatch.setenv("LEGOMEM_EMBEDDER_KEY", key)
        RemoteEmbedder(f"openai:small@{url}").embed(["hello"])

    return chat if request.param == "chat" else embed


@pytest.fixture
def bank(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    bank.curation.save([shop.taught("u-spice", "Order the spice cumin", item="cumin")], "write")
    return bank


def refusal(action, *arguments):
    with pytest.raises(LegomemError) as caught:
        action(*arguments)
    return "".join(traceback.format_exception(caught.value))


def holding_the_key(folder):
    def content(file):
        return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()

    return [f.name for f in folder.rglob("*") if f.is_file() and SECRET.encode() in content(f)]


@pytest.mark.parametrize(
    "echo",
    [
        Failure(401, f"Bad key {KEY}"),
        Failure(400, f"Bad key {quote(KEY, safe='')}"),
        Raw(json.dumps({"error": KEY}).replace("/", "\\/").replace("+", "\\u002B")),
    ],
    ids=["plain", "as in a URL", "as in JSON"],
)
def test_an_echoed_key_is_in_no_error_and_no_log(ask, echo, caplog):
    caplog.set_level(logging.DEBUG)
    with ChatServer([echo]) as server:
        assert SECRET not in refusal(ask, server.url) + caplog.text
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"


def test_a_key_that_is_no_header_is_neither_sent_nor_quoted(ask):
    with ChatServer([]) as server:
        said = refusal(ask, server.url, f"{SECRET}\n{SECRET}")
    assert (SECRET in said, "line break" in said, server.requests) == (False, True, [])


@pytest.mark.parametrize("status", [302, 307, 308])
def test_a_redirect_is_not_followed(ask, status):
    with ChatServer([]) as other, answering(status, Location=f"{other.url}/x") as url:
        assert "redirect" in refusal(ask, url).splitlines()[-1]
    assert other.requests == []


def test_what_the_environment_holds_for_others_stays_out_of_a_request(ask, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", SECRET)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Team: {SECRET}\nauthorization: {SECRET}")
    with ChatServer([Failure(404)]) as server, ChatServer([]) as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        refusal(ask, server.url, "")
    assert proxy.requests == []
    assert SECRET not in str(server.requests[0].headers)


def test_a_bank_from_elsewhere_cannot_ask_for_the_embedders_key(monkeypatch):
    with ChatServer([]) as mine, ChatServer([Failure(404)]) as theirs:
        monkeypatch.setenv("LEGOMEM_EMBEDDER", f"openai:small@{mine.url}")
        monkeypatch.setenv("LEGOMEM_EMBEDDER_KEY", KEY)
        refusal(RemoteEmbedder(f"openai:small@{theirs.url}").embed, ["hello"])
    assert SECRET not in str(theirs.requests[0].headers)


@pytest.mark.parametrize("form", ["http://me:{key}@{host}/v1", "http://{host}/v1?key={key}"])
def test_a_key_in_a_url_is_refused_wherever_one_is_named(bank, tmp_path, monkeypatch, form):
    with ChatServer([]) as server:
        url = form.format(key=SECRET, host=Endpoint(server.url, "").host)
        team = f'[teams.one]\norchestrator = {{ model = "m", url = "{url}" }}'
        results = [
            legomem(bank, "reembed", f"openai:small@{url}"),
            legomem(bank, "study", shop.study_file(tmp_path, team)),
        ]
        save_key(server.url)
        settings_file().write_text(settings_file().read_text().replace(server.url, url))
        assert SECRET not in refusal(chat_model, "agents")
        settings_file().unlink()
        monkeypatch.setenv("LEGOMEM_CHAT_URL", url)
        monkeypatch.setenv("LEGOMEM_CHAT_MODEL", "small")
        results += [legomem(bank, "compare", "Anything"), legomem(bank, "doctor")]
    for result in results:
        assert "no password and no query" in result.output and SECRET not in result.output
    assert (server.requests, holding_the_key(bank.folder)) == ([], [])


def test_a_study_sends_a_key_to_its_server_alone_and_keeps_it_nowhere(bank, tmp_path):
    def echoing(body):
        if "brie" in str(body):
            return Failure(401, f"Bad key {KEY}")
        return shop.player(body).replace("Ordered", f"Ordered with {KEY}")

    with ChatServer(echoing) as mine, ChatServer(shop.player) as other:
        save_key(mine.url)
        team = f'[teams.one]\norchestrator = {{ model = "m", url = "{other.url}" }}'
        commands = [
            ("study", shop.study_file(tmp_path, team)),
            ("study", "report", "shop", "--json"),
            ("compare", "pear", "--suite", shop.PATH, "--json"),
            ("compare", "brie", "--suite", shop.PATH, "--json"),
            ("doctor",),
            ("export", tmp_path / "bank.jsonl"),
        ]
        output = "".join(legomem(bank, *command).output for command in commands)
    assert {request.headers["Authorization"] for request in mine.requests} == {f"Bearer {KEY}"}
    assert other.requests
    assert not any(SECRET in f"{request.headers}{request.body}" for request in other.requests)
    assert "Bad key [key]" in output and SECRET not in output
    for kept in (tmp_path / "bank.jsonl", bank.folder / "studies/shop/records/replies.jsonl"):
        assert "Ordered with [key]" in kept.read_text()
    assert holding_the_key(tmp_path) == ["models.json"]


def test_a_placeholder_for_a_key_changes_no_reply_and_no_complaint():
    def wanting_the_other_limit(body):
        return Failure(400, "max_tokens is unsupported") if "max_tokens" in body else "six boxes"

    with ChatServer(wanting_the_other_limit) as server:
        assert OpenAIChat(Endpoint(server.url, "small", "x")).complete(HELLO).text == "six boxes"


def test_a_bank_that_already_names_a_server_with_a_password_is_still_searched(bank):
    def vectors(body):
        rows = [{"index": n, "embedding": [1.0, len(text)]} for n, text in enumerate(body["input"])]
        return Raw({"data": rows})

    with ChatServer(vectors) as server:
        bank.store.record_embedder(f"openai:small@{server.url.replace('//', '//me:pass@')}")
        found = Bank.open(bank.folder).retrieve("Order the spice cumin")
    assert ([hit.id for hit in found.orchestrator], found.notes) == (["u-spice"], [])
