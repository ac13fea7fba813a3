"""Mocks of embedding servers, each written from that service's documents or its users' reports."""

import zlib

import numpy as np
import pytest

from legomem_core import Bank, RetrievalOptions
from legomem_core.models.embedding.normalising import unit_rows
from legomem_core.models.embedding.remote import RemoteEmbedder
from legomem_core.records.errors import EmbedderUnavailableError
from tests.chat_server import ChatServer, Failure, Raw
from tests.study import shop

TEXTS = [f"text {number}" for number in range(50)]


def vector(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=64).tolist()


def rows(body):
    return [{"index": n, "embedding": vector(text)} for n, text in enumerate(body["input"])]


def gemini(body):
    first, *rest = rows(body)
    return Raw({"data": [*rest, {"embedding": first["embedding"]}]})


def without_indexes(body):
    return Raw({"data": [{"embedding": row["embedding"]} for row in rows(body)]})


def voyage(body):
    return Failure(400, "Not valid") if "encoding_format" in body else Raw({"data": rows(body)})


def at_most(inputs, status):
    return lambda body: Failure(status) if len(body["input"]) > inputs else voyage(body)


@pytest.mark.parametrize(
    "serve",
    [gemini, without_indexes, voyage, at_most(32, 413), at_most(32, 422), at_most(10, 400)],
)
def test_each_text_gets_its_own_vector_and_a_refused_size_is_not_tried_again(serve):
    with ChatServer(serve) as server:
        embedder = RemoteEmbedder(f"openai:small@{server.url}")
        assert np.allclose(embedder.embed(TEXTS), unit_rows(list(map(vector, TEXTS))), atol=1e-6)
        server.requests.clear()
        embedder.embed(TEXTS)
    assert [text for request in server.requests for text in request.body["input"]] == TEXTS


def test_a_text_that_is_refused_alone_is_an_error_and_leaves_the_batch_as_it_was():
    def picky(body):
        return Failure(413, "Too many tokens") if "long" in body["input"] else voyage(body)

    with ChatServer(picky) as server:
        embedder = RemoteEmbedder(f"openai:small@{server.url}")
        with pytest.raises(EmbedderUnavailableError, match="Too many tokens"):
            embedder.embed(["long", *TEXTS])
        embedder.embed(TEXTS[:30])
    assert [len(request.body["input"]) for request in server.requests] == [36, 18, 9, 4, 2, 1, 30]


def test_e5_gets_its_prefix_and_a_bank_that_was_embedded_without_it_still_works(tmp_path):
    task, dense = "Order the spice cumin", RetrievalOptions(retriever="dense")
    with ChatServer(voyage) as server:

        class WithoutPrefix:
            name = f"openai:intfloat/multilingual-e5-large@{server.url}"

            def embed(self, texts):
                return unit_rows(list(map(vector, texts)))

        old = Bank.open(tmp_path / "bank", embedder=WithoutPrefix())
        old.curation.save([shop.taught("u-spice", task, item="cumin")], "write")
        assert old.retrieve(task, options=dense).orchestrator
        bank = Bank.open(old.folder)
        assert bank.retrieve(task, options=dense).orchestrator[0].score == pytest.approx(1)
        bank.reembed(WithoutPrefix.name)
        sent = len(server.requests)
        Bank.open(old.folder).search.warm()
    assert len(server.requests) == sent and bank.upkeep.embedder == WithoutPrefix.name
    assert all(text.startswith("query: ") for r in server.requests for text in r.body["input"])
