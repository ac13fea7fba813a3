"""The five steps, what connects an agent, and the tour."""

from datetime import timedelta

import pytest

from legomem_core import Bank, RetrievalOptions
from legomem_core.bank.demo import load_demo
from legomem_core.records.base import now
from legomem_core.ui.connect.connect_page import asked_in_words
from legomem_core.ui.connect.snippets import python_lines
from legomem_core.ui.overview.first_steps import first_steps, is_in_use
from legomem_core.ui.overview.tour_stops import tour_stops
from tests.lone_runs import import_refunds
from tests.samples import RUNS, logged_run, write_log
from tests.ui.test_model_pages import Page

WORDS = RetrievalOptions(retriever="words")


def marks(bank, **known):
    steps = first_steps(bank, **known)
    return "".join("✓" if step.done else "·" if step.possible else " " for step in steps)


def test_each_step_is_done_by_doing_it_and_the_lines_run_as_they_are(tmp_path, capsys):
    bank = Bank.open(tmp_path / 'it\'s a "bank" \\ {x} 🧱')
    assert marks(bank) == "·   ·"
    import_refunds(bank, tmp_path)
    assert marks(bank) == "✓·  ·"
    [skill] = bank.distil().skills
    assert marks(bank) == "✓✓···"
    bank.approve(skill)
    assert first_steps(bank).reviewing.state == "1 skill approved. 1 unit to review."
    bank.backtest()
    assert marks(bank) == "✓✓✓✓·" and not is_in_use(bank)
    for team in (False, True):
        lines = python_lines(bank, team=team).replace("# bank.record", "bank.record")
        exec(lines, {"messages": RUNS[0]["messages"]} if team else {})
        assert "create_refund" in capsys.readouterr().out
    assert marks(bank) == "✓✓✓✓✓" and is_in_use(bank)


def test_logs_without_outcomes_or_without_two_runs_alike_say_what_is_missing(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    run = logged_run("Restart it", ("ops", "restart", {}, "Up."), success=None)
    bank.import_logs(write_log(tmp_path / "log.jsonl", [run]))
    assert "none is known to have passed" in first_steps(bank).importing.state
    bank.curation.set_outcome(list(bank.trajectories.summaries()), "success")
    bank.distil()
    assert marks(bank, distilled=True) == "✓✓· ·"
    assert "two runs that do the same" in first_steps(bank, distilled=True).distilling.state


def test_approved_units_do_not_pass_for_a_try_at_skills(tmp_path):
    bank = Bank.open(tmp_path / "bank")
    import_refunds(bank, tmp_path)
    bank.approve(*bank.extract().units)
    assert marks(bank) == "✓·✓··"
    assert bank.distil().skills


def test_distil_masks_what_it_extracts_when_masking_is_chosen(tmp_path, monkeypatch):
    bank = Bank.open(tmp_path / "bank")
    run = logged_run("Mail ana@mail.test", ("ops", "send", {"to": "ana@mail.test"}, "Sent."))
    bank.import_logs(write_log(tmp_path / "log.jsonl", [run]))
    monkeypatch.setenv("LEGOMEM_BANK", str(bank.folder))
    page = Page("trajectories")
    page.set("checkbox", "Mask names", True)
    page.press("Distil")
    [unit] = bank.units()
    assert "ana@mail.test" not in unit.to_json() and "Extracted 1 unit first" in page.text


def test_asking_is_noted_unless_nothing_may_be_written(tmp_path, monkeypatch):
    bank = Bank.open(tmp_path)
    bank.search.retrieve("A search of the app", options=WORDS)
    with monkeypatch.context() as patch:
        patch.setenv("LEGOMEM_READ_ONLY", "1")
        bank.retrieve("A task", options=WORDS)
    assert bank.last_asked.when() is None
    (tmp_path / "last-asked").symlink_to(tmp_path / "nowhere" / "to" / "write")
    assert bank.retrieve("A task", options=WORDS).orchestrator == []
    (tmp_path / "last-asked").unlink()
    Bank.open(tmp_path).retrieve("A task", options=WORDS)
    assert asked_in_words(bank.last_asked.when()) == "An agent last asked less than a minute ago."


@pytest.mark.parametrize(("seconds", "said"), [(61, "1 minute"), (7300, "2 hours"), (9e4, "1 day")])
def test_the_time_is_told_in_its_largest_unit(seconds, said):
    assert asked_in_words(now() - timedelta(seconds=seconds)).endswith(f" {said} ago.")


def test_a_copy_of_the_demo_has_the_tour(tmp_path):
    bank = Bank.open(tmp_path)
    assert tour_stops(bank) == []
    load_demo(bank.store)
    run, unit, *_ = (stop.params for stop in tour_stops(bank))
    assert run["trajectory"] in bank.lookup.head(unit["unit"]).sources
