"""Whatever a server sends is a reply, vectors, or an error that names the cause."""

import gzip
import json
import time
from itertools import repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core.models.cache import CachedModel, ReplyCache
from legomem_core.models.embedding.remote import RemoteEmbedder
from legomem_core.models.endpoint import Endpoint, checked_url
from legomem_core.models.openai_chat import OpenAIChat
from legomem_core.records.errors import EmbedderUnavailableError, LegomemError, ModelError
from legomem_core.records.runs.chat import Message, Reply
from tests.chat_server import ChatServer, Raw, completion
from tests.models.wire import answering

HELLO = [Message(role="user", content="hello")]
DEEP = "[" * 100_000


def chat(url, **how):
    return OpenAIChat(Endpoint(url, "small"), retries=0, **how)


@pytest.fixture(scope="module")
def served():
    with ChatServer([]) as server:
        yield server, chat(server.url), RemoteEmbedder(f"openai:small@{server.url}")


ODD = st.sampled_from([None, True, -1, 1.5, 10**400, float("nan"), "", "7", "\ud800", [], {}, [[]]])


def fields(**known):
    return st.fixed_dictionaries({name: value | ODD for name, value in known.items()})


@given(
    ODD
    | fields(
        choices=st.tuples(fields(message=fields(content=st.just("hi") | st.tuples(ODD)))),
        usage=fields(prompt_tokens=st.just(7), completion_tokens=st.just(2)),
    )
)
def test_any_body_is_a_reply_that_can_be_stored_or_an_error(served, body):
    server, model, _ = served
    server.reply_to = lambda _: Raw(json.dumps(body))
    try:
        reply = model.complete(HELLO)
    except ModelError as error:
        assert b"no chat reply" in str(error).encode()
    else:
        assert Reply.model_validate_json(reply.model_dump_json()) == reply


@pytest.mark.parametrize("count", [-5, 10**400, float("nan"), "many"], ids=lambda n: str(n)[:5])
def test_a_count_of_tokens_that_cannot_be_true_is_no_count(served, count):
    server, model, _ = served
    server.reply_to = lambda _: completion("hi", prompt_tokens=7, completion_tokens=count)
    assert model.complete(HELLO) == Reply(text="hi", prompt_tokens=7)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(Raw(DEEP), "no chat reply"), (completion('{"a"x' * 50_000), "250,000 characters")],
)
def test_a_reply_that_is_too_deep_or_too_long_is_an_error(served, reply, cause):
    server, model, _ = served
    server.reply_to = lambda _: reply
    with pytest.raises(ModelError, match=cause):
        model.complete(HELLO)


@pytest.mark.parametrize("status", [200, 500])
def test_an_answer_without_an_end_is_an_error(status):
    def drops():
        while True:
            time.sleep(0.02)
            yield b" "

    with answering(status, drops) as url, pytest.raises(ModelError, match="still sending after"):
        chat(url, timeout=0.1).complete(HELLO)
    flood = answering(status, lambda: repeat(b" " * 2**20))
    with flood as url, pytest.raises(ModelError, match="more than 32 MB"):
        chat(url).complete(HELLO)


def test_a_compressed_answer_is_read_and_limited_by_its_unpacked_size():
    packed, gzipped = (
        gzip.compress(json.dumps(completion("hi").body).encode()),
        {"Content-Encoding": "gzip"},
    )
    with answering(200, lambda: [packed], **gzipped) as url:
        assert chat(url).complete(HELLO).text == "hi"
    bomb = answering(200, lambda: [gzip.compress(b" " * 33_000_000, 1)], **gzipped)
    with bomb as url, pytest.raises(ModelError, match="more than 32 MB"):
        chat(url).complete(HELLO)


@pytest.mark.parametrize(
    "vector", [[float("nan"), 1], [1e300, 1], [10**400], [None, 1], [], [[1], [2]], "text", 3]
)
def test_what_is_no_vector_never_reaches_a_bank(served, vector):
    server, _, embedder = served
    server.reply_to = lambda _: Raw({"data": [{"index": 0, "embedding": vector}]})
    with pytest.raises(EmbedderUnavailableError, match="no vectors"):
        embedder.embed(["text"])


@pytest.mark.parametrize("path", ["/v1\x01", "/v1\ud800", "/" + "v" * 70_000], ids=len)
def test_a_url_that_cannot_be_sent_is_refused(path):
    with pytest.raises(LegomemError, match="URL"):
        checked_url(f"http://127.0.0.1:9001{path}")


def test_a_damaged_line_of_the_cache_is_passed_over(tmp_path):
    file = tmp_path / "replies.jsonl"
    file.write_text(f'{DEEP}\n["a", 5]\n[[], null]\n["b", {{"text": "kept"}}]\n["c", {{"te')
    assert [ReplyCache(file).get(key) for key in "abc"] == [None, Reply(text="kept"), None]


def test_two_servers_whose_models_have_one_name_share_no_reply():
    cache = ReplyCache()
    with ChatServer(["one"]) as first, ChatServer(["two"]) as second:
        models = [CachedModel(chat(server.url), cache) for server in (first, second, first)]
        assert [model.complete(HELLO).text for model in models] == ["one", "two", "one"]
