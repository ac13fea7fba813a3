"""The Map page on large banks: python -m benchmarks.map_speed FOLDER [SIZE ...]

The banks are generated in FOLDER and kept. Every task is different. From 10,000 units the map draws
a sample, which `benchmarks.scale` times.
"""

import shutil
import sys
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from sklearn.manifold import TSNE

from benchmarks.banks import bank_of
from legomem_core.atlas.nearest import nearest, sample
from legomem_core.atlas.neighbours import near_duplicates
from legomem_core.bank.queries.map_keeper import Keeper
from tests.browser.map_page import MapPage
from tests.browser.studio import QUIET_CHROMIUM, Tab, running_app


def timed(work, clock=time.process_time):
    started = clock()
    result = work()
    return clock() - started, result


def computing(bank):
    """CPU seconds, and each as a multiple of scikit-learn's t-SNE on 1,000 of the vectors."""
    keeper, seconds = Keeper(bank, "task"), {}
    seconds["first drawing"], atlas = timed(keeper.update)
    seconds["after a restart"], _ = timed(Keeper(bank, "task").update)
    bank.reject("u-0")
    seconds["after a decision"], atlas = timed(keeper.update)
    bank.approve("u-0")
    seconds["near-duplicates"], _ = timed(lambda: atlas.near_duplicates(0.95))
    seconds["outliers"], _ = timed(lambda: atlas.outliers)
    peer, _ = timed(lambda: TSNE(random_state=0).fit_transform(atlas.vectors[:1000]))
    for name, spent in seconds.items():
        print(f"  {name}: {spent:.2f} s of CPU, {spent / peer:.2f} of the peer")
    print(f"  planted duplicates found: {planted_duplicates_found(atlas.vectors):.3f}")
    rows = sample(len(atlas.points), 500)
    neighbours = nearest(atlas.vectors[rows], atlas.vectors, 2)[0][:, 1]
    near = np.linalg.norm(atlas.places[rows] - atlas.places[neighbours], axis=1) < 5
    print(f"  nearest neighbour drawn within a twentieth of the map: {near.mean():.2f}")


def planted_duplicates_found(vectors, count=300):
    """Copies at a cosine of about 0.97. Found means: put in some group at 0.95 with a neighbour."""
    noise = np.random.default_rng(0).normal(size=(count, vectors.shape[1]))
    copies = vectors[:count] + 0.25 * noise / np.linalg.norm(noise, axis=1, keepdims=True)
    copies /= np.linalg.norm(copies, axis=1, keepdims=True)
    groups = near_duplicates(np.vstack([copies.astype(np.float32), vectors]), 0.95)
    return np.isin(np.arange(count), np.concatenate(groups)).mean()


def browsing(bank, browser):
    """Seconds on the clock, from the gesture to its result."""
    with running_app(bank.folder.parent / "home", bank=bank.folder) as address:
        tab = Tab(browser, address)
        tab.page.set_default_timeout(600_000)
        page = MapPage(tab)
        steps = {
            "open, in a new process": page.open,
            "open again": page.open,
            "click a point": lambda: page.click_point("u-1"),
            "lasso": lambda: page.lasso_around(["u-2"], margin=40),
            "reject those": lambda: page.act("Reject"),
            "undo": page.undo,
        }
        for name, step in steps.items():
            print(f"  {name}: {timed(step, time.perf_counter)[0]:.1f} s")
        tab.page.screenshot(path=bank.folder.with_suffix(".png"))
        tab.context.close()


def main(folder, *sizes):
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)
        for size in map(int, sizes or (1000, 9000)):
            print(f"{size:,} units")
            bank = bank_of(Path(folder), size)
            bank.store.documents.layouts.delete(["task"])
            computing(bank)
            browsing(bank, browser)


if __name__ == "__main__":
    main(*sys.argv[1:])
