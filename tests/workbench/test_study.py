import json

import pytest

from legomem_core import Bank
from tests.chat_server import ChatServer
from tests.study.shop import legomem, taught
from tests.workbench.tiny_clone import STUDY, canceller


@pytest.fixture
def study(tmp_path, clone, monkeypatch):
    bank, file = Bank.open(tmp_path / "bank"), tmp_path / "tiny.toml"
    file.write_text(STUDY)
    bank.curation.save([taught("u-kiwi", "Order a kiwi")], "write")
    with ChatServer(canceller) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        options = ["--workbench", clone, "--out", tmp_path / "out", "--yes"]
        yield bank, lambda: legomem(bank, "study", file, *options)


def test_a_study_runs_on_a_clone_and_its_results_quote_no_task(study, tmp_path):
    result = study[1]()
    assert result.exit_code == 0, result.output
    runs, manifest = ((tmp_path / "out" / n).read_text() for n in ("runs.jsonl", "manifest.json"))
    outcomes = {line["task"]: line["outcome"] for line in map(json.loads, runs.splitlines())}
    assert outcomes == {"calendar/18": "success", "calendar/19": "failure"}
    assert "Drop" not in runs + manifest


def test_memory_from_a_tested_tasks_log_is_a_leak(study, tmp_path):
    bank, run = study
    call = {"id": "c", "function": {"name": "calendar.delete_event", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "In other words"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "Event deleted successfully."},
    ]
    log = {"task_id": "calendar/18", "task": "In other words", "success": True}
    (tmp_path / "log.jsonl").write_text(json.dumps(log | {"messages": messages}))
    for words in (["import", tmp_path / "log.jsonl"], ["extract"], ["approve", "--all-pending"]):
        assert legomem(bank, *words).exit_code == 0
    assert "leak" in run().output
