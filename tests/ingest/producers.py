"""The run of `shapes.py`, as coding agents, harnesses and tracing tools write it. Model-written."""

import json

from tests.ingest import shapes
from tests.ingest.shapes import ANSWER, anthropic_messages, function, openai_messages, span


def pydantic_ai(s):
    def sent(kind, *parts):
        return {"kind": kind, "parts": list(parts)}

    def part(kind, content, **fields):
        return {"part_kind": kind, "content": content, **fields}

    used = {"part_kind": "tool-call", "tool_name": "water_pot"}
    messages = [
        sent("request", part("system-prompt", s.system), part("user-prompt", s.said(s.task))),
        sent("response", *({**used, "tool_call_id": p, "args": {"pot": p}} for p in "ab")),
        sent("request", *(part("tool-return", got, tool_call_id=p) for p, got in s.results)),
        sent("response", part("text", ANSWER)),
    ]
    return [{"id": s.id, "messages": messages}]


def ai_sdk(s):
    used = [
        {"type": "tool-water_pot", "toolCallId": pot, "state": "output-available"}
        | {"input": {"pot": pot}, "output": got}
        for pot, got in reversed(s.results)
    ]
    turns = {"system": [s.system], "user": [s.task], "assistant": [*used, ANSWER]}
    messages = [
        {"role": role, "parts": [p if p in used else {"type": "text", "text": p} for p in parts]}
        for role, parts in turns.items()
    ]
    return [{"id": s.id, "messages": messages}]


def sharegpt(s):
    turns = [
        ("human", s.task),
        ("function_call", json.dumps([function(pot) for pot in "ab"])),
        *(("observation", got) for _, got in reversed(s.results)),
        ("gpt", ANSWER),
    ]
    conversations = [{"from": speaker, "value": text} for speaker, text in turns]
    return [{"id": s.id, "system": s.system, "conversations": conversations}]


def inspect_sample(s):
    system, user, _, *results, answer = openai_messages(s)
    calls = [{"id": p, "function": "water_pot", "arguments": {"pot": p}} for p in "ab"]
    messages = [system, user, {"role": "assistant", "content": "", "tool_calls": calls}]
    return [{"id": s.id, "epoch": 1, "target": "hidden", "messages": [*messages, *results, answer]}]


def swe_agent(s):
    history = [
        {"tool_call_ids": [message.pop("tool_call_id")], **message}
        if message["role"] == "tool"
        else message
        for message in openai_messages(s)
    ]
    return [{"instance_id": s.id, "trajectory": [], "history": history}]


def mini_swe_agent(s):
    messages = [*openai_messages(s), {"role": "exit", "content": "Submitted"}]
    return [{"id": s.id, "trajectory_format": "mini-swe-agent-1.1", "messages": messages}]


def rollout(session, *items):
    """Of Codex. An item with a role or a `call_id` is the model's, and any other an event."""
    return [
        {"type": "session_meta", "payload": {"id": session}},
        *(
            {"type": "response_item" if {"role", "call_id"} & {*item} else "event_msg"}
            | {"payload": item}
            for item in items
        ),
    ]


def codex(s):
    (call,) = shapes.responses(s)
    asked, _, *items = call["input"]
    system = {"role": "developer", "content": s.said(s.system)}
    return rollout(s.id, system, asked, *items, *call["output"], {"type": "task_complete"})


def gemini_call(pot, got, tool="water_pot", status="success"):
    response = {"functionResponse": {"id": pot, "name": tool, "response": {"output": got}}}
    return {"id": pot, "name": tool, "args": {"pot": pot}, "result": [response], "status": status}


def gemini_cli(s):
    calls = [gemini_call(*result) for result in reversed(s.results)]
    turns = [
        {"type": "user", "content": f"<session_context>\n{s.system}\n</session_context>"},
        {"type": "user", "content": s.said(s.task)},
        {"type": "gemini", "content": "", "toolCalls": calls},
        {"type": "gemini", "content": ANSWER},
    ]
    numbered = [{"id": f"m{number}", **turn} for number, turn in enumerate(turns)]
    return [{"sessionId": s.id, "projectHash": "p"}, *numbered]


def qwen_code(s):
    def response(pot, got):
        return {"functionResponse": {"id": pot, "name": "water_pot", "response": {"output": got}}}

    calls = [{"functionCall": {"id": p, "name": "water_pot", "args": {"pot": p}}} for p in "ab"]
    turns = [
        ("user", [{"text": f"<system-reminder>\n{s.system}\n</system-reminder>"}]),
        ("user", [{"text": s.task}]),
        ("assistant", calls),
        *(("tool_result", [response(*result)]) for result in s.results),
        ("assistant", [{"text": ANSWER}]),
    ]
    messages = [{"role": kind, "parts": parts} for kind, parts in turns]
    return shapes.claude_lines(s.id, s.id, messages)


def claude_stream(s):
    """With `--replay-user-messages`, so that it has its prompt."""
    reminder = {"role": "user", "content": f"<system-reminder>\n{s.system}\n</system-reminder>"}
    turns = [{"type": m["role"], "message": m} for m in (reminder, *anthropic_messages(s))]
    events = [
        {"type": "system", "subtype": "init"},
        *turns,
        {"type": "result", "subtype": "success"},
    ]
    return [{**event, "session_id": s.id} for event in events]


def langfuse(s):
    def observed(start, kind, name, given, got):
        times = dict.fromkeys(("startTime", "endTime"), f"2026-01-01T00:00:0{start}Z")
        return {
            "id": f"o{start}",
            "type": kind,
            "name": name,
            "input": given,
            "output": got,
        } | times

    system, user, calls, *results, answer = openai_messages(s)
    observations = [
        observed(1, "GENERATION", "chat", [system, user], calls),
        *(
            observed(2 + n, "TOOL", "water_pot", {"pot": pot}, got)
            for n, (pot, got) in enumerate(reversed(s.results))
        ),
        observed(4, "GENERATION", "chat", [system, user, calls, *results], answer),
    ]
    return [{"trace": {"id": s.id}, "observations": observations}]


def any_agent(s):
    def done(start, operation, got, **attributes):
        told = {"gen_ai.operation.name": operation, "gen_ai.output": got, **attributes}
        return span(s.id, f"s{start}", start, start, **told)

    asked = json.dumps(
        [{"role": "system", "content": s.system}, {"role": "user", "content": s.task}]
    )
    calls = json.dumps([{"tool.name": "water_pot", "tool.args": {"pot": pot}} for pot in "ab"])
    tools = [
        done(2 + n, "execute_tool", got, gen_ai__tool__name="water_pot", gen_ai__tool__args=given)
        for n, (pot, got) in enumerate(reversed(s.results))
        for given in [json.dumps({"pot": pot})]
    ]
    first = done(1, "call_llm", calls, gen_ai__input__messages=asked)
    return [{"spans": [first, *tools, done(4, "call_llm", ANSWER)]}]


PRODUCERS = [pydantic_ai, ai_sdk, sharegpt, inspect_sample, swe_agent, mini_swe_agent, codex]
PRODUCERS += [gemini_cli, qwen_code, claude_stream, langfuse, any_agent]
ALL_SHAPES = [*shapes.SHAPES, *PRODUCERS]
