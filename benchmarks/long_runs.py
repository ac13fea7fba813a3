"""One long run against one a tenth as long: is the time in proportion?

    python -m benchmarks.long_runs [SHAPE...]

Each step's CPU time on the long run is divided by that on the short one, so 10 is in proportion.
A time is the least of three, each on a fresh bank. The runs are generated.
"""

import gc
import json
import random
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.banks import KINDS, TEAMS, THINGS, VERBS
from legomem_core import Bank
from legomem_core.bank.curation.organising import organise
from legomem_core.bank.review.inspection import Inspection

TASK = "Go through the papers of the office and bring each of them up to date for Ana"
REPEATS = 3


def call(role, number, tool, arguments, result):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    calls = [{"id": f"call-{number}", "type": "function", "function": function}]
    return [
        {"role": "assistant", "name": role, "content": None, "tool_calls": calls},
        {"role": "tool", "tool_call_id": f"call-{number}", "content": result},
    ]


def delegation(number, role, verb, kind, thing):
    subtask, name = f"{verb} the {kind} {thing} doc-{number}.pdf", f"doc-{number}.pdf"
    return [
        *call("orchestrator", f"{number}a", f"transfer_to_{role}", {"task": subtask}, "Handed on."),
        *call(role, number, f"{verb.lower()}_file", {"name": name}, f"{name} is done."),
        {"role": "assistant", "name": role, "content": f"I have dealt with {name}."},
    ]


def to_ten_roles(number, *words):
    return delegation(number, TEAMS[number % len(TEAMS)], *words)


def to_a_role_each(number, *words):
    return delegation(number, f"{TEAMS[number % len(TEAMS)]}_{number}", *words)


def own_tool(number, verb, kind, thing):
    tool = f"{('create', 'get', verb.lower())[number % 3]}_{kind}_{thing}_{number}"
    arguments = {"name": f"doc-{number}.pdf", "after": f"rec-{number - 1:05}"}
    return call("assistant", number, tool, arguments, json.dumps({"id": f"rec-{number:05}"}))


SHAPES = {
    "delegations": (to_ten_roles, 500),
    "roles": (to_a_role_each, 500),
    "tools": (own_tool, 400),
}


def log_of(part, size, seed):
    """Each seed has numbers of its own, so that no cache of the process knows its texts."""
    chance, messages = random.Random(seed), [{"role": "user", "content": TASK}]
    for number in range(1000 * seed, 1000 * seed + size):
        messages += part(number, *map(chance.choice, (VERBS, KINDS, THINGS)))
    messages.append({"role": "assistant", "content": "All are up to date."})
    return json.dumps({"task": TASK, "messages": messages, "success": True})


def retrieve(bank, variant):
    recall = bank.retrieve(TASK, variant)
    assert recall.orchestrator
    return [recall.prompt(role) for role in ["orchestrator", *recall.agents]]


def steps(bank, log):
    """Those without a name are not timed."""
    return [
        ("import", lambda: bank.import_logs(log)),
        ("extract", bank.extract),
        ("check", lambda: Inspection(bank).entries()),
        ("organise", lambda: organise(bank)),
        ("", lambda: (bank.approve(*(unit.id for unit in bank.units())), bank.search.warm())),
        *((v, lambda v=v: retrieve(bank, v)) for v in ("vanilla", "dynamic", "query-rewrite")),
        ("lone agent", lambda: bank.retrieve([{"role": "user", "content": TASK}]).prompt()),
    ]


def seconds(part, size, seeds):
    least = {}
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder) / "run.jsonl"
            log.write_text(log_of(part, size, seed))
            for name, step in steps(Bank.open(Path(folder) / "bank"), log):
                gc.collect()
                started = time.process_time()
                step()
                spent = time.process_time() - started
                least[name] = min(spent, least.get(name, spent))
    del least[""]
    return least


def main():
    for shape in sys.argv[1:] or SHAPES:
        part, size = SHAPES[shape]
        short = seconds(part, size // 10, range(1, 1 + REPEATS))
        long = seconds(part, size, range(1 + REPEATS, 1 + 2 * REPEATS))
        print(f"{size} {shape} against {size // 10}", flush=True)
        for name in short:
            print(f"  {name:14}{long[name] / short[name]:6.1f} times  ({long[name]:.2f} s)")


if __name__ == "__main__":
    main()
