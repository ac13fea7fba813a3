import copy
import gzip
import json
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from legomem_core.ingest.files.sources import log_files
from legomem_core.ingest.import_problem import Problem
from tests.ingest.damage import nested
from tests.ingest.logs import lines, only, read, refusal
from tests.samples import RUNS, logged_run

GREETING = logged_run("Grüße an Zoë senden 🌱", ("mail", "send_email", {"to": "Zoë"}, "Sent."))
CLEAN = lines(*RUNS, GREETING)
TEXT = "".join(json.dumps(run, ensure_ascii=False) + "\n" for run in [*RUNS, GREETING])


def taught(data, name="runs.jsonl"):
    runs, problems = read(data, name)
    assert problems == []
    return [(r.trajectory.model_dump(exclude={"source"}), r.judgement.outcome) for r in runs]


SPELLINGS = {
    "bom": TEXT.encode("utf-8-sig"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16 without a bom": TEXT.encode("utf-16-be"),
    "blank lines": ("\n \n" + TEXT.replace("\n", "\n\n")).encode(),
    "decomposed accents": unicodedata.normalize("NFD", TEXT).encode(),
    "no last newline": CLEAN.rstrip(),
    "array": json.dumps([*RUNS, GREETING]).encode(),
    "indented array": json.dumps([*RUNS, GREETING], indent=2).encode(),
    "indented objects": "\n".join(json.dumps(r, indent=2) for r in [*RUNS, GREETING]).encode(),
    "gzip": gzip.compress(CLEAN),
    "gzipped utf-16": gzip.compress(TEXT.encode("utf-16")),
}


@pytest.mark.parametrize("name", ["runs.jsonl", "runs.json"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_of_a_file_reads_as_the_clean_one(spelling, name):
    assert len(taught(CLEAN)) == 6
    assert taught(SPELLINGS[spelling], name) == taught(CLEAN)


def test_content_as_parts_or_null_reads_as_the_clean_one():
    run = copy.deepcopy(RUNS[0])
    for message in run["messages"]:
        text = message["content"]
        message["content"] = [{"type": "text", "text": text}] if text else ""
    assert taught(lines(run)) == taught(lines(RUNS[0]))


@pytest.mark.parametrize(
    ("outcome", "spellings"),
    [
        ("success", [True, "True", 1, 1.0, "1", "passed", " YES "]),
        ("failure", [False, "false", 0, 0.0, "failed"]),
        ("unknown", [None, "", 0.6, 0.999, 2, -1, "partly", "nan", [True], {"ok": True}]),
    ],
)
def test_only_a_plain_yes_is_a_success(outcome, spellings):
    for field in ("success", "reward"):
        for value in spellings:
            run = {"task": "Nap", "messages": RUNS[0]["messages"], field: value}
            assert only(run).judgement.outcome == outcome, run[field]


def test_fields_that_disagree_are_no_success():
    judgement = only({**RUNS[0], "success": True, "reward": 0}).judgement
    assert judgement.outcome == "unknown"
    assert "contradicts" in judgement.reason


def test_the_id_ignores_the_outcome_and_never_changes():
    assert only(RUNS[0]).trajectory.id == only({**RUNS[0], "success": False}).trajectory.id
    assert only(RUNS[0]).trajectory.id == "t-c439433125b39545"


def test_a_tau_bench_run_keeps_its_task_id_and_trial_and_nothing_of_its_brief():
    run = {"traj": RUNS[0]["messages"], "reward": 1.0, "task_id": 0, "trial": 2}
    trajectory = only({**run, "info": {"task": {"instruction": "hidden brief"}}}).trajectory
    assert (trajectory.format, trajectory.task_id, trajectory.trial) == ("tau-bench", "0", "2")
    assert trajectory == only(run).trajectory


@given(st.integers(1, len(json.dumps(RUNS[2])) - 1))
def test_a_line_cut_anywhere_costs_only_itself(length):
    rows = lines(*RUNS).splitlines()
    rows[2] = rows[2][:length]
    runs, problems = read(b"\n".join(rows))
    assert [run.trajectory.task for run in runs] == [r["task"] for r in RUNS[:2] + RUNS[3:]]
    assert [problem.where for problem in problems] == ["line 3"]


def test_an_array_that_is_cut_off_gives_its_whole_runs():
    runs, (problem,) = read(json.dumps(RUNS).encode()[:-40])
    assert (len(runs), problem.where) == (4, "line 1, item 5")


def test_a_stray_line_above_an_array_costs_only_itself():
    runs, (problem,) = read(b"Exported on Monday\n" + json.dumps(RUNS, indent=2).encode())
    assert (len(runs), problem.where) == (5, "line 1")


def test_bytes_that_are_no_text_cost_only_their_run():
    runs, (problem,) = read(TEXT.encode().replace(b"printer", b"pr\xeenter"))
    assert len(runs) == 5 and runs[-1].trajectory.id == only(GREETING).trajectory.id
    assert "line 3" in str(problem) and "UTF-8" in str(problem)


@pytest.mark.parametrize(
    "task", ["Genève", "Tell Zoë", "Réserver – 5 € “à Genève”", "Größe ändern"]
)
def test_windows_1252_reads_as_the_clean_one(task):
    run = logged_run(task)
    assert taught(json.dumps(run, ensure_ascii=False).encode("cp1252")) == taught(lines(run))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("short", [1, 2, 3])
def test_a_log_cut_inside_a_character_keeps_its_other_lines_and_their_ids(encoding, short):
    runs, (problem,) = read((TEXT + '{"task": "🌱').encode(encoding)[:-short])
    assert [run.trajectory for run in runs] == [run.trajectory for run in read(CLEAN)[0]]
    assert problem.where == "line 7"


def test_a_cut_character_does_not_decide_how_far_later_lines_are_read():
    long = lines(logged_run("Nap", ("a", "nap", {}, "z " * 2**20)))
    runs, (problem,) = read(b'{"task": "Caf\xc3\n' + long + TEXT.encode())
    assert (runs[-1].trajectory.id, problem.where) == (only(GREETING).trajectory.id, "line 1")


REFUSED = {
    "empty": (b"\n", "It is empty"),
    "zip": (b"PK\x03\x04....", "zip archive"),
    "cut gzip": (gzip.compress(CLEAN)[:-20], "damaged or cut off"),
    "csv": (b"task,success\nnap,true\n", "not JSON"),
    "other json": (b'{"name": "x"}', "no run in a known format (fields: name)"),
    "no messages": (b'{"task": "Nap", "messages": []}', "at least one message"),
    "odd role": (b'{"messages": [{"role": "judge"}]}', "a message with the role 'judge'"),
    "no task": (b'{"messages": [{"role": "assistant", "content": "Hi"}]}', 'no "task"'),
    "deep file": (f'{{"messages": {nested(100_000)}}}'.encode(), "nested too deeply"),
    "deep arguments": (
        lines(logged_run("Nap", ("a", "nap", {"x": json.loads(nested(80))}, "ok"))),
        "nested more than 64 levels",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_its_cause(case):
    data, cause = REFUSED[case]
    assert cause in refusal(data)


def test_gzip_that_expands_beyond_any_log_is_refused():
    assert "expands more than" in refusal(gzip.compress(bytes(40 * 2**20)))


def test_a_long_file_of_something_else_is_not_listed_to_its_end():
    _, problems = read(lines(*({"row": number} for number in range(1000))))
    assert len(problems) == 21


FIELDS = st.sampled_from(
    ["role", "content", "tool_calls", "function", "name", "arguments", "id", "type", "text"]
)
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["user", "assistant", "tool", "text", "{}", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=4),
    max_leaves=8,
)


@example(0, "tool_calls", 1)
@given(st.integers(0, 5), FIELDS, VALUES)
def test_any_value_in_a_message_is_read_or_refused(position, field, value):
    run = copy.deepcopy(RUNS[0])
    run["messages"][position][field] = value
    runs, problems = read(lines(run))
    assert len(runs) + sum(problem.refused for problem in problems) == 1


def test_a_folder_gives_its_logs_whatever_they_are_called(tmp_path):
    (tmp_path / "deep").mkdir()
    for name in ("a.JSONL", "deep/b.txt", ".hidden.json"):
        (tmp_path / name).write_bytes(CLEAN)
    (tmp_path / "LICENSE").write_text("Free for all.")
    found = [source.content for source in log_files([tmp_path])]
    assert found == [tmp_path / "a.JSONL", tmp_path / "deep" / "b.txt"]


def test_a_missing_file_and_an_empty_folder_are_problems(tmp_path):
    found = list(log_files([tmp_path / "gone.json", tmp_path]))
    assert [type(item) for item in found] == [Problem, Problem]
