import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from legomem_core.bank.queries.task_files import read_tasks
from legomem_core.records.errors import LegomemError

TASKS = ["Book a room, then tell Zoë", "=Order paper"]
ONE, TWO = TASKS
FILES = [
    ("a.txt", f"{ONE}\n\n  {TWO}  "),
    ("a.txt", f"{ONE}\r{TWO}\r"),
    ("a.txt", f"Tasks\r\n{ONE}\r\n{TWO}\r\n"),
    ("a.txt", f"id\tquery\n1\t{ONE}\n2\t{TWO}\n"),
    ("a.csv", f'id,task\n1,"{ONE}"\n,\n2,{TWO}\n'),
    ("a.csv", f'id, task\n1, "{ONE}"\nid, task\n2, {TWO}\n'),
    ("a.CSV", f"sep=;\nMy list;;\n;;\nid; Task ;note\n1;{ONE};x\n2;{TWO}\n"),
    ("a.txt", f"My list\nid\ttask\n1\t{ONE}\n2\t{TWO}\n"),
    ("a.csv", f"Task;Prompt\nT1;{ONE}\nT2;{TWO}\n"),
    ("a.csv", f'task;input;text\n"{ONE}" ;;{ONE}\n{TWO};;{TWO}\n'),
    ("a.jsonl", "\n".join(json.dumps({"task": "T1", "query": task}) for task in TASKS)),
    ("a.csv", f"task\n{ONE}\n{TWO}\n"),
    ("a.csv", f'"{ONE}"\n{TWO}\n'),
    ("a.jsonl", "\n".join(json.dumps({"id": 1, "Prompt": task}) for task in TASKS)),
    ("a.jsonl", "\n".join(map(json.dumps, TASKS))),
    ("a.jsonl", json.dumps(TASKS, indent=2)),
    ("a.json", json.dumps({"tasks": [{"task": task} for task in TASKS]})),
    ("<stdin>", json.dumps([{"query": task} for task in TASKS])),
]


@pytest.mark.parametrize(("name", "text"), FILES)
def test_every_shape_gives_the_same_tasks_in_every_encoding(name, text):
    for data in (
        text.encode(),
        text.encode("utf-8-sig"),
        text.encode("utf-16"),
        text.encode("cp1252"),
        gzip.compress(text.encode()),
    ):
        read = read_tasks(name, data)
        assert read.tasks == TASKS
        assert not any(problem.refused for problem in read.problems)


@pytest.mark.parametrize(
    "line", ["[urgent] Book a room", '"Oak", not Elm', "{name} needs a room", 'A 5" nail; | two']
)
def test_a_line_of_text_is_taken_as_typed(line):
    assert read_tasks("a.txt", f"{line}\n{line}\n".encode()).tasks == [line, line]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", "ok\nTell Zoë 🌱".encode()[:-1], "line 2: It holds bytes that are not UTF-8"),
        ("a.csv", b"id,task\n1,ok\n2,Book, then tell\n", "line 3: It has more cells"),
        ("a.jsonl", b'{"task": "ok"}\n{"task": 3}\n', "line 2: No text is called task"),
    ],
)
def test_a_bad_line_is_named_and_costs_only_itself(name, data, cause):
    read = read_tasks(name, data)
    assert read.tasks == ["ok"]
    assert [cause in str(problem) and problem.refused for problem in read.problems] == [True]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt", b" \n", "holds no task"),
        ("a.xlsx", b"PK\x03\x04", "Save the tasks as CSV"),
        ("a.csv", b"task,prompt\nBook it,Be brief\n", "could hold the tasks: task, prompt"),
        ("a.csv", b"task,wish\nT1,Book it\n", "could hold the tasks: task, wish"),
        ("a.json", b'{"query": "Book it", "text": "Done now"}', "the tasks: query, text"),
        ("a.csv", b"id,wish\n1,Book\n", "found: id, wish"),
        ("a.csv", b'id,task\n1,"Book\n2,Order\n', "line 2.*quote"),
    ],
)
def test_a_file_without_tasks_is_refused_with_the_cause(name, data, cause):
    with pytest.raises(LegomemError, match=cause):
        read_tasks(name, data)


@pytest.mark.parametrize("task", ['"Oak" is free', '"Oak" or "Elm"', 'Is "Oak" free'])
@pytest.mark.parametrize("table", ["task\n{}\n", "id,task\n1,{}\n", "task;id\r\n{};1"])
def test_quotes_that_were_typed_in_a_cell_are_kept(table, task):
    assert read_tasks("a.csv", table.format(task).encode()).tasks == [task]


def test_labels_beside_an_empty_column_of_prompts_are_not_taken_for_tasks():
    with pytest.raises(LegomemError, match="Several columns"):
        read_tasks("a.csv", b"task,prompt\nT1,\nT2,\n")


def test_a_column_can_be_named():
    assert read_tasks("a.csv", b"task,wish\n1,Book\n", "Wish").tasks == ["Book"]


@given(
    st.lists(st.text('ab ,;"\n\té|', min_size=1).map(str.strip).filter(bool), min_size=1),
    st.sampled_from(",;\t"),
)
def test_what_a_spreadsheet_writes_is_read_back(tasks, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("id", "task"), *enumerate(tasks)])
    assert read_tasks("a.csv", text.getvalue().encode()).tasks == tasks
