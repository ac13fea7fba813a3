"""Each message, item or span is read, passed over for a reason, or told as not understood."""

import copy
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from legomem_core.checks.unit_checks import check_unit
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.records.trajectory import Trajectory
from tests.ingest.damage import damaged
from tests.ingest.logs import call, calling, lines, only, read, refusal, result
from tests.ingest.producers import ALL_SHAPES, PRODUCERS
from tests.ingest.shapes import ANSWER, Story, claude_code, plain, responses

every_shape = pytest.mark.parametrize("shape", ALL_SHAPES, ids=lambda shape: shape.__name__)
ASKED = {"role": "user", "content": "Water the pots"}
DONE = {"role": "assistant", "content": "Done."}


def fields_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        if isinstance(value, dict):
            yield value, key
        if isinstance(value[key], dict | list):
            yield from fields_in(value[key])


def procedure(run):
    """The task, each call with its result, and the answer."""
    results = run.results()
    calls = [(i, e) for i, e in enumerate(run.events) if e.tool and e.kind != "result"]
    steps = [
        (e.tool, json.dumps(e.arguments), results[i].text if i in results else "") for i, e in calls
    ]
    return run.task, steps, [e.text for e in run.events if e.kind == "answer"]


def holds_the_story(run):
    """A tool's arguments and result may have any fields, so only their values are looked for."""
    task, steps, answer = procedure(run)
    pots = [
        pot
        for tool, arguments, got in steps
        for pot in "ab"
        if tool in ("water_pot", "click") and f'"{pot}' in arguments and f"{pot} is wet" in got
    ]
    return Story.task in task and sorted(pots) == ["a", "b"] and ANSWER in "".join(answer)


def changed(shape, place, change):
    values = copy.deepcopy(shape(Story()))
    holder, key = list(fields_in(values))[place]
    change(holder, key)
    return key, lines(*values)


def assert_same_or_told(key, data):
    runs, problems = read(data)
    told = any(not problem.unjudged for problem in problems)
    assert told or (len(runs) == 1 and holds_the_story(runs[0].trajectory)), key


@every_shape
def test_a_field_that_is_renamed_or_nested_changes_nothing_or_is_told(shape):
    for place in range(len(list(fields_in(shape(Story()))))):
        assert_same_or_told(*changed(shape, place, lambda o, k: o.update(other=o.pop(k))))
        assert_same_or_told(*changed(shape, place, lambda o, k: o.update({k: {"inner": o[k]}})))


@settings(max_examples=200)
@given(st.sampled_from(ALL_SHAPES), st.data())
def test_the_same_holds_for_any_new_name_or_holder(shape, data):
    place = data.draw(st.integers(0, len(list(fields_in(shape(Story())))) - 1))
    spell = data.draw(st.sampled_from([str.upper, str.title, "{}_v2".format, "x-{}".format]))
    moves = [
        lambda holder, key: holder.update({spell(key): holder.pop(key)}),
        lambda holder, key: holder.update({spell("details"): {key: holder.pop(key)}}),
    ]
    assert_same_or_told(*changed(shape, place, data.draw(st.sampled_from(moves))))


ITEMS = {"anthropic": 4, "responses": 7, "autogen": 5, "claude_code": 5, "atif": 4, "genai": 2}
ITEMS |= {"magentic_one": 7, "openinference": 4, "otlp": 4, "pydantic_ai": 4, "ai_sdk": 3}
ITEMS |= {"sharegpt": 5, "mini_swe_agent": 7, "codex": 9, "gemini_cli": 5, "claude_stream": 7}
ITEMS |= {"langfuse": 5, "any_agent": 4}


@every_shape
def test_every_item_of_a_good_log_is_counted_once_and_understood(shape):
    (judged,), problems = read(lines(*shape(Story())))
    account = judged.trajectory.account
    assert holds_the_story(judged.trajectory) and all(problem.unjudged for problem in problems)
    assert account.read + sum(account.passed_over.values()) == ITEMS.get(shape.__name__, 6)


@pytest.mark.parametrize("shape", PRODUCERS, ids=lambda shape: shape.__name__)
def test_a_damaged_log_of_any_producer_is_refused_or_can_be_stored(shape):
    chance = random.Random(shape.__name__)
    for _ in range(60):
        runs, problems = read(damaged(shape(Story()), chance))
        assert runs or problems
        for run in (judged.trajectory for judged in runs):
            assert Trajectory.model_validate_json(run.model_dump_json()) == run


UNKNOWN = {
    "an item of the type 'hologram'": {"type": "hologram", "id": "h"},
    "an item of the type 'CodeExecutionEvent'": {"type": "CodeExecutionEvent", "source": "coder"},
    "a message with the role 'judge'": {"role": "judge", "content": "Fine"},
    "a part of the type 'scent'": {"role": "assistant", "content": [{"type": "scent"}]},
    "the field 'uses' of a message": {**DONE, "uses": [{"tool": "dig", "params": {}}]},
    "a call written as text": {"role": "assistant", "content": '[TOOL_CALLS]dig{"depth": 2}'},
    "a call without a name": calling({"id": "1", "function": {}}),
    "a result of no call": result("9", "Dug"),
}


@pytest.mark.parametrize("what", UNKNOWN)
def test_what_is_not_understood_is_told_and_flags_the_unit(what):
    messages = [ASKED, calling(call("a", "water")), result("a", "Wet"), UNKNOWN[what], DONE]
    (judged,), (note,) = read(lines({"messages": messages, "success": True}))
    run = judged.trajectory
    assert (run.account.read, run.account.not_understood, run.tool_calls) == (4, {what: 1}, 1)
    assert what in note.message and not note.refused
    (flag,) = check_unit(extract_by_rules(run), [run])
    assert flag.kind == "not-understood" and what in flag.message


def test_times_and_token_counts_are_no_loss():
    usage = {"created": "2026-01-01 10:00", "raw": {"tokens": [1, 2]}}
    messages = [ASKED | usage, {"role": "assistant", "tool_calls": [call("a", "water")], **usage}]
    assert only({"messages": messages}).trajectory.account.not_understood == {}


def test_a_run_of_which_nothing_was_understood_is_refused():
    said = {"role": "assistant", "words": "All wet"}
    assert "the field 'words'" in refusal(lines({"task": "Water", "messages": [ASKED, said]}))
    empty = {"task": "Water", "messages": [{"role": "user", "content": None}]}
    assert "all empty" in refusal(lines(empty))


def test_an_unknown_item_among_bare_ones_belongs_to_their_run_and_not_to_its_id():
    items = responses(Story())[0]["input"]
    (clean,), _ = read(lines(*items))
    for write in (lambda values: lines(*values), lambda values: json.dumps(values).encode()):
        (judged,), problems = read(write([*items[:2], {"type": "hologram"}, *items[2:]]))
        assert (judged.trajectory.id, judged.trajectory.account.lost) == (clean.trajectory.id, 1)
        assert not any(problem.refused for problem in problems)


def test_a_broken_line_of_a_session_counts_in_its_run():
    rows = lines(*claude_code(Story())).splitlines()
    (judged,), _ = read(b"\n".join([*rows[:3], rows[3][:40], *rows[4:]]))
    assert judged.trajectory.account.not_understood == {"a broken line": 1}


def test_runs_whose_text_is_under_another_spelling_keep_their_own_ids():
    def respelt(story):
        messages = plain(story)[0]["messages"]
        return {"messages": [{"role": m["role"], "Content": m["content"]} for m in messages[:2]]}

    assert only(respelt(Story())).trajectory.id != only(respelt(Story(task="Dig"))).trajectory.id
