"""What holds whatever the format."""

import copy
import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core import Bank
from legomem_core.checks.unit_checks import check_unit
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.retrieve.baselines import awm, synapse
from legomem_core.retrieve.prompts.budget import block
from legomem_core.retrieve.prompts.render import (
    DETAILS,
    SUBTASKS_HEADER,
    TASKS_HEADER,
    render_subtask,
    render_unit,
)
from tests.extract.runs import steps_of
from tests.ingest.logs import lines, read, zipped
from tests.ingest.shapes import ANSWER, SHAPES, WHOLE, Story, tau2_bench
from tests.samples import unit, write_log

every_shape = pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.__name__)


def taught(data, name="log.jsonl"):
    runs, problems = read(data, name)
    assert [problem for problem in problems if problem.refused] == []
    return [run.trajectory.model_copy(update={"source": ""}) for run in runs]


def run_in(shape, **story):
    (run,) = taught(lines(*shape(Story(**story))))
    return run


def observed(made):
    calls = [step for step in steps_of(made) if step.tool]
    return {next(iter(step.arguments.values())): step.observation for step in calls}


@every_shape
def test_parallel_calls_get_their_results_and_make_a_sound_unit(shape):
    run = run_in(shape)
    made = extract_by_rules(run)
    assert (made.task, made.answer) == (Story.task, ANSWER)
    assert observed(made) == {"a": "a is wet", "b": "b is wet"}
    assert [flag for flag in check_unit(made, [run]) if flag.kind != "personal-data"] == []


@every_shape
def test_every_spelling_reads_as_the_clean_file(shape):
    values = shape(Story())
    text = "".join(json.dumps(value, ensure_ascii=False) + "\n\n" for value in values)
    spellings = [
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        gzip.compress(text.encode("utf-16")),
        json.dumps(values, indent=2, sort_keys=True).encode(),
        zipped({"a/log.json.gz": gzip.compress(text.encode()), "README": "Logs", ".DS": "{"}),
        lines(*shape(Story(as_parts=True))),
    ]
    for data in spellings:
        assert taught(data, "log.json") == taught(lines(*values))


@pytest.mark.parametrize("shape", [*WHOLE, tau2_bench], ids=lambda shape: shape.__name__)
def test_an_outcome_in_the_log_is_read_and_is_no_part_of_the_id(shape):
    told = {"True": "success", 1: "success", "passed": "success", 0: "failure", 0.6: "unknown"}
    for value, outcome in told.items():
        (run,) = shape(Story())
        run.get("simulations", [run])[0]["reward"] = value
        (judged,), _ = read(lines(run))
        assert (judged.judgement.outcome, judged.trajectory.id) == (outcome, run_in(shape).id)


@every_shape
def test_a_cut_line_is_named_and_a_missing_outcome_is_unknown(shape):
    rows = [lines(*shape(Story(task="Water" + " it" * n))).splitlines() for n in range(5)]
    cut = sum(map(len, rows[:2]))
    flat = [row for run in rows for row in run]
    flat[cut : cut + len(rows[2])] = [flat[cut][:60]]
    runs, problems = read(b"\n".join(flat))
    assert [run.judgement.outcome for run in runs] == ["unknown"] * 4
    assert [problem.where for problem in problems if problem.refused] == [f"line {cut + 1}"]
    assert sum("outcome is unknown" in problem.message for problem in problems) == 4


@every_shape
def test_odd_characters_are_marked_and_a_huge_result_is_shortened(shape):
    run = run_in(shape, wet="a\0b\ud800" + "0123456789" * 500_000)
    assert max(len(event.text) for event in run.events) == 5_000_004
    seen = observed(extract_by_rules(run))["b"]
    assert seen.startswith("a�b�0123") and seen.endswith("more characters]")
    assert "\\u0000" not in run.model_dump_json()


def test_a_task_like_a_formula_stays_text_from_any_log_to_a_table(tmp_path):
    stories = {shape: Story(task="=SUM(A1)" + "+1" * n) for n, shape in enumerate(SHAPES)}
    log = write_log(tmp_path / "all.jsonl", [v for s, story in stories.items() for v in s(story)])
    (tmp_path / "o.json").write_text(json.dumps({story.id: True for story in stories.values()}))
    bank = Bank.open(tmp_path / "bank")
    assert bank.import_logs(log, outcomes=tmp_path / "o.json").problems == []
    bank.extract()
    assert {made.task for made in bank.units()} == {story.task for story in stories.values()}
    bank.export(tmp_path / "units.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "units.csv").read_text("utf-8-sig"))))
    assert {row["task"][:5] for row in rows} == {"'=SUM"}


PAST = unit("u-1", "Archive the invoices", reflections="Invoices go by year.")
MEMORIES = [
    block(TASKS_HEADER, [render_unit(PAST, DETAILS[0], True)]),
    block(SUBTASKS_HEADER, [render_subtask(PAST.subtasks[0], DETAILS[0], True)]),
    block(synapse.HEADER, ["Past task: Archive the invoices\nuser: book room"]),
    block(awm.HEADER, ["Workflow from 2 tasks such as: Archive the invoices\nfiles: book room"]),
]


@every_shape
@pytest.mark.parametrize("memory", MEMORIES, ids=["tasks", "subtasks", "synapse", "awm"])
def test_memory_in_a_prompt_is_marked_and_never_extracted_again(shape, memory):
    prompts = {"system": f"Be brief.\n\n{memory}", "task": f"{memory}\n\n{Story.task}"}
    for place, text in prompts.items():
        run = run_in(shape, **{place: text})
        assert [event.text for event in run.events if event.kind == "memory"] == [memory]
        made = extract_by_rules(run)
        assert made.task == Story.task
        assert "invoices" not in made.to_json() and "book room" not in made.to_json()


@every_shape
@pytest.mark.parametrize("quoted", [str, lambda text: json.dumps({"prompt": text})])
def test_a_call_that_fetched_memory_is_no_step(shape, quoted):
    made = extract_by_rules(run_in(shape, wet=quoted(MEMORIES[0])))
    assert observed(made) == {"a": "a is wet"} and "invoices" not in made.to_json()


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


ODD = [None, 7, 1.5, True, "", "tool", "[{}]", [], [None], [[], []], {}, {"type": []}, [{"a": 1}]]


@every_shape
@given(data=st.data())
def test_any_value_in_any_place_is_read_or_refused(shape, data):
    values = copy.deepcopy(shape(Story()))
    holder, key = data.draw(st.sampled_from(list(places(values))))
    holder[key] = data.draw(st.sampled_from(ODD))
    runs, problems = read(lines(*values))
    assert runs or problems
    for run in runs:
        assert extract_by_rules(run.trajectory).plan


def test_ids_never_change():
    assert {shape.__name__: run_in(shape).id for shape in SHAPES} == IDS


IDS = {
    "plain": "t-2c779f4d86e4177b",
    "tau_bench": "t-2c779f4d86e4177b",
    "anthropic": "t-3d950fbcd910f23b",
    "responses": "t-150770fcbb88b3ef",
    "langchain": "t-541e25c3e6ff7eea",
    "autogen": "t-c3e01ad2611b77cd",
    "atif": "t-138244c21dcf1bca",
    "magentic_one": "t-20a06406500ebd5f",
    "tau2_bench": "t-e8fff322fb0cf4a5",
    "claude_code": "t-ea4962d688a104f8",
    "genai": "t-5a9024524c9de8b1",
    "openinference": "t-e6212c5ee8a85375",
    "otlp": "t-e6212c5ee8a85375",
}
