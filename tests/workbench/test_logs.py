import json

import pytest
from click.testing import CliRunner

from legomem_core.workbench.environment import CONTEXT
from legomem_core.workbench.logs import main
from tests.workbench.tiny_clone import write_csv

RUN = (
    "{'output': 'Gone.', 'intermediate_steps': ["
    "(AgentAction(tool='company_directory.find_email_address', tool_input='Ines', log='Action:'),"
    " array(['ines.roth@mill.test', nan], dtype=object)), "
    "(AgentAction(tool='calendar.delete_event', tool_input={'event_id': '00000007'},"
    " log='Thought: That one.\\nAction: {}'), 'Event deleted successfully.')]}"
)


def write_runs(clone, name, *rows):
    write_csv(clone / "data/results/calendar" / name, [("query", "full_response", "error"), *rows])


@pytest.fixture
def write(clone, tmp_path):
    write_runs(clone, "gpt-4_all_2024-01-01.csv", ("Wait, 2", RUN, ""))
    write_runs(clone, "gpt-4_domains_2024-03-01.csv", ("Wait, 3", RUN, ""))
    write_runs(
        clone,
        "gpt-4_all_2024-02-01.csv",
        ("Drop the kiln check, 0", RUN, ""),
        ("Wait, 0", RUN, ""),
        ("Wait, 1", "", "Too long"),
        ("Drop the kiln check, 9", RUN, ""),
    )
    return lambda *more: CliRunner().invoke(main, [str(clone), str(tmp_path / "logs"), *more])


def test_the_latest_runs_of_a_split_are_written_with_their_verdicts(write, tmp_path):
    assert write("--split", "train").output.endswith("calendar.jsonl: 3 runs, 1 passed\n")
    logs = list(map(json.loads, (tmp_path / "logs/calendar.jsonl").read_text().splitlines()))
    verdicts = {log["task_id"]: log["success"] for log in logs}
    assert verdicts == {"calendar/0": True, "calendar/1": False, "calendar/3": False}
    assert [message["content"] for message in logs[0]["messages"]] == [
        CONTEXT,
        "Drop the kiln check, 0",
        None,
        '["ines.roth@mill.test", null]',
        "That one.",
        "Event deleted successfully.",
        "Gone.",
    ]
    assert "4 runs, 2 passed" in write().output


def test_an_unknown_model_is_refused_with_those_that_there_are(write):
    result = write("--model", "gpt")
    assert result.exit_code == 1
    assert "Its models: gpt-4." in result.output


@pytest.mark.parametrize("response", ["{'output': 1}", "[1]", "print(1)"])
def test_a_bad_run_is_named_and_nothing_is_written(write, clone, tmp_path, response):
    write_runs(clone, "gpt-4_all_2024-05-01.csv", ("Wait, 0", response, ""))
    result = write()
    assert result.exit_code == 1
    assert "Row 1 of" in result.output
    assert not (tmp_path / "logs").exists()
