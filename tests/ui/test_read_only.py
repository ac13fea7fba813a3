import pytest

from legomem_core import Bank, RetrievalOptions
from legomem_core.bank.demo import reset_demo
from legomem_core.models.chat_models import chat_model, model_on
from legomem_core.models.embedding.remote import RemoteEmbedder
from legomem_core.records.errors import EmbedderUnavailableError
from legomem_core.records.read_only import ReadOnlyError
from legomem_core.study.suites import listed_tasks
from tests.chat_server import ChatServer
from tests.samples import filled, logged_run, write_log


def test_a_read_only_process_changes_nothing_and_still_retrieves(tmp_path, monkeypatch):
    bank = Bank.open(tmp_path / "bank")
    unit, other, *_ = filled(bank, tmp_path)
    bank.approve(unit.id)
    bank.export(tmp_path / "before.jsonl")
    run = logged_run("Another task", ("a", "b", {}, "c"))
    monkeypatch.setenv("LEGOMEM_READ_ONLY", "1")
    for attempt in (
        lambda: bank.approve(other.id),
        lambda: bank.purge(unit.id),
        lambda: bank.import_logs(write_log(tmp_path / "new.jsonl", [run])),
        lambda: bank.record(run["task"], run["messages"], success=True),
        lambda: bank.curation.set_outcome(unit.sources, "failure"),
        lambda: bank.reembed("openai:other"),
        lambda: bank.snapshots.take("mine", "Ana"),
        lambda: reset_demo(bank.store),
        lambda: listed_tasks("tests.study.shop:SUITE"),
    ):
        with pytest.raises(ReadOnlyError):
            attempt()
    recall = bank.retrieve(unit.task, options=RetrievalOptions(retriever="words"))
    assert recall.orchestrator[0].id == unit.id
    bank.export(tmp_path / "after.jsonl")
    assert (tmp_path / "after.jsonl").read_bytes() == (tmp_path / "before.jsonl").read_bytes()


def test_it_spends_no_key(monkeypatch):
    with ChatServer([]) as server:
        for name, value in (server.env | {"LEGOMEM_READ_ONLY": "1"}).items():
            monkeypatch.setenv(name, value)
        assert chat_model("agents") is None
        with pytest.raises(ReadOnlyError):
            model_on(server.url, "any")
        with pytest.raises(EmbedderUnavailableError):
            RemoteEmbedder(f"openai:any@{server.url}").embed(["text"])
    assert server.requests == []
