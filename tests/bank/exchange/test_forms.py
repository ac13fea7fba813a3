import csv
import json

import numpy as np
import pandas
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from legomem_core import Bank, LegomemError
from legomem_core.bank.exchange.paper import from_paper, to_paper
from legomem_core.cli.main import main
from legomem_core.ingest.files.decoding import clean
from legomem_core.records.unit import Step, Subtask
from tests.samples import RUNS, filled, stocked, unit

FORMULA = "=SUM(A1) ![x](http://127.0.0.1:9/x.png) <think>\n# Heading"


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    """Approved: a room, less its second subtask, and FORMULA. Pending: invoices."""
    folder = tmp_path_factory.mktemp("forms")
    bank = Bank.open(folder / "bank")
    room, _ = filled(bank, folder, RUNS[:2])
    bank.approve(room.id)
    bank.reject(room.subtasks[1].id)
    stocked(bank, unit("u-x", FORMULA, answer="x" * 40_000, scope="user:ana"))
    return bank


def legomem(folder, *words, status=0):
    words = ["--bank", *map(str, (folder, *words))]
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_import_reads_a_compressed_export(bank, tmp_path):
    assert "3 units and 2 trajectories" in legomem(bank.folder, "export", tmp_path / "b.jsonl.gz")
    legomem(tmp_path / "copy", "import", tmp_path / "b.jsonl.gz")
    copy = Bank.open(tmp_path / "copy")
    assert (copy.units(), copy.stats()) == (bank.units(), bank.stats())


def test_a_cell_of_the_csv_is_text_that_a_spreadsheet_can_hold(bank, tmp_path):
    bank.export(tmp_path / "units.CSV")
    with (tmp_path / "units.CSV").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert list(rows) == [u.id for u in bank.units()]
    assert rows["u-x"]["task"] == f"'{FORMULA}"
    assert rows["u-x"]["subtasks"] == 'calendar: book room\n  book_room({"room":"Oak"})'
    assert len(rows["u-x"]["answer"]) < 32_767


def test_parquet_has_the_vector_of_each_task_and_subtask(bank, tmp_path):
    bank.export(tmp_path / "units.parquet")
    for row in pandas.read_parquet(tmp_path / "units.parquet").itertuples():
        fresh = bank.search.embedder.embed([row.task, row.subtasks[0]["description"]])
        assert np.allclose([row.vector, row.subtasks[0]["vector"]], fresh, atol=1e-3)


def test_playbooks_hold_only_what_an_agent_may_read_and_show_it_as_typed(bank, tmp_path):
    bank.export(tmp_path / "plays.md")
    text = (tmp_path / "plays.md").read_text("utf-8")
    assert '`book_room({"room":"Oak","hour":15})`' in text
    assert r"## \=SUM(A1) !\[x\](http://127.0.0.1:9/x.png) \<think\> \# Heading" in text
    assert "send_email" not in text
    assert "invoices" not in text


def test_the_papers_shape_comes_back_pending_and_makes_no_copies(bank, tmp_path):
    bank.export(tmp_path / "units.json")
    other = Bank.open(tmp_path / "other")
    for target in (other, other, bank):
        legomem(target.folder, "import", tmp_path / "units.json")
    assert len(bank.units()) == 3
    assert sorted(u.scope for u in other.units("pending")) == ["", "user:ana"]
    other.export(tmp_path / "again.json", status="pending")
    first, again = (json.loads((tmp_path / n).read_bytes()) for n in ("units.json", "again.json"))
    assert sorted(first, key=str) == sorted(again, key=str)


WORDS = (
    st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1).map(clean).filter(str.strip)
)
NAMES = st.sampled_from(["tool", "action", "arguments", "ask", "name"]) | WORDS
STEPS = st.builds(
    Step, tool=NAMES, thought=WORDS, arguments=st.dictionaries(NAMES, WORDS | st.integers())
) | st.builds(Step, kind=st.sampled_from(["ask", "decline"]), text=WORDS, observation=WORDS)


@given(WORDS, st.lists(STEPS, max_size=3))
def test_the_papers_shape_keeps_what_a_unit_teaches(text, steps):
    subtask = Subtask(id="u.1", agent=text.strip(), description=text, steps=steps)
    before = unit("u", text, plan=[text], subtasks=[subtask], resolution="declined")
    assert from_paper(json.loads(json.dumps(to_paper(before)))).content_digest() == (
        before.content_digest()
    )


def test_tagged_steps_and_a_numbered_plan_are_read():
    steps = '<think>Look first</think>\n<action>{"app": "mail", "action": "list"}</action>'
    subtask = {"agent": "mail", "description": "Read the mail", "steps": steps}
    written = {
        "Task": "Reply",
        "high_level_plan": "1. Read part 3. 2. Reply",
        "subtasks": [subtask],
    }
    read = from_paper(written)
    assert read.plan == ["Read part 3.", "Reply"]
    assert read.subtasks[0].steps == [
        Step(thought="Look first", tool="list", arguments={"app": "mail"})
    ]
    with pytest.raises(LegomemError, match="Subtask 1: The action 'look around' is no call"):
        from_paper(written | {"subtasks": [subtask | {"steps": ["look around"]}]})


def test_data_frames_have_a_row_for_each_and_keep_their_columns_when_empty(bank, tmp_path):
    empty = Bank.open(tmp_path / "empty")
    for rows, count in {"units": 3, "subtasks": 3, "trajectories": 2}.items():
        assert len(bank.dataframe(rows)) == count
        assert list(empty.dataframe(rows).columns) == list(bank.dataframe(rows).columns)
    assert bank.dataframe().set_index("id").task["u-x"] == FORMULA
    for suffix in ("jsonl", "csv", "parquet", "md", "json"):
        empty.export(tmp_path / f"empty.{suffix}")


def test_a_refused_export_leaves_the_earlier_file(bank, tmp_path):
    file = tmp_path / "bank.jsonl"
    file.write_text("earlier")
    assert "every status" in legomem(bank.folder, "export", file, "--status", "pending", status=1)
    assert ".parquet" in legomem(bank.folder, "export", tmp_path / "bank.xlsx", status=1)
    assert "cannot be written" in legomem(bank.folder, "export", tmp_path / "no/b.csv", status=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
