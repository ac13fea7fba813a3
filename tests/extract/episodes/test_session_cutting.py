import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.extract.episodes.session_cutting import episodes_of
from legomem_core.extract.episodes.suggested_outcomes import suggestions_for
from legomem_core.ingest.arrival import Arrival
from legomem_core.ingest.read import read_file, read_one_run, read_run
from legomem_core.records.runs.episodes import runs_in
from tests.coding_sessions import (
    COMMITTING,
    INTERRUPTED,
    WEEK,
    commit,
    edit,
    fix,
    pytest_run,
    read,
    session_lines,
    shell,
    write,
)
from tests.samples import logged_run

PATH = "/repo/src/cart.py"
LOOK, CHANGE = [read(PATH)], [edit(PATH)]


def cut(run):
    return run.model_copy(update={"episodes": episodes_of(run)})


def session(*turns):
    log = "\n".join(map(json.dumps, session_lines(turns)))
    return cut(read_one_run("log", log.encode()).trajectory)


def tasks(*turns):
    return [episode.task for episode in session(*turns).episodes]


def test_each_new_request_is_an_episode_and_a_correction_keeps_its_request():
    assert tasks(*WEEK["tuesday"]) == [
        "Fix the bug in the export timezone handling",
        "Fix the bug in the export timezone handling. That's wrong. Keep the stamps in UTC",
        "Write tests for the export module",
        "Rename the package",
        "Add rich as a dependency",
    ]


@pytest.mark.parametrize(
    "turns",
    [
        [("Raise the limit", LOOK, "Which limit do you mean?"), ("The cart's", CHANGE, "Done.")],
        [("Raise the limit", CHANGE, "Done. Commit it?"), ("Yes, go ahead", [commit()], "Done.")],
        [("Raise the limit", LOOK, INTERRUPTED), ("continue", CHANGE, "Done.")],
        [("Raise the limit", CHANGE, "Done."), ("Why was it so low?", [], "It was a guess.")],
        [("Why is the cart slow?", LOOK, "It is capped."), ("Raise the limit", CHANGE, "Done.")],
        [("Raise the limit", CHANGE, "Done."), ("Start the cart", [shell("make cart")], "Up.")],
        [("Hello", [], "Hello."), ("Raise the limit", CHANGE, "Done.")],
    ],
)
def test_an_answer_consent_a_follow_up_and_mere_talk_are_no_new_request(turns):
    assert tasks(*turns) == []


def test_a_change_that_owes_nothing_to_the_question_before_it_is_a_new_request():
    licence = "Add a licence", [write("/repo/LICENCE", "The licence")], "Added."
    assert len(tasks(("Why is the cart slow?", LOOK, "It is capped."), licence)) == 2


def test_an_offer_after_the_work_does_not_swallow_the_next_request():
    turns = (
        ("Raise the limit", CHANGE, "Done. Anything else?"),
        ("Thanks! Commit it", [commit()], "Ok"),
    )
    assert tasks(*turns) == ["Raise the limit", "Commit it"]


def test_without_files_only_an_agent_that_needs_no_answers_has_episodes():
    def conversation(*runs):
        return read_run([message for run in runs for message in run["messages"]], "log").trajectory

    book = logged_run("Book a seat", ("assistant", "book_seat", {"row": 4}, "Booked."))
    cancel = logged_run("Cancel my lunch", ("assistant", "cancel_meal", {}, "Cancelled."))
    greeting = logged_run("I need help with a trip", answer="Please tell me your name.")
    assert len(episodes_of(conversation(book, cancel))) == 2
    assert episodes_of(conversation(greeting, book, cancel)) == []


@pytest.mark.parametrize("folder", ["tau-bench", "tau2-bench"])
def test_no_public_service_conversation_is_cut_even_without_its_task_id(shared_data, folder):
    arrivals = [
        a for a in read_file(shared_data / "trajectories" / folder) if isinstance(a, Arrival)
    ]
    runs = [arrival.trajectory.model_copy(update={"task_id": ""}) for arrival in arrivals]
    assert len(runs) >= 50
    assert [run.id for run in runs if episodes_of(run) or suggestions_for(run)] == []


def test_a_path_from_an_earlier_episode_is_not_invented():
    run = session(fix("cart", "total"), ("Raise the limit", [edit(PATH), edit("/x/y.py")], "Ok"))
    assert run.episodes[1].known == [PATH]
    step = extract_by_rules(runs_in(run)[1]).steps[0]
    assert step.sources[0].kind == "system"


TURNS = [*WEEK["tuesday"], COMMITTING, ("yes", CHANGE, "Which?"), ("Thanks", [], "Welcome.")]


@given(st.lists(st.sampled_from(TURNS), min_size=1, max_size=6))
def test_episodes_hold_every_call_once_with_its_own_result(turns):
    run = session(*turns, COMMITTING)

    def answered(part):
        return [(part.events[call], result.text) for call, result in part.results().items()]

    assert [pair for part in runs_in(run) for pair in answered(part)] == answered(run)
    assert all(part.task and part.tool_calls for part in runs_in(run))


def work(*calls, answer="Done."):
    return "Raise the limit", list(calls), answer


@pytest.mark.parametrize(
    ("turns", "outcome", "reason"),
    [
        ([work(*CHANGE, pytest_run())], "success", "the tests passed (pytest -q)"),
        (
            [work(pytest_run(False), *CHANGE, pytest_run())],
            "success",
            "the tests passed (pytest -q)",
        ),
        (
            [work(*CHANGE, pytest_run(False, "cd a && npm test"))],
            "failure",
            "the tests failed (npm test)",
        ),
        (
            [work(*CHANGE, shell("pytest | tail", "2 failed"))],
            "failure",
            "the tests failed (pytest)",
        ),
        ([work(*CHANGE), COMMITTING], "success", "a commit followed"),
        (
            [work(*CHANGE), ("Perfect, thanks", [], "Ok")],
            "success",
            "the user said “Perfect, thanks”",
        ),
        ([work(*CHANGE, answer=INTERRUPTED)], "failure", "the user interrupted the run"),
        (
            [work(*CHANGE, pytest_run()), ("no, that's wrong", LOOK, "I see.")],
            "failure",
            "the user said “no, that's wrong”; although the tests passed (pytest -q)",
        ),
    ],
)
def test_an_outcome_is_suggested_with_its_evidence(turns, outcome, reason):
    run = session(*turns)
    found = suggestions_for(run)[runs_in(run)[0].id]
    assert (found.outcome, found.reason) == (outcome, reason)


@pytest.mark.parametrize(
    "turns",
    [
        [work(pytest_run(), *CHANGE)],
        [work(*CHANGE, shell("cat pytest.ini", "[pytest]"), shell("echo pytest", "pytest"))],
        [work(*CHANGE, shell("pytest | head -1", "collecting"))],
        [work(*CHANGE, pytest_run(False), commit())],
        [work(*CHANGE), ("Rewrite it all", [*CHANGE, commit()], "Done.")],
        [work(*LOOK), COMMITTING],
        [work(*CHANGE, shell("git commit -m x", "Exit code 1\nThe hook refused"))],
        [work(*CHANGE), ("Thanks, but use 30", CHANGE, "Done.")],
        [work(*CHANGE, answer="Done. Shall I push it?"), ("No, rename the file", CHANGE, "Done.")],
        [work(*LOOK, answer=INTERRUPTED), ("continue", CHANGE, "Done.")],
    ],
)
def test_stale_doubtful_or_conflicting_evidence_suggests_nothing(turns):
    run = session(*turns)
    assert runs_in(run)[0].id not in suggestions_for(run)
