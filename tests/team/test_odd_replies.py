"""Whatever a model says, the run ends, and can be stored and read back."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core.records.runs.run import Run
from tests.team.test_loop import SOLUTION, START, run


def calling(value):
    return f'{{"next": {{"tool": "read", "arguments": {{"text": {value}}}}}}}'


def assert_survives_storing(result):
    assert result.ending != "running"
    assert Run.model_validate_json(result.to_json()).events == result.events


@pytest.mark.parametrize("depth", [30, 195, 198, 240, 900, 100_000])
def test_arguments_that_are_nested_too_deeply_are_asked_for_again(depth):
    result, model = run([*START, calling("[" * depth + "]" * depth), *SOLUTION[2:]])
    assert (result.outcome, result.steps) == ("success", 2)
    assert "cannot be used" in model.received[3][-1].content
    assert_survives_storing(result)


@pytest.mark.parametrize("number", ["NaN", "[-Infinity]", "1e999", "9" * 5000], ids=len)
def test_a_number_that_json_cannot_hold_is_asked_for_again(number):
    result, _ = run([*START, calling(number), *SOLUTION[2:]])
    assert (result.outcome, result.steps) == ("success", 2)


TEXTS = st.sampled_from(["", ":", "notes", "notes:", "notes: x", "read", "\ud800", "\0", "İ\n"])
VALUES = st.recursive(TEXTS | st.none() | st.floats() | st.integers(), st.lists, max_leaves=3)
USED = st.lists(TEXTS, max_size=2)
STEPS = st.one_of(
    st.fixed_dictionaries({"agent": st.just("notes") | TEXTS, "subtask": TEXTS, "used": USED}),
    st.fixed_dictionaries({"answer": TEXTS, "done": st.booleans()}),
)
MOVES = st.one_of(
    st.fixed_dictionaries({"tool": TEXTS, "arguments": st.dictionaries(TEXTS, VALUES, max_size=2)}),
    st.fixed_dictionaries({"report": TEXTS, "done": st.booleans()}),
)
FOR_ANY_ROLE = st.builds(
    lambda plan, step, move: "".join(
        map(json.dumps, [{"plan": plan}, {"next": step}, {"next": move}])
    ),
    st.lists(TEXTS, max_size=3),
    STEPS,
    MOVES,
)


@given(st.lists(FOR_ANY_ROLE, min_size=1, max_size=4))
def test_a_model_that_says_odd_things_over_and_over_is_ended_by_the_team(replies):
    result, _ = run(replies * 200)
    assert "no reply left" not in result.error
    assert_survives_storing(result)
