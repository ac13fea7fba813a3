import shlex

import numpy as np
import pytest
from click.testing import CliRunner

from legomem_core import Bank, LegomemError, RetrievalOptions
from legomem_core.cli.main import main
from legomem_core.models.embedding.choose import default_embedder, load_embedder
from legomem_core.models.embedding.transformers import SentenceTransformerEmbedder
from tests.chat_server import ChatServer, Failure, Raw
from tests.samples import filled


@pytest.mark.parametrize("first", ["default", "e5-small-v2"], ids=["other size", "same size"])
def test_another_embedder_is_refused_with_the_command_that_switches(tmp_path, first):
    bank = Bank.open(tmp_path / "my bank", embedder=first)
    room = filled(bank, tmp_path)[0]
    bank.approve(room.id)
    bank.retrieve(room.task)
    with pytest.raises(LegomemError) as refusal:
        Bank.open(bank.folder, embedder="all-MiniLM-L6-v2").retrieve(room.task)
    cause, command = str(refusal.value).split("run: legomem ")
    assert f"embedded with {load_embedder(first).name}," in cause
    assert "searched with sentence-transformers/all-MiniLM-L6-v2" in cause
    assert CliRunner().invoke(main, shlex.split(command)).exit_code == 0
    switched = Bank.open(bank.folder, embedder="all-MiniLM-L6-v2")
    assert switched.retrieve(room.task).orchestrator[0].score == 1


@pytest.mark.slow
def test_the_default_embedders_parts_equal_sentence_transformers():
    pytest.importorskip("sentence_transformers")
    texts = ["Move my 3 pm to Friday", "", "Grüße aus 東京 🙂", "a long request " * 400]
    for part in default_embedder().shares:
        expected = SentenceTransformerEmbedder(part.name).embed(texts)
        np.testing.assert_allclose(part.embed(texts), expected, atol=2e-5)


def test_the_reranker_reads_the_best_candidates_again(bank, units):
    pytest.importorskip("sentence_transformers")
    options = RetrievalOptions(retriever="reranked", floor=0)
    first, *others = bank.retrieve("Reboot our CI server", options=options).orchestrator
    assert first.task == "Restart the build server"
    assert first.parts.reranker > max(hit.parts.reranker for hit in others)


def letter_counts(body):
    rows = [[text.lower().count(letter) for letter in "abcdeiklnoprst"] for text in body["input"]]
    return Raw({"data": [{"index": n, "embedding": row} for n, row in enumerate(rows)][::-1]})


def test_a_server_embeds_without_the_key_for_openai_and_words_stand_in_when_it_fails(
    bank, units, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai-alone")
    with ChatServer(letter_counts) as server:
        bank.reembed(f"openai:letters@{server.url}")
        assert bank.retrieve(units[2].task).orchestrator[0].parts.cosine == pytest.approx(1)
        assert not any("for-openai" in str(request.headers) for request in server.requests)
        server.reply_to = lambda _: Failure(500)
        recall = bank.retrieve("Order more paper")
    assert recall.orchestrator[0].id == units[2].id
    assert recall.notes[0].startswith("Searched by words only")
