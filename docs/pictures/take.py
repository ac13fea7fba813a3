"""Takes the manual's pictures: python -m docs.pictures.take [NAME...]"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from legomem_core import Bank
from tests.browser.studio import QUIET_CHROMIUM, Tab, running_app

ROOT = Path(__file__).parents[2]
OF_THE_DEMO = {
    "review": ({}, ".lm-task"),
    "map": ({}, ".annotation"),
    "retrieval": ({"task": "Move my 3 pm to Friday and tell Ana"}, ".lens-hit"),
    "compare": ({}, ".cmp-verdict"),
}


def correct_the_refund(tab, home):
    """The tutorial's third step, by its own words."""
    tutorial = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    field, note = re.search(r"field \*(.*?)\*, type `(.*?)`", tutorial).groups()
    bank = Bank.open(Path(home) / "banks" / tab.bank)
    bank.import_logs(ROOT / "examples" / "shop-log.jsonl")
    skills = bank.distil().skills
    page = tab.open("review")
    for _ in skills:
        if page.locator(".stApp .lm-task").first.inner_text() != "Refund":
            tab.press("s")
    tab.press("e")
    tab.fill(field, note)
    tab.click("Save")
    expect(page.locator('[class*="st-key-pane-unit"]')).to_contain_text(note)


def save(tab, name):
    file = Path(__file__).with_name(f"{name}.png")
    tab.page.mouse.move(0, 0)
    tab.settle()
    tab.page.screenshot(path=file)
    Image.open(file).quantize(256, Image.Quantize.FASTOCTREE).save(file, optimize=True)


with tempfile.TemporaryDirectory() as home, running_app(home) as app, sync_playwright() as tool:
    browser = tool.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_CHROMIUM)
    for name in sys.argv[1:] or [*OF_THE_DEMO, "tutorial"]:
        if name == "tutorial":
            tab = Tab(browser, app, "shop")
            correct_the_refund(tab, home)
        else:
            params, sign = OF_THE_DEMO[name]
            tab = Tab(browser, app)
            tab.open(name, **params).locator(sign).first.wait_for()
        save(tab, name)
        tab.context.close()
