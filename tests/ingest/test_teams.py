"""Hand-offs and sub-agents, as each framework records them."""

import json

from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.ingest.files.sources import Source, log_files
from legomem_core.ingest.read import read_sources
from tests.ingest.logs import call, calling, lines, only, read, refusal, result, trajectory_of
from tests.ingest.shapes import atif_document, claude_lines, span


def shares(run):
    return [
        (subtask.agent, subtask.description, [step.tool or step.kind for step in subtask.steps])
        for subtask in extract_by_rules(run).subtasks
    ]


def runs_in(sources):
    items = list(read_sources(sources))
    assert not [item for item in items if getattr(item, "refused", False)]
    return [item.trajectory for item in items if hasattr(item, "trajectory")]


def joined(**files):
    (run,) = runs_in(Source.of(f"{name}.json", lines(*values)) for name, values in files.items())
    return run


def test_a_hand_off_is_a_delegation_and_the_way_back_is_none():
    run = trajectory_of(
        calling(call("1", "transfer_to_gardener", task="Water the fern"), name="lead"),
        result("1", "Transferred"),
        calling(call("2", "water"), name="gardener"),
        result("2", "Wet."),
        {"role": "assistant", "name": "gardener", "content": "The fern has water."},
        calling(call("3", "transfer_back_to_lead"), name="gardener"),
        result("3", "Transferred"),
        {"role": "assistant", "name": "lead", "content": "Done."},
    )
    assert shares(run) == [("gardener", "Water the fern", ["water"])]
    assert extract_by_rules(run).subtasks[0].observations == "The fern has water."


def test_the_agents_sdk_names_the_next_agent_only_in_the_result_of_the_hand_off():
    items = [
        {"role": "user", "content": "Water the fern"},
        {"type": "function_call", "call_id": "1", "name": "transfer_to_head_gardener"},
        {
            "type": "function_call_output",
            "call_id": "1",
            "output": '{"assistant": "Head Gardener"}',
        },
        {"type": "web_search_call", "id": "2", "action": {"query": "ferns"}, "status": "completed"},
    ]
    ((agent, _, tools),) = shares(only(items).trajectory)
    assert (agent, tools) == ("Head Gardener", ["web_search"])


def test_a_transfer_of_money_is_no_hand_off():
    run = trajectory_of(calling(call("1", "transfer_to_savings")), result("1", "Moved."))
    assert shares(run)[0][2] == ["transfer_to_savings"]


def uses(call_id, tool, **arguments):
    use = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
    answer = {"type": "tool_result", "tool_use_id": call_id, "content": f"{tool} is done"}
    return [{"role": "assistant", "content": [use]}, {"role": "user", "content": [answer]}]


def asks(text):
    return {"role": "user", "content": text}


def test_claude_codes_sub_agents_are_found_in_the_file_or_in_their_own():
    command = "<command-name>/fix</command-name>\n<command-args>Mend the parser</command-args>"
    main = [
        asks(command),
        *uses("1", "TodoWrite", todos=[]),
        *uses("2", "Agent", subagent_type="Explore", prompt="Find the parser"),
        *uses("4", "Edit", file_path="/src/parser.py"),
    ]
    main = claude_lines("s", "m", main)
    side = claude_lines("s", "x", [asks("Find the parser"), *uses("3", "Grep")], isSidechain=True)
    beside = [{"type": "summary", "leafUuid": "m1"}, {"type": "file-history-snapshot"}]
    run = joined(agent=side, meta=[{"agentType": "Explore"}], session=[*beside, *main])
    assert run.events == joined(session=[*main[:4], *side, *main[4:]]).events
    assert shares(run) == [
        ("Explore", "Find the parser", ["Grep"]),
        ("assistant", "Edit parser.py, for the request “Mend the parser”", ["Edit"]),
    ]
    assert shares(joined(session=main))[0] == ("Explore", "Find the parser", ["tell"])


def test_a_session_that_is_named_alone_brings_its_folder_of_sub_agents(tmp_path):
    main = claude_lines("s", "m", [asks("Mend it"), *uses("1", "Task", prompt="Look")])
    side = claude_lines("s", "x", [asks("Look"), *uses("2", "Grep")], isSidechain=True)
    (tmp_path / "s" / "subagents").mkdir(parents=True)
    (tmp_path / "s" / "subagents" / "agent-x.jsonl").write_bytes(lines(*side))
    (tmp_path / "s.jsonl").write_bytes(lines(*main))
    (run,) = runs_in(log_files([tmp_path / "s.jsonl"]))
    assert shares(run) == [("sub-agent", "Look", ["Grep"])]
    assert runs_in(log_files([tmp_path])) == [run]


def acts(tool, content="ok", **more):
    calls = [{"tool_call_id": "1", "function_name": tool, "arguments": {}}]
    results = [{"content": content, **more}]
    return {"source": "agent", "tool_calls": calls, "observation": {"results": results}}


def told(text, **fields):
    return {"source": "user", "message": text, **fields}


def test_atifs_sub_agents_are_embedded_or_in_files():
    digger = atif_document("digger", told("Dig a hole"), acts("dig"), trajectory_id="d")
    lead = atif_document(
        "lead",
        told("Plant a tree"),
        acts("spawn", subagent_trajectory_ref=[{"trajectory_id": "d"}]),
        acts("spawn", subagent_trajectory_ref=[{"trajectory_path": "planter.json"}]),
        subagent_trajectories=[digger],
    )
    run = joined(planter=[atif_document("planter", told("Set it in"), acts("plant"))], lead=[lead])
    assert shares(run) == [("digger", "Dig a hole", ["dig"]), ("planter", "Set it in", ["plant"])]


def test_a_continuation_is_joined_once_and_a_missing_one_is_named(tmp_path):
    prompt = "Obey.\n\nTask Description:\nPlant a tree\n\nCurrent terminal state:\n$"
    first = atif_document("a", told(prompt), acts("dig"), continued_trajectory_ref="more.json")
    copied = [{**step, "is_copied_context": True} for step in first["steps"]]
    second = atif_document("a", *copied, acts("plant"), continued_trajectory_ref="run.json")
    assert "more.json, which is not there" in read(lines(first))[1][0].message
    (tmp_path / "run.json").write_bytes(lines(first))
    (tmp_path / "more.json").write_bytes(lines(second))
    (run,) = runs_in(log_files([tmp_path / "run.json"]))
    assert run.task == "Plant a tree"
    assert [event.tool for event in run.events if event.kind == "call"] == ["dig", "plant"]


def test_a_reference_is_not_followed_out_of_its_folder(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "other.json").write_bytes(lines(atif_document("a", told("Spy"), acts("spy"))))
    document = atif_document(
        "a", told("Dig"), acts("dig"), continued_trajectory_ref="../other.json"
    )
    (tmp_path / "logs" / "run.json").write_bytes(lines(document))
    assert runs_in(log_files([tmp_path / "logs"]))[0].tool_calls == 1


def test_an_action_written_as_text_is_a_step_and_no_tool_call():
    text = "First this.\n<function=shell>\n<parameter=command>make</parameter>\n</function>"
    step = {"source": "agent", "message": text, "observation": {"results": [{"content": "Built"}]}}
    run = joined(log=[atif_document("a", told("Build it"), step)])
    (made,) = extract_by_rules(run).subtasks[0].steps
    assert run.tool_calls == 0
    assert (made.thought, made.arguments) == ("First this.", {"command": "make"})
    assert made.observation == "Built"


def test_magentic_ones_terminal_runs_the_code_of_the_turn_before():
    turns = [
        ("Orchestrator (-> Coder)", "Write a sum"),
        ("Coder", "Run this script now.\n```python\nprint(1 + 1)\n```"),
        ("Orchestrator (-> ComputerTerminal)", "Run it"),
        ("ComputerTerminal", "The script ran, then exited with Unix exit code: 0\n2"),
    ]
    history = [{"role": role, "content": text} for role, text in turns]
    judged = only({"history": history, "question": "Add up", "is_correct": True})
    assert judged.judgement.outcome == "success"
    assert shares(judged.trajectory) == [
        ("Coder", "Write a sum", ["tell"]),
        ("ComputerTerminal", "Run it", ["run_code"]),
    ]


def test_the_users_own_tools_in_tau2_are_not_the_agents():
    def turn(role, tool):
        made = {"role": role, "tool_calls": [{"id": tool, "name": tool, "requestor": role}]}
        got = {"role": "tool", "id": tool, "content": "no", "requestor": role, "error": True}
        return [made, {"role": "tool", "tool_messages": [got]}]

    messages = [asks("Mend my phone"), *turn("user", "reboot"), *turn("assistant", "get_line")]
    run = only({"simulations": [{"messages": messages, "reward_info": {"reward": 1}}]}).trajectory
    assert [(e.tool, e.error) for e in run.events[1:]] == [("get_line", False), ("get_line", True)]


def agent(name, start, end, parent=None, **more):
    named = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}
    return span("t", name, start, end, parent, **named, **more)


def tool(name, start, end, parent, **arguments):
    told = {"gen_ai.tool.name": name, "gen_ai.tool.call.arguments": json.dumps(arguments)}
    return span("t", name, start, end, parent, gen_ai__operation__name="execute_tool", **told)


TRACE = [
    tool("dig", 3, 4, "digger"),
    agent("digger", 2, 5),  # beside its caller, within the time of the tool that started it
    tool("ask_digger", 1, 6, "lead", request="Dig a hole"),
    tool("plant", 7, 8, "lead") | {"status": {"code": "ERROR", "message": "No tree"}},
    agent("lead", 0, 9, input__value="Plant a tree"),
]


def test_an_agent_that_ran_as_a_tool_gets_its_subtask_from_spans_in_several_files():
    run = joined(one=TRACE[:2], two=TRACE[2:])
    assert shares(run) == [("digger", "Dig a hole", ["dig"])]
    assert "plant failed with “No tree”" in extract_by_rules(run).reflections


def test_spans_as_the_sdk_prints_them_read_as_flat_ones():
    printed = [
        {"name": s["name"], "attributes": s["attributes"], "parent_id": s["parent_span_id"]}
        | {"context": {"trace_id": "0xt", "span_id": f"0x{s['span_id']}"}}
        | {name: f"2026-01-01T00:00:0{s[name]}.000000Z" for name in ("start_time", "end_time")}
        | {"status": {"status_code": "ERROR", "description": "No tree"} if "status" in s else {}}
        for s in TRACE
    ]
    assert joined(log=printed) == joined(log=TRACE)


def test_messages_in_a_spans_events_are_read():
    def event(name, **body):
        return {"name": f"gen_ai.{name}", "attributes": {k: json.dumps(v) for k, v in body.items()}}

    use = {"toolUse": {"toolUseId": "1", "name": "dig", "input": {"depth": 2}}}
    model = span("t", "chat", 0, 1, gen_ai__operation__name="chat")
    model["events"] = [
        event("user.message", content=[{"text": "Dig"}]),
        event("choice", message=[use]),
    ]
    done = span("t", "dig", 2, 3, gen_ai__tool__name="dig")
    done["events"] = [event("choice", message=[{"text": "Dug"}])]
    (step,) = extract_by_rules(joined(log=[model, done])).subtasks[0].steps
    assert (step.action, step.observation) == ('dig({"depth":2})', "Dug")


def test_langchains_wrapping_of_a_tools_input_and_output_is_taken_off():
    said = {"type": "tool", "content": "Dug", "tool_call_id": "1"}
    told = {"input": {"input_str": "{'depth': 2}", "tags": []}, "output": {"output": said}}
    told = {f"traceloop.entity.{key}": json.dumps(value) for key, value in told.items()}
    done = span("t", "dig", 1, 2, "lead", traceloop__span__kind="tool", **told)
    (step,) = extract_by_rules(joined(log=[done, TRACE[-1]])).subtasks[0].steps
    assert (step.action, step.observation) == ('dig({"depth":2})', "Dug")


def test_messages_that_an_exporter_cut_short_are_noted():
    cut = span("t", "chat", 1, 1, "lead", gen_ai__output__messages='[{"role": "assis')
    assert "messages are cut off" in read(lines(*TRACE, cut))[1][0].message


def test_spans_without_content_or_without_a_model_say_so():
    assert "record the content" in refusal(lines(tool("dig", 0, 1, None)))
    assert "no model, tool or agent" in refusal(lines(span("t", "GET /health", 0, 1)))
