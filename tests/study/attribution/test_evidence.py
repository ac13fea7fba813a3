import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core.records.errors import LegomemError
from legomem_core.records.recall import RetrievalOptions
from legomem_core.study.attribution.blame import find_culprits, probe, smallest
from legomem_core.study.attribution.evidence import evidence, to_retire
from legomem_core.study.attribution.reruns import bench_for, comparison_in, kept_blame
from legomem_core.study.attribution.unit_study import unit_study
from legomem_core.study.compare import stored_comparisons
from legomem_core.study.compare.comparison import setup_for
from legomem_core.study.compare.replays import replays
from legomem_core.study.compare.runner import compare
from legomem_core.study.experiment.conductor import Controls
from legomem_core.study.report.results import Results
from legomem_core.study.trials import Models
from tests.study import shop
from tests.study.shop import conducted, legomem

FRUIT = "Order the fruit kiwi"


@pytest.fixture
def bank(shop_bank):
    """With a unit that teaches a wrong argument's name, among harmless ones."""
    units = [shop.taught(f"u-{n}", f"Order the fruit {n}", item=n) for n in ("date", "lemon")]
    shop_bank.curation.save([*units, shop.taught("u-wrong", FRUIT, wrong="kiwi")], "write")
    return shop_bank


def compared(bank, task):
    setup = setup_for(task, suite=shop.PATH, options=RetrievalOptions(retriever="words"))
    comparison = compare(bank, setup, Models.from_settings())
    stored_comparisons.save(bank, comparison)
    return comparison


def rejected(bank):
    return [unit.id for unit in bank.units("rejected")]


def test_a_study_lists_the_regression_and_its_unit_and_reruns_without_it(server, bank, tmp_path):
    results = conducted(bank, shop.study_file(tmp_path, "k = 3"))
    pair = next(pair for pair in results.groups[0].contrasts[0].broke if pair[1].task == "pear")
    assert "u-wrong" in pair[1].units
    comparison = comparison_in(results.folder, pair)
    assert comparison.is_regression
    run, study = comparison.with_memory, (results.folder, "team")
    with bench_for(bank, comparison.setup, run, study) as (bench, trial):
        assert probe(bench, trial, ["u-date"]).run.outcome == "failure"
        assert probe(bench, trial, ["u-wrong"]).run.outcome == "success"
        short = find_culprits(bench, trial, run, budget=2)
    assert (len(short.probes), short.settled, short.culprits) == (2, False, [])
    assert "not confirmed. Fewer might do" in str(short)


def test_the_search_names_the_culprit_and_retiring_it_repairs_the_task(server, bank):
    run = compared(bank, "pear").with_memory
    found = json.loads(legomem(bank, "blame", run.id, "--retire", "--json").stdout)
    assert (found["culprits"], found["settled"]) == (["u-wrong"], True)
    assert len(kept_blame(bank, run.id).probes) == found["runs"] <= 8
    assert compared(bank, "pear").effect == "both passed"
    bank.purge("u-wrong")
    assert kept_blame(bank, run.id) is None


@pytest.mark.parametrize("since", ["rejected", "mended"])
def test_the_search_has_the_memory_that_the_run_had(server, bank, since):
    run = compared(bank, "pear").with_memory
    if since == "rejected":
        bank.reject("u-wrong")
    else:
        bank.curation.save([shop.taught("u-wrong", FRUIT, item="kiwi")], "edit")
    bank.curation.save([shop.taught("u-later", "Order the fruit pear", item="pear")], "write")
    before = bank.units()
    blamed = legomem(bank, "blame", run.id, "--retire", "--json")
    assert json.loads(blamed.stdout)["culprits"] == ["u-wrong"]
    assert "u-wrong is left alone" in blamed.stderr and bank.units() == before
    assert kept_blame(bank, run.id).probes[0].run.prompts() == run.prompts()


def test_a_replay_whose_unit_this_bank_never_had_is_not_searched(server, bank, monkeypatch):
    planted = next(replay for replay in replays() if replay.blame)
    monkeypatch.setenv("LEGOMEM_CHAT_MODEL", planted.with_memory.model)
    with pytest.raises(LegomemError, match="lacks the unit"):
        bench_for(bank, planted.setup, planted.with_memory).__enter__()


def test_the_culprit_is_found_beside_a_unit_that_the_task_needs(server, shop_bank):
    wrong = shop.taught("u-wrong", "Order the spice anise", wrong="anise")
    shop_bank.curation.save([wrong], "write")
    run = compared(shop_bank, "dill").with_memory
    assert {given.unit for given in run.given} == {"u-spice", "u-wrong"}
    found = json.loads(legomem(shop_bank, "blame", run.id, "--json").stdout)
    assert (found["culprits"], found["settled"]) == (["u-wrong"], True)


@given(st.sets(st.integers(0, 7), min_size=1, max_size=3))
def test_halving_finds_exactly_the_harmful_units(harmful):
    asked = set()

    def repairs(units):
        asked.add(frozenset(units))
        return harmful <= set(units)

    assert set(smallest(list(range(8)), repairs)) == harmful
    assert len(asked) <= 6 * len(harmful)


def test_two_broken_tasks_make_suspects_and_only_the_culprit_is_retired(server, bank, monkeypatch):
    compared(bank, "pear"), compared(bank, "pear")
    found = evidence(bank)["u-wrong"]
    assert (found.broke, found.roles, to_retire(bank)) == (2, {"orchestrator": 2, "buyer": 2}, {})
    compared(bank, "fig")
    assert "Retiring is proposed" in legomem(bank, "evidence").stdout
    assert bank.store.head("u-wrong").status == "approved"
    assert {"u-wrong", "u-date", "u-lemon"} <= to_retire(bank).keys()
    with monkeypatch.context() as another:
        another.setenv("LEGOMEM_CHAT_MODEL", "another")
        assert (legomem(bank, "evidence", "--retire").exit_code, rejected(bank)) == (1, [])
    assert legomem(bank, "evidence", "--retire").exit_code == 0
    assert (rejected(bank), to_retire(bank)) == (["u-wrong"], {})
    assert len(bank.store.documents.blames.all()) == 1


def effect_of(bank, unit):
    conductor = unit_study(bank, unit, suite=shop.PATH)
    conductor.run(Controls())
    (contrast,) = Results.of(conductor.folder).groups[0].contrasts
    assert "pear" not in conductor.manifest.tasks
    return contrast.arm, sorted(new.task for _, new in contrast.fixed), len(contrast.broke)


def test_a_unit_a_pending_one_and_an_edit_are_tested_in_pairs(server, bank):
    before = bank.units()
    harm = effect_of(bank, bank.store.head("u-wrong").unit)
    assert harm[:2] == ("with it", []) and harm[2] >= 3
    arm, fixed, broke = effect_of(bank, shop.taught("u-wrong", FRUIT, item="kiwi"))
    assert (arm, broke, len(fixed)) == ("after the edit", 0, harm[2])
    assert bank.units() == before
    bank.restore("u-wrong")
    assert effect_of(bank, bank.store.head("u-wrong").unit) == harm


def test_a_unit_that_no_task_retrieves_cannot_be_tested(server, bank):
    bank.curation.save([shop.taught("u-far", "Translate my thesis into Welsh", item="x")], "write")
    with pytest.raises(LegomemError, match="retrieves this unit"):
        unit_study(bank, bank.store.head("u-far").unit, suite=shop.PATH)
