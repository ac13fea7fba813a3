"""Real runs: GPT-4o on tau-bench's airline."""

import json

import pytest

from legomem_core import Bank
from legomem_core.checks.masking import mask
from legomem_core.checks.unit_checks import check_unit
from legomem_core.extract.by_rules import extract_by_rules
from tests.extract.runs import steps_of
from tests.ingest.logs import read


@pytest.fixture(scope="module")
def bank(tau_bench, tmp_path_factory):
    bank = Bank.open(tmp_path_factory.mktemp("tau") / "bank")
    assert bank.import_logs(tau_bench).problems == []
    assert bank.extract().failures == {}
    return bank


@pytest.fixture(scope="module")
def pairs(bank):
    units = bank.units()
    runs = bank.store.trajectories.get_many(unit.sources[0] for unit in units)
    return list(zip(units, runs, strict=True))


def test_the_counts(bank):
    stats = bank.stats()
    assert stats["trajectories"] == {"success": 84, "failure": 116, "unknown": 0}
    assert (stats["tool_calls"], stats["units"]["pending"]) == (1164, 84)


def test_no_unit_keeps_a_failed_call(pairs):
    assert any(event.error for _, run in pairs for event in run.events)
    for unit, run in pairs:
        for step in (step for step in steps_of(unit) if step.tool):
            assert not run.results()[step.origins[0].event].text.startswith("Error")


def test_a_run_without_a_call_is_a_plan_alone(pairs):
    assert sum(not run.tool_calls for _, run in pairs) == 4
    for unit, run in pairs:
        assert unit.plan
        assert bool(unit.subtasks) == bool(run.tool_calls)


def test_the_hidden_brief_plays_no_part(tau_bench, pairs):
    runs = [run for run in json.loads(tau_bench.read_bytes()) if run.pop("info") and run["reward"]]
    read_again, _ = read(json.dumps(runs).encode())
    units = [extract_by_rules(judged.trajectory) for judged in read_again]
    assert sorted(units, key=lambda unit: unit.id) == [unit for unit, _ in pairs]


def test_importing_and_extracting_again_adds_nothing(bank, tau_bench):
    before = bank.stats()
    assert (bank.import_logs(tau_bench).added, bank.extract().units) == (0, [])
    assert bank.stats() == before


def test_only_personal_data_is_flagged_and_nothing_once_masked(pairs):
    for unit, run in pairs:
        assert {flag.kind for flag in check_unit(unit, [run])} <= {"personal-data"}
        masked = mask(unit, [run])
        assert check_unit(masked, [run]) == []
        user_ids = {event.arguments.get("user_id") for event in run.events} - {None}
        assert not [user_id for user_id in user_ids if user_id in masked.to_json()]
