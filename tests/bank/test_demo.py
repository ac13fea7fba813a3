from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest

from legomem_core.bank.bank import Bank
from legomem_core.bank.demo import (
    SAMPLE_LOG,
    demo_trajectories,
    demo_units,
    example_tasks,
    load_demo,
    reset_demo,
)
from legomem_core.bank.intake.extraction import awaiting_extraction
from legomem_core.bank.review.inspection import Inspection
from legomem_core.bank.upkeep.purge import plan_purge, purge
from legomem_core.checks.unit_checks import check_unit
from legomem_core.office.catalog import SEEDS, load_task
from legomem_core.office.environment import Office
from legomem_core.store.store import Store
from legomem_core.study.compare.replays import replays


@pytest.fixture
def bank():
    return Bank.open()


def test_the_default_bank_opens_with_work_of_every_kind(bank):
    stats = bank.stats()
    assert sum(stats["trajectories"].values()) >= 100
    assert all(stats["trajectories"].values()) and all(stats["units"].values())
    assert awaiting_extraction(bank.store)
    summaries = bank.store.trajectories.summaries().values()
    assert all(summary.scripted for summary in summaries)
    assert any(summary.errors and summary.outcome == "success" for summary in summaries)
    assert all(int(summary.task_id.partition("/")[2]) in SEEDS["train"] for summary in summaries)
    assert bank.store.embedder == ""


def test_the_office_still_gives_the_recorded_results_and_verdicts():
    for judged in demo_trajectories():
        run, task = judged.trajectory, load_task(judged.trajectory.task_id)
        assert run.task.startswith(task.text)
        with Office(task) as office:
            for position, result in run.results().items():
                call = run.events[position]
                assert office.call(call.role, call.tool, call.arguments).text == result.text
            passed = office.verdict(run.events[-1].text).passed
        assert passed == (judged.judgement.outcome != "failure")


def test_the_checks_find_each_planted_flaw_and_none_in_an_approved_unit():
    sources = {judged.trajectory.id: judged.trajectory for judged in demo_trajectories()}
    kinds = defaultdict(set)
    for unit in demo_units():
        own = [sources[unit.sources[0]]] if unit.kind == "run" else []
        kinds[unit.status] |= {flag.kind for flag in check_unit(unit, own)}
    planted = "invented-call changed-argument failed-call missing-change secret orders"
    assert kinds["pending"] >= set(planted.split())
    assert kinds["approved"] == set()


def test_the_demo_has_skills_a_pitfall_and_a_rule_and_more_to_distil(bank):
    assert {unit.status for unit in bank.units() if unit.kind == "skill"} == {"approved", "pending"}
    assert [unit.kind for unit in bank.advice("approved")] == ["pitfall", "rule"]
    flawed = {entry.head.unit_id for entry in Inspection(bank).entries().values() if entry.flags}
    assert len(flawed) >= 6 and flawed.isdisjoint(bank.lookup.covered())


def test_two_starts_at_once_load_one_demo(tmp_path):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: load_demo(Store(tmp_path / "bank")), range(2)))
    store = Store(tmp_path / "bank")
    assert Counter(head.n for head in store.heads().values()) == {1: len(demo_units())}
    assert len(store.trajectories.summaries()) == len(demo_trajectories())


def test_reset_restores_the_demo_and_keeps_what_the_user_brought(bank):
    shipped, waiting = bank.units(), set(awaiting_extraction(bank.store))
    outcomes = {s.id: s.outcome for s in bank.store.trajectories.summaries().values()}
    assert bank.import_logs(SAMPLE_LOG).refused == []
    assert bank.distil().skills
    bank.approve(*(unit.id for unit in bank.units("pending")))
    own = [unit for unit in bank.units() if not outcomes.keys() >= set(unit.sources)]
    bank.curation.set_outcome(list(outcomes)[:5], "unknown")
    purge(bank.store, bank.search, plan_purge(bank.store, [shipped[0].id]), "ana")

    reset_demo(bank.store)

    assert own and bank.units() == sorted(shipped + own, key=lambda unit: unit.id)
    assert set(awaiting_extraction(bank.store)) == waiting
    summaries = bank.store.trajectories.summaries()
    assert {run: summaries[run].outcome for run in outcomes} == outcomes
    assert all(unit.sources[0] in summaries for unit in own)
    assert len(bank.extract().units) == len(waiting)


def test_reset_brings_an_earlier_demos_runs_in_line_with_todays_units(tmp_path):
    store, (today, *_) = Store(tmp_path / "bank"), demo_trajectories()
    earlier = today.trajectory.model_copy(update={"events": today.trajectory.events[:2]})
    store.trajectories.add([today.model_copy(update={"trajectory": earlier})])
    reset_demo(store)
    assert store.trajectories.get(earlier.id) == today.trajectory


def test_the_variants_differ_on_every_example_task(bank):
    for task in example_tasks():
        given = {
            frozenset(
                hit.id for hits in bank.retrieve(task, variant).agents.values() for hit in hits
            )
            for variant in ("vanilla", "dynamic", "query-rewrite")
        }
        assert len(given) == 3 and all(given), task


def test_the_replays_are_a_real_models_runs_on_the_shipped_units():
    shipped = {unit.id: unit.content_digest() for unit in demo_units() if unit.status == "approved"}
    wanted = {"passed only with memory", "both passed", "passed only without memory"}
    assert wanted <= {replay.effect for replay in replays()}
    for replay in replays():
        assert replay.setup.task == load_task(replay.setup.task_id).text
        assert not replay.without_memory.given
        assert replay.with_memory.given
        own = [g for g in replay.with_memory.given if not g.unit.startswith("planted-")]
        assert all(shipped[g.unit] == g.content_digest for g in own)
        for run in replay.runs:
            assert (run.scripted, run.model[:7], run.verdict is None) == (False, "SmolLM3", False)
