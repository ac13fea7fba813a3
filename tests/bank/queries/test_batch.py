import csv
import io
import json

import pytest

from legomem_core.bank.queries.batch import (
    BatchReport,
    BatchTask,
    Found,
    TaskResult,
    run_batch,
    trajectory_tasks,
)
from legomem_core.bank.queries.batch_export import results_csv, units_csv
from legomem_core.records.recall import RetrievalOptions
from tests.samples import RUNS, filled, logged_run


def rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def given(*ids):
    return [Found("mail", rank, f"{i}.1", i, 0.5, "") for rank, i in enumerate(ids, 1)]


def test_overlap_is_over_the_tasks_on_which_a_variant_gives_anything():
    found = [
        {"vanilla": given("a", "b"), "dynamic": given("b", "c"), "query-rewrite": given("b", "a")},
        {"vanilla": given("a"), "dynamic": given("a"), "query-rewrite": []},
        {"vanilla": [], "dynamic": [], "query-rewrite": []},
    ]
    results = [TaskResult(BatchTask("task"), each) for each in found]
    report = BatchReport(results=results, units=dict.fromkeys("abcd", ""))
    assert [(o.tasks, o.identical, o.shared) for o in report.overlaps()] == [
        (2, 1, pytest.approx(2 / 3)),
        (2, 1, 0.5),
        (2, 0, pytest.approx(1 / 6)),
    ]
    assert [(use.id, use.tasks) for use in report.uses()] == [("a", 2), ("b", 1), ("c", 1)]
    assert report.never_retrieved() == ["d"]


def test_no_trial_of_a_task_meets_the_units_of_any_trial(bank, tmp_path):
    def trial(task, **fields):
        return logged_run(task, ("shop", "create_order", {"item": task}, "Ordered.")) | fields

    runs = [
        trial("Order paper", task_id="7", trial=0),
        trial("Please order some paper", task_id="7", trial=1),
        trial("Order paper for us", task_id="7", trial=2, success=False),
        trial("Order toner", task_id="8"),
        trial("Order pens"),
        trial("Order pens") | {"messages": trial("Order pens now")["messages"]},
    ]
    filled(bank, tmp_path, runs)
    bank.approve(*(unit.id for unit in bank.units()))
    tasks = {unit.id: unit.task for unit in bank.units()}
    report = run_batch(bank, trajectory_tasks(bank), BatchReport(RetrievalOptions(floor=0)))
    assert len(report.results) == len(runs)
    for result in report.results:
        item = next(word for word in ("paper", "toner", "pens") if word in result.task.text)
        met = {found.unit for listed in result.found.values() for found in listed}
        assert met == {i for i, task in tasks.items() if item not in task}


def test_a_stopped_batch_keeps_what_is_done(bank, units):
    def stop_after_two(done, total):
        if done == 2:
            raise InterruptedError

    report = BatchReport()
    with pytest.raises(InterruptedError):
        run_batch(bank, [BatchTask(run["task"]) for run in RUNS], report, stop_after_two)
    assert [r.for_orchestrator[0].id for r in report.results] == [u.id for u in units[:2]]


@pytest.mark.parametrize("task", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", '=A1,"b"\nc'])
def test_a_formula_stays_text_in_both_exports(task):
    found = {"vanilla": [Found(task, 1, "u.1", "u", 0.5, task)], "dynamic": [], "query-rewrite": []}
    report = BatchReport(results=[TaskResult(BatchTask(task), found)], units={"u": task, "v": task})
    first, *empty = rows(results_csv(report))
    assert [first[name] for name in ("task", "role", "text", "score")] == [f"'{task}"] * 3 + ["0.5"]
    assert [row["id"] for row in empty] == ["", ""]
    assert [row["task"] for row in rows(units_csv(report))] == [f"'{task}"] * 2


def test_the_command_reports_and_exports_despite_a_broken_line(legomem, units, tmp_path):
    file, out = tmp_path / "tasks.jsonl", tmp_path / "out.csv"
    file.write_text('{"task": "Order more printer paper"}\n{"task": \n{"task": "zebra"}\n')
    result = legomem(
        "batch",
        file,
        "--floor",
        "0.9",
        "-k",
        "1",
        "--agent-floor",
        "0.99",
        "--csv",
        out,
        "--json",
        status=1,
    )
    report = json.loads(result.stdout)
    assert "line 2" in result.stderr
    assert [found["task"] for found in report["find_nothing"]] == ["zebra"]
    assert [use["id"] for use in report["retrieved"]] == [units[2].id]
    assert len(report["never_retrieved"]) == 4
    assert rows(out.read_bytes())[0]["id"] == units[2].id


def test_the_command_overwrites_no_input_and_says_what_an_empty_bank_lacks(legomem, tmp_path):
    file = tmp_path / "tasks.csv"
    file.write_text("task\nOrder paper\n")
    legomem("batch", file, "--csv", file, status=2)
    assert file.read_text() == "task\nOrder paper\n"
    assert "no trajectory" in legomem("batch", status=1).output
    assert "Tasks that find nothing: 1" in legomem("batch", file).stdout


def test_every_trial_of_a_public_task_is_left_out(bank, tau_bench):
    bank.import_logs(tau_bench)
    bank.extract()
    summaries = bank.store.trajectories.summaries()
    task_of = {unit.id: summaries[unit.sources[0]].task_id for unit in bank.units()}
    tasks = trajectory_tasks(bank)
    assert len(tasks) == 200
    for task in tasks:
        own = summaries[task.trajectory].task_id
        assert task.own_units >= {i for i, task_id in task_of.items() if task_id == own}
    assert max(len(task.own_units) for task in tasks) < 10
