"""Does a bank lose anything when its writers are killed, race, or run out of disk?

    python -m benchmarks.faults [--kills 1000] [--writers 8] [--seed 0] [--small-disk FOLDER]

A writer says what it has written only once the call has returned. After each fault the bank is
opened afresh: `doctor` must find its data whole, and all that was acknowledged must be there.
Each bank takes 50 kills. All are small, but every other one counts as large, so that it keeps an
index where the others keep a mirror.
"""

import argparse
import json
import multiprocessing
import os
import resource
import tempfile
import time
import zlib
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np

from legomem_core.bank.bank import Bank
from legomem_core.bank.review import inspection
from legomem_core.bank.search_index import stored_index
from legomem_core.bank.upkeep.doctor import OF_THE_DATA, examine
from legomem_core.records.errors import LegomemError, StaleEditError
from legomem_core.records.recall import RetrievalOptions
from legomem_core.store.heads import heads
from tests.samples import logged_run, write_log

# The server that forks the writers has only imported LanceDB, and never used it.
os.environ.setdefault("PYTHONWARNINGS", "ignore:lancedb fork support")
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["lancedb", "legomem_core.bank.bank", "pandas"])
RUNS_IN_A_LOG, KILLS_OF_A_BANK = 3, 50
ANY = RetrievalOptions(floor=0, diversity=0, include_pending=True)
PATIENCE = 300


class Hashes:
    """An embedder without a model, so that the time goes into writing."""

    def __init__(self, name):
        self.name = name

    def embed(self, texts):
        seeds = (zlib.crc32(f"{self.name} {text}".encode()) for text in texts)
        rows = np.array([np.random.default_rng(s).normal(size=8) for s in seeds], np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def import_log(bank, label):
    tasks = [f"Book room {label} {n}" for n in range(RUNS_IN_A_LOG)]
    runs = [logged_run(task, ("desk", "book_room", {"room": task}, "Booked.")) for task in tasks]
    bank.import_logs(write_log(bank.folder.parent / f"{label}.jsonl", runs))
    return [("trajectory", task) for task in tasks]


def extract(bank, label):
    return import_log(bank, label) + [("unit", unit) for unit in bank.extract().units]


def edit(bank, label):
    """Each edit adds its label to the tags of one unit, which no purge takes."""
    while True:
        head = bank.store.head(min(bank.store.heads()))
        tagged = head.unit.model_copy(update={"tags": [*head.unit.tags, label]})
        with suppress(StaleEditError):
            bank.edit(tagged, base=head.id)
            return [("tag", label)]


def compact(bank, label):
    bank.store.revisions.compact()
    return edit(bank, label)


def purge(bank, label):
    import_log(bank, label)
    doomed = bank.extract().units[-1]
    bank.purge(doomed)
    return [("purged", doomed)]


def reembed(bank, label):
    bank.reembed(Hashes(label))
    return []


def search(bank, label):
    edited = edit(bank, label)
    searching(bank).retrieve(label, options=ANY)
    return edited


def check(bank, label):
    edited = edit(bank, label)
    inspection.Inspection(bank).entries()
    return edited


def searching(bank):
    return Bank(bank.store, Hashes(bank.store.embedder or "first")).search


WORK = {f.__name__: f for f in (import_log, extract, edit, search, compact, check, purge, reembed)}


@contextmanager
def counting_as(large):
    """A large bank's every change is then written to the index, where a kill can meet it."""
    with (
        patch.object(heads, "LARGE", 1 if large else heads.LARGE),
        patch.object(stored_index, "MOST_CHANGES", 0),
        patch.object(inspection, "_MOST_UNSTORED", 1),
    ):
        yield


def writer(large, *arguments, **how):
    with counting_as(large):
        write(*arguments, **how)


def write(folder, work, name, acknowledge, times=None, largest_file=None):
    bank = Bank.open(folder)
    bank.stats()
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    acknowledge.send([])
    for turn in range(times) if times else count():
        try:
            acknowledge.send(WORK[work](bank, f"{name}-{turn}"))
        except LegomemError as error:
            acknowledge.send([("refused", str(error))])
            return


class Ledger:
    """A bank, and all that its writers have acknowledged."""

    def __init__(self, scratch, large=True):
        self.large = large
        self.folder, self.acknowledged, self.interrupted_purges = scratch / "bank", [], 0
        bank = Bank.open(self.folder)
        self.acknowledged += extract(bank, "first")
        kept = bank.units()[0]
        bank.edit(kept.model_copy(update={"id": "a", "sources": [], "subtasks": []}), base=None)

    def start(self, work, name, **how):
        ours, theirs = PROCESSES.Pipe(duplex=False)
        process = PROCESSES.Process(
            target=writer, args=(self.large, self.folder, work, name, theirs), kwargs=how
        )
        process.start()
        theirs.close()
        assert ours.poll(PATIENCE) and ours.recv() == []
        return process, ours

    def collect(self, process, pipe):
        with suppress(EOFError):
            while pipe.poll(PATIENCE):
                self.acknowledged += pipe.recv()
            process.kill()
            raise AssertionError("a writer hangs")
        process.join()

    def verify(self, index=True):
        with counting_as(self.large):
            self._verify(index)

    def _verify(self, index):
        bank = Bank.open(self.folder)
        if left := bank.store.purged().keys() & bank.store.heads().keys():
            assert "purge was interrupted" in str(examine(bank.store, OF_THE_DATA))
            self.interrupted_purges += 1
            bank.purge(*left)
        assert examine(bank.store, OF_THE_DATA) == []
        units, purged = bank.units(), bank.store.purged()
        held = Counter(("trajectory", s.task) for s in bank.store.trajectories.summaries().values())
        held += Counter(("unit", unit.id) for unit in units)
        held += Counter(("tag", tag) for unit in units for tag in unit.tags)
        held += Counter(("purged", unit) for unit in purged)
        assert set(held.values()) == {1}, "something is doubled"
        assert not purged.keys() & {unit.id for unit in units}
        wanted = {fact for fact in self.acknowledged if fact[0] != "refused"}
        assert wanted <= held.keys(), f"lost: {wanted - held.keys()}"
        if index:
            stored, latest = searching(bank), bank.store.heads().values()
            found, right = (
                [
                    round(hit.score, 3)
                    for hit in each.retrieve("Book room", options=ANY).orchestrator
                ]
                for each in (stored, stored.at(latest))
            )
            assert found == right, "the index is wrong"
            listed = inspection.Inspection(bank).entries()
            assert listed["a"].tags == bank.store.head("a").unit.tags, "the checks are outdated"


def kills(ledger, number, rng):
    """A writer works without pause, and is killed within half a second."""
    for turn in range(number):
        work = list(WORK)[turn % len(WORK)]
        process, pipe = ledger.start(work, f"kill{turn}")
        time.sleep(rng.uniform(0.02, 0.5))
        assert process.is_alive(), "the writer failed by itself"
        process.kill()
        ledger.collect(process, pipe)
        ledger.verify(index=work in ("search", "check", "purge"))


def race(ledger, writers, edits):
    before = len(ledger.acknowledged)
    for started in [ledger.start("edit", f"race{n}", times=edits) for n in range(writers)]:
        ledger.collect(*started)
    assert len(ledger.acknowledged) == before + writers * edits
    ledger.verify()


def no_room(ledger, name="full", largest_file=None):
    """Edits until one is refused in words. With room again, the bank takes the next."""
    ledger.collect(*ledger.start("edit", name, times=10_000, largest_file=largest_file))
    assert ledger.acknowledged[-1][0] == "refused"
    return ledger.acknowledged[-1][1]


def full_disk(folder):
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        ledger, ballast = Ledger(Path(scratch)), Path(scratch, "ballast")
        for turn, room in enumerate((0, 8_000, 30_000, 100_000, 400_000, 1_000_000)):
            with suppress(OSError), ballast.open("wb", buffering=0) as stream:
                while stream.write(bytes(4096)):
                    pass
            with ballast.open("r+b") as stream:
                stream.truncate(ballast.stat().st_size - room)
            said = no_room(ledger, f"full{turn}")
            ballast.unlink()
            ledger.acknowledged += edit(Bank.open(ledger.folder), f"room{turn}")
            ledger.verify()
        return said


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--writers", type=int, default=8)
    parser.add_argument("--small-disk", type=Path, help="on a file system that may be filled")
    chosen = parser.parse_args()
    rng, counts = Random(chosen.seed), Counter()
    for done in range(0, chosen.kills, KILLS_OF_A_BANK):
        with tempfile.TemporaryDirectory() as scratch:
            ledger = Ledger(Path(scratch), large=done // KILLS_OF_A_BANK % 2 == 0)
            kills(ledger, number := min(KILLS_OF_A_BANK, chosen.kills - done), rng)
            if not done:
                race(ledger, chosen.writers, edits=10)
        counts.update(kind for kind, _ in ledger.acknowledged)
        counts.update({"kills": number, "purges finished afterwards": ledger.interrupted_purges})
        print(json.dumps(counts), flush=True)
    if chosen.small_disk:
        print(full_disk(chosen.small_disk))
    print("Nothing was lost.")


if __name__ == "__main__":
    main()
