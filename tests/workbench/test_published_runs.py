"""GPT-4's runs, as WorkBench publishes them, against our tools and our checker."""

import json
from collections import Counter

import pytest

from legomem_core.study import suites
from legomem_core.study.experiment.study_file import Study
from legomem_core.study.experiment.task_split import select
from legomem_core.workbench.logs import write_logs


@pytest.fixture(scope="module")
def clone(shared_data):
    return shared_data / "workbench" / "repository"


@pytest.fixture(scope="module")
def tasks(clone):
    return {task.id: task for task in suites.listed_tasks("workbench", clone)}


def read(folder):
    files = sorted(folder.glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]


def test_replayed_calls_give_the_logged_results_and_verdicts(shared_data, tasks):
    logs = read(shared_data / "workbench" / "gpt-4")
    differences, calls = [], 0
    for log in logs:
        task = tasks[log["task_id"]]
        assert task.text == log["task"]
        world = task.open()
        for asked, answered in zip(log["messages"][1:-1:2], log["messages"][2::2], strict=True):
            call = asked["tool_calls"][0]["function"]
            role = call["name"].partition(".")[0]
            result = world.call(role, call["name"], json.loads(call["arguments"]))
            calls += 1
            if result.text != answered["content"]:
                differences.append((task.id, call, result.text, answered["content"]))
        if world.verdict("").passed != log["success"]:
            differences.append((task.id, "verdict", log["success"]))
    assert differences == []
    assert (len(logs), calls) == (410, 968)


def test_the_clones_runs_are_written_as_those_logs(shared_data, clone, tmp_path):
    write_logs(clone, tmp_path)
    written = read(tmp_path)
    assert {log["messages"].pop(0)["role"] for log in written} == {"system"}
    assert written == read(shared_data / "workbench" / "gpt-4")


def test_the_split_and_the_tasks_that_pass_untouched(tasks):
    splits = Counter(task.split for task in tasks.values())
    assert splits == {"train": 205, "development": 82, "test": 123}
    assert len({task.family for task in tasks.values()}) == 41
    assert sum(map(suites.passes_untouched, tasks.values())) == 53


def test_a_study_lists_three_test_rows_of_a_single_app_and_one_of_several(clone):
    sizes = {"calendar": 110, "email": 90}
    ids = [f"{name}/{n}" for name, size in sizes.items() for n in range(size) if n % 10 >= 7]
    ids += [f"multi_domain/{n}" for n in range(7, 210, 10)]

    def tested(**more):
        return select(Study(tasks={"suite": "workbench", "ids": ids, **more}), None, clone).tested

    assert {task.split for task in tested()} == {"test"}
    families = Counter((task.level, task.family) for task in tested())
    assert Counter((level, n) for (level, _), n in families.items()) == {(1, 3): 20, (2, 1): 21}
    assert (len(tested()), len(tested(levels=[2]))) == (81, 21)
