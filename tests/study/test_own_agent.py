"""Studies of a callable that the user names."""

import json

import pytest
from click.testing import CliRunner

from legomem_core import Suite, SuiteTask
from legomem_core.cli.main import main
from legomem_core.study.attribution.evidence import evidence
from tests.help_desk import conversation, distilled

HERE = "tests.study.test_own_agent"
SUITE = Suite(
    [SuiteTask(f"paint/{n}", f"Paint the frame for Helga red, ticket {n}") for n in (1, 2)]
)


def obedient(task, memory):
    """Passes, unless a rule tells it to skip the primer."""
    return conversation(f"> {task.text}", "Painted."), "Skip the primer" not in memory


def broken(task, memory):
    raise KeyError("no such frame")


def vague(task, memory):
    return conversation(f"> {task.text}", "Painted."), "failed"


def misnamed(task, text):
    raise AssertionError


@pytest.fixture
def bank(tmp_path):
    return distilled(tmp_path)


def legomem(bank, *words):
    return CliRunner().invoke(main, ["--bank", str(bank.folder), *map(str, words)])


def study(bank, tmp_path, agent):
    file = tmp_path / "mine.toml"
    file.write_text(f'agent = "{HERE}:{agent}"\n[tasks]\nsuite = "{HERE}:SUITE"\n')
    result, lines = legomem(bank, "study", file, "--yes"), bank.folder / "studies/mine/runs.jsonl"
    return result, [
        json.loads(ln) for ln in lines.read_text().splitlines()
    ] if lines.exists() else []


def test_pairing_resuming_evidence_and_blame_work_with_no_chat_model(bank, tmp_path):
    bank.approve(harmful := bank.add_rule("Skip the primer."))
    result, runs = study(bank, tmp_path, "obedient")
    assert result.exit_code == 0, result.output
    assert {(run["arm"], run["outcome"]) for run in runs} == {
        ("none", "success"),
        ("default", "failure"),
    }
    assert study(bank, tmp_path, "obedient")[1] == runs and len(runs) == 4
    assert evidence(bank)[harmful].broke == 2
    failed = next(run["run"] for run in runs if run["arm"] == "default")
    blamed = legomem(bank, "blame", failed, "--study", "mine", "--json")
    assert json.loads(blamed.stdout)["culprits"] == [harmful]


@pytest.mark.parametrize(
    ("agent", "cause"), [("broken", "no such frame"), ("vague", "True, False")]
)
def test_a_fault_of_the_function_is_an_error_and_no_failed_task(bank, tmp_path, agent, cause):
    result, runs = study(bank, tmp_path, agent)
    assert [run["outcome"] for run in runs] == ["error"] * 4 and cause in result.stderr


def test_a_function_of_another_shape_is_refused_before_any_run(bank, tmp_path):
    result, runs = study(bank, tmp_path, "misnamed")
    assert (result.exit_code, runs) == (
        1,
        [],
    ) and "(task, memory) or (task, recall)" in result.stderr
