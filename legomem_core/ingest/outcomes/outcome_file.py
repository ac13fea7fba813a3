"""Outcomes that are kept apart from the logs: a table or JSON, with an id and an outcome."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from legomem_core.ingest.files.csv_rows import DELIMITERS, first_rows, rows, too_many_cells
from legomem_core.ingest.files.decoding import MAX_BYTES, TOO_LARGE, UNDECODED, decode
from legomem_core.ingest.files.json_values import json_values
from legomem_core.ingest.files.sources import Source, unreadable
from legomem_core.ingest.import_problem import NESTED_TOO_DEEPLY, OUT_OF_MEMORY, Problem, listed
from legomem_core.ingest.messages.loose_values import Json, label, mapping
from legomem_core.ingest.outcomes.outcome_values import FIELDS, meaning, read_outcome
from legomem_core.ingest.parsed_run import ID_FIELDS
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import one_line, storable
from legomem_core.records.trajectory import Outcome

_KINDS = {
    **dict.fromkeys((*ID_FIELDS, "trajectory", "run", "session", "trace", "simulation_id"), "id"),
    **dict.fromkeys(("file", "filename", "file_name", "path", "log", "trial_name"), "file"),
    **dict.fromkeys(("task_id", "question_id", "task", "name"), "task"),
}
"""What the column of the ids may be called, the most telling first, and what it then holds."""
_OTHER_OUTCOMES = ("is_correct", "correct", "resolved", "successful", "succeeded", "pass")
_VAGUE_OUTCOMES = ("result", "verdict", "label", "score", "status")
_EXPECTED = 'Expected a column `id` and a column `outcome`, or JSON such as {"run-1": true}.'


@dataclass(frozen=True)
class Stated:
    where: str
    id: str
    kind: str
    """What the id probably is: a run's `id`, a `file`'s name or a `task`'s id."""
    trial: str
    outcome: Outcome
    reason: str


@dataclass
class OutcomeFile:
    name: str
    rows: list[Stated] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def read_outcomes(source: Source) -> OutcomeFile:
    """A row that cannot be read costs only itself. A file without any outcome is refused."""
    found = OutcomeFile(source.name)
    try:
        text = _text_of(source)
        is_json = re.search(r'^\s*(\{\s*"|\[\s*[\[{])', text[:2000], re.MULTILINE)
        for where, row in _json_rows(text) if is_json else _table_rows(text):
            if isinstance(stated := row if isinstance(row, str) else _stated(where, row), str):
                found.problems.append(Problem(source.name, where, stated))
            else:
                found.rows.append(stated)
    except OSError as error:
        raise LegomemError(str(unreadable(source.name, error))) from error
    except LegomemError as error:
        raise LegomemError(f"{source.name}: {error}") from error
    except (RecursionError, MemoryError) as error:
        cause = OUT_OF_MEMORY if isinstance(error, MemoryError) else NESTED_TOO_DEEPLY
        raise LegomemError(f"{source.name}: {cause}") from None
    if not found.rows:
        empty = f"{source.name}: It holds no outcome. {_EXPECTED}"
        raise LegomemError(str(found.problems[0]) if found.problems else empty)
    return found


def _text_of(source: Source) -> str:
    if source.size > MAX_BYTES:
        raise LegomemError(TOO_LARGE)
    with source.open() as file:
        return decode(file.read((source.size or MAX_BYTES) + 1))  # a pipe has no size


def _stated(where: str, written: Json) -> Stated | str:
    row = {_key(name): value for name, value in written.items()}
    column = next((name for name in _KINDS if label(row.get(name))), "")
    outcomes = _outcome_columns(list(row))
    if not column or not outcomes:
        return f"It has no {'outcome' if column else 'id'} (fields: {listed(written)}). {_EXPECTED}"
    if UNDECODED in (name := label(row[column])):
        return "Its id holds bytes that are not UTF-8. Save the file as UTF-8."
    outcome, reason = read_outcome(row, outcomes)
    reason = reason.replace("the log", "the row")
    return Stated(where, name, _KINDS[column], label(row.get("trial")), outcome, reason)


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    parted = re.sub(r"(?<=[a-z])(?=I[dD]\b)", "_", name.strip())
    return "_".join(re.findall(r"[^\W_]+", parted.casefold()))


def _outcome_columns(names: list[str]) -> list[str]:
    plain = [name for name in (*FIELDS, *_OTHER_OUTCOMES) if name in names]
    return plain or [name for name in _VAGUE_OUTCOMES if name in names][:1]


def _json_rows(text: str) -> Iterator[tuple[str, Json | str]]:
    for item in json_values(text):
        if item.broken:
            yield item.where, item.broken
        else:
            yield from _rows_in(item.where, item.value, outermost=True)


def _rows_in(where: str, value: Any, *, outermost: bool) -> Iterator[tuple[str, Json | str]]:
    keys = [_key(name) for name in mapping(value)]
    nested = [item for item in mapping(value).values() if isinstance(item, list | dict) and item]
    has_id = any(name in _KINDS for name in keys)
    if isinstance(value, list) and len(value) == 2:
        yield where, {"id": value[0], "outcome": value[1]}
    elif not isinstance(value, dict):
        yield where, f"It is not a JSON object. {_EXPECTED}"
    elif (
        outermost
        and len(nested) == 1
        and isinstance(nested[0], list)
        and not (has_id and _outcome_columns(keys))
    ):
        for number, item in enumerate(nested[0], 1):
            yield from _rows_in(f"item {number}", item, outermost=False)
    elif has_id or not outermost:
        yield where, value
    elif len(nested) == 1 and not _outcome_columns([_key(name) for name in nested[0]]):
        yield from _rows_in(where, nested[0], outermost=True)
    else:
        for name, told in value.items():
            row = told if isinstance(told, dict) else {"outcome": told}
            yield f"id {one_line(storable(name), 40)}", {**row, "id": name}


def _table_rows(text: str) -> Iterator[tuple[str, Json | str]]:
    delimiter, header_line, header = _header(text)
    keys = [_key(name) for name in header]
    outcomes = [header[keys.index(key)] for key in _outcome_columns(keys)]
    for line, written in rows(text, delimiter):
        row = [cell.strip() for cell in written]
        is_comment = row[0].startswith(("#", "```"))
        if line <= header_line or is_comment or [_key(cell) for cell in row] == keys:
            continue
        if any(row[len(header) :]):
            yield f"line {line}", too_many_cells(delimiter)
        else:
            cells = dict(zip(header, row, strict=False))
            yield f"line {line}", cells | {name: cells.get(name, "") for name in outcomes}


def _header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter, the line and the names. Two columns need no header, or any."""
    starts = {delimiter: first_rows(text, delimiter) for delimiter in DELIMITERS}
    for delimiter, start in starts.items():
        for line, row in start:
            keys = [_key(cell) for cell in row]
            if _outcome_columns(keys) and any(key in _KINDS for key in keys):
                return delimiter, line, [cell.strip() for cell in row]
    for delimiter in ";\t|,":  # a comma may be a decimal one
        start = starts[delimiter]
        told = [line for line, row in start if len(row) == 2 and meaning(row[1]) != "unknown"]
        if told and all(len(row) == 2 for line, row in start if line >= told[0]):
            return delimiter, min(told[0] - 1, start[0][0]), ["id", "outcome"]
    widest = max((row for start in starts.values() for _, row in start[:3]), key=len, default=[])
    found = listed(widest) or "nothing"
    raise LegomemError(f"It has no columns of ids and outcomes (found: {found}). {_EXPECTED}")
