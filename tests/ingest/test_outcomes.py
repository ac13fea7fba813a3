import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from legomem_core import Bank, LegomemError
from legomem_core.bank.intake.importing import import_sources
from legomem_core.cli.main import main
from legomem_core.ingest.files.sources import Source
from legomem_core.ingest.outcomes.outcome_file import read_outcomes
from legomem_core.ingest.outcomes.outcome_matching import RunNames, judgements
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


def verdicts(table, rule="", runs=RUNS):
    """What a file makes of each run, by the number in its task."""
    file, names = read_outcomes(Source.of("outcomes", table.encode()), rule), RunNames()
    for run in runs:
        ids = {name: str(run[name]) for name in ("id", "run_id") if name in run}
        names.add(run["task"], ids, "runs.jsonl", str(run.get("task_id", "")), "")
    return {int(j.trajectory.split()[-1]): j.outcome for j in judgements(file, names)[0]}


UNCLEAR = [
    ("run_id,exit_code\n7,0\n8,1\n9,0", "exit_code", "Exit code = 0"),
    ("id,failed\n7,FALSE\n8,TRUE\n9,FALSE", "failed", "failed=false"),
    ("case,failed\n7,no\n8,yes\n9,no", "failed", "failed!=true"),
    ("id,score\n7,5\n8,1\n9,4", "score", "score>=4"),
    ("id,reward\n7,5\n8,1\n9,4", "reward", "reward>1"),
    ("id;status\n7;0\n8;1\n9;0", "status", "status=0"),
    ("id,label\n7,false\n8,true\n9,false", "label", "label=0"),
    ("id,state\n7,done\n8,stuck\n9,merged", "state", "state=done|merged"),
    ("id,error\n7,\n8,timed out\n9,", "error", "error="),
    ("7,0\n8,1\n9,0", "value", "value=0"),
    ('{"7": 4, "8": 1, "9": 5}', "outcome", "outcome>=3"),
    ('{"7": {"rc": 0}, "8": {"rc": 1}, "9": {"rc": 0}}', "rc", "rc<=0"),
]


@pytest.mark.parametrize(("table", "column", "rule"), UNCLEAR)
def test_a_column_of_unknown_meaning_is_refused_until_it_is_stated(table, column, rule):
    with pytest.raises(LegomemError, match=f'`{column}`.*--success-if "{column}='):
        verdicts(table)
    assert verdicts(table, rule) == {7: "success", 8: "failure", 9: "success"}


def test_scores_that_are_all_one_may_be_the_worst():
    with pytest.raises(LegomemError, match="`score`"):
        verdicts("id,score\n7,1\n8,1")


def test_a_rule_decides_nothing_of_a_blank_or_another_type_and_must_fit_the_file():
    assert verdicts("id,rc\n7,0\n8,\n9,timeout", "rc=0") == {7: "success"}
    assert verdicts("id,rc\n7,1\n8,NaN\n9,n/a", "rc!=1") == {7: "failure"}
    with pytest.raises(LegomemError, match=r"No column is called exit \(found: id, rc\)"):
        verdicts("id,rc\n7,0", "exit=0")
    for rule in ("rc", "rc>=high", "=0"):
        with pytest.raises(LegomemError, match="does not say what a success is"):
            verdicts("id,rc\n7,0", rule)


@pytest.mark.parametrize(
    "table",
    [
        '{"resolved_ids": [7, 9], "unresolved_ids": [8], "submitted_ids": [7, 8, 9], "total": 3}',
        '{"id": {"0": 7, "1": 8, "2": 9}, "outcome": {"0": true, "1": false, "2": true}}',
        '{"passed": {"7": true, "8": false, "9": true}}',
        '{"id": [7, 8, 9], "passed": [true, false, true]}',
        '{"columns": ["id", "passed"], "index": [0, 1, 2], "data": [[7, 1], [8, 0], [9, 1]]}',
        '{"0": {"id": 7, "pass": 1}, "1": {"id": 8, "pass": 0}, "2": {"id": 9, "pass": 1}}',
        "case,grade\n7,pass\n8,fail\n9,pass",
        "case,passed\n7,1\n8,0\n9,1",
        ",id,outcome\n0,7,ok\n1,8,fail\n2,9,ok",
    ],
)
def test_reports_and_data_frames_are_read(table):
    assert verdicts(table) == {7: "success", 8: "failure", 9: "success"}


@given(st.permutations([1, 2, 3]), st.permutations([1, 2, 3]), st.booleans())
def test_a_row_number_never_judges_a_run(logged, listed, runs_are_numbered):
    runs = [{"task": f"Chore {task}", "task_id": task} for task in logged]
    if runs_are_numbered:
        runs = [run | {"id": number} for number, run in enumerate(runs, 1)]
    rows = [f"{n},{task},{'failed' if task == 3 else 'passed'}" for n, task in enumerate(listed, 1)]
    table = "\n".join(["id,task_id,outcome", *rows])
    assert verdicts(table, runs=runs) == {1: "success", 2: "success", 3: "failure"}


def test_a_number_is_matched_within_its_kind_only():
    tasks = [{"task": f"Chore {n}", "task_id": n} for n in (2, 1)]
    assert verdicts("id,outcome\n1,passed\n2,failed", runs=tasks) == {}
    assert verdicts("run_id,outcome\n2,passed", runs=tasks) == {}
    assert verdicts("task_id,outcome\n7,passed") == {}


def test_a_row_about_another_run_of_the_same_task_judges_nothing():
    runs = [{"task": "Chore 1", "task_id": "t", "run_id": "monday"}]
    assert verdicts("run_id,task_id,outcome\nfriday,t,passed", runs=runs) == {}


@pytest.mark.parametrize("in_the_log", [False, True])
def test_the_latest_file_counts_even_if_it_repeats_the_first(tmp_path, in_the_log):
    bank = Bank.open(tmp_path / "bank")
    for word in ("success", "failure", "success", "success"):
        (table := tmp_path / f"{word}.csv").write_text(f"id,outcome\n7,{word}")
        run = RUNS[0] | {"success": word if in_the_log else None}
        log = write_log(tmp_path / "runs.jsonl", [run])
        bank.import_logs(log, outcomes=None if in_the_log else table)
        (summary,) = bank.trajectories.summaries().values()
        assert summary.outcome == word
    assert len(bank.trajectories.judgements(summary.id)) == 4 - in_the_log
