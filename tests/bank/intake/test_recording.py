from concurrent.futures import ThreadPoolExecutor

import pytest

from legomem_core import Bank, LegomemError, RetrievalOptions
from tests.samples import RUNS, filled, logged_run, write_log

TASK, MESSAGES = RUNS[0]["task"], RUNS[0]["messages"]


@pytest.fixture
def bank(tmp_path):
    return Bank.open(tmp_path / "bank")


def test_a_run_has_a_pending_unit_while_its_latest_report_is_a_success(bank):
    run = bank.record(TASK, MESSAGES)
    assert (run.outcome, run.unit) == ("unknown", None)
    steps = [bank.report(run.id, success) for success in (False, True, True, False, True)]
    assert [step.status for step in steps] == [None, "pending", "pending", "deleted", "pending"]
    assert [revision.action for revision in bank.history(steps[-1].unit)] == [
        "extract",
        "withdraw",
        "reinstate",
    ]
    assert bank.stats()["trajectories"] == {"success": 1, "failure": 0, "unknown": 0}
    assert bank.retrieve(TASK).orchestrator == []


def test_no_report_overrules_a_curator(bank):
    run = bank.record(TASK, MESSAGES, success=True)
    bank.approve(run.unit)
    assert bank.report(run.id, False).status == "approved"
    bank.delete(run.unit)
    assert bank.report(run.id, True).status == "deleted"
    bank.curation.set_outcome([run.id], "failure")
    assert bank.record(TASK, MESSAGES, success=True).outcome == "failure"
    bank.purge(run.unit)
    with pytest.raises(LegomemError, match="purged"):
        bank.record(TASK, MESSAGES, success=True)


def test_a_recorded_run_and_its_log_are_one_trajectory(bank, tmp_path):
    bank.record(TASK, iter(MESSAGES), success=True)
    assert bank.import_logs(write_log(tmp_path / "log.jsonl", RUNS[:1])).already_there == 1
    assert bank.extract().units == []


def test_scope_and_masking_wait_for_the_report(bank):
    logged = logged_run("Write to the supplier", ("mail", "send", {"to": "jo@acme.com"}, "Sent."))
    run = bank.record(logged["task"], logged["messages"], scope="user:ana", mask=True)
    bank.approve(Bank.open(bank.folder).report(run.id, True).unit)
    assert "jo@acme.com" not in bank.units()[0].to_json()
    assert not bank.retrieve(logged["task"]).orchestrator
    assert bank.retrieve(logged["task"], options=RetrievalOptions(scope="user:ana")).orchestrator


def test_threads_on_two_handles_lose_and_double_nothing(bank):
    handles = [bank, Bank.open(bank.folder)]

    def work(number):
        handle, logged = handles[number % 2], RUNS[number % len(RUNS)]
        handle.retrieve(logged["task"])
        return handle.report(handle.record(logged["task"], logged["messages"]).id, True).unit

    with ThreadPoolExecutor(5) as pool:
        made = set(pool.map(work, range(2 * len(RUNS))))
    assert made == {unit.id for unit in bank.units("pending")}
    assert [len(bank.history(unit_id)) for unit_id in made] == [1] * len(RUNS)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda bank: bank.record(TASK, MESSAGES, success="failed"), "True or False"),
        (lambda bank: bank.record(TASK, MESSAGES, success=0.6), "True or False"),
        (lambda bank: bank.record(MESSAGES, TASK), "comes before"),
        (lambda bank: bank.record(TASK, "hello"), "a list"),
        (lambda bank: bank.record(TASK, []), "message"),
        (lambda bank: bank.record(TASK, MESSAGES, scope="a, b"), "one scope"),
        (lambda bank: bank.report("t-none", True), "no trajectory t-none"),
    ],
)
def test_a_wrong_call_is_refused_and_writes_nothing(bank, call, cause):
    with pytest.raises(LegomemError, match=cause):
        call(bank)
    assert not bank.store.trajectories.summaries()


def test_scope_and_masking_hold_when_a_curator_judges_and_extracts_the_run(bank):
    logged = logged_run("Write to the supplier", ("mail", "send", {"to": "jo@acme.com"}, "Sent."))
    run = bank.record(logged["task"], logged["messages"], scope="user:ana", mask=True)
    bank.curation.set_outcome([run.id], "success")
    bank.extract()
    (unit,) = bank.units()
    assert (unit.scope, "jo@acme.com" in unit.to_json()) == ("user:ana", False)


def test_an_imported_logs_calls_of_the_bank_become_no_steps(bank, tmp_path):
    asking = ("mail", "mcp__legomem__legomem_retrieve", {"task": "Write"}, "No memory fits.")
    (unit,) = filled(bank, tmp_path, [logged_run("Write", asking, ("mail", "send", {}, "Sent."))])
    assert [step.tool for subtask in unit.subtasks for step in subtask.steps] == ["send"]
