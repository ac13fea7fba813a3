"""Evaluation harnesses, agent frameworks and tracing tools. The logs are model-written."""

import json
import struct
import zlib

import pyarrow as pa
import pytest

from tests.ingest import producers
from tests.ingest.logs import call, calling, exchanges, lines, only, read, result, run_of, zipped
from tests.ingest.shapes import Story, span
from tests.ingest.test_teams import asks


def says(text, **fields):
    return {"role": "assistant", "content": text, **fields}


def chat(*messages, **fields):
    return run_of({"messages": list(messages), **fields})


DUG = [("dig", {"depth": 2}, "Dug", False)]
DIG = '{"name": "dig", "arguments": {"depth": 2}}'
USED = {"toolCallId": "1", "toolName": "dig"}
SPELLINGS = {
    "camel case": [
        {"role": "assistant", "toolCalls": [call("1", "dig", depth=2)]},
        {"role": "tool", "toolCallId": "1", "content": "Dug"},
    ],
    "capitals": [
        {"Role": "assistant", "Tool_Calls": [call("1", "dig", depth=2)]},
        {"Role": "tool", "Tool_Call_Id": "1", "Content": "Dug"},
    ],
    "tags": [
        says(f"<tool_call>\n{DIG}\n</tool_call>"),
        asks("<tool_response>\nDug\n</tool_response>"),
    ],
    "hermes": [
        {"from": "gpt", "value": f"<tool_call>{DIG}</tool_call>"},
        {
            "from": "tool",
            "value": '<tool_response>{"name": "dig", "content": "Dug"}</tool_response>',
        },
    ],
    "llama-factory": [
        {"role": "function_call", "content": DIG},
        {"role": "observation", "content": "Dug"},
    ],
    "react": [says('Action: dig\nAction Input: {"depth": 2}'), asks("Observation: Dug")],
    "ai sdk 4": [says("", toolInvocations=[{**USED, "args": {"depth": 2}, "result": "Dug"}])],
    "ai sdk 5": [
        says([{"type": "tool-call", **USED, "input": {"depth": 2}}]),
        {
            "role": "tool",
            "content": [
                {"type": "tool-result", **USED, "output": {"type": "text", "value": "Dug"}}
            ],
        },
    ],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_call_is_read_however_it_is_written(spelling):
    run = chat(asks("Dig a hole"), *SPELLINGS[spelling])
    assert (run.task, exchanges(run)) == ("Dig a hole", DUG)


FAILURES = {
    "ai sdk": [
        says([{"type": "tool-call", **USED, "input": {}}]),
        {
            "role": "tool",
            "content": [
                {"type": "tool-result", **USED, "output": {"type": "error-text", "value": "Rock"}}
            ],
        },
    ],
    "ai sdk ui": [
        {
            "role": "assistant",
            "parts": [
                {"type": "dynamic-tool", **USED, "state": "output-error", "errorText": "Rock"}
            ],
        }
    ],
    "inspect": [
        calling({"id": "1", "function": "dig"}),
        result("1", "", error={"message": "Rock"}),
    ],
    "pydantic ai": [
        {
            "kind": "response",
            "parts": [{"part_kind": "tool-call", "tool_name": "dig", "args": None}],
        },
        {
            "kind": "request",
            "parts": [{"part_kind": "retry-prompt", "tool_name": "dig", "content": "Rock"}],
        },
    ],
}


@pytest.mark.parametrize("producer", FAILURES)
def test_each_producers_mark_of_a_failed_call_is_read(producer):
    assert exchanges(chat(asks("Dig"), *FAILURES[producer])) == [("dig", {}, "Rock", True)]


def test_a_reused_id_is_answered_for_the_latest_turn_unless_both_are():
    asked = [calling(call("x", "book", room=room)) for room in ("Ash", "Yew")]
    one = chat(asks("Book"), *asked, result("x", "Booked Yew"))
    both = chat(asks("Book"), *asked, result("x", "Booked Ash"), result("x", "Booked Yew"))
    assert [got[2] for got in exchanges(one)] == [None, "Booked Yew"]
    assert [got[2] for got in exchanges(both)] == ["Booked Ash", "Booked Yew"]


def test_a_shell_block_is_a_step_only_where_a_harness_answers_it():
    advice = [asks("Build it"), says("Try this.\n```bash\nmake\n```")]
    acted = chat(*advice, asks("<returncode>2</returncode>"), says("```bash\nmake all\n```"))
    assert [(got[1]["command"], got[3]) for got in exchanges(acted)] == [
        ("make", True),
        ("make all", False),
    ]
    assert exchanges(chat(*advice, asks("Thanks, that worked"))) == []


@pytest.mark.parametrize(
    "opening",
    [
        [
            {**asks("See how a parser was mended, step by step"), "is_demo": True},
            asks("Mend the tap"),
        ],
        [
            asks("# AGENTS.md instructions\n\n<INSTRUCTIONS>\nUse tabs\n</INSTRUCTIONS>"),
            asks("Mend the tap"),
        ],
        [asks("<environment_context>\n<cwd>/home</cwd>\n</environment_context>\nMend the tap")],
        [asks("In /src.\n<pr_description>\nMend the tap\n</pr_description>\nFollow these steps")],
        [asks("Please solve this issue: Mend the tap\n\nYou can execute bash commands now")],
        [asks("Here's the issue text:\nISSUE:\nMend the tap\n\nINSTRUCTIONS:\nWork alone")],
    ],
)
def test_the_task_is_the_users_request_and_never_the_harnesss(opening):
    assert chat(*opening, says("Done.")).task == "Mend the tap"


def test_swe_agents_actions_as_text():
    acted = [
        says("Look.\n```\nopen a.py\n```", thought="Look.", action="open a.py"),
        asks("1: x = 1"),
    ]
    rejected = [
        says("", action="edit 1:1"),
        asks("Your proposed edit has introduced new syntax error(s)"),
    ]
    run = run_of({"trajectory": [], "history": [asks("Mend a.py"), *acted, *rejected]})
    assert [(got[1]["command"], got[3]) for got in exchanges(run)] == [
        ("open a.py", False),
        ("edit 1:1", True),
    ]
    assert run.task == "Mend a.py"


def test_mini_swe_agents_turns_are_the_harnesss_unless_the_user_typed():
    reply = {
        "type": "function_call",
        "call_id": "1",
        "name": "bash",
        "arguments": '{"command": "ls"}',
    }
    run = chat(
        asks("Mend the tap"),
        says("No command"),
        asks("Please always provide exactly one action"),
        says("<run>make</run>", extra={"actions": [{"command": "make"}]}),
        asks("It built"),
        asks("The user added a new task: Add a washer to it"),
        {"object": "response", "output": [reply]},
        {"type": "function_call_output", "call_id": "1", "output": '{"returncode": 1}'},
        trajectory_format="mini-swe-agent-1.1",
    )
    assert [(got[1]["command"], got[3]) for got in exchanges(run)] == [
        ("make", False),
        ("ls", True),
    ]
    assert [e.text for e in run.events if e.kind == "user"] == [
        "Mend the tap",
        "Add a washer to it",
    ]


def sample(*scores, **fields):
    scored = {f"scorer {number}": {"value": value} for number, value in enumerate(scores)}
    return producers.inspect_sample(Story())[0] | {"scores": scored} | fields


@pytest.mark.parametrize(
    ("scores", "outcome"),
    [(["C"], "success"), (["C", 1.0], "success"), (["I"], "failure"), (["N"], "failure")]
    + [(scores, "unknown") for scores in (["P"], ["C", "I"], [{"style": 1}], [])],
)
def test_inspects_scores_are_outcomes(scores, outcome):
    assert only(sample(*scores)).judgement.outcome == outcome


def with_zstandard(name, data):
    """A zip archive of one file, packed as Inspect does it now."""
    packed = b"".join(pa.compress(half, "zstd", asbytes=True) for half in (data[:50], data[50:]))
    archive = bytearray(zipped({name: packed}, method=0))
    for start in (8, archive.rindex(b"PK\x01\x02") + 10):
        struct.pack_into("<H", archive, start, 93)
        struct.pack_into("<III", archive, start + 6, zlib.crc32(data), len(packed), len(data))
    return bytes(archive)


def test_an_inspect_log_reads_the_same_as_json_and_as_eval():
    samples, header = [sample("C"), sample("I", epoch=2)], {"version": 2, "eval": {"task": "pots"}}
    members = {f"samples/1_epoch_{s['epoch']}.json": json.dumps(s) for s in samples}
    members["summaries.json"] = json.dumps(
        [{"id": 1, "epoch": 1, "target": "", "input": [asks("Hi")]}]
    )
    members["reductions.json"] = json.dumps([{"scorer": "match", "samples": []}])
    whole, _ = read(lines({**header, "samples": samples}), "log")
    archived, problems = read(zipped({**members, "header.json": json.dumps(header)}), "log")
    assert [run.trajectory.id for run in archived] == [run.trajectory.id for run in whole]
    assert problems == [] and len({run.trajectory.id for run in whole}) == 2
    assert [run.trajectory.trial for run in whole] == ["1", "2"]
    newer = with_zstandard("samples/1_epoch_1.json", lines(samples[0]))
    assert read(newer)[0][0].trajectory.id == whole[0].trajectory.id


def test_zstandard_is_unpacked_within_the_limits():
    packed = pa.compress(lines(*producers.codex(Story())), "zstd", asbytes=True)
    assert read(packed)[0][0].trajectory.tool_calls == 2
    assert "damaged or cut off" in read(packed[:-9])[1][0].message
    bomb = pa.compress(b" " * 40 * 2**20, "zstd", asbytes=True)
    assert "expands more than" in read(bomb)[1][0].message


def test_langfuses_exports_read_alike_and_a_score_named_success_is_the_outcome():
    (download,) = producers.langfuse(Story())
    trace_id, observations = download["trace"]["id"], download["observations"]
    rows = [
        {"id": o["id"], "trace_id": trace_id, "type": o["type"], "name": o["name"]}
        | {"start_time": o["startTime"].replace("T", " ").removesuffix("Z")}
        | {side: json.dumps(o[side]) for side in ("input", "output")}
        for o in observations
    ]
    page = {"data": [{**o, "traceId": trace_id} for o in observations]}
    for export in ([{"id": trace_id, "observations": observations}], [page], rows):
        assert run_of(*export).events == run_of(download).events
    score = {"id": "s", "trace_id": trace_id, "data_type": "BOOLEAN", "value": 1}
    for name, outcome in {"success": "success", "toxicity": "unknown"}.items():
        assert read(lines(*rows, {**score, "name": name}))[0][0].judgement.outcome == outcome


def test_a_call_without_a_span_is_read_from_the_models_messages():
    (download,) = producers.langfuse(Story())
    first, *_, last = download["observations"]
    first["output"] = {"choices": [{"message": first["output"]}]}
    last["input"] = [*last["input"], {"role": "tool", "content": {"type": "function"}}]
    run = run_of({**download, "observations": [first, last]})
    assert [got[2] for got in exchanges(run)] == ["a is wet", "b is wet"]


def test_smolagents_plans_code_and_managed_agents():
    def step(start, given, reply):
        told = {"input.value": json.dumps({"messages": given}), "output.value": reply}
        return span("t", f"s{start}", start, start, openinference__span__kind="LLM", **told)

    lead, code = [asks("New task:\nPlant a tree")], says('<code>\ndigger(task="Dig")\n</code>')
    managed = (
        "You're a helpful agent named 'digger'.\nYou have been submitted this task by your manager."
    )
    observed = {"role": "tool-response", "content": "Observation:\nA hole"}
    run = run_of(
        step(1, [asks("You are a world expert at analyzing a situation.\nPlant a tree")], "1. Dig"),
        step(2, lead, code["content"]),
        step(3, [asks(f"New task:\n{managed}\n---\nTask:\nDig\n---\nYou're helping")], "A hole"),
        step(4, [*lead, code, observed], "<code>final_answer('Planted')</code>"),
    )
    assert (run.task, run.roles) == ("Plant a tree", ["assistant", "digger"])
    assert [(e.to, e.text) for e in run.events if e.kind == "delegation"] == [("digger", "Dig")]
    assert exchanges(run)[0] == (
        "python_interpreter",
        {"code": 'digger(task="Dig")'},
        "A hole",
        False,
    )
    assert run.events[-1].role == "assistant"
