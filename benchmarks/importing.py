"""The speed of import and of extraction by rules, each against a peer in the same run, and the
memory of reading.

    python benchmarks/importing.py [LOG_OR_FOLDER...]

Each named log is timed beside a generated one. Times are CPU time; of repeats, the least.
"""

import gc
import json
import resource
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

from banks import requests

from legomem_core import Bank
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.ingest.files.json_values import json_values
from legomem_core.ingest.files.sources import Source, log_files
from legomem_core.ingest.files.unpacking import texts_in
from legomem_core.ingest.read import read_sources
from legomem_core.models.embedding.choose import default_embedder

SIZES = (2000, 20_000)
MEMORY_SIZES = (10_000, 40_000)
EXTRACTED = 100


def generated(count):
    """Plain runs of about 2 KB, with three calls each."""
    for number, (verb, kind, thing, team) in enumerate(requests()[:count]):
        task = f"{verb} the {kind} {thing} for {team}"
        messages = [{"role": "user", "content": task}]
        for tool in (f"search_{thing}s", f"get_{thing}", f"{verb.lower()}_{thing}"):
            function = {"name": tool, "arguments": json.dumps({"team": team, "id": number})}
            rows = [{"id": number + n, "title": f"The {kind} {thing} of {team}"} for n in range(5)]
            messages += [
                {"role": "assistant", "tool_calls": [{"id": tool, "function": function}]},
                {"role": "tool", "tool_call_id": tool, "content": json.dumps({"rows": rows})},
            ]
        messages.append({"role": "assistant", "content": f"The {thing} is dealt with."})
        yield json.dumps({"task": task, "messages": messages, "success": True}) + "\n"


def as_sessions(runs):
    """The same runs with a message on each line, as Claude Code chains them."""
    for number, run in enumerate(runs):
        for turn, message in enumerate(json.loads(run)["messages"]):
            links = {
                "uuid": f"{number}-{turn}",
                "parentUuid": f"{number}-{turn - 1}" if turn else None,
            }
            kind = "assistant" if message["role"] == "assistant" else "user"
            yield (
                json.dumps({"sessionId": number, "type": kind, "message": message, **links}) + "\n"
            )


def peak_of_reading(log):
    count = sum(hasattr(item, "trajectory") for item in read_sources(log_files([log])))
    return count, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def memory(folder):
    """Each file is read by a process of its own. Linux gives its peak in kilobytes."""
    log = folder / "log.jsonl"
    for name, written in {"whole runs": iter, "sessions": as_sessions}.items():
        peaks = []
        for size in MEMORY_SIZES:
            with log.open("w") as file:
                file.writelines(written(islice(cycle(generated(1000)), size)))
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                count, peak = process.submit(peak_of_reading, log).result()
            assert count == size
            peaks.append(f"{size:,} in one file {peak / 1024:.0f} MB")
        print(f"peak memory of reading {name}: {', '.join(peaks)}")


def seconds(*works, repeats=1):
    """The works take turns, so that a change in the machine's load meets them all."""
    least = [float("inf")] * len(works)
    for _ in range(repeats):
        for index, work in enumerate(works):
            gc.collect()
            start = time.process_time()
            work()
            least[index] = min(least[index], time.process_time() - start)
    return least


def parsing(name, files):
    def loads():
        for file in files:
            for piece in file.content.splitlines() if ".jsonl" in file.name else [file.content]:
                json.loads(piece)

    def to_values():
        for file in files:
            for text in texts_in(file, lambda position: None):
                deque(json_values(text.chunks), 0)

    peer, values, runs = seconds(loads, to_values, lambda: deque(read_sources(files), 0), repeats=5)
    size = sum(file.size for file in files) / 2**20
    print(
        f"{name}: {size:.2f} MB; to JSON values {values / peer:.1f}x json.loads, "
        f"to trajectories {runs / peer:.1f}x ({size / runs:.0f} MB/s)"
    )


def extraction(name, files):
    runs = [item.trajectory for item in read_sources(files) if hasattr(item, "trajectory")]
    runs = runs[:EXTRACTED]
    units = [extract_by_rules(run) for run in runs]
    texts = {unit.task for unit in units} | {s.description for u in units for s in u.subtasks}
    rules, peer = seconds(
        lambda: list(map(extract_by_rules, runs)), lambda: default_embedder().embed(list(texts))
    )
    print(
        f"  extraction of {len(runs)} runs: {rules / peer:.3f}x embedding their {len(texts)} texts"
    )


def scaling(folder):
    times = []
    for size in (10, *SIZES):  # the first pays for loading LanceDB
        log, bank = folder / f"{size}.jsonl", Bank.open(folder / f"bank-{size}")
        log.write_text("".join(generated(size)))
        times += seconds(lambda bank=bank, log=log: bank.import_logs(log))
        assert len(bank.store.trajectories.summaries()) == size
    _, small, large = times
    print(
        f"import: {SIZES[0]:,} runs {small:.1f} s, {SIZES[1]:,} runs {large:.1f} s; "
        f"a run costs {large / SIZES[1] / (small / SIZES[0]):.2f}x as much in the larger"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        memory(Path(scratch))
        scaling(Path(scratch))
    default_embedder().embed(["Load the model"])
    logs = {"generated": [Source.of("generated.jsonl", "".join(generated(SIZES[0])).encode())]}
    for path in map(Path, sys.argv[1:]):
        logs[path.name] = [Source.of(f.name, f.content.read_bytes()) for f in log_files([path])]
    for name, files in logs.items():
        parsing(name, files)
        extraction(name, files)
