"""From `legomem ui` to the first page on screen, beside a bare Streamlit app.

python -m benchmarks.start
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tests.browser.studio import QUIET_CHROMIUM, Tab, running, running_app

ROUNDS = 9


def seconds_until(browser, server, text):
    started = time.perf_counter()
    with server as address:
        tab = Tab(browser, address)
        tab.page.goto(address)
        tab.page.get_by_text(text).first.wait_for()
        spent = time.perf_counter() - started
        tab.context.close()
    return spent


def one_round(browser, folder):
    (folder / "bare.py").write_text("import streamlit as st; st.title('Bare')")
    bare = [sys.executable, "-m", "streamlit", "run", folder / "bare.py", "--server.port"]
    return {
        "bare Streamlit": seconds_until(browser, running(bare), "Bare"),
        "first start, which loads the demo": seconds_until(
            browser, running_app(folder), "memory by role"
        ),
        "later start": seconds_until(browser, running_app(folder), "memory by role"),
    }


def main():
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        path = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)
        rounds = [one_round(browser, Path(tempfile.mkdtemp(dir=scratch))) for _ in range(ROUNDS)]
    medians = {name: median(each[name] for each in rounds) for name in rounds[0]}
    for name, spent in medians.items():
        print(f"{name}: {spent:.1f} s, {spent / medians['bare Streamlit']:.2f}× bare")


if __name__ == "__main__":
    main()
