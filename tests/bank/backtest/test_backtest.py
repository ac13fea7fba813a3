"""The backtest, on model-written runs and on GPT-4's runs of WorkBench."""

import json
import random

import pytest
from click.testing import CliRunner

from legomem_core import Bank, LegomemError
from legomem_core.cli.main import main
from tests.help_desk import RUNS, distilled, help_desk, logged
from tests.samples import write_log


def oiling(trial):
    run = logged("> Oil the chain of my tandem", ("oil_chain", {"drops": trial}, "Oiled."))
    return run | {"task_id": "oil", "task": "Oil the chain of my tandem" + "!" * trial}


@pytest.mark.parametrize("with_skills", [False, True])
def test_a_task_never_meets_memory_from_any_of_its_trials(tmp_path, with_skills):
    bank = help_desk(tmp_path, [*RUNS[5:], *map(oiling, range(3))])
    bank.distil() if with_skills else bank.extract()
    bank.curation.decide_pending("approved")
    result = bank.backtest()
    assert (result.runs, result.tasks, result.arms["default"].covered) == (12, 10, 0.9)
    assert [gap.missing for gap in result.gaps] == [["oil_chain"]] * 3
    assert any("distilled again" in note for note in result.notes) == with_skills


def test_the_latest_is_kept_until_memory_changes_and_goes_with_a_purged_gap(tmp_path):
    bank = distilled(tmp_path, [*RUNS, oiling(0)])
    printed = CliRunner().invoke(main, ["--bank", str(bank.folder), "backtest", "--json"]).stdout
    result = bank.backtests.latest()
    assert json.loads(printed)["arms"]["random"]["tokens"] == result.arms["random"].tokens > 0
    assert "coverage, not success" in result.notes[0] and bank.backtests.is_current(result)
    bank.reject(bank.units("approved")[0].id)
    assert not bank.backtests.is_current(result)
    bank.purge(result.gaps[0].run)
    assert bank.backtests.latest() is None


def test_a_bank_that_is_missing_or_has_no_memory_is_refused(tmp_path):
    result = CliRunner().invoke(main, ["--bank", str(tmp_path / "typo"), "backtest"])
    assert result.exit_code == 1 and not (tmp_path / "typo").exists()
    with pytest.raises(LegomemError, match="no memory to test"):
        help_desk(tmp_path).backtest()


@pytest.mark.parametrize("shuffled", [False, True])
def test_the_gain_on_gpt_4s_runs_vanishes_when_the_requests_are_shuffled(
    shared_data, tmp_path, shuffled
):
    files = sorted((shared_data / "workbench" / "gpt-4").glob("*.jsonl"))
    runs = [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]
    runs = [run for run in runs if run["success"]]
    tasks = random.Random(0).sample([run["task"] for run in runs], len(runs))
    bank = Bank.open(tmp_path / "bank")
    mixed = [run | {"task": task} for run, task in zip(runs, tasks, strict=True)]
    bank.import_logs(write_log(tmp_path / "runs.jsonl", mixed if shuffled else runs))
    bank.distil()
    bank.curation.decide_pending("approved")
    gain = bank.backtest().gain
    assert gain.low < 0 < gain.high if shuffled else gain.low > 0.15
