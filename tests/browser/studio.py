"""The real app in a process of its own, and a Chromium tab on it."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlencode

from playwright.sync_api import Locator, expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PATIENCE = 120_000
"""Milliseconds. It only ends a test that hangs: a cold app on a busy machine loads for long."""
expect.set_options(timeout=PATIENCE)

DOUBLE_PRESS = 0.5
"""Seconds within which the app takes a second press for a slip."""

IDLE = '[data-testid="stApp"][data-test-script-state="notRunning"]'
QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
_DRAWN = """async idle => {
    const rest = () => new Promise(done => requestIdleCallback(done, {timeout: 2000}));
    do {
        // A table holds a change back for 150 ms. Timers fire in order, however late they are.
        await rest();
        await new Promise(done => setTimeout(done, 150));
        await rest();
    } while (!document.querySelector(idle) || document.querySelector('[data-testid="stSkeleton"]'));
    return true;
}"""


def running_app(home, env=None, bank=None, command=None):
    """Yields the address of `legomem ui`, whose banks and settings are in `home`."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("LEGOMEM_", "OPENAI_")) or name == "LEGOMEM_MODELS"
    }
    chosen = ["--bank", str(bank)] if bank else []
    return running(
        [*(command or [sys.executable, "-m", "legomem_core"]), *chosen, "ui", "--port"],
        {**inherited, "LEGOMEM_HOME": str(home), **(env or {})},
    )


@contextmanager
def running(command, env=None):
    """Yields the address of a server whose command takes the port as its last word."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    process = subprocess.Popen([*command, str(port)], env=env, stdout=subprocess.DEVNULL)
    try:
        wait_for_port(port, process)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def wait_for_port(port, process):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError("the app did not start")


class Reruns:
    """Whether the run that a page last asked for has ended, read from its WebSocket.

    The page itself looks idle from a click until the server begins, and between two runs.
    """

    def __init__(self):
        self.asked, self.answered = 0, False
        self._begun, self._fragment = False, ""

    @property
    def state(self):
        return id(self), self.asked, self.answered

    def sent(self, frame):
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self.asked += 1
            self.answered = self._begun = False
            self._fragment = message.rerun_script.fragment_id

    def received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            fragments = message.metadata.run.fragment_ids
            if not fragments or self._fragment in fragments:
                self.answered, self._begun = False, True
        elif message.HasField("script_finished") and self._begun:
            self.answered = message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN


class Tab:
    def __init__(self, browser, address, bank=None, scheme="light"):
        self.context = browser.new_context(
            viewport={"width": 1280, "height": 720}, color_scheme=scheme
        )
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE)
        self.address, self.bank = address, bank
        self.requests, self._acted = [], 0.0
        self.page.on("request", lambda request: self.requests.append(request.url))
        self._reruns = Reruns()
        self.page.on("websocket", self._listen)

    def _listen(self, socket):
        self._reruns = reruns = Reruns()
        socket.on("framesent", lambda frame: reruns.sent(frame))
        socket.on("framereceived", lambda frame: reruns.received(frame))

    def link(self, name="", **params):
        if self.bank:
            params["bank"] = self.bank
        return f"{self.address}/{name}?{urlencode(params)}"

    def open(self, name="", **params):
        self.page.goto(self.link(name, **params))
        self.page.locator("h1").first.wait_for()
        self.settle()
        return self.page

    def settle(self):
        """Wait until all that was asked of the app has run and is drawn. Fail on a traceback."""
        deadline = time.monotonic() + PATIENCE / 1000
        while True:
            before = self._reruns.state
            self.page.wait_for_function(_DRAWN, arg=IDLE)
            if self._reruns.answered and self._reruns.state == before:
                break
            assert time.monotonic() < deadline, "The app did not finish the run that was asked for."
        assert self.page.get_by_test_id("stException").all_inner_texts() == []

    @contextmanager
    def acting(self):
        """A rerun replaces elements, and a click or a key that meets one of them is lost."""
        self.settle()
        time.sleep(max(0, self._acted + DOUBLE_PRESS - time.monotonic()))
        yield
        self._acted = time.monotonic()
        self.settle()

    def click(self, target, **how):
        """`target` is a locator, or the name of a button."""
        if not isinstance(target, Locator):
            target = self.page.get_by_role("button", name=target, **how).first
        target.wait_for()
        with self.acting():
            target.click()

    def double_click(self, name):
        """The clicks are 300 ms apart by their own clock, but the page answers between them."""
        self.settle()
        box = self.page.get_by_role("button", name=name).first.bounding_box()
        spot = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        browser = self.context.new_cdp_session(self.page)
        first = None
        for delay in (0, 0.3):
            with self.acting():
                first = first or time.time()
                for kind in ("mousePressed", "mouseReleased"):
                    event = {"type": kind, "button": "left", "clickCount": 1, **spot}
                    browser.send("Input.dispatchMouseEvent", event | {"timestamp": first + delay})

    def press(self, key):
        with self.acting():
            self.page.keyboard.press(key)

    def fill(self, field, text):
        """`field` is a locator, or a text box's label. Leaving it sends the text."""
        if not isinstance(field, Locator):
            field = self.page.get_by_role("textbox", name=field, exact=True)
        with self.acting():
            field.fill(text)
            field.blur()

    def choose(self, label, option):
        self.click(self.page.get_by_role("combobox", name=label))
        self.click(self.page.get_by_role("option", name=option, exact=True))

    def go(self, title):
        """Change page as a user does, staying in the same visit."""
        self.click(self.page.get_by_test_id("stTopNavLink").filter(has_text=title).first)
        self.page.get_by_role("heading", name=title, exact=True).wait_for()
        self.settle()
