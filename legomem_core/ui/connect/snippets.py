"""Python lines and an MCP configuration that reach one bank, and run as they are."""

import json
import os
import sys
from pathlib import Path

from legomem_core.bank.bank import Bank
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.strings import one_line

_PLACES = ("LEGOMEM_HOME", "LEGOMEM_MODELS", "HF_HOME", "HF_HUB_CACHE")
_LOOKED_AT = 200
_ANY_TASK = "What the user asked for"

_LONE = """\
from legomem_core import Bank

bank = Bank.open({address})
task = {task}
messages = [{{"role": "user", "content": task}}]

# Before each turn, put this text in the system message.
print(bank.retrieve(messages).prompt())

# After the run, hand it back. A success waits for your review.
# bank.record(task, messages, success=True)
"""
_TEAM = """\
from legomem_core import Bank

bank = Bank.open({address})
task = {task}

# Before the run, put each role's text in its prompt.
recall = bank.retrieve(task)
print(recall.prompt({planner}))
for role in recall.agents:
    print(recall.prompt(role))

# After the run, hand it back. A success waits for your review.
# bank.record(task, messages, success=True)
"""


def python_lines(bank: Bank, *, team: bool) -> str:
    texts = {"address": bank.upkeep.address, "task": _example(bank), "planner": ORCHESTRATOR}
    literals = {name: json.dumps(text, ensure_ascii=False) for name, text in texts.items()}
    return (_TEAM if team else _LONE).format(**literals)


def mcp_configuration(bank: Bank) -> str:
    """A client starts the server in a folder and an environment of its own. No key is passed on."""
    env = {name: str(Path(os.environ[name]).absolute()) for name in _PLACES if os.environ.get(name)}
    if os.environ.get("PYTHONPATH"):  # it may be how this package is found
        env["PYTHONPATH"] = str(Path(__file__).parents[3])
    words = ["-m", "legomem_core", "--bank", bank.upkeep.address, "mcp"]
    server = {"command": sys.executable, "args": words} | ({"env": env} if env else {})
    fields = ",\n".join(
        f'    "{n}": {json.dumps(v, ensure_ascii=False)}' for n, v in server.items()
    )
    return f'{{"mcpServers": {{\n  "legomem": {{\n{fields}\n  }}\n}}}}'


def _example(bank: Bank) -> str:
    """A request that finds something: a skill's before a unit's, and none that is in a scope."""
    runs = bank.trajectories.summaries()
    heads, census = bank.lookup.heads(), bank.lookup.census()
    kinds = (census.ids_of(census.having([kind], ["approved"])) for kind in ("skill", "run"))
    found = [head for ids in kinds for head in heads.many(ids[:_LOOKED_AT])]
    for head in sorted(found, key=lambda head: (head.kind != "skill", -len(head.sources))):
        if not head.unit.scope:
            requests = [runs[run].task for run in head.sources if run in runs] or [head.task]
            return one_line(min(requests, key=len), 200)
    return _ANY_TASK
