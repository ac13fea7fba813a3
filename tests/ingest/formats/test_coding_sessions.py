"""Claude Code, Qwen Code, Codex and Gemini CLI. The logs are model-written."""

import json

import pytest

from legomem_core.checks.unit_checks import check_unit
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.ingest.identity import messages_id
from legomem_core.ingest.read import read_file
from tests.extract.runs import steps_of
from tests.ingest.logs import exchanges, lines, read, run_of
from tests.ingest.producers import gemini_call, qwen_code, rollout
from tests.ingest.shapes import Story, claude_lines
from tests.ingest.test_teams import asks, joined, uses


def says(text):
    return {"role": "assistant", "content": text}


def tools_of(run):
    return [step.tool for step in steps_of(extract_by_rules(run)) if step.tool]


def marks(run):
    return [(event.kind, event.mark) for event in run.events if event.mark]


def after(parent, chain):
    return [{**chain[0], "parentUuid": parent}, *chain[1:]]


OPENING = claude_lines(
    "s", "m", [asks("Find the leak"), *uses("1", "Read"), says("It is the tap.")]
)


def test_what_the_user_went_back_on_is_no_step_and_no_part_of_the_task():
    wrong = [asks("Remove the whole sink"), *uses("2", "Task", prompt="Unbolt it"), says("Gone.")]
    helper = claude_lines("s", "h", [asks("Unbolt it"), *uses("3", "Bash")], isSidechain=True)
    note = {"sessionId": "s", "type": "system", "uuid": "n", "parentUuid": "m3"}
    right = claude_lines("s", "r", [asks("Change the washer instead"), *uses("4", "Write")])
    run = run_of(
        *OPENING, *after("m3", claude_lines("s", "w", wrong)), *helper, note, *after("n", right)
    )
    assert tools_of(run) == ["Read", "Write"] and "sink" not in run.task and "washer" in run.task
    assert (run.account.passed_over["undone by the user"], run.tool_calls) == (7, 4)


def test_going_back_to_the_start_undoes_the_first_prompt():
    run = run_of(*OPENING, *claude_lines("s", "r", [asks("Paint the wall"), *uses("2", "Edit")]))
    assert (run.task, tools_of(run)) == ("Paint the wall", ["Edit"])


def test_parallel_calls_a_compaction_and_unchained_lines_are_no_rewind():
    (first, first_done), (second, second_done) = uses("2", "Grep"), uses("3", "Glob")
    forked = after("m3", claude_lines("s", "p", [asks("Look further"), first, second, second_done]))
    late = after("p1", claude_lines("s", "q", [first_done]))
    boundary = {"sessionId": "s", "type": "system", "uuid": "b", "logicalParentUuid": "p3"}
    summary = claude_lines("s", "c", [asks("So far: a leak")], isCompactSummary=True)
    rest = claude_lines("s", "d", [asks("Change the washer"), *uses("4", "Write")])
    session = [*OPENING, *forked, *late, boundary, *after("b", summary), *after("c0", rest)]
    for written in (session, [{**line, "parentUuid": None} for line in session]):
        assert [tool for tool, *_ in exchanges(run_of(*written))] == [
            "Read",
            "Grep",
            "Glob",
            "Write",
        ]


def test_an_error_of_the_api_is_never_the_answer():
    error = claude_lines("s", "e", [says("API Error: 529")], isApiErrorMessage=True)
    assert extract_by_rules(run_of(*OPENING, *after("m3", error))).answer == "It is the tap."


def test_a_sub_agent_is_read_from_progress_lines_and_once_if_it_has_a_file():
    inner = [asks("Look under it"), *uses("2", "Grep")]
    main = claude_lines(
        "s", "m", [asks("Find the leak"), *uses("1", "Task", prompt="Look under it")]
    )
    progress = [
        {"sessionId": "s", "type": "progress", "uuid": f"p{n}", "parentToolUseID": "1"}
        | {"data": {"agentId": "x", "message": {"type": message["role"], "message": message}}}
        for n, message in enumerate(inner)
    ]
    session = [*main[:2], *progress, main[2]]
    own = claude_lines("s", "x", inner, isSidechain=True, agentId="x")
    for run in (joined(session=session), joined(session=session, agent=own)):
        calls = [(e.role, e.tool) for e in run.events if e.kind == "call"]
        assert calls == [("assistant", "Task"), ("sub-agent", "Grep")] and not run.account.lost
    assert run.account.passed_over == {"logged twice": 3}


def test_a_request_typed_mid_turn_is_in_the_task_and_a_notice_is_not():
    def queued(uuid, prompt, mode):
        attachment = {"type": "queued_command", "prompt": prompt, "commandMode": mode}
        return {"sessionId": "s", "type": "attachment", "uuid": uuid, "attachment": attachment}

    added = [
        queued("a", "Dry the floor too", "prompt"),
        queued("b", "Job 7 ended", "task-notification"),
    ]
    run = run_of(*OPENING[:3], *added, OPENING[3])
    assert (run.task, marks(run)) == ("Find the leak. Dry the floor too.", [("user", "mid-turn")])


def test_an_interruption_is_marked_and_a_tag_that_the_user_speaks_of_stays():
    typed = "Explain what <system-reminder> means in the log"
    turns = [asks(typed), *uses("1", "Read"), asks("[Request interrupted by user for tool use]")]
    run = run_of(*claude_lines("s", "m", turns))
    assert (run.task, marks(run)) == (typed, [("system", "interrupted")])


@pytest.mark.parametrize("tool", ["TaskCreate", "TaskUpdate", "update_plan", "todo_write"])
def test_keeping_a_list_of_tasks_is_a_call_and_no_step(tool):
    run = run_of(*claude_lines("s", "m", [asks("Mend it"), *uses("1", tool), *uses("2", "Write")]))
    assert (run.tool_calls, tools_of(run)) == (2, ["Write"])


def test_what_lies_beside_the_sessions_of_a_project_is_no_log(tmp_path):
    (outputs := tmp_path / "s" / "tool-results").mkdir(parents=True)
    (outputs / "1.json").write_text('{"rows": []}')
    (tmp_path / "sessions-index.json").write_text('{"version": 1, "entries": [{"sessionId": "s"}]}')
    (tmp_path / "s.jsonl").write_bytes(lines(*OPENING))
    judged, unjudged = read_file(tmp_path)
    assert unjudged.unjudged == judged.trajectory.id


def test_turns_without_any_id_of_a_session_are_one_run():
    bare = [{"type": line["type"], "message": line["message"]} for line in OPENING]
    assert run_of(*bare).events == run_of(*OPENING).events


def streamed(*messages, parent=None):
    return [
        {"type": m["role"], "message": m, "session_id": "s", "parent_tool_use_id": parent}
        for m in messages
    ]


def test_a_stream_without_its_prompt_says_that_it_needs_a_task():
    start = {"type": "system", "subtype": "init", "session_id": "s"}
    asked, answered = streamed(*uses("1", "Agent", prompt="Look", subagent_type="Explore"))
    end = {"type": "result", "session_id": "s", "result": "It is the tap."}
    rest = [asked, *streamed(*uses("2", "Grep"), parent="1"), answered, end]
    (judged,), (note, _) = read(lines(start, *rest))
    run, made = judged.trajectory, extract_by_rules(judged.trajectory)
    assert "needs a task" in note.message and not note.refused
    assert (run.tool_calls, made.answer, made.subtasks[0].agent) == (2, "It is the tap.", "Explore")
    assert check_unit(made, [run])[0].kind == "no-task"
    stated = run_of({**start, "task": "Find the leak"}, *rest)
    assert (stated.id, stated.task) == (run.id, "Find the leak")


def test_qwens_sessions_have_ids_of_their_own_and_their_failures():
    sessions = [qwen_code(Story()), qwen_code(Story(task="Water them all"))]
    sessions[0][3]["message"]["parts"][0]["functionResponse"]["response"] = {"error": "Too far"}
    first, second = (judged.trajectory for judged in read(lines(*sessions[0], *sessions[1]))[0])
    assert first.id != second.id and first.format == "qwen-code"
    assert [got[2:] for got in exchanges(first)] == [("a is wet", False), ("Too far", True)]


def test_qwens_rewind_notices_and_messages_in_pieces():
    def line(uuid, parent, kind, *parts, **fields):
        links = {"sessionId": "q", "uuid": uuid, "parentUuid": parent, "type": kind}
        return links | {"message": {"parts": list(parts)}} | fields

    run = run_of(
        line("1", None, "user", {"text": "Dig\n(hook)"}, systemPayload={"displayText": "Dig"}),
        line("2", "1", "assistant", {"functionCall": {"name": "blast", "args": {}}}),
        line("3", "1", "system", subtype="rewind"),
        line("4", "3", "assistant", {"text": "By hand.", "thought": True}),
        line("4", "3", "assistant", {"functionCall": {"name": "dig", "args": {}}}),
        line("5", "4", "user", {"text": "A job has ended"}, subtype="notification"),
    )
    assert (run.task, tools_of(run), run.account.undone_calls) == ("Dig", ["dig"], 1)


def shell(call_id, output):
    arguments = json.dumps({"cmd": f"make {call_id}"})
    return [
        {
            "type": "function_call",
            "call_id": call_id,
            "name": "exec_command",
            "arguments": arguments,
        },
        {"type": "function_call_output", "call_id": call_id, "output": output},
    ]


def typed(*texts):
    return {"role": "user", "content": [{"type": "input_text", "text": text} for text in texts]}


def test_codexs_context_rollbacks_steering_and_interruptions():
    started, complete = {"type": "task_started"}, {"type": "task_complete"}
    context = typed(
        "# AGENTS.md instructions\n<INSTRUCTIONS>Be brief</INSTRUCTIONS>", "<new>x</new>"
    )
    from_ide = typed("# Context from my IDE setup:\nmain.c\n## My request for Codex:\nBuild it")
    wrong = [started, typed("Delete it all"), *shell("b", "Gone"), complete]
    run = run_of(
        *rollout("c", context, started, from_ide, *shell("a", "Built"), typed("Quickly"), complete),
        *rollout("c", *wrong, {"type": "thread_rolled_back", "num_turns": 1})[1:],
        *rollout("c", {"type": "turn_aborted", "reason": "interrupted"})[1:],
        *rollout("c", typed("<turn_aborted>Stopped</turn_aborted>"))[1:],
    )
    assert (run.task, run.session, run.account.undone_calls) == ("Build it. Quickly.", "c", 1)
    assert [arguments for _, arguments, *_ in exchanges(run)] == [{"cmd": "make a"}]
    assert marks(run) == [("user", "mid-turn"), ("system", "interrupted")]


@pytest.mark.parametrize(
    ("output", "failed"),
    [
        ('{"output": "no rule", "metadata": {"exit_code": 2}}', True),
        ("Exit code: 1\nWall time: 0 seconds\nOutput:\nno rule", True),
        ("Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 2\nOutput:\nno rule", True),
        ("Chunk ID: 1\nProcess exited with code 0\nOutput:\nProcess exited with code 1", False),
    ],
)
def test_codexs_exit_codes(output, failed):
    assert exchanges(run_of(*rollout("c", typed("Build"), *shell("a", output))))[0][3] == failed


def test_an_early_rollout_of_bare_items_has_the_id_of_those_items():
    items = [typed("Build"), *shell("a", "Built")]
    header = {"id": "c", "timestamp": "2025-08-01", "instructions": None}
    run = run_of(header, {"record_type": "state"}, *items)
    assert (run.id, run.format, run.tool_calls) == (messages_id(items), "codex", 1)


def test_what_codex_exec_prints():
    ran = {"type": "command_execution", "command": "make", "aggregated_output": "no rule"}
    items = [{**ran, "exit_code": 2}, {"type": "agent_message", "text": "It has no rule."}]
    run = run_of(
        {"type": "thread.started", "thread_id": "c", "task": "Build"},
        {"type": "item.started", "item": ran},
        *({"type": "item.completed", "item": item} for item in items),
    )
    assert exchanges(run) == [("command_execution", {"command": "make"}, "no rule", True)]
    assert (run.task, run.events[-1].kind) == ("Build", "answer")


def test_geminis_lines_are_replayed():
    header, asked = {"sessionId": "g", "projectHash": "p"}, {"id": "1", "type": "user"}
    asked["content"] = "Read @a\n--- Content from referenced files ---\nLong text"
    ran = gemini_call("a", "Output: no\nExit Code: 1", "run_shell_command")
    kept = [
        asked,
        {"id": "2", "type": "gemini", "content": "", "toolCalls": [ran]},
        {"id": "3", "type": "user", "content": ran["result"]},
    ]
    run = run_of(
        header,
        asked,
        {"id": "2", "type": "gemini", "content": ""},
        *kept[1:],
        {"$set": {"lastUpdated": "now"}},
        {"id": "4", "type": "user", "content": "Delete it all"},
        {"id": "5", "type": "gemini", "content": "", "toolCalls": [gemini_call("b", "Gone")]},
        {"$rewindTo": "4"},
    )
    assert exchanges(run) == [("run_shell_command", {"pot": "a"}, "Output: no\nExit Code: 1", True)]
    assert (run.task, run.account.undone_calls) == ("Read @a", 1)
    assert run.events == run_of({**header, "messages": kept}).events
