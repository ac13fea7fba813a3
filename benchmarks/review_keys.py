"""From a key press in Review to the next unit on screen, beside a bare Streamlit rerun.

    python -m benchmarks.review_keys SCRATCH_FOLDER

The banks are copies of the demo's runs under new ids, so they are full of near-duplicates.
"""

import shutil
import statistics
import sys
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

from playwright.sync_api import sync_playwright

from legomem_core import Bank
from legomem_core.bank.demo import demo_trajectories
from legomem_core.bank.review.inspection import Inspection
from legomem_core.bank.shipped_files import APP_FOLDER
from legomem_core.records.trajectory import JudgedTrajectory
from tests.browser.studio import QUIET_CHROMIUM, Tab, running, running_app

SIZES = (100, 10_000)
PRESSES = 25

BARE_APP = """
import streamlit as st
st.session_state.n = st.session_state.get("n", 0) + st.button("Approve", shortcut="A")
st.html(f'<h1 class="lm-task">{st.session_state.n}</h1>')
"""
# The milliseconds to the frame in which another unit is first drawn, and to that in which the page
# itself has it. The two differ where the unit was sent ahead.
STOPWATCH = """() => {
  const task = within => document.querySelector(`${within} .lm-task`)?.innerText;
  const before = task('.stApp');
  const until = (key, shown) => new Promise(done => {
    const look = () => {
      if (!shown() || shown() === before) return;
      watch.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - key.timeStamp)));
    };
    const watch = new MutationObserver(look);
    watch.observe(document.body, {childList: true, subtree: true, characterData: true});
    look();
  });
  window.lap = new Promise(done => addEventListener('keydown', key => done(Promise.all([
    until(key, () => task('.lm-ahead') ?? task('.stApp')), until(key, () => task('.stApp')),
  ])), {once: true, capture: true}));
}"""


def pending_bank(folder: Path, size: int) -> Path:
    bank = Bank.open(folder)
    if not bank.store.heads():
        successes = [run for run in demo_trajectories() if run.judgement.outcome == "success"]
        copies = []
        for number, run in zip(range(size), cycle(successes)):
            new = {"id": f"t-{number}", "task": f"{run.trajectory.task} ({number})"}
            copies.append(
                JudgedTrajectory(
                    trajectory=run.trajectory.model_copy(update=new),
                    judgement=run.judgement.model_copy(update={"trajectory": new["id"]}),
                )
            )
        bank.store.trajectories.add(copies)
        bank.extract()
    bank.restore(*bank.store.heads())
    Inspection(bank).entries()
    return folder


def press(tab: Tab) -> list[float]:
    tab.page.bring_to_front()
    tab.settle()
    tab.page.evaluate(STOPWATCH)
    tab.page.keyboard.press("a")
    milliseconds = tab.page.evaluate("window.lap")
    tab.settle()
    return milliseconds


def main(scratch: Path) -> None:
    banks = {f"{size:,} units": pending_bank(scratch / str(size), size) for size in SIZES}
    (scratch / "bare.py").write_text(BARE_APP)
    shutil.copytree(APP_FOLDER / ".streamlit", scratch / ".streamlit", dirs_exist_ok=True)
    with ExitStack() as stack:
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET_CHROMIUM
        )
        bare = [sys.executable, "-m", "streamlit", "run", str(scratch / "bare.py"), "--server.port"]
        tabs = {"bare rerun": Tab(browser, stack.enter_context(running(bare)))}
        tabs["bare rerun"].open()
        for name, folder in banks.items():
            tabs[name] = Tab(browser, stack.enter_context(running_app(scratch, bank=folder)))
            tabs[name].open("review").locator(".lm-task").wait_for(timeout=600_000)
        laps = [{name: press(tab) for name, tab in tabs.items()} for _ in range(PRESSES)]
    for place, moment in enumerate(("The next unit is on screen", "The page has caught up")):
        print(moment)
        medians = {name: statistics.median(lap[name][place] for lap in laps) for name in tabs}
        for name, median in medians.items():
            ratios = ", ".join(f"{median / medians[o]:.2f}× {o}" for o in tabs if o != name)
            print(f"  {name}: {median:.0f} ms ({ratios})")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
