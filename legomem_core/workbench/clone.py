"""Reads the tables and the tasks of a clone of WorkBench."""

import csv
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from legomem_core.records.errors import LegomemError
from legomem_core.records.runs.suite import Split, SuiteTask
from legomem_core.records.strings import one_line, storable
from legomem_core.workbench import tables
from legomem_core.workbench.environment import ACTIONS, Call, WorkBench
from legomem_core.workbench.python_text import parse_call, parse_value

HOW_TO_CLONE = "Clone github.com/olly-styles/WorkBench, and check out the commit 42f1b6d."
MULTI_DOMAIN = "multi_domain"
DOMAINS = (
    "calendar",
    "email",
    "analytics",
    "project_management",
    "customer_relationship_manager",
    MULTI_DOMAIN,
)
"""Each has a file of tasks."""
_TASK_FILES = "data/processed/queries_and_answers"
_SPLITS: tuple[Split, ...] = (
    "train", "train", "train", "train", "train",
    "development", "development",
    "test", "test", "test",
)  # fmt: skip
"""Of a template's ten rows, in the file's order."""
_LONGEST_CELL = 10_000_000


@dataclass(frozen=True)
class Task:
    id: str
    """The domain and the row, from 0, as in `calendar/17`."""
    domain: str
    text: str
    family: str
    """Its template by number, as in `calendar-1`. A study's manifest must not quote it."""
    split: Split
    reference: tuple[Call, ...]


@dataclass(frozen=True)
class Clone:
    folder: Path
    start: tables.State
    tasks: list[Task]

    def suite_tasks(self) -> list[SuiteTask]:
        return [
            SuiteTask(
                task.id,
                task.text,
                partial(WorkBench, self.start, task.reference),
                level=2 if task.domain == MULTI_DOMAIN else 1,
                family=task.family,
                split=task.split,
            )
            for task in self.tasks
        ]


def read_clone(folder: Path) -> Clone:
    """With the tasks of whichever of the six files it has."""
    files = {name: folder / _TASK_FILES / f"{name}_queries_and_answers.csv" for name in DOMAINS}
    tasks = [t for name, file in files.items() if file.is_file() for t in _tasks(name, file)]
    if not tasks:
        raise LegomemError(f"{folder} has no tasks of WorkBench in {_TASK_FILES}. {HOW_TO_CLONE}")
    read = (*tables.CHECKED, tables.VISITS, tables.ADDRESSES)
    return Clone(folder, {table.name: _rows(folder, table) for table in read}, tasks)


def read_csv(file: Path, columns: Sequence[str], headed: bool = True) -> list[dict[str, str]]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))  # a whole run is one cell
    try:
        with file.open(encoding="utf-8-sig", newline="") as stream:
            lines = [list(map(storable, line)) for line in csv.reader(stream, strict=True) if line]
    except OSError as error:
        raise LegomemError(f"{file} cannot be read: {error.strerror}. {HOW_TO_CLONE}") from None
    except (UnicodeError, csv.Error) as error:
        raise LegomemError(f"{file} is no CSV file in UTF-8: {error}.") from None
    heading = lines.pop(0) if headed and lines else [] if headed else columns
    if missing := [column for column in columns if column not in heading]:
        raise LegomemError(f"{file} has no column {missing[0]}. {HOW_TO_CLONE}")
    for number, line in enumerate(lines):
        if len(line) != len(heading):
            raise bad_row(file, number, f"It has {len(line)} cells, not {len(heading)}")
    return [dict(zip(heading, line, strict=True)) for line in lines]


def bad_row(file: Path, number: int, problem: object) -> LegomemError:
    return LegomemError(f"Row {number + 1} of {file} is refused. {problem}.")


def _rows(folder: Path, table: tables.Table) -> tables.Rows:
    if not table.file:
        return ()
    file = folder / table.file
    rows = read_csv(file, table.columns, headed=table is not tables.ADDRESSES)
    for number, row in enumerate(rows if table is tables.VISITS else ()):
        try:
            float(row["session_duration_seconds"])
        except ValueError:
            raise bad_row(file, number, "Its session_duration_seconds is no number") from None
    return tuple({column: cell or None for column, cell in row.items()} for row in rows)


def _tasks(domain: str, file: Path) -> list[Task]:
    tasks = []
    met: Counter[str] = Counter()
    families: dict[str, str] = {}
    for number, row in enumerate(read_csv(file, ("query", "answer", "base_template"))):
        try:
            reference = _reference(row["answer"])
        except ValueError as error:
            raise bad_row(file, number, error) from None
        family = families.setdefault(row["base_template"], f"{domain}-{len(families)}")
        split = _SPLITS[met[family] % len(_SPLITS)]
        met[family] += 1
        tasks.append(Task(f"{domain}/{number}", domain, row["query"], family, split, reference))
    return tasks


def _reference(answer: str) -> tuple[Call, ...]:
    texts = parse_value(answer)
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError("Its answer is no list of calls")
    calls = tuple(map(parse_call, texts))
    for tool, arguments in calls:
        if tool not in ACTIONS:
            raise ValueError(f"There is no tool {one_line(tool, 60)}")
        if unknown := arguments.keys() - ACTIONS[tool].tool.parameters["properties"].keys():
            raise ValueError(f"{tool} has no argument {one_line(min(unknown), 40)}")
    return calls
