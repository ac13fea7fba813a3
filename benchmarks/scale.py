"""Every page on a large bank, beside the demo: python -m benchmarks.scale FOLDER [UNITS]

The bank is generated in FOLDER and kept. It holds copies of the demo's runs and units, five units
to a trajectory, each with a task of its own. To spare the embedding of so many, a task's stored
vector is the sum of its words' vectors. Queries are embedded as usual.

Copies take five times as long to check as the one-step units of `banks.py`, so a bank of more than
100,000 units is one of those.
"""

import re
import shutil
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.banks import bank_of, demo_in, request_texts
from legomem_core import Bank
from legomem_core.bank.demo import demo_trajectories, demo_units
from legomem_core.bank.queries.map_keeper import Keeper
from legomem_core.bank.review.inspection import Inspection
from legomem_core.models.embedding.normalising import unit_rows
from legomem_core.records.strings import digest
from legomem_core.text.plain_verbs import gist
from tests.browser.studio import QUIET_CHROMIUM, Tab, running_app

UNITS_PER_RUN, BATCH, MOST_COPIES, ROUNDS = 5, 5000, 100_000, 3
PAGES = {
    "Overview": ("", {}, "memory by role"),
    "Trajectories": ("trajectories", {}, "Import logs"),
    "Review": ("review", {}, "in the queue"),
    "Review, table": ("review", {"view": "table"}, " ticked"),
    "Review, activity": ("review", {"view": "activity"}, "Undo"),
    "Map": ("map", {}, "Distances in the picture"),
    "Retrieval": ("retrieval", {"task": "Cancel my meeting with Ana"}, "Why not this one?"),
    "Compare": ("compare", {}, "Without memory"),
    "Studies": ("studies", {}, "Shipped with the product"),
    "Settings": ("settings", {}, "Chat models"),
}
# Seconds since the address was opened, once the page is whole and the browser has drawn it.
WHOLE = """words => document.querySelector('[data-test-script-state="notRunning"]')
  && !document.querySelector('[data-testid="stSkeleton"]')
  && document.body.textContent.toLowerCase().includes(words.toLowerCase())
  && (!location.pathname.endsWith('map') || document.querySelector('.annotation-text'))
  && new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"""


def large_bank(folder, size):
    bank = Bank.open(folder / f"pages-{size}")
    runs = {run.trajectory.id: run for run in demo_trajectories()}
    units = [unit for unit in demo_units() if unit.kind == "run" and unit.sources]
    tasks = request_texts(size)
    for start in range(len(bank.store.heads()), size, BATCH):
        arrivals, copies = {}, []
        for number in range(start, min(start + BATCH, size)):
            source = f"t-{number // UNITS_PER_RUN}"
            unit = units[number // UNITS_PER_RUN % len(units)]
            arrivals[source] = renamed(runs[unit.sources[0]], unit.sources[0], source)
            copy = renamed(renamed(unit, unit.sources[0], source), unit.id, f"u-{number}")
            copies.append(copy.model_copy(update={"task": tasks[number]}))
        bank.store.trajectories.add(list(arrivals.values()))
        store_vectors(bank, [gist(unit.task) for unit in copies])
        bank.store.revisions.commit(copies, action="import", author="benchmark")
    return bank


def renamed(record, old, new):
    return type(record).model_validate_json(record.to_json().replace(old, new))


def store_vectors(bank, texts):
    embedder = bank.search.embedder
    of_word = cache(lambda word: embedder.embed([word])[0])
    vectors = unit_rows(np.array([sum(map(of_word, text.split())) for text in texts]))
    bank.store.record_embedder(embedder.name)
    bank.store.vectors.put(embedder.name, list(map(digest, texts)), vectors)


def opened(tab, page):
    name, params, words = PAGES[page]
    tab.page.bring_to_front()
    tab.page.goto(tab.link(name, **params))
    seconds = tab.page.wait_for_function(WHOLE, arg=words, timeout=60_000).json_value() / 1000
    tab.settle()
    tab.page.goto("about:blank")
    return seconds


def main(folder, size):
    make = large_bank if size <= MOST_COPIES else bank_of
    banks, started = [demo_in(folder), make(folder, size)], time.perf_counter()
    for bank in banks:  # what is done once for a bank, and not in each process
        Inspection(bank).entries()
        bank.search.warm()
        Keeper(bank, "task").update()
    print(f"Checking, indexing and laying out: {time.perf_counter() - started:.0f} s")
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)

        peaks = []

        def visit(bank, pages):
            with running_app(folder, bank=bank.folder) as address:
                tab = Tab(browser, address)
                seconds = [opened(tab, page) for page in pages]
                tab.context.close()
                peaks.append(peak_of_the_app())
            return seconds

        print(
            "As the first page of a new process: seconds on the demo, on the large one, ratio, peak"
        )
        for page in PAGES:
            rounds = [[visit(bank, [page])[0] for bank in banks] for _ in range(ROUNDS)]
            small, large = np.median(rounds, axis=0)
            ratio = f"{large / small:.2f}×, {peaks[-1]:.2f} GB"
            print(f"{page:17} {small:.1f}, {large:.1f}, {ratio}", flush=True)
        visit(banks[1], PAGES)
    print(f"The peak memory of an app that has shown every page: {peaks[-1]:.2f} GB")


def peak_of_the_app():
    """In gigabytes, from Linux's own count. `getrusage` would add what a child inherits."""
    for child in Path("/proc/thread-self/children").read_text().split():
        if "legomem_core" in Path(f"/proc/{child}/cmdline").read_text():
            status = Path(f"/proc/{child}/status").read_text()
            return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e9
    raise RuntimeError("the app has ended")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 100_000)
