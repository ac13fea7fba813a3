"""A whole retrieval, beside embedding the query and searching with FAISS.

    python -m benchmarks.retrieval_speed FOLDER [SIZE ...]

The banks are generated in FOLDER and kept. The cold start's peer needs the `embedders` extra.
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

from benchmarks.banks import KINDS, TEAMS, THINGS, VERBS, bank_of
from legomem_core import RetrievalOptions
from legomem_core.bank.queries.embeddings import Embeddings
from legomem_core.records.unit import Standing
from legomem_core.retrieve.index.partition import Entry
from legomem_core.retrieve.index.terms import terms
from legomem_core.retrieve.index.tfidf import WordIndex
from legomem_core.retrieve.ranking.scoring import blend, meaning_of, outline_fit
from legomem_core.text.particulars import mask
from legomem_core.text.plain_verbs import gist

QUERIES, EDITS, COLD_STARTS = 100, 30, 3
LOAD_PEER = (
    "from sentence_transformers import SentenceTransformer as Model;"
    "Model('sentence-transformers/all-MiniLM-L6-v2', local_files_only=True)"
)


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
    commands = {"sentence-transformers, imported and loaded": ["-c", LOAD_PEER]}
    for folder in folders:
        retrieve = ["retrieve", next(queries()), "--json"]
        commands[f"cold, {folder.name}"] = ["-m", "legomem_core", "--bank", folder, *retrieve]
    rounds = [[process(*words) for words in commands.values()] for _ in range(COLD_STARTS)]
    medians = np.median(rounds, axis=0)
    for name, (spent, megabytes) in zip(commands, medians, strict=True):
        print(f"{name}: {spent:.2f} s, {spent / medians[0][0]:.2f}× the peer, {megabytes:.0f} MB")


def warm(bank):
    heads, embedder, asked = list(bank.store.heads().values()), bank.search.embedder, queries()
    vectors = Embeddings(bank.store, embedder).stored([gist(head.task) for head in heads])
    flat = faiss.IndexFlatIP(vectors.shape[1])
    flat.add(vectors)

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
    print(f"  recall at 5: {recall(bank, heads, flat, asked):.3f}")
    try:
        edited = median(map(after_edit, range(EDITS)))
    finally:
        bank.curation.save([h.unit for h in heads if int(h.unit_id[2:]) < EDITS], "revert")
    print(f"  after an edit: {edited * 1e3:.1f} ms, {edited / ours:.2f}× a warm one")


def recall(bank, heads, flat, asked):
    """Against FAISS's exact cosines and a word index built anew, blended as the product does."""
    words = WordIndex()
    words.update((terms(mask(head.task), head.task) for head in heads), [])
    row_of, found = {head.unit_id: row for row, head in enumerate(heads)}, []
    entries = (Entry(head.unit_id, head.task, "", head, Standing()) for head in heads)
    outlines = np.array([entry.outline for entry in entries], np.uint32)
    unrelated = Embeddings(bank.store, bank.search.embedder).unrelated
    for _, query in zip(range(EDITS), asked, strict=False):
        ordered, rows = flat.search(bank.search.embedder.embed([gist(query)]), len(heads))
        cosines = ordered[0][np.argsort(rows[0])]
        by_words = words.cosines(terms(mask(query), query))
        exact = blend(meaning_of(cosines, unrelated), by_words, outline_fit(gist(query), outlines))
        hits = bank.retrieve(query, options=RetrievalOptions(diversity=0)).orchestrator
        fifth = np.sort(exact)[-5] - 1e-5
        found.append(sum(exact[row_of[hit.id]] >= fifth for hit in hits) / 5)
    return np.mean(found)


def main(folder, *sizes):
    sizes = sizes or ("1000", "10000", "100000")
    subprocess.run([sys.executable, "-m", "benchmarks.banks", folder, *sizes], check=True)
    cold([Path(folder) / f"units-{size}" for size in sizes])
    for size in map(int, sizes):
        print(f"{size:,} units")
        warm(bank_of(Path(folder), size))


if __name__ == "__main__":
    main(*sys.argv[1:])
