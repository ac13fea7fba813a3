"""Outcomes that are kept apart from the logs: a table or JSON, with an id and an outcome."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from legomem_core.ingest.files.decoding import MAX_BYTES, TOO_LARGE, UNDECODED, decode
from legomem_core.ingest.files.sources import Source, unreadable
from legomem_core.ingest.import_problem import NESTED_TOO_DEEPLY, OUT_OF_MEMORY, Problem, listed
from legomem_core.ingest.messages.loose_values import Json, label
from legomem_core.ingest.outcomes.outcome_columns import (
    ID_KINDS,
    KEY,
    SuccessIf,
    UnclearOutcomesError,
    column_key,
    is_plain,
    outcome_columns,
)
from legomem_core.ingest.outcomes.outcome_rows import EXPECTED, rows_of
from legomem_core.ingest.outcomes.outcome_values import VERDICTS, read_outcome, word_in
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import one_line, storable
from legomem_core.records.trajectory import Outcome

_VALUES_SHOWN = 12

Columns = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Stated:
    where: str
    ids: dict[str, str]
    """By column, the most telling first."""
    trial: str
    outcome: Outcome
    reason: str

    @property
    def id(self) -> str:
        return next(iter(self.ids.values()))


@dataclass
class OutcomeFile:
    name: str
    rows: list[Stated] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def read_outcomes(source: Source, success_if: str = "") -> OutcomeFile:
    """A row that cannot be read costs only itself. A file without any outcome is refused, and so
    is one whose column could mean several things, unless `success_if` says which."""
    rule = SuccessIf.parse(success_if) if success_if else None
    found = OutcomeFile(source.name)
    try:
        rows = [(where, _keyed(row)) for where, row in rows_of(_text_of(source))]
        columns = _columns([row for _, row in rows if isinstance(row, dict) and _ids(row)])
        chosen = _chosen(source.name, columns, rule) if columns else []
        for where, row in rows:
            stated = row if isinstance(row, str) else _stated(where, row, chosen, rule)
            if isinstance(stated, str):
                found.problems.append(Problem(source.name, where, stated))
            else:
                found.rows.append(stated)
    except OSError as error:
        raise LegomemError(str(unreadable(source.name, error))) from error
    except UnclearOutcomesError:
        raise
    except LegomemError as error:
        raise LegomemError(f"{source.name}: {error}") from error
    except (RecursionError, MemoryError) as error:
        cause = OUT_OF_MEMORY if isinstance(error, MemoryError) else NESTED_TOO_DEEPLY
        raise LegomemError(f"{source.name}: {cause}") from None
    if not found.rows:
        empty = f"{source.name}: It holds no outcome. {EXPECTED}"
        raise LegomemError(str(found.problems[0]) if found.problems else empty)
    return found


def _text_of(source: Source) -> str:
    if source.size > MAX_BYTES:
        raise LegomemError(TOO_LARGE)
    with source.open() as file:
        return decode(file.read((source.size or MAX_BYTES) + 1))  # a pipe has no size


def _keyed(row: Json | str) -> Json | str:
    return row if isinstance(row, str) else {column_key(name): cell for name, cell in row.items()}


def _ids(row: Json) -> dict[str, str]:
    return {name: text for name in (*ID_KINDS, KEY) if (text := label(row.get(name)))}


def _columns(rows: list[Json]) -> Columns:
    columns = defaultdict(list)
    for row in rows:
        for name, cell in row.items():
            columns[name].append(cell)
    return columns


def _chosen(file: str, columns: Columns, rule: SuccessIf | None) -> list[str]:
    """The columns that hold the outcomes."""
    others = [name for name in columns if name and name not in (*ID_KINDS, KEY, "trial")]
    chosen = outcome_columns(others) or (others if len(others) == 1 else [])
    unclear = [name for name in chosen if not is_plain(name, columns[name])]
    if chosen and not outcome_columns(chosen):
        unclear = unclear or chosen * VERDICTS.keys().isdisjoint(map(word_in, columns[chosen[0]]))
    if rule and rule.column in columns:
        return [rule.column]
    if not rule and (not others or (chosen and not unclear)):
        return chosen
    values = {name: _samples(columns[name]) for name in (*unclear, *others)}
    example = f'--success-if "{next(iter(values), "COLUMN")}=VALUE"'
    if unclear and not rule:
        cause = f"It is not known which values of `{unclear[0]}` mean success"
        found = listed(values[unclear[0]])
    else:
        cause = f"No column is called {rule.column if rule else 'outcome'}"
        found = listed(columns)
    raise UnclearOutcomesError(
        f"{file}: {cause} (found: {found}). Say what a success is: {example}, or with >= or <=.",
        values,
    )


def _samples(cells: Sequence[Any]) -> list[str]:
    words = dict.fromkeys(word_in(cell) for cell in cells if not isinstance(cell, list | dict))
    return sorted(storable(one_line(word, 40)) for word in list(words)[:_VALUES_SHOWN])


def _stated(where: str, row: Json, columns: list[str], rule: SuccessIf | None) -> Stated | str:
    if not (ids := _ids(row)) or not columns:
        return f"It has no {'outcome' if ids else 'id'} (fields: {listed(row)}). {EXPECTED}"
    if UNDECODED in next(iter(ids.values())):
        return "Its id holds bytes that are not UTF-8. Save the file as UTF-8."
    outcome, reason = rule.judge(row.get(rule.column)) if rule else read_outcome(row, columns)
    reason = reason.replace("the log", "the row")
    return Stated(where, ids, label(row.get("trial")), outcome, reason)
