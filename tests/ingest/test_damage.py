"""Whatever a file holds, the reader gives a result or a clear error, and soon."""

import json
import random
import time
from contextlib import contextmanager, suppress

import pytest

from legomem_core.bank.queries.task_files import read_tasks
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.ingest import spool
from legomem_core.ingest.files.sources import Source
from legomem_core.ingest.outcomes.outcome_file import read_outcomes
from legomem_core.ingest.outcomes.outcome_matching import RunNames, judgements
from legomem_core.records.errors import LegomemError
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Unit
from tests.ingest.damage import damaged, nested
from tests.ingest.logs import call, calling, lines, only, read, result, trajectory_of
from tests.ingest.shapes import SHAPES, Story, claude_lines, genai, openinference


@contextmanager
def within(seconds):
    start = time.process_time()
    yield
    assert time.process_time() - start < seconds


def kinds_in(spans):
    (run,), _ = read(lines(*spans))
    return [event.kind for event in run.trajectory.events]


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.__name__)
def test_a_damaged_log_is_refused_or_gives_a_unit_that_can_be_stored(shape):
    chance = random.Random(shape.__name__)
    for _ in range(80):
        runs, problems = read(damaged(shape(Story()), chance))
        assert runs or problems
        for run in (judged.trajectory for judged in runs):
            assert Trajectory.model_validate_json(run.model_dump_json()) == run
            made = extract_by_rules(run)
            assert Unit.model_validate_json(made.model_dump_json()) == made


def test_a_damaged_file_of_outcomes_or_tasks_is_read_or_refused():
    chance = random.Random(1)
    outcomes = [{"a": True, "b": {"reward": 0}}, [{"id": "a", "trial": 0, "outcome": 1}, ["b", 1]]]
    for _ in range(200):
        with suppress(LegomemError):
            assert read_outcomes(Source.of("o.json", damaged(outcomes, chance))).rows
        with suppress(LegomemError):
            data = damaged([{"tasks": [{"task": "Nap"}, "Eat"]}], chance)
            assert all(task.encode() for task in read_tasks("t.json", data).tasks)


@pytest.mark.parametrize("parents", [{"a": "a"}, {"a": "last", "last": "a"}, {"first": "first"}])
def test_no_span_is_lost_when_parents_go_round_in_a_circle(parents):
    spans = openinference(Story())
    circled = [{**span, "parent_span_id": parents.get(span["span_id"])} for span in spans]
    assert kinds_in(circled).count("call") == 2 and "user" in kinds_in(circled)


@pytest.mark.parametrize("start", [[10**400, 1], float("nan"), "-" + "9" * 400])
def test_a_time_that_is_none_counts_as_missing(start):
    first, *others = openinference(Story())
    assert kinds_in([*others, {**first, "start_time": start}]) == kinds_in([first, *others])


def test_a_message_of_a_span_that_cannot_be_read_is_told():
    _, problems = read(lines(*genai(Story())).replace(b'\\"tool\\"', b'\\"oracle\\"'))
    assert "a message with the role 'oracle'" in problems[0].message


def test_calls_in_a_users_turn_of_a_session_are_no_calls():
    use = {"type": "tool_use", "id": "a", "name": "nap"}
    asked = {"role": "user", "content": [{"type": "text", "text": "Nap"}, use, use]}
    (run,), _ = read(lines(*claude_lines("s", "n", [asked, {"role": "assistant", "content": "Z"}])))
    assert [event.kind for event in run.trajectory.events] == ["user", "answer"]


def test_a_piece_too_deep_for_the_disk_waits_in_memory(monkeypatch):
    monkeypatch.setattr(spool, "_IN_MEMORY", 0)
    piece = {}
    for _ in range(3000):
        piece = {"a": piece}
    waiting, pile = spool.Spool(), spool.Pile("log", "")
    waiting.keep(pile, piece, 1)
    assert waiting.pieces(pile)[0] is piece
    waiting.close()


def test_a_dotless_i_is_not_the_speaker():
    run = trajectory_of(calling(call("a", "get_word")), task="I want to spell the ı sound")
    assert extract_by_rules(run).subtasks[0].description.endswith("to spell the ı sound")


def test_an_open_quote_does_not_swallow_the_outcomes_after_it():
    with pytest.raises(LegomemError, match="line 2 a quote is not closed"):
        read_outcomes(Source.of("o.csv", b'id,outcome,note\na,passed,"slow\nb,failed,\n'))


def test_a_code_fence_is_no_outcome_and_a_task_has_its_accents_composed():
    table = read_outcomes(Source.of("o.csv", b"```csv\nid,outcome\na,passed\n```\n"))
    assert ([row.id for row in table.rows], table.problems) == (["a"], [])
    assert read_tasks("t.txt", "Tell Zoe\u0308".encode()).tasks == ["Tell Zo\u00eb"]


def many_calls(tool, got):
    return [m for n in range(3000) for m in (calling(call("c", tool(n), n=n)), result("c", got))]


LONG_RUNS = {
    "look-ups": lambda: many_calls(lambda n: f"get_{n}", "Found."),
    "failures": lambda: many_calls(lambda n: "get_pot", "Error: no pot"),
    "headers": lambda: [{"role": "user", "content": "Similar tasks solved before." * 20_000}],
    "tool name": lambda: [calling(call("c", "transfer_" * 20_000))],
    "deep result": lambda: [
        calling(call("c", "get_pot")),
        result("c", nested(800).replace("[]", json.dumps([1] * 60_000))),
    ],
}


@pytest.mark.parametrize("case", LONG_RUNS)
def test_a_long_run_does_not_take_the_square_of_its_length(case):
    run = {"task": "Water the pots", "messages": LONG_RUNS[case]()}
    with within(3):
        assert extract_by_rules(only(run).trajectory).plan


def test_a_long_id_or_a_wide_table_of_outcomes_is_read_soon():
    data = b"id,outcome" + b",note" * 20_000 + b"\n" + b"0" * 100_000 + b"x,1\n" + b"a,1\n" * 5000
    (names := RunNames()).add("a", [], "log", "", "")
    with within(3):
        (judged,), _ = judgements(read_outcomes(Source.of("o.csv", data)), names)
    assert (judged.trajectory, judged.outcome) == ("a", "success")
