"""No export and no file in the paper's shape can leave a bank that does not open."""

import json
import random
import time

import pytest

from legomem_core import Bank
from legomem_core.bank.exchange.paper import from_paper
from legomem_core.bank.intake.importing import import_paths
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import digest
from tests.ingest.damage import damaged, nested
from tests.ingest.logs import lines
from tests.samples import RUNS, filled, logged_run


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    (made,) = filled(bank := Bank.open(folder / "bank"), folder, RUNS[:1])
    bank.approve(made.id)
    bank.snapshots.take("first", "ana")
    return {form: b"".join(bank.exports.pieces(form)).decode() for form in ("bank", "paper")}


def imported(folder, data):
    (folder / "export.jsonl").write_bytes(data)
    bank = Bank.open(folder / "bank")
    return bank, [str(problem) for problem in bank.import_logs(folder / "export.jsonl").refused]


def paper_unit(steps):
    return {"task": "Nap", "subtasks": [{"agent": "a", "description": "Nap", "steps": steps}]}


@pytest.mark.parametrize("form", ["bank", "paper"])
def test_what_is_taken_of_a_damaged_file_can_be_read_again(exports, form, tmp_path):
    text, chance = exports[form], random.Random(form)
    values = json.loads(text) if form == "paper" else list(map(json.loads, text.splitlines()))
    copies = [damaged(values, chance).replace(b'"t-', b'"t%d-' % n) for n in range(150)]
    copies = [copy.replace(b'"u-', b'"u%d-' % n) for n, copy in enumerate(copies)]
    copies = [copy.replace(b'"r-', b'"r%d-' % n) for n, copy in enumerate(copies)]
    readable = [copy for copy in copies if form == "paper" or b'"format": 1,' in copy]
    bank, refused = imported(tmp_path, lines(*values) + b"".join(readable))
    assert len(refused) > 10 and len(bank.units()) > 10
    again = b"".join(bank.exports.pieces("bank")).splitlines()
    assert len(again) > len(bank.units()) and b"".join(bank.exports.pieces("csv"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"hour":15', f'"hour":{nested(220)}', "nested too deeply"),
        ('"name":"first"', '"name":"\\ud800"', "half a character"),
        ('"added":"2', '"added":"0', "before 1900"),
        ('"kind":"snapshot"', '"kind":"proposal"', "It is damaged"),
    ],
    ids=["deep", "surrogate", "time", "kind"],
)
def test_a_line_that_a_bank_could_not_hold_is_refused(exports, tmp_path, old, new, cause):
    bank, refused = imported(tmp_path, exports["bank"].replace(old, new).encode())
    assert refused and all(cause in problem for problem in refused)
    assert b"".join(bank.exports.pieces("bank"))


def test_a_snapshot_that_is_none_is_refused(exports, tmp_path):
    values = [json.loads(line) for line in exports["bank"].splitlines()]
    next(v for v in values if v.get("kind") == "snapshot").update(body="{}", digest=digest("{}"))
    _, (problem,) = imported(tmp_path, lines(*values))
    assert "It is damaged" in problem


def test_the_papers_arguments_are_read_as_a_logs_are():
    (step,) = from_paper(paper_unit('nap({"hours": NaN})')).subtasks[0].steps
    assert step.arguments == {"hours": "nan"}
    with pytest.raises(LegomemError, match="nested more than 64 levels"):
        from_paper(paper_unit(f"nap({nested(220, 'a')})"))


def test_long_texts_are_read_soon(tmp_path):
    (tmp_path / "log.jsonl").write_bytes(lines(logged_run("Nap", ("a", "nap", {}, '"' * 40_000))))
    plan = " ".join(f"{number}. Nap" for number in range(1, 30_001))
    start = time.process_time()
    assert import_paths(None, [tmp_path / "log.jsonl"]).tool_calls == 1
    assert from_paper({**paper_unit([]), "plan": plan}).plan == ["Nap"] * 30_000
    with pytest.raises(LegomemError, match="is no call"):
        from_paper(paper_unit("<think>" * 30_000))
    assert time.process_time() - start < 3
