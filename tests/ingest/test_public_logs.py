"""Logs that other people's agents made."""

import json

import pytest

from legomem_core.bank.intake.importing import import_paths
from legomem_core.checks.unit_checks import check_unit
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.ingest.read import read_file
from tests.ingest.logs import lines, read
from tests.ingest.shapes import as_otlp


@pytest.fixture
def logs(shared_data):
    return shared_data / "trajectories"


def test_the_counts_equal_those_made_without_the_product(logs):
    for name, expected in json.loads((logs / "expected.json").read_text()).items():
        report = import_paths(None, [logs / name])
        counts = [report.outcomes[outcome] for outcome in ("success", "failure", "unknown")]
        assert counts == [expected[key] for key in ("successes", "failures", "unknown")], name
        assert (report.tool_calls, report.refused) == (expected["tool_calls"] or 0, []), name
        roles = {role for found in report.formats.values() for role in found.roles}
        assert roles >= set(expected["agent_names"]) - {"Agent", "Agent workflow"}, name
    assert import_paths(None, [logs / "atif-harbor"]).outcomes.total() == 4


# A subtask's position, role and a part of its text; a call in it and a part of that call's result.
LESSONS = {
    "anthropic-messages/multiple_parallel_tool_calls.json": (
        0, "assistant", "youngest", '"Charlie"', "charlie is"),
    "atif-harbor/linear-history/trajectory.json": (
        0, "terminus-2", "hello.txt", "printf", "> hello.txt"),
    "atif-nemo/exmp05_atif.json": (0, "gemini_assistant", "Tokyo", "Asia/Tokyo", "15:30"),
    "claude-code/5c0375b4-57a5-4f26-b12d-d022ee4e51b7.jsonl": (
        0, "general-purpose", "Examine the package.json", "Glob(", "todo-app/package.json"),
    "langgraph-supervisor/882f9e00.json": (1, "math_agent", "GDP", "multiply(", "7.87"),
    "magentic-one/23.json": (1, "WebSurfer", "using DHL", "click(", "Calculate Shipping Rates"),
    "otel-strands/adk_live_spans.json": (0, "math_agent", "15 multiplied", "15 * 37", "555"),
    "otel-strands/claude_live_spans.json": (2, "math-specialist", "89 minus 72", "89 - 72", "17"),
    "otel-strands/openai_agents_genai_live_spans.json": (
        0, "research_specialist", "price of AMZN", "lookup_stock_price", "240.98"),
    "otel-strands/openai_agents_openinference_adot_spans.json": (
        0, "math_specialist", "42 * 7", "multiply_numbers", "294"),
    "otel-strands/openai_agents_openinference_live_spans.json": (
        0, "math_specialist", "42 multiplied by 17", '{"a":714,"b":3}', "238"),
    "tau2-bench/toolorchestra_airline_gpt-5_1trial.json": (
        0, "assistant", "reservation details", "DQST39", '"origin":"ORD"'),
}  # fmt: skip


@pytest.mark.parametrize("name", LESSONS)
def test_a_run_of_each_format_teaches_its_role_its_calls(logs, name):
    position, role, text, action, result = LESSONS[name]
    run = next(read_file(logs / name)).trajectory
    unit = extract_by_rules(run)
    subtask = unit.subtasks[position]
    assert subtask.agent == role and text in subtask.description
    assert result in next(step.observation for step in subtask.steps if action in step.action)
    flags = [flag for flag in check_unit(unit, [run]) if flag.kind != "personal-data"]
    # The web surfer did make up a postcode.
    assert [flag.quotes for flag in flags] == [["06101"]] * (name == "magentic-one/23.json")


def test_each_of_magentic_ones_delegations_is_read(logs):
    for name, expected in json.loads((logs / "expected.json").read_text()).items():
        if wanted := expected.get("delegations"):
            (judged,), _ = read((logs / name).read_bytes())
            given = [event.to for event in judged.trajectory.events if event.kind == "delegation"]
            assert {role: given.count(role) for role in given} == wanted
            assert {s.agent for s in extract_by_rules(judged.trajectory).subtasks} == set(wanted)


def test_spans_read_the_same_flat_and_as_otlp(logs):
    for path in (logs / "otel-strands").glob("*.json"):
        spans = json.loads(path.read_text())
        (flat,), _ = read(lines(*spans))
        (nested,), _ = read(lines(as_otlp(spans)))
        assert flat.trajectory == nested.trajectory
