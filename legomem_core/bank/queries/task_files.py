"""Reading a file of tasks: plain lines, a table with a header, or JSON."""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from legomem_core.ingest.files.csv_rows import (
    DELIMITERS,
    first_rows,
    rows,
    too_many_cells,
    with_quotes_kept,
)
from legomem_core.ingest.files.decoding import UNDECODED, clean, decode
from legomem_core.ingest.files.json_values import json_values
from legomem_core.ingest.import_problem import NOT_UTF8, OUT_OF_MEMORY, Problem, listed
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import storable

COLUMNS = ("task", "query", "request", "question", "instruction", "prompt", "text", "input")
"""What the column or field of the tasks may be called, the likeliest first."""

_PLURALS = {"queries": "query"} | {f"{name}s": name for name in COLUMNS}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OPENS_AS_JSON = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*"[^\n]*"\s*[,\]]')
_EMPTY = "Its task is empty, so it was left out."
_LABEL = re.compile(r"[\w./#:-]*", re.ASCII)
_SAMPLED = 200
_NO_DELIMITER = "\x1f"
_NAME_IT = "Call it `task`, or name it (`--column` on the command line)."


@dataclass(frozen=True)
class TaskFile:
    tasks: list[str]
    problems: list[Problem]


@dataclass(frozen=True)
class _Found:
    where: str
    task: str = ""
    problem: str = ""
    refused: bool = True


def read_tasks(name: str, data: bytes, column: str = "") -> TaskFile:
    """A line that cannot be read costs only itself. A file without any task is refused."""
    name, tasks, problems = storable(name), [], []
    try:
        for found in _read(name, data, [_key(column)] if column.strip() else COLUMNS):
            if UNDECODED in found.task:
                problems.append(Problem(name, found.where, NOT_UTF8))
            elif found.problem:
                problems.append(Problem(name, found.where, found.problem, found.refused))
            elif task := clean(found.task).replace("\r\n", "\n").strip():
                tasks.append(task)
    except LegomemError as error:
        raise LegomemError(f"{name}: {error}") from None
    except MemoryError:
        raise LegomemError(f"{name}: {OUT_OF_MEMORY}") from None
    if not tasks:
        raise LegomemError(str(problems[0]) if problems else f"{name} holds no task.")
    return TaskFile(tasks, problems)


def _read(name: str, data: bytes, columns: Sequence[str]) -> Iterator[_Found]:
    if data.startswith(_WORKBOOKS):
        raise LegomemError("It is a workbook or an archive. Save the tasks as CSV (UTF-8).")
    text = decode(data)
    if "\x00" in text:
        raise LegomemError("It is not a text file. Save the tasks as text, CSV or JSON Lines.")
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    is_table = suffix in (".csv", ".tsv")
    if suffix in (".json", ".jsonl", ".ndjson") or (not is_table and _OPENS_AS_JSON.match(text)):
        return _from_json(text, columns)
    if header := _header(text, columns, is_table):
        return _from_table(text, *header, columns)
    if is_table or columns != COLUMNS:
        return _from_bare_table(text, columns)
    return (_Found(f"line {number}", line) for number, line in _lines(text))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return ((number, line) for number, line in lines if line.strip())


def _key(name: str) -> str:
    key = " ".join(name.casefold().replace("_", " ").split())
    return _PLURALS.get(key, key)


def _place_of(names: Sequence[str], columns: Sequence[str]) -> int | None:
    keys = [_key(name) for name in names]
    return next((keys.index(column) for column in columns if column in keys), None)


def _meant(cells: Mapping[str, Sequence[str]], columns: Sequence[str]) -> str | None:
    """Which column holds the requests. One of labels, such as T1, gives way to one of sentences."""
    named = [name for column in columns for name in cells if _key(name) == column]
    worded = [n for n in cells if not all(_LABEL.fullmatch(cell.strip()) for cell in cells[n])]
    fitting = list({tuple(cells[n]): n for n in reversed(named) if n in worded}.values())[::-1]
    if not fitting and named and columns == COLUMNS:
        numbered = all(re.search(r"\d", cell) for cell in cells[named[0]])
        fitting = [named[0], *(worded or named[1:])] if numbered else []
    if len(fitting) > 1:
        raise LegomemError(
            f"Several columns could hold the tasks: {listed(fitting)}. Name the one that does "
            "(`--column` on the command line)."
        )
    return next(iter(fitting or named), None)


def _header(text: str, columns: Sequence[str], is_table: bool) -> tuple[str, int, list[str]] | None:
    """The delimiter, line and names of the widest row that names a column of tasks. In a text
    file, one below the first line counts only if rows of its own width follow."""
    headers = []
    for delimiter in DELIMITERS:
        start = first_rows(with_quotes_kept(text, delimiter), delimiter)
        for above, (line, row) in enumerate(start):
            heads_rows = len(row) > 1 and {len(r) for _, r in start[above + 1 :]} == {len(row)}
            if _place_of(row, columns) is not None and (is_table or not above or heads_rows):
                headers.append((delimiter, line, row))
    return max(headers, key=lambda header: len(header[2]), default=None)


def _from_table(
    text: str, delimiter: str, header: int, names: list[str], columns: Sequence[str]
) -> Iterator[_Found]:
    if len(names) == 1:
        yield from (_Found(f"line {n}", cell) for n, cell in _cells(text) if n > header)
        return
    every = rows(with_quotes_kept(text, delimiter), delimiter, strict=True)
    body = [(line, row) for line, row in every if line > header and row != names]
    cells: dict[str, list[str]] = {}
    for place, name in enumerate(names):
        cells.setdefault(name, ["".join(row[place : place + 1]) for _, row in body[:_SAMPLED]])
    place = names.index(_meant(cells, columns) or "")
    for line, row in body:
        where = f"line {line}"
        if any(map(str.strip, row[len(names) :])):
            yield _Found(where, problem=too_many_cells(delimiter))
        elif place < len(row) and row[place].strip():
            yield _Found(where, row[place])
        else:
            yield _Found(where, problem=_EMPTY, refused=False)


def _cells(text: str) -> Iterator[tuple[int, str]]:
    """Of a single column, in which commas are often left without quotes."""
    found = rows(with_quotes_kept(text, _NO_DELIMITER), _NO_DELIMITER, strict=True, padded=False)
    return ((line, cell) for line, row in found if (cell := " ".join(row)).strip(" \t;,"))


def _from_bare_table(text: str, columns: Sequence[str]) -> Iterator[_Found]:
    for delimiter in DELIMITERS:
        start = [row for _, row in first_rows(text, delimiter)]
        wide = [row for row in start if len(row) > 1]
        if start and (2 * len(wide) > len(start) or (columns != COLUMNS and wide)):
            found = listed(wide[0])
            raise LegomemError(f"No column is called {columns[0]} (found: {found}). {_NAME_IT}")
    if columns != COLUMNS:
        raise LegomemError(f"No column is called {columns[0]}.")
    for position, (line, cell) in enumerate(_cells(text)):
        if not position:
            note = "There is no header called `task`, so this line was taken as a task too."
            yield _Found(f"line {line}", problem=note, refused=False)
        yield _Found(f"line {line}", cell)


def _from_json(text: str, columns: Sequence[str]) -> Iterator[_Found]:
    if text.lstrip().startswith('"'):
        yield from (_from_string(f"line {number}", line) for number, line in _lines(text))
        return
    for item in json_values(text):
        if item.broken:
            yield _Found(item.where, problem=item.broken)
        elif (items := _wrapped_list(item.value, columns)) is not None:
            yield from (_from_value(f"item {n}", v, columns) for n, v in enumerate(items, 1))
        else:
            yield _from_value(item.where, item.value, columns)


def _from_string(where: str, line: str) -> _Found:
    try:
        return _Found(where, json.loads(line, strict=False).strip())
    except (ValueError, AttributeError, RecursionError):
        return _Found(where, problem="It is not a JSON string, as the first line is.")


def _field(value: dict[str, Any], columns: Sequence[str]) -> Any:
    place = _place_of(list(value), columns)
    return None if place is None else list(value.values())[place]


def _wrapped_list(value: Any, columns: Sequence[str]) -> list[Any] | None:
    """The list of `{"tasks": [...]}` or `{"data": [...]}`."""
    if not isinstance(value, dict) or isinstance(_field(value, columns), str):
        return None
    lists = {name: item for name, item in value.items() if isinstance(item, list)}
    items: list[Any] | None = _field(lists, [*columns, "task", "data", "items", "rows", "records"])
    return items


def _from_value(where: str, value: Any, columns: Sequence[str]) -> _Found:
    task = value
    if isinstance(value, dict):
        texts = {name: [text] for name, text in value.items() if isinstance(text, str)}
        try:
            task = value.get(_meant(texts, columns))
        except LegomemError as error:
            return _Found(where, problem=str(error))
    if isinstance(task, str):
        note = "" if task.strip() else _EMPTY
        return _Found(where, task, note, refused=False)
    if not isinstance(value, dict):
        return _Found(where, problem="It is neither a text nor an object with a task.")
    fields = listed(value) or "none"
    return _Found(where, problem=f"No text is called {columns[0]} (fields: {fields}). {_NAME_IT}")
