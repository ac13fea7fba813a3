import json

import pytest
from click.testing import CliRunner

from legomem_core import Bank
from legomem_core.checks.unit_checks import check_unit
from legomem_core.cli.main import main
from tests.ingest.logs import lines
from tests.samples import RUNS, logged_run, write_log


@pytest.fixture
def bank(tmp_path):
    return Bank.open(tmp_path / "bank")


def imported(bank, path):
    arguments = ["--bank", str(bank.folder), "import", str(path)]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_a_cut_line_is_named_and_the_rest_imported_with_status_1(bank, tmp_path):
    rows = lines(*RUNS).splitlines()
    rows[2] = rows[2][:70]
    (tmp_path / "cut.jsonl").write_bytes(b"\n".join(rows))
    result = imported(bank, tmp_path / "cut.jsonl")
    assert result.exit_code == 1
    assert "cut.jsonl, line 3: It is not JSON, or is cut off" in result.stderr
    assert bank.stats()["trajectories"] == {"success": 4, "failure": 0, "unknown": 0}


def test_a_partial_or_missing_outcome_is_unknown_says_so_and_gives_no_unit(bank, tmp_path):
    partial, silent = ({"task": r["task"], "messages": r["messages"]} for r in RUNS[:2])
    result = imported(bank, write_log(tmp_path / "runs.jsonl", [partial | {"reward": 0.6}, silent]))
    assert result.exit_code == 0
    assert "line 1: The outcome is unknown" in result.stderr and "reward: 0.6" in result.stderr
    assert "line 2: The outcome is unknown: the log gives no outcome" in result.stderr
    assert bank.stats()["trajectories"] == {"success": 0, "failure": 0, "unknown": 2}
    assert bank.extract().units == []


def test_a_missing_file_gives_status_1(bank, tmp_path):
    result = imported(bank, tmp_path / "gone.jsonl")
    assert (result.exit_code, "cannot be read" in result.stderr) == (1, True)


def test_another_spelling_of_the_same_runs_adds_nothing(bank, tmp_path):
    assert bank.import_logs(write_log(tmp_path / "runs.jsonl")).added == 5
    (tmp_path / "again.json").write_text(json.dumps(RUNS, indent=1), encoding="utf-16")
    again = bank.import_logs(tmp_path / "again.json")
    assert (again.added, again.already_there) == (0, 5)


def stored(bank, tmp_path, run):
    assert bank.import_logs(write_log(tmp_path / "runs.jsonl", [run])).problems == []
    bank.extract()
    (unit,) = Bank.open(bank.folder).units()
    return bank.store.trajectories.get(unit.sources[0]), unit


def test_nul_and_a_lone_surrogate_are_imported_with_a_mark(bank, tmp_path):
    run = logged_run("Read \ud83d", ("files", "read_file", {"n\0": "\udc00"}, "a\0b\ud800c"))
    trajectory, unit = stored(bank, tmp_path, run)
    assert trajectory.events[2].text == "a�b�c"
    assert unit.subtasks[0].steps[0].observation == "a�b�c"


def test_a_huge_result_is_kept_whole_and_shortened_in_its_unit(bank, tmp_path):
    run = logged_run("Read the dump", ("files", "read_file", {}, "0123456789" * 500_000))
    trajectory, unit = stored(bank, tmp_path, run)
    assert len(trajectory.events[2].text) == 5_000_000
    assert unit.subtasks[0].steps[0].observation.endswith("[… 4,999,600 more characters]")
    assert len(unit.to_json()) < 2000
    assert check_unit(unit, [trajectory]) == []
