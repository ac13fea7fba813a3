from legomem_core.bank.queries.coverage import waiting
from legomem_core.bank.queries.turns import (
    calls_shown,
    made_from,
    turn_at,
    turn_starts,
    why_not_alone,
    without_its_task,
)
from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.trajectory import Event, Trajectory
from tests.lone_runs import approve_skill, import_refunds
from tests.samples import filled, stocked, unit

WORDS = RetrievalOptions(retriever="words")


def run_of(kinds):
    events = [Event(kind=kind, role="assistant", text="Refund it") for kind in kinds.split()]
    return Trajectory(id="t", task="Refund it", events=events)


def test_a_turn_is_all_that_the_agent_does_between_two_things_that_it_hears():
    run = run_of("system message user thought call call result result message user answer user")
    assert turn_starts(run) == [3, 8, 10]
    so_far, next_events = turn_at(run, 3)
    assert so_far.events == run.events[:3]
    assert [event.kind for event in next_events] == ["thought", "call", "call"]


def test_a_run_without_a_request_or_without_a_reply_has_a_turn():
    assert turn_starts(run_of("call result answer")) == [0, 2]
    assert turn_starts(run_of("user")) == [1]
    assert turn_at(run_of("user"), 1).next_events == []


def test_leaving_out_a_task_takes_its_trials_and_their_skill(bank, tmp_path):
    first, second, *_ = import_refunds(bank, tmp_path)
    skill, run = approve_skill(bank), bank.trajectories.get(first)
    assert waiting(bank) == {"run": 1}
    own, sibling = (bank.trajectories.listing().units_of(i)[0].unit_id for i in (first, second))
    kin = made_from(bank, run)
    assert kin == {skill: "run", own: "run", sibling: "task"}
    [hit] = bank.retrieve(run.task, options=WORDS).lone.units
    assert calls_shown(bank, run.events, [hit]) == {"get_order": True, "create_refund": True}
    shortened = hit.model_copy(update={"text": "Call get_order."})
    assert not calls_shown(bank, run.events, [shortened])["create_refund"]

    options = without_its_task(WORDS.model_copy(update={"include_pending": True}), run)
    given = bank.search.retrieve(turn_at(run, 1).so_far, options=options).memory().given
    assert given
    assert kin.keys().isdisjoint(each.unit for each in given)


def test_a_unit_that_only_the_orchestrator_gets_is_not_called_given(bank):
    stocked(bank, unit("u-1", "Book a room"), unit("u-2", "Book a room for the party"))
    recall = bank.retrieve("Book a room", options=WORDS)
    assert [hit.id for hit in recall.orchestrator] == ["u-1", "u-2"]
    assert [why_not_alone(recall, i).reason for i in ("u-1", "u-2")] == ["given", "rank"]


def test_one_run_of_a_team_makes_a_bank_a_teams(bank, tmp_path):
    assert not bank.trajectories.are_single_agent()
    import_refunds(bank, tmp_path)
    assert bank.trajectories.are_single_agent()
    filled(bank, tmp_path)
    assert not bank.trajectories.are_single_agent()
    assert bank.trajectories.are_single_agent(apart_from="runs.jsonl")
