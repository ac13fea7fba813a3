"""How fast the local model reads and writes on the wheel's server and on the compiled one.

    legomem prepare --compile
    python -m benchmarks.local_model [--compare]

Run it on an idle machine. `--compare` also times both sides of the comparison that Compare opens
on: by the team on the wheel, and by the lone agent on each server.
"""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest.mock import patch

from legomem_core import Bank
from legomem_core.bank.demo import load_demo
from legomem_core.models.local import server as servers
from legomem_core.models.local.model_file import model_file
from legomem_core.models.local.native_build import built_server
from legomem_core.records.runs.chat import Message
from legomem_core.records.runs.run import LONE, NO_MEMORY, TEAM
from legomem_core.study.suites import office_task
from legomem_core.study.trials import Bench, Models, Trial
from legomem_core.ui.compare.compare_state import FIRST_TASK

ROUNDS, CHARACTERS, WRITTEN = 2, 2400, 32
PROSE = (Path(__file__).parents[1] / "LICENSE").read_text()


def speeds(server, round_):
    """Tokens a second. No two prompts open alike, so nothing comes from the cache."""
    text = f"{round_}: {' '.join(PROSE.split())[round_ * CHARACTERS :][:CHARACTERS]}"
    prompt = [Message(role="user", content=f"{text}\nNow tell a story about a dog.")]

    def timed(tokens):
        start = time.perf_counter()
        reply = server.chat.send(prompt, {"max_tokens": tokens, "temperature": 0})
        return reply, time.perf_counter() - start

    first, reading = timed(1)
    second, writing = timed(WRITTEN)
    return first.prompt_tokens / reading, second.completion_tokens / writing


def comparison(bank, agent, program):
    """Seconds for both sides, from a server that has yet to start, and their outcomes."""
    with patch.object(servers, "built_server", lambda: program):
        bench, start = Bench(bank.search, Models.from_settings()), time.perf_counter()
        task = office_task(FIRST_TASK)
        runs = [bench.run(Trial(task, arm, agent=agent)) for arm in (NO_MEMORY, "default")]
        seconds = time.perf_counter() - start
        servers.server_for(model_file()).stop()
    return seconds, [run.outcome for run in runs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compare", action="store_true")
    options = parser.parse_args()
    if not (model_file() and built_server()):
        raise SystemExit("Run `legomem prepare --compile` first.")
    programs = {"wheel": None, "compiled": built_server()}
    started = {name: servers.LocalServer(model_file(), p) for name, p in programs.items()}
    found = {name: [] for name in started}
    for round_ in range(ROUNDS):
        for name, server in started.items():
            found[name].append(speeds(server, round_))
    rates = {name: [median(r) for r in zip(*own, strict=True)] for name, own in found.items()}
    for name, (reads, writes) in rates.items():
        started[name].stop()
        print(
            f"{name}: reads {reads:.1f} tokens a second ({reads / rates['wheel'][0]:.2f}x), "
            f"writes {writes:.1f} ({writes / rates['wheel'][1]:.2f}x)",
            flush=True,
        )
    if options.compare:
        with tempfile.TemporaryDirectory() as folder:
            bank, base = Bank.open(folder), None
            load_demo(bank.store)
            bank.retrieve("Load the embedder")
            for agent, name in ((TEAM, "wheel"), (LONE, "wheel"), (LONE, "compiled")):
                seconds, outcomes = comparison(bank, agent, programs[name])
                base = base or seconds
                print(f"{agent}, {name}: {seconds:.0f} s ({seconds / base:.2f}x)", outcomes)


if __name__ == "__main__":
    main()
