import json

import pytest
from click.testing import CliRunner

from legomem_core import Bank, LegomemError
from legomem_core.bank.intake.importing import import_sources
from legomem_core.cli.main import main
from legomem_core.ingest.files.sources import Source
from tests.ingest.logs import lines
from tests.samples import logged_run, write_log

RUNS = [logged_run(f"Chore {n}", success=None) | {"id": n, "task_id": f"t{n}"} for n in (7, 8, 9)]


def previewed(table, runs=RUNS, name="runs.jsonl"):
    data = table if isinstance(table, bytes) else table.encode()
    return import_sources(None, [Source.of(name, lines(*runs))], Source.of("outcomes", data))


TABLES = [
    "id,outcome\n7,success\n8,failure\n",
    "Results of Monday\r\n\r\nRun ID;Note;Passed\r\n007;gut, ja;WAHR\r\n8.0;;FALSCH\r\n;;\r\n",
    "sep=;\ntaskId;score\nT7;1,0\nT8;0,0\n",
    "reward\tid\n100%\t7\n0%\t8\n".encode("utf-16"),
    "id,comment,success\n7,très bien,yes\n8,,no\n".encode("cp1252"),
    "7,pass\n8,fail",
    '{"7": true, "8": false}',
    '{"7": {"reward": 1.0}, "8": {"reward": 0}}',
    '{"model": "m", "results": [{"id": 7, "passed": true}, {"id": 8, "passed": false}]}',
    '{"task_id": "t7", "outcome": "passed"}\n{"task_id": "t8", "outcome": "failed"}',
    '[["7", 1], ["8", 0]]',
]


@pytest.mark.parametrize("table", TABLES)
def test_outcomes_are_read_as_people_save_them(table):
    report = previewed(table)
    assert report.outcomes == {"success": 1, "failure": 1, "unknown": 1}
    assert [problem.where for problem in report.problems] == ["line 3"]


@pytest.mark.parametrize("name", ["fix.json", "fix", "job/fix.json", "job"])
def test_a_file_with_one_run_gives_it_its_name(name):
    assert previewed(f"id,outcome\n{name},1", RUNS[:1], "all/job/fix.json").outcomes["success"] == 1


def test_one_row_does_not_pass_for_several_trials():
    trials = [run | {"task_id": "t", "trial": number} for number, run in enumerate(RUNS)]
    report = previewed("task_id,outcome\nt,1", trials)
    assert report.judged == 0 and "3 runs are called t" in str(report.refused[0])
    assert previewed("task_id,trial,outcome\nt,1,1", trials).outcomes["success"] == 1


def test_a_doubtful_row_is_named_and_makes_no_success():
    report = previewed("id,outcome\n7,1\n7,0\n8,0.6\n9,1,x\n11,1\n")
    assert report.outcomes == {"unknown": 3}
    told = {p.where: p.refused for p in report.problems if p.file == "outcomes"}
    assert told == {"line 3": True, "line 4": False, "line 5": True, "line 6": False}
    assert "None of its ids" in str(previewed("id,outcome\n11,1").refused[0])


def test_a_table_without_outcomes_is_refused_with_its_columns():
    with pytest.raises(LegomemError, match="found: id, cost, model"):
        previewed("id,cost,model\n7,1,m")


def test_outcomes_come_with_the_logs_or_later_and_a_dry_run_writes_nothing(tmp_path):
    def imported(*arguments):
        words = ["--bank", tmp_path / "bank", "import", *arguments]
        return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)

    (logs := tmp_path / "logs").mkdir()
    write_log(logs / "runs.jsonl", RUNS)
    (logs / "first.json").write_text(json.dumps({"7": True}))
    (tmp_path / "later.csv").write_text("task_id,outcome\nt8,passed\nt9,failed")
    assert "1 success" in imported(logs, "--outcomes", logs / "first.json", "--dry-run").stdout
    assert not (tmp_path / "bank").exists()
    assert imported(logs, "--outcomes", logs / "first.json").exit_code == 0
    assert imported("--outcomes", tmp_path / "later.csv").exit_code == 0
    bank = Bank.open(tmp_path / "bank")
    assert bank.stats()["trajectories"] == {"success": 2, "failure": 1, "unknown": 0}
    assert imported().exit_code == 2
