"""The rows of a file of outcomes, from a table or from JSON in the shapes that programs write."""

import re
from collections.abc import Iterator
from typing import Any

from legomem_core.ingest.files.csv_rows import DELIMITERS, Row, first_rows, rows, too_many_cells
from legomem_core.ingest.files.json_values import json_values
from legomem_core.ingest.import_problem import listed
from legomem_core.ingest.messages.loose_values import Json, label, mapping
from legomem_core.ingest.outcomes.outcome_columns import (
    ID_KINDS,
    KEY,
    VALUE,
    column_key,
    outcome_columns,
)
from legomem_core.ingest.outcomes.outcome_values import VERDICTS, number_in, truth_in, word_in
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import one_line, storable

EXPECTED = 'Expected a column `id` and a column `outcome`, or JSON such as {"run-1": true}.'

Rows = Iterator[tuple[str, Json | str]]
"""Where each is, and its cells or what is wrong with it."""


def rows_of(text: str) -> Rows:
    if not re.search(r'^\s*(\{\s*"|\[\s*[\[{])', text[:2000], re.MULTILINE):
        yield from _table_rows(text)
        return
    for item in json_values(text):
        yield from [(item.where, item.broken)] if item.broken else _rows_in(item.where, item.value)


def _rows_in(where: str, value: Any) -> Rows:
    keys = list(map(column_key, mapping(value)))
    nested = [item for item in mapping(value).values() if isinstance(item, list | dict) and item]
    has_id = any(name in ID_KINDS for name in keys)
    wraps = len(nested) == 1 and not (has_id and outcome_columns(keys))
    if not isinstance(value, dict):
        yield where, _item(value)
    elif items := _of_data_frame(value) or _of_lists_by_verdict(value):
        yield from _numbered(items)
    elif wraps and isinstance(nested[0], list):
        yield from _numbered(nested[0])
    elif has_id:
        yield where, value
    elif wraps and not outcome_columns(list(map(column_key, nested[0]))):
        yield from _rows_in(where, nested[0])
    else:
        for name, told in value.items():
            row = told if isinstance(told, dict) else {"outcome": told}
            yield f"id {one_line(storable(name), 40)}", {**row, KEY: name}


def _numbered(items: list[Any]) -> Rows:
    return ((f"item {number}", _item(item)) for number, item in enumerate(items, 1))


def _item(value: Any) -> Json | str:
    if isinstance(value, list) and len(value) == 2:
        return {KEY: value[0], "outcome": value[1]}
    return value if isinstance(value, dict) else f"It is not a JSON object. {EXPECTED}"


def _of_data_frame(value: Json) -> list[Any]:
    """As pandas writes one: by column, split, or with a schema."""
    names, data = value.get("columns"), value.get("data")
    if isinstance(data, list) and isinstance(names, list):
        named = list(map(label, names))
        return [dict(zip(named, r, strict=False)) if isinstance(r, list) else r for r in data]
    if isinstance(data, list) and "schema" in value:
        return data
    columns: Json = {n: dict(enumerate(c)) if isinstance(c, list) else c for n, c in value.items()}
    keys, index = list(map(column_key, columns)), mapping(next(iter(columns.values()), None))
    if any(mapping(column).keys() != index.keys() for column in columns.values()):
        return []
    is_named = any(key in ID_KINDS for key in keys) or outcome_columns(keys)
    if not is_named or not all(label(cell) for cell in index.values() if cell is not None):
        return []
    indexed = not any(isinstance(column, list) for column in value.values())
    return [
        {name: column[i] for name, column in columns.items()} | ({KEY: i} if indexed else {})
        for i in index
    ]


def _of_lists_by_verdict(value: Json) -> list[Json]:
    """As in SWE-bench's report: `resolved_ids` and `unresolved_ids`, beside other lists."""
    lists = {column_key(n).removesuffix("_ids"): v for n, v in value.items() if isinstance(v, list)}
    return [
        {KEY: name, "outcome": verdict}
        for verdict, names in lists.items()
        if verdict in VERDICTS and "id" not in value
        for name in names
    ]


def _table_rows(text: str) -> Rows:
    delimiter, header_line, header = _header(text)
    keys = list(map(column_key, header))
    for line, written in rows(text, delimiter):
        row = [cell.strip() for cell in written]
        is_comment = row[0].startswith(("#", "```"))
        if line <= header_line or is_comment or list(map(column_key, row)) == keys:
            continue
        if any(row[len(header) :]):
            yield f"line {line}", too_many_cells(delimiter)
        else:
            yield f"line {line}", dict(zip(header, row, strict=False))


def _header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter, the line and the names. Two columns need no header, or any."""
    starts = {delimiter: first_rows(text, delimiter) for delimiter in DELIMITERS}
    headers = [
        (bool(outcome_columns(keys)), len(keys), delimiter, line, [cell.strip() for cell in row])
        for delimiter, start in starts.items()
        for line, row in start
        if len(keys := [key for key in map(column_key, row) if key]) > 1
        and any(key in ID_KINDS for key in keys)
    ]
    if headers:
        return max(headers, key=lambda header: header[:2])[2:]
    for delimiter in ";\t|,":  # a comma may be a decimal one
        if found := _header_of_pairs(starts[delimiter]):
            return delimiter, *found
    widest = max((row for start in starts.values() for _, row in start[:3]), key=len, default=[])
    names = listed(widest) or "nothing"
    raise LegomemError(f"It has no columns of ids and outcomes (found: {names}). {EXPECTED}")


def _header_of_pairs(start: list[Row]) -> tuple[int, list[str]] | None:
    pairs = [(line, row[1].strip()) for line, row in start if len(row) == 2 and row[1].strip()]
    if not pairs or any(len(row) != 2 for line, row in start if line >= pairs[0][0]):
        return None
    (line, top), below = pairs[0], [cell for _, cell in pairs[1:]]
    # `failed` is a name above true and false, and an outcome above other outcomes.
    is_verdict = word_in(top) in VERDICTS and not any(map(_is_number_or_truth, below))
    return (
        (line - 1, [KEY, VALUE]) if is_verdict or _is_number_or_truth(top) else (line, [KEY, top])
    )


def _is_number_or_truth(cell: str) -> bool:
    return number_in(cell) is not None or truth_in(cell) is not None
