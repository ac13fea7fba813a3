"""A large bank's tools are counted by one process, for all. Here every bank counts as large."""

import json

import pytest

from legomem_core import Bank
from legomem_core.bank.intake.tool_knowledge import Tools
from legomem_core.store.heads import heads
from legomem_core.store.trajectories import Trajectories
from tests.samples import RUNS, filled, logged_run, write_log

PET = logged_run("Feed the pet", ("zoo", "feed_axolotl", {}, "Fed."))


@pytest.fixture
def bank(tmp_path, monkeypatch):
    made = Bank.open(tmp_path / "bank")
    filled(made, tmp_path, [*RUNS, PET])
    monkeypatch.setattr(heads, "LARGE", 1)
    return made


def in_a_new_process(bank):
    return Bank.open(bank.folder).tools.table()


def test_the_second_process_reads_no_run(bank, monkeypatch):
    counted = in_a_new_process(bank)
    bank.report(next(iter(bank.trajectories.summaries())), False)
    monkeypatch.setattr(Trajectories, "summaries", None)
    read = in_a_new_process(bank)
    assert len(read.rows) == 8
    assert (read.rows, read.fingerprint) == (counted.rows, counted.fingerprint)
    assert json.loads((bank.folder / "bank.json").read_text())["format"] == 2


def test_a_process_that_read_the_table_follows_new_runs_and_corrections(bank, tmp_path):
    in_a_new_process(bank)
    first, second = Bank.open(bank.folder).tools, Bank.open(bank.folder).tools
    assert first.table() is first.table()
    assert second.table().effect("get_forecast") == "reads"
    run = logged_run("Water the fern", ("garden", "water_plant", {}, "Watered."))
    bank.import_logs(write_log(tmp_path / "more.jsonl", [run]))
    assert "water_plant" in first.table().rows
    bank.proposals.correct_tool("get_forecast", "changes")
    assert second.table().effect("get_forecast") == "changes"


def test_a_damaged_table_is_counted_again(bank):
    rows = in_a_new_process(bank).rows
    (bank.folder / "index" / "tools.json").write_text('{"basis": ')
    assert in_a_new_process(bank).rows == rows


def test_a_run_that_is_purged_during_the_count_is_not_written_back(bank, monkeypatch):
    in_a_new_process(bank)
    bank.proposals.correct_tool("get_forecast", "changes")
    [pet] = bank.store.trajectories.containing("axolotl")
    count = Tools._counted

    def count_and_purge(tools, progress):
        monkeypatch.setattr(Tools, "_counted", count)
        table = count(tools, progress)
        bank.purge(pet)
        return table

    monkeypatch.setattr(Tools, "_counted", count_and_purge)
    assert "feed_axolotl" in in_a_new_process(bank).rows
    files = [file for file in bank.folder.rglob("*") if file.is_file()]
    assert not [file for file in files if b"axolotl" in file.read_bytes()]
