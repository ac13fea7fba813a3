"""The Trajectories page on a large bank against the same page on the demo, in Chromium.

python -m benchmarks.trajectories_page [TRAJECTORIES]
"""

import shutil
import sys
import tempfile
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from time import perf_counter

from playwright.sync_api import sync_playwright

from legomem_core.bank.demo import demo_trajectories
from legomem_core.bank.importing import store_arrivals
from legomem_core.store.store import Store
from tests.browser.studio import IDLE, QUIET_CHROMIUM, Tab, running_app

WORDS = ["toner", "welcome", "minutes", "manager", "hotel", "briefing", "archive"]


def copies(count):
    for number, judged in enumerate(islice(cycle(demo_trajectories()), count)):
        name = f"t-{number}"
        trajectory = judged.trajectory.model_copy(update={"id": name})
        judgement = judged.judgement.model_copy(update={"trajectory": name})
        yield judged.model_copy(update={"trajectory": trajectory, "judgement": judgement})


def seconds_until_redrawn(page, act):
    """Both actions put another trajectory's timeline on the page."""
    timeline = page.locator('[class*="st-key-timeline-"]')
    before = next(c for c in timeline.get_attribute("class").split() if "timeline-" in c)
    start = perf_counter()
    act()
    page.locator(f'[class*="st-key-timeline-"]:not(.{before})').wait_for()
    page.locator(IDLE).wait_for()
    return perf_counter() - start


def one_round(page, word):
    search = page.get_by_label("Text", exact=True)
    search.fill(word)
    second_row = page.locator('[class*="st-key-open-"] button:visible').nth(1)
    return {
        "search for a word": seconds_until_redrawn(page, lambda: search.press("Enter")),
        "open a trajectory": seconds_until_redrawn(page, second_row.click),
    }


def main(count):
    times = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        store_arrivals(Store(Path(home, "banks", "large")), copies(count))
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET_CHROMIUM
        )
        with running_app(home) as address:
            pages = {b: Tab(browser, address, b).open("trajectories") for b in ("demo", "large")}
            for word in WORDS:
                for bank, page in pages.items():
                    for action, seconds in one_round(page, word).items():
                        times[action][bank].append(seconds)
    for action, by_bank in times.items():
        demo, large = median(by_bank["demo"]), median(by_bank["large"])
        print(f"{action}: demo {demo:.2f} s, {count:,} runs {large:.2f} s, {large / demo:.2f}x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000)
