"""Each button that asks a chat model, pressed on its page, against the scripted server."""

import math
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from legomem_core import Bank
from legomem_core.study.attribution.reruns import kept_blame
from legomem_core.study.compare.stored_comparisons import entries
from legomem_core.study.experiment.catalogue import begun
from legomem_core.study.report.results import Results
from legomem_core.ui import jobs
from tests.chat_server import ChatServer, Failure
from tests.samples import RUNS, write_log
from tests.study import shop

APP = str(Path(__file__).parents[2] / "app.py")
FRUIT = "Order the fruit kiwi"


class Page:
    opened = ""
    """The key of a popover that is held open."""

    def __init__(self, name, **address):
        self.app = AppTest.from_file(APP, default_timeout=300).switch_page(f"pages/{name}.py")
        self.app.query_params.update(address)
        self.app.session_state["drawing-since"] = math.inf  # a page is run here without its frame
        self.settle()

    def settle(self):
        """Draw the page, and again when the work that it started has ended."""
        while True:
            before = list(jobs._jobs.values())
            assert all(job.ended.wait(300) for job in before)
            if self.opened:
                self.app.session_state[self.opened] = True
            assert not self.app.run().exception
            if all(any(job is old for old in before) for job in jobs._jobs.values()):
                return

    def widget(self, kind, label):
        """The first with this label, or else with one that starts so."""
        alike = (found for found in self.app.get(kind) if found.label.startswith(label))
        return min(alike, key=lambda found: found.label != label)

    def press(self, label, key=None):
        (self.app.button(key) if key else self.widget("button", label)).click()
        self.settle()

    def set(self, kind, label, value, sent=True):
        self.widget(kind, label).set_value(value)
        if sent:
            self.settle()

    @property
    def buttons(self):
        return [button.label for button in self.app.button]

    @property
    def text(self):
        kinds = ("markdown", "caption", "text", "error", "warning", "info")
        shown = [element.value for kind in kinds for element in self.app.get(kind)]
        return "\n".join([*shown, *(element.proto.body for element in self.app.get("html"))])


@pytest.fixture
def server(monkeypatch):
    with ChatServer(shop.player) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def bank(tmp_path, monkeypatch):
    """With a unit that teaches a wrong argument's name, beside a harmless one."""
    bank = Bank.open(tmp_path / "bank")
    date = shop.taught("u-date", "Order the fruit date", item="date")
    bank.curation.save([date, shop.taught("u-wrong", FRUIT, wrong="kiwi")], "write")
    monkeypatch.setenv("LEGOMEM_BANK", str(bank.folder))
    return bank


def test_ask_the_model_shows_a_failure_and_then_searches_with_its_steps(server, bank):
    page = Page("retrieval", view="task", task="Order the fruit pear")
    assert server.requests == []
    server.reply_to = lambda _: Failure(401, "Wrong key")
    page.press("Ask the model", "lens-ask-query-rewrite")
    assert "Wrong key" in page.text
    server.reply_to = lambda _: {"steps": [{"agent": "buyer", "subtask": "Buy a ripe pear"}]}
    page.press("Ask the model", "lens-ask-query-rewrite")
    steps = page.widget("text_area", "QueryRewrite searches for")
    assert steps.value == "Buy a ripe pear" and "written by the chat model" in page.text
    asked = server.requests[-1].body["messages"][-1]["content"]
    assert "Past task" in asked and asked.endswith("Task: Order the fruit pear")


def test_a_live_run_regresses_and_only_a_confirmed_rerun_offers_to_retire(
    server, bank, monkeypatch
):
    page = Page("compare", task="update-stock/100")
    page.set("text_input", "Suite", shop.PATH)
    page.set("selectbox", "Task", "pear")
    page.press("Run both")
    ((without, with_memory),) = (entry.sides for entry in entries(bank))
    assert (without.outcome, with_memory.outcome) == ("success", "failure")
    assert "A regression" in page.text
    with monkeypatch.context() as without_server:
        for name in server.env:
            without_server.delenv(name)
        page.settle()
        assert "Running it again needs" in page.text
        assert page.widget("button", "Which memory").disabled
        assert page.app.button("without-u-date").disabled
    page.settle()

    page.press("Rerun without", "without-u-date")
    assert "No removal repaired the task in 1 run" in page.text
    page.press("Rerun without", "without-u-wrong")
    assert "not confirmed" in page.text and "Retire" not in page.buttons
    page.press("Confirm it")
    assert kept_blame(bank, with_memory.run).culprits == ["u-wrong"]
    bank.curation.save([shop.taught("u-wrong", FRUIT, item="kiwi")], "edit")
    page.press("Retire")
    assert bank.units("rejected") == [] and "Edited since" in page.text
    bank.curation.save([shop.taught("u-wrong", FRUIT, wrong="kiwi")], "edit")
    page.settle()
    page.press("Retire")
    assert [unit.id for unit in bank.units("rejected")] == ["u-wrong"]

    page.press("Which memory broke this run?")
    assert kept_blame(bank, with_memory.run).culprits == ["u-wrong"]
    assert "Now rejected" in page.text and "Retire" not in page.buttons


def test_extraction_by_a_model_fails_in_words_and_is_tried_again(server, bank, tmp_path):
    bank.import_logs(write_log(tmp_path / "runs.jsonl", [RUNS[2]]))
    page = Page("trajectories")
    page.set("radio", "Who writes the units", "llm")
    server.reply_to = lambda _: "I would rather not."
    page.press("Extract 1")
    assert "holds no JSON object" in page.text and bank.units("pending") == []
    step = {"line": 1, "action": "create_order"}
    subtask = {"agent": "shop", "description": "Order supplies", "steps": [step]}
    server.reply_to = lambda _: {"subtasks": [subtask], "plan": ["Order"], "resolution": "done"}
    page.press("Try again")
    (unit,) = bank.units("pending")
    assert (unit.made_by, unit.steps[0].arguments) == ("llm:scripted-server", {"item": "paper"})
    assert "Extracted 1 pending unit" in page.text


def test_an_unsaved_edit_is_tested_against_the_unit_as_it_is(server, bank):
    before = bank.units()
    page = Page("review", unit="u-wrong")
    page.press("Edit")
    page.press("1 · buyer")
    page.set("text_input", "Argument's name", "item", sent=False)
    page.set("text_input", "Value", "kiwi", sent=False)
    page.press("Add")
    page.press("Remove")
    page.opened = "Test this edit u-wrong "
    page.app.session_state[f"{page.opened} suite"] = shop.PATH  # spares a search of the office's
    page.settle()
    page.set("number_input", "Tasks, at most", 2)
    assert server.requests == []
    page.press("Start the test")
    (folder,) = (folder for name, folder in begun(bank).items() if name.startswith("unit-"))
    (contrast,) = Results.of(folder).groups[0].contrasts
    assert (contrast.arm, len(contrast.fixed), len(contrast.broke)) == ("after the edit", 2, 0)
    assert "after the edit" in page.text and bank.units() == before
