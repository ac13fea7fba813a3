"""The tools that a log declares are kept with its runs."""

import json

import pytest

from legomem_core.ingest.read import read_file
from legomem_core.records.trajectory import ToolDeclaration, Trajectory
from tests.ingest.logs import only

MESSAGES = [{"role": "user", "content": "Water the fern"}, {"role": "assistant", "content": "Done"}]
SCHEMA = {"type": "object", "properties": {"plant": {"type": "string"}}}
NAMED = {"name": "water", "description": "Waters a plant."}
FLAT = NAMED | {"parameters": SCHEMA}
CHAT = {"type": "function", "function": FLAT}
WATER = ToolDeclaration(**FLAT)


def trajectory(**fields):
    return only({"messages": MESSAGES, "success": True, **fields}).trajectory


@pytest.mark.parametrize(
    "fields",
    [
        {"tools": [CHAT]},
        {"tools": json.dumps([CHAT])},
        {"functions": [FLAT]},
        {"tools": [{"type": "function", **FLAT}, {"type": "web_search"}]},
        {"tools": [NAMED | {"input_schema": SCHEMA}]},
        {"tools": {"tools": [NAMED | {"inputSchema": SCHEMA}]}},
        {"tools": [{"functionDeclarations": [FLAT]}]},
        {"tools": [{"toolSpec": NAMED | {"inputSchema": {"json": SCHEMA}}}]},
        {"tools": [NAMED, FLAT | {"description": "Another wording."}]},
    ],
)
def test_every_shape_gives_the_same_declaration_and_the_same_id(fields):
    assert trajectory(**fields) == trajectory().model_copy(update={"tools": [WATER]})


@pytest.mark.parametrize(
    ("hints", "read_only"),
    [
        ({"readOnlyHint": True, "destructiveHint": True}, True),
        ({"readOnlyHint": False}, False),
        ({"destructiveHint": True}, False),
        ({"destructiveHint": False}, None),
        ({"readOnlyHint": None}, None),
    ],
)
def test_annotations_say_whether_a_tool_only_reads(hints, read_only):
    assert trajectory(tools=[FLAT | {"annotations": hints}]).tools[0].read_only is read_only


def test_a_trajectory_without_tools_is_stored_without_the_field():
    assert "tools" not in json.loads(trajectory().to_json())
    assert Trajectory.model_validate_json(trajectory(tools=[CHAT]).to_json()).tools == [WATER]


def test_a_broken_declaration_costs_only_itself():
    deep = json.loads('{"a":' * 100 + "1" + "}" * 100)
    odd = [None, 3, "water", {"name": []}, {"name": "dig\ud800", "parameters": deep}, CHAT]
    assert trajectory(tools=odd).tools == [ToolDeclaration(name="dig\ufffd"), WATER]


def test_atif_and_tau2_bench_declare_tools_once_for_the_file():
    steps = [{"source": "user", "message": "Water the fern"}]
    atif = {"agent": {"name": "gardener", "tool_definitions": [CHAT]}, "steps": steps}
    signature = {"name": "water", "doc": "Waters a plant.", "params": SCHEMA}
    info = {"environment_info": {"tool_defs": {"water": signature}}}
    tau2 = {"info": info, "simulations": [{"messages": MESSAGES}]}
    assert only(atif).trajectory.tools == only(tau2).trajectory.tools == [WATER]


@pytest.mark.parametrize(
    ("kind", "attributes", "expected"),
    [
        ("LLM", {"gen_ai.tool.definitions": json.dumps([CHAT])}, [WATER]),
        ("LLM", {"llm.tools.0.tool.json_schema": json.dumps(CHAT)}, [WATER]),
        ("LLM", {f"llm.request.functions.0.{k}": v for k, v in FLAT.items()}, [WATER]),
        ("TOOL", {f"tool.{key}": value for key, value in FLAT.items()}, [WATER]),
        ("TOOL", {"tool.name": "water", "tool.parameters": '{"plant": "fern"}'}, []),
    ],
)
def test_spans_declare_tools_and_a_calls_arguments_are_no_schema(kind, attributes, expected):
    def span(name, fields):
        return {"trace_id": "a1", "span_id": name, "name": name, "attributes": fields}

    agent = span("1", {"openinference.span.kind": "AGENT", "input.value": "Water the fern"})
    act = span("2", {"openinference.span.kind": kind, **attributes})
    act["attributes"]["output.value"] = "Done."
    assert only({"spans": [agent, act]}).trajectory.tools == expected


@pytest.mark.parametrize(
    "name",
    [
        "atif-harbor/openhands.hello-world.trajectory.json",
        "otel-strands/adk_live_spans.json",
        "otel-strands/openai_agents_genai_live_spans.json",
        "otel-strands/openai_agents_openinference_live_spans.json",
        "otlp-smolagents/smol-otlp.json",
    ],
)
def test_public_logs_declare_the_tools_that_they_call(shared_data, name):
    run = next(read_file(shared_data / "trajectories" / name)).trajectory
    called = {event.tool for event in run.events if event.kind == "call"}
    assert called and called <= {t.name for t in run.tools if t.description and t.parameters}
