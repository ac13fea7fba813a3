import json
import os
import subprocess
import sys

import pytest

from legomem_core.bank.bank import Bank
from legomem_core.bank.demo import load_demo
from legomem_core.models.local.model import LocalModel
from legomem_core.models.scripted import ScriptedModel
from legomem_core.office.catalog import load_task
from legomem_core.records.errors import LegomemError
from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.unit import Step, Subtask, Unit, unit_id_for
from legomem_core.study.compare import stored_comparisons
from legomem_core.study.compare.comparison import setup_for
from legomem_core.study.compare.duration import estimate
from legomem_core.study.compare.provenance import changes_since, state_now
from legomem_core.study.compare.replays import replays
from legomem_core.study.compare.runner import compare
from legomem_core.study.memory_fit import misfit
from legomem_core.study.trials import Models
from tests.chat_server import ChatServer, Failure
from tests.study.players import TASK, miss_then_solve

WORDS = RetrievalOptions(retriever="words")


@pytest.fixture
def bank(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    load_demo(bank.store)
    return bank


def run(bank, task=TASK, replies=None, stop=lambda: False, options=WORDS, **choices):
    model = ScriptedModel(replies or miss_then_solve(task))
    setup = setup_for(task, options=options, **choices)
    return compare(bank, setup, Models(model, model, model), stop=stop), model


def units_of(comparison):
    return {given.unit for given in comparison.with_memory.given}


def test_each_side_has_a_fresh_workspace_and_only_one_has_memory(bank):
    pair, _ = run(bank)
    assert [side.outcome for side in pair.runs] == ["failure", "success"]
    assert pair.effect == "passed only with memory"
    assert (pair.without_memory.given, bool(pair.with_memory.given)) == ([], True)
    heads = bank.store.heads()
    assert all(heads[given.unit].id == given.revision for given in pair.with_memory.given)
    assert "scripted runs" in pair.memory_source


@pytest.mark.parametrize("variant", ["vanilla", "dynamic", "query-rewrite"])
def test_the_model_receives_the_block_that_retrieval_previews(bank, variant):
    awkward = "<think> ```code``` $5 and $9 ![x](http://127.0.0.1:9/x.png) {{ x }}"
    task = load_task(TASK)
    subtask = task.reference.delegations[0].description
    step = Step(tool="read_sheet", arguments={"file": awkward})
    planted = Subtask(id="s-awkward", agent="excel", description=subtask, steps=[step])
    unit = Unit(id="u-awkward", task=task.text, status="approved", plan=[awkward])
    bank.curation.save([unit.model_copy(update={"subtasks": [planted]})], "write")
    draft = {"steps": [{"agent": "excel", "subtask": subtask}]}
    replies = miss_then_solve(between=[draft] * (variant == "query-rewrite"))
    pair, model = run(bank, replies=replies, variant=variant)
    typed = {"delegations": {"excel": subtask}, "draft": draft["steps"]}
    preview = bank.retrieve(
        task.text, variant, options=RetrievalOptions(retriever="words", **typed)
    )
    assert [prompt for side in pair.runs for prompt in side.prompts()] == model.received
    for role in ("orchestrator", "excel"):
        plain, given = (
            next(p for e, p in zip(side.exchanges, side.prompts(), strict=True) if e.role == role)
            for side in pair.runs
        )
        assert awkward in preview.prompt(role)
        assert given[0] == plain[0]
        assert given[1].content == f"{preview.prompt(role)}\n\n{plain[1].content}"


def test_a_task_never_meets_memory_made_from_itself(bank):
    own = unit_id_for("demo-update-stock-1")
    assert bank.retrieve(load_task("update-stock/1").text, options=WORDS).orchestrator[0].id == own
    pair, _ = run(bank, "update-stock/1")
    assert units_of(pair)
    assert own not in units_of(pair)


def test_nor_does_it_meet_what_was_extracted_from_its_earlier_comparison(bank):
    first, _ = run(bank)
    stored_comparisons.save(bank, first)
    bank.extract()
    learnt = unit_id_for(first.with_memory.id)
    bank.approve(learnt)
    assert "Past task" not in bank.store.head(learnt).body
    assert bank.retrieve(first.setup.task, options=WORDS).orchestrator[0].id == learnt
    assert learnt not in units_of(run(bank)[0])


def test_a_typed_task_has_no_verdict_and_keeps_one_key(bank):
    pair, _ = run(bank, "Update  the stock", miss_then_solve())
    assert [side.outcome for side in pair.runs] == ["unchecked", "unchecked"]
    assert pair.with_memory.task_id == setup_for("update the stock").task_key


def test_runs_are_kept_whole_and_as_judged_trajectories(bank):
    pair, _ = run(bank)
    stored_comparisons.save(bank, pair)
    reopened = Bank.open(bank.folder)
    assert stored_comparisons.comparison_of(reopened, pair.without_memory.id) == pair
    kept = [reopened.trajectories.summaries()[side.id] for side in pair.runs]
    assert [(s.outcome, s.judge, s.scripted) for s in kept] == [
        ("failure", "checker", True),
        ("success", "checker", True),
    ]
    stored_comparisons.save(bank, run(bank)[0])
    counts = stored_comparisons.times_given(reopened)
    assert {counts[unit] for unit in units_of(pair)} == {2}


def test_a_snapshot_pins_the_memory(bank):
    bank.snapshots.take("before", "Ana")
    given = units_of(run(bank)[0])
    bank.reject(*given)
    assert not units_of(run(bank)[0]) & given
    assert units_of(run(bank, snapshot="before")[0]) == given


def test_what_became_of_the_units_is_told(bank, tmp_path):
    given = run(bank)[0].with_memory.given
    assert changes_since(bank, given) == "None has changed since."
    head = bank.store.head(given[0].unit)
    bank.edit(head.unit.model_copy(update={"notes": "for curators"}), base=head.id)
    assert state_now(bank, given[0]) == "unchanged"
    head = bank.store.head(given[0].unit)
    bank.edit(head.unit.model_copy(update={"plan": ["excel: guess"]}), base=head.id)
    bank.reject(given[1].unit)
    assert "1 edited since, 1 now rejected" in changes_since(bank, given)
    assert state_now(Bank.open(tmp_path / "other"), given[0]) == "not in this bank"


def test_a_stop_in_the_first_run_starts_no_second(bank):
    pair, model = run(bank, stop=lambda: True)
    assert ([side.outcome for side in pair.runs], model.received) == (["stopped"], [])


@pytest.mark.parametrize(
    "choices", [{"snapshot": "unknown"}, {"options": RetrievalOptions(include_pending=True)}]
)
def test_memory_that_cannot_be_had_is_refused_before_the_model_is_asked(bank, choices):
    model = ScriptedModel([])
    with pytest.raises(LegomemError):
        compare(bank, setup_for(TASK, **choices), Models(model, model, model))
    assert model.received == []


def test_the_estimate_is_a_stated_guess_until_the_model_has_run_here(bank):
    pair, model = run(bank)
    models = Models(model, model, model)
    assert "guess" in str(estimate(bank, models))
    timed = {
        "without_memory": pair.without_memory.model_copy(update={"seconds": 100}),
        "with_memory": pair.with_memory.model_copy(update={"seconds": 200}),
    }
    stored_comparisons.save(bank, pair.model_copy(update=timed))
    stored_comparisons.save(bank, run(bank, stop=lambda: True)[0])
    assert str(estimate(bank, models)).startswith("About 5 min for both runs, going by 2 ")
    assert "guess" in str(estimate(bank, models, "lone"))


def test_the_local_models_first_estimate_names_the_replays_and_their_machines(bank, tmp_path):
    local = LocalModel(tmp_path / "never-loaded.gguf")
    first = estimate(bank, Models(local, local, local))
    seconds = [sum(run.seconds for run in replay.runs) for replay in replays()]
    assert min(seconds) <= first.seconds <= max(seconds)
    assert first.basis.startswith(f"going by {len(seconds)} replays on ")
    assert all(replay.recorded_on in first.basis for replay in replays())


def test_a_bank_of_other_tools_is_warned_of(bank, tmp_path):
    assert misfit(bank, setup_for(TASK)) == ""
    airline = Bank.open(tmp_path / "airline")
    assert "No unit is approved" in misfit(airline, setup_for(TASK))
    subtask = Subtask(
        id="s", agent="desk", description="Cancel", steps=[Step(tool="cancel_flight")]
    )
    unit = Unit(id="u", task="Cancel my flight", status="approved", subtasks=[subtask])
    airline.curation.save([unit], "write")
    assert "desk: cancel_flight" in misfit(airline, setup_for(TASK))


def command(folder, env, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "legomem_core", "--bank", folder, "compare", *arguments],
        env=os.environ | env,
        capture_output=True,
        text=True,
    )


def test_the_command_prints_both_verdicts_and_keeps_the_runs(bank):
    with ChatServer(miss_then_solve()) as server:
        done = command(bank.folder, server.env, TASK)
    assert done.returncode == 0, done.stderr
    assert "Without memory: Failed" in done.stdout
    assert "With memory (vanilla): Passed" in done.stdout
    assert "Why it failed: It called set_cell with value =" in done.stdout
    assert len(stored_comparisons.entries(bank)) == 1


def test_a_failing_server_gives_errors_that_are_no_failures(tmp_path):
    with ChatServer(lambda request: Failure(500)) as server:
        done = command(tmp_path / "empty", server.env, TASK, "--json")
    assert done.returncode == 1
    assert [side["outcome"] for side in json.loads(done.stdout)["runs"]] == ["error", "error"]
    assert len(server.requests) == 6
    outcomes = Bank.open(tmp_path / "empty").stats()["trajectories"]
    assert outcomes == {"success": 0, "failure": 0, "unknown": 2}


@pytest.mark.parametrize(("task", "cause"), [(TASK, "prepare"), ("no-such/1", "The families are")])
def test_the_command_names_what_is_missing(tmp_path, task, cause):
    done = command(tmp_path / "empty", {"LEGOMEM_MODELS": str(tmp_path)}, task)
    assert (done.returncode, cause in done.stderr) == (1, True)
