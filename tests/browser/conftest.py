import shutil
import uuid
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from legomem_core.bank.bank import Bank
from tests.browser.studio import QUIET_CHROMIUM, Tab, running_app


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="session")
def browser():
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    path = next(found, None)
    if not path:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)


@pytest.fixture(scope="session")
def app(browser, tmp_path_factory):
    """One app, with no chat model, for all tests that bring a bank of their own."""
    home = tmp_path_factory.mktemp("app")
    with running_app(home, {"LEGOMEM_MODELS": str(home / "models")}) as address:
        yield SimpleNamespace(address=address, home=home)


@pytest.fixture
def bank(app):
    """An empty bank that the app offers."""
    return Bank.open(app.home / "banks" / f"test-{uuid.uuid4().hex[:8]}")


@pytest.fixture
def new_tab(browser):
    tabs = []

    def open_tab(address, bank=None):
        tabs.append(Tab(browser, address, bank))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.context.close()


@pytest.fixture
def tab(app, bank, new_tab):
    """A tab on `bank`."""
    return new_tab(app.address, bank.folder.name)
