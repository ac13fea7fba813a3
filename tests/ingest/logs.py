"""Logs as bytes, and what the reader makes of them."""

import io
import json
import zipfile

from legomem_core.ingest.import_problem import Problem
from legomem_core.ingest.read import read_log


def lines(*runs):
    return "".join(json.dumps(run) + "\n" for run in runs).encode()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def read(data, name="runs.jsonl"):
    items = list(read_log(name, data))
    problems = [item for item in items if isinstance(item, Problem)]
    return [item for item in items if not isinstance(item, Problem)], problems


def only(run):
    (judged,), problems = read(lines(run))
    assert not any(problem.refused for problem in problems)
    return judged


def refusal(data):
    runs, (problem,) = read(data)
    assert not runs and problem.refused
    return str(problem)


def call(call_id, tool, **arguments):
    return {"id": call_id, "function": {"name": tool, "arguments": json.dumps(arguments)}}


def calling(*calls, **fields):
    return {"role": "assistant", "content": None, "tool_calls": list(calls), **fields}


def result(call_id, content, **fields):
    return {"role": "tool", "tool_call_id": call_id, "content": content, **fields}


def trajectory_of(*messages, task="Water the plants"):
    return only({"task": task, "messages": list(messages), "success": True}).trajectory


def exchanges(run):
    """Each call or written action: its tool, its arguments, its result, and whether it failed."""
    results = run.results()
    return [
        (event.tool, event.arguments, *((got.text, got.error) if got else (None, False)))
        for position, event in enumerate(run.events)
        if event.tool and event.kind != "result"
        for got in [results.get(position)]
    ]


def run_of(*values):
    """The one run of these lines, all of which are understood."""
    (judged,), problems = read(lines(*values))
    assert not judged.trajectory.account.lost and not any(p.refused for p in problems)
    return judged.trajectory
