"""A bank or a table that is missing, damaged or replaced never passes for what it is not."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from legomem_core import Bank, LegomemError, RetrievalOptions
from legomem_core.cli.main import main
from tests.samples import RUNS, filled

WORDS = RetrievalOptions(retriever="words")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    filled(Bank.open(folder / "bank"), folder, RUNS[:2])
    return folder / "bank"


@pytest.fixture
def good(original, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("backup.jsonl").write_text("An earlier export")
    return shutil.copytree(original, tmp_path / "good", ignore=shutil.ignore_patterns("mirror"))


def legomem(bank, *words, status=1):
    result = CliRunner().invoke(main, ["--bank", str(bank), *words], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.mark.parametrize("words", [("export", "backup.jsonl"), ("doctor",), ("backtest",)])
def test_a_mistyped_bank_is_refused_and_not_made(good, words):
    assert "There is no bank" in legomem("godo", *words).stderr
    assert not Path("godo").exists()


def test_a_new_bank_is_announced_once_and_overwrites_no_file(good):
    assert "Made a new, empty bank" in legomem("godo", "stats", status=0).stderr
    assert legomem("godo", "stats", status=0).stderr == ""
    for form in ("bank", "csv", "paper"):
        assert "bank is empty" in legomem("godo", "export", "backup.jsonl", "--format", form).stderr
    assert Path("backup.jsonl").read_text() == "An earlier export"
    legomem("godo", "export", "new.jsonl", status=0)
    legomem("good", "export", "backup.jsonl", status=0)


def lose_versions(table):
    """Of a bank from before its tables were listed."""
    (table.parents[1] / "bank.json").write_text('{"format": 1}')
    shutil.rmtree(table / "_versions")


def cut_data(table):
    for file in (table / "data").iterdir():
        os.truncate(file, 100)


def cut_versions(table):
    for file in (table / "_versions").glob("*.manifest"):
        os.truncate(file, 50)


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        ("revisions", lose_versions),
        ("revisions", cut_data),
        ("trajectories", cut_versions),
        ("judgements", shutil.rmtree),
    ],
)
def test_a_damaged_table_is_named_and_never_taken_for_empty(good, name, harm):
    harm(good / "tables" / f"{name}.lance")
    for words in (("stats",), ("export", "backup.jsonl")):
        said = legomem(good, *words).stderr
        assert f"tables/{name}.lance cannot be read" in said and ".rs:" not in said
    assert Path("backup.jsonl").read_text() == "An earlier export"
    found = json.loads(legomem(good, "doctor", "--json").stdout)
    assert [name in f["what"] for f in found if f["level"] == "damage"] == [True]


def test_a_write_does_not_bury_the_rows_of_a_table_without_versions(good):
    lose_versions(good / "tables" / "revisions.lance")
    with pytest.raises(LegomemError, match="cannot be read"):
        Bank.open(good).add_rule("Ask first")
    assert not (good / "tables" / "revisions.lance" / "_versions").exists()


@pytest.mark.parametrize("then", ["nothing", "reject", "reject and compact"])
def test_an_open_bank_notices_that_its_folder_was_replaced(good, original, then):
    bank = Bank.open(good)
    unit, other = bank.units()
    bank.approve(unit.id)
    bank.curation.set_outcome(other.sources, "failure")
    assert bank.retrieve(unit.task, options=WORDS).orchestrator[0].id == unit.id
    assert bank.stats()["trajectories"]["failure"] == 1

    shutil.rmtree(good)
    copy = Bank.open(shutil.copytree(original, good))
    if then != "nothing":
        copy.reject(unit.id)
        copy.curation.set_outcome(other.sources, "unknown")
    if "compact" in then:
        copy.store.revisions.compact()

    assert bank.retrieve(unit.task, options=WORDS).orchestrator == []
    assert (bank.units(), bank.stats()) == (copy.units(), copy.stats())
    bank.delete(unit.id)
    assert bank.history(unit.id) == copy.history(unit.id)


def test_an_open_bank_whose_folder_is_gone_says_so(good):
    bank = Bank.open(good)
    shutil.rmtree(good)
    with pytest.raises(LegomemError, match="moved or removed"):
        bank.units()


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("~nobodyx", "does not have"),
        ("loop", "symbolic links"),
        ("x" * 300, "too long"),
        ("half\udcff", "not valid Unicode"),
        ("backup.jsonl", "it is a file"),
    ],
)
def test_an_odd_path_is_refused_in_words(good, path, cause):
    Path("loop").symlink_to("loop")
    before = sorted(Path().iterdir())
    assert all(cause in legomem(path, command).stderr for command in ("stats", "doctor"))
    assert sorted(Path().iterdir()) == before
    assert "nobodyx" in legomem(good, "import", "~nobodyx/a.jsonl").stderr
    assert "cannot be written" in legomem(good, "export", "~nobodyx/a.jsonl").stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_output_that_cannot_be_written_is_an_error_in_words(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "legomem_core", "--version"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    said = "Error: A file or the output failed: No space left on device.\n"
    assert (done.returncode, done.stderr) == (1, said)
