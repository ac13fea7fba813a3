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


# Runs, tool calls, actions written as text, successes, and items that are not understood.
COUNTS = {
    "trajectories/any-agent": (1, 2, 0, 0, 0),
    # Four of the calls are of hosted tools. The file has one more result than calls to answer.
    "trajectories/coding-clis/codex.jsonl": (1, 8, 0, 0, 1),
    "trajectories/coding-clis/gemini.json": (1, 2, 0, 0, 0),
    "trajectories/coding-clis": (4, 12, 0, 0, 1),
    "trajectories/inspect/inspect-dedup.eval": (1, 5, 0, 0, 0),
    "trajectories/inspect": (5, 5, 0, 3, 0),
    "trajectories/langfuse": (1, 3, 0, 0, 0),
    "trajectories/otlp-smolagents": (1, 2, 2, 0, 0),
    "trajectories/sharegpt": (30, 22, 0, 0, 0),
    "trajectories/swe-agent/swe-fc.traj": (1, 11, 0, 0, 0),
    "trajectories/swe-agent": (2, 11, 12, 0, 0),
    "cases/logs/ai-sdk-model-messages.jsonl": (1, 3, 0, 1, 0),
    "cases/logs/ai-sdk-ui-messages.jsonl": (1, 1, 0, 1, 0),
    "cases/logs/camel.jsonl": (1, 1, 0, 1, 0),
    "cases/logs/case.jsonl": (1, 1, 0, 1, 0),
    "cases/logs/cc-agent-progress.jsonl": (1, 2, 0, 0, 0),
    "cases/logs/cc-grow-1.jsonl": (1, 1, 0, 0, 0),
    "cases/logs/cc-grow-2.jsonl": (1, 2, 0, 0, 0),
    "cases/logs/cc-grow-3.jsonl": (1, 3, 0, 0, 0),
    "cases/logs/cc-queued-message.jsonl": (1, 2, 0, 0, 0),
    "cases/logs/cc-rewind.jsonl": (1, 3, 0, 0, 0),
    "cases/logs/cc-stream-json.jsonl": (1, 1, 0, 0, 0),
    "cases/logs/cc-task-list.jsonl": (1, 4, 0, 0, 0),
    "cases/logs/cp1252.jsonl": (1, 1, 0, 1, 0),
    "cases/logs/hermes-tags.jsonl": (1, 1, 0, 1, 0),
    "cases/logs/inspect-sample.json": (1, 1, 0, 1, 0),
    "cases/logs/otel-tool-args.jsonl": (1, 1, 0, 0, 0),
    "cases/logs/pydantic-ai.json": (1, 1, 0, 0, 0),
    "cases/logs/qwen-two-sessions": (2, 2, 0, 0, 0),
    "cases/logs/responses-agents-md.jsonl": (1, 1, 0, 1, 0),
    "cases/logs/reused-id-unanswered.jsonl": (1, 2, 0, 1, 0),
    "cases/logs/swe-demo-task.jsonl": (1, 1, 0, 1, 0),
    "cases/logs/text-actions-shell.jsonl": (1, 0, 2, 1, 0),
}


@pytest.mark.parametrize("name", COUNTS)
def test_each_other_folder_and_each_case_gives_its_counts(shared_data, name):
    items = list(read_file(shared_data / name))
    assert not any(getattr(item, "refused", False) for item in items)
    judged = [item for item in items if hasattr(item, "trajectory")]
    runs = [item.trajectory for item in judged]
    assert COUNTS[name] == (
        len(runs),
        sum(run.tool_calls for run in runs),
        sum(e.kind == "message" and bool(e.tool) for run in runs for e in run.events),
        sum(item.judgement.outcome == "success" for item in judged),
        sum(run.account.lost for run in runs),
    )


def test_the_folders_with_counts_of_their_own_are_understood_whole(logs):
    for folder in {
        name.partition("/")[0] for name in json.loads((logs / "expected.json").read_text())
    }:
        runs = [item.trajectory for item in read_file(logs / folder) if hasattr(item, "trajectory")]
        assert runs and not any(run.account.lost for run in runs), folder


# The id, which banks may hold from before a log was read so well, and how its task begins.
TASKS = {
    "any-agent": ("t-71f65ca8232da786", "Find what year"),
    "inspect/inspect-stream.eval": ("t-7ad5efbc45e13368", "Is the following"),
    "otlp-smolagents": ("t-a528d5f3c7b19eb4", "What are the AI"),
    "swe-agent/swe-fc.traj": ("t-6939010f32b9e6e1", "TimeDelta"),
    "swe-agent/swe-text.traj": ("t-d71bdad7c928d4fd", "Pixel"),
    "../cases/logs/camel.jsonl": ("t-6e935afcc8815026", "Book a room"),
    "../cases/logs/cc-agent-progress.jsonl": ("t-1b3c768638d8345c", "Where is"),
    "../cases/logs/cc-queued-message.jsonl": ("t-88a6f2acbf6e5611", "Rename"),
    "../cases/logs/cc-rewind.jsonl": ("t-105b8b3377cf9908", "Find out"),
    "../cases/logs/otel-tool-args.jsonl": ("t-9a6e4e90824328bb", "Refund"),
    "../cases/logs/responses-agents-md.jsonl": ("t-8fb848f1e66f9856", "Fix the rounding"),
    "../cases/logs/swe-demo-task.jsonl": ("t-ddc56cb427c4001b", "Fix the typo"),
}


@pytest.mark.parametrize("name", TASKS)
def test_the_task_is_the_users_and_the_id_is_kept(logs, name):
    run, (identity, opening) = next(read_file(logs / name)).trajectory, TASKS[name]
    assert (run.id, run.task[: len(opening)]) == (identity, opening)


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
