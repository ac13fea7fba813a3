"""A whole retrieval, beside embedding the query and searching with FAISS.

    python -m benchmarks.retrieval_speed FOLDER [SIZE ...]

The banks are generated in FOLDER and kept. A million units need 20 GB of memory, for the peer and
for the exact search.
"""

import os
import random
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import faiss
import numpy as np

from benchmarks.banks import KINDS, LAP, TEAMS, THINGS, VERBS, bank_of
from legomem_core import RetrievalOptions
from legomem_core.bank.queries.embeddings import Embeddings
from legomem_core.text.plain_verbs import gist

QUERIES, EDITS, COLD_STARTS = 100, 30, 9


def queries():
    """None is in a bank, and none comes twice."""
    pick = random.Random(1).choice
    for day in range(sys.maxsize):
        what = f"{pick(VERBS).lower()} our {pick(KINDS)} {pick(TEAMS)} {pick(THINGS)}"
        yield f"Could you {what} by {day % 28 + 1} May?"


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def process(*words):
    """The seconds and the peak megabytes of a new Python process."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen([sys.executable, *words], **quiet).pid, 0)
    assert status == 0, words
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def cold(folders):
    """First, while this process is small: a child's peak counts what it inherits."""
    commands = {}
    for folder in folders:
        retrieve = ["retrieve", next(queries()), "--json"]
        commands[f"cold, {folder.name}"] = ["-m", "legomem_core", "--bank", folder, *retrieve]
    rounds = [[process(*words) for words in commands.values()] for _ in range(COLD_STARTS)]
    medians = np.median(rounds, axis=0)
    demo, smallest = medians[:2, 0]
    for name, (spent, megabytes) in zip(commands, medians, strict=True):
        ratios = f"{spent / demo:.2f}× the demo, {spent / smallest:.2f}× {folders[1].name}"
        print(f"{name}: {spent:.2f} s, {ratios}, {megabytes:.0f} MB", flush=True)


def warm(bank):
    heads, embedder, asked = list(bank.store.heads().values()), bank.search.embedder, queries()
    flat = faiss.IndexFlatIP(len(embedder.embed(["its length"])[0]))
    for start in range(0, len(heads), LAP):
        texts = [gist(head.task) for head in heads[start : start + LAP]]
        flat.add(Embeddings(bank.store, embedder).stored(texts))

    def peer(query):
        flat.search(embedder.embed([query]), 5)

    def after_edit(number):
        head = bank.store.head(f"u-{number}")
        bank.edit(head.unit.model_copy(update={"task": next(asked)}), base=head.id)
        return seconds(bank.retrieve, next(asked))

    variants = ("vanilla", "dynamic", "query-rewrite")
    for variant in variants:
        bank.retrieve(next(asked), variant)
    laps = [
        (seconds(peer, query), seconds(bank.retrieve, query))
        for _, query in zip(range(QUERIES), asked, strict=False)
    ]
    theirs, ours = np.median(laps, axis=0)
    print(f"  warm: {ours * 1e3:.1f} ms, {ours / theirs:.2f}× the peer's {theirs * 1e3:.1f} ms")
    for variant in variants[1:]:
        spent = median(seconds(bank.retrieve, next(asked), variant) for _ in range(EDITS))
        print(f"  {variant}, which searches more than once: {spent / theirs:.2f}× the peer")
    flat.reset()
    print(f"  recall at 5: {recall(bank, heads, asked):.3f}")
    try:
        edited = median(map(after_edit, range(EDITS)))
    finally:
        bank.curation.save([h.unit for h in heads if int(h.unit_id[2:]) < EDITS], "revert")
    print(f"  after an edit: {edited * 1e3:.1f} ms, {edited / ours:.2f}× a warm one")


def recall(bank, heads, asked):
    """Against a snapshot of the bank, which is searched by scoring every unit."""
    exact, plain, found = bank.search.at(heads), RetrievalOptions(diversity=0), []
    for _, query in zip(range(QUERIES), asked, strict=False):
        right = exact.retrieve(query, options=plain).orchestrator
        hits = bank.retrieve(query, options=plain).orchestrator
        found.append(sum(hit.score >= right[-1].score - 1e-4 for hit in hits) / len(right))
    return np.mean(found)


def main(folder, *sizes):
    sizes = sizes or ("1000", "10000", "100000")
    subprocess.run([sys.executable, "-m", "benchmarks.banks", folder, *sizes], check=True)
    cold([Path(folder, name) for name in ("demo", *(f"units-{size}" for size in sizes))])
    for size in map(int, sizes):
        print(f"{size:,} units")
        warm(bank_of(Path(folder), size))


if __name__ == "__main__":
    main(*sys.argv[1:])
