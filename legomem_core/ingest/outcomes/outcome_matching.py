"""Which run each row of a file of outcomes speaks of."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from legomem_core.ingest.files.sources import base_name
from legomem_core.ingest.import_problem import Problem
from legomem_core.ingest.outcomes.outcome_columns import ID_KINDS, KEY
from legomem_core.ingest.outcomes.outcome_file import OutcomeFile, Stated
from legomem_core.records.strings import one_line
from legomem_core.records.trajectory import Judgement

_SUFFIXES = re.compile(r"(?:\.(?:json|jsonl|ndjson|txt|log))?(?:\.gz)?$", re.IGNORECASE)
_NUMBER = re.compile(r"(\d+)(?:[.,]0+)?")
_KINDS = ("run", "task", "file", "folder")
_NO_MATCH = (
    "None of its ids is a run's id, a task's id or the name of a log file. A number is matched "
    "only within its kind: call a column of tasks' numbers `task_id`."
)


class RunNames:
    """All that the runs may be called. Given a file, only the names that it uses are kept."""

    def __init__(self, file: OutcomeFile | None = None) -> None:
        self._wanted = {_spelt(n) for r in file.rows for n in r.ids.values()} if file else None
        self._runs: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self._fields: dict[str, dict[str, str]] = {}
        self.superseded: set[str] = set()
        """Earlier forms of logs that grew. A name that they share means the longest form."""

    def __contains__(self, run: str) -> bool:
        return run in self._fields

    def add(self, run: str, ids: Mapping[str, str], file: str, task_id: str, trial: str) -> None:
        own, parts = dict(ids), file.replace("\\", "/").split("/")
        paths = ["/".join(parts[start:]) for start in range(len(parts))]
        names = ([run, *own.values()], [task_id], paths, parts[-2:-1])
        for kind, spellings in zip(_KINDS, names, strict=True):
            for name in map(_spelt, filter(None, spellings)):
                if self._wanted is None or name in self._wanted:
                    self._runs[kind, name][run] = None
                    fields = own | {"task_id": task_id, "trial": trial}
                    self._fields[run] = {field: _spelt(v) for field, v in fields.items() if v}

    def called(self, name: str, kinds: tuple[str, ...]) -> list[str]:
        found = next(filter(None, (self._runs.get((kind, name)) for kind in kinds)), {})
        return [run for run in found if run not in self.superseded] or list(found)

    def differs(self, run: str, field: str, name: str) -> bool:
        return self._fields[run].get(field, name) != name


class _Column(NamedTuple):
    name: str
    counts_rows: bool
    """It holds every number from 0 or 1 on, as a row number does."""

    def runs(self, row: Stated, names: RunNames) -> list[str]:
        """The same number means one thing as a run's id and another as a task's."""
        name, kind = _spelt(row.ids.get(self.name, "")), ID_KINDS.get(self.name, "run")
        any_kind = self.name == KEY or (self.name == "id" and not self.counts_rows)
        own = ("file", "folder") if kind == "file" else (kind,)
        return names.called(name, own + _KINDS if any_kind or not name.isdecimal() else own)


def judgements(file: OutcomeFile, names: RunNames) -> tuple[list[Judgement], list[Problem]]:
    """A row that might mean several runs is refused: one success must not pass for all trials."""
    rows: dict[str, list[Stated]] = defaultdict(list)
    problems, columns = list(file.problems), _id_columns(file, names)
    for row in file.rows:
        own = [column for column in columns if column.name in row.ids]
        runs, name = _runs(row, own, names), one_line(row.ids[own[0].name] if own else row.id, 60)
        if len(runs) > 1:
            cause = f"{len(runs):,} runs are called {name}. Add a column `trial`, or use run ids."
            problems.append(Problem(file.name, row.where, cause))
        elif not runs:
            problems.append(Problem(file.name, row.where, f"No run is called {name}.", False))
        else:
            rows[runs[0]].append(row)
    if not rows and not any(problem.refused for problem in problems):
        problems.append(Problem(file.name, "", _NO_MATCH))
    author, judged = base_name(file.name), []
    for run, (row, *others) in rows.items():
        if other := next((other for other in others if other.outcome != row.outcome), None):
            problems.append(Problem(file.name, other.where, f"It contradicts {row.where}."))
        elif row.outcome == "unknown":
            note = f"The outcome is unknown: {row.reason}."
            problems.append(Problem(file.name, row.where, note, refused=False))
        else:
            fields = {"outcome": row.outcome, "author": author, "reason": row.reason}
            judged.append(
                Judgement.model_validate({"trajectory": run, "judge": "checker", **fields})
            )
    return judged, problems


def _id_columns(file: OutcomeFile, names: RunNames) -> list[_Column]:
    """Those that name any run, the most telling first. What may be a row number comes last, and an
    index beside a named column is none."""
    present = {name for row in file.rows for name in row.ids}
    columns = []
    for name in (name for name in (*ID_KINDS, KEY) if name in present):
        found = {_spelt(row.ids[name]) for row in file.rows if name in row.ids}
        counting = any(found == set(map(str, range(n, n + len(found)))) for n in (0, 1))
        column = _Column(name, counting and name in ("id", KEY))
        is_index = name == KEY and counting and len(present) > 1
        if not is_index and any(column.runs(row, names) for row in file.rows):
            columns.append(column)
    return sorted(columns, key=lambda column: column.counts_rows)


def _runs(row: Stated, columns: list[_Column], names: RunNames) -> list[str]:
    """The first column decides, and the others choose among its runs. A run that the log gives
    another trial, task or id than the row does is not the row's."""
    runs = columns[0].runs(row, names) if columns else []
    said = {field: _spelt(name) for field, name in (row.ids | {"trial": row.trial}).items() if name}
    for field in said.keys() - {"id", *(column.name for column in columns[:1])}:
        runs = [run for run in runs if not names.differs(run, field, said[field])]
    for column in columns[1:] if len(runs) > 1 else ():
        also = set(column.runs(row, names))
        runs = [run for run in runs if run in also] or runs
    return runs


def _spelt(name: str) -> str:
    """Alike for the ways in which a person or a spreadsheet writes one id: 007, 7 and 7.0."""
    name = unicodedata.normalize("NFC", name).replace("\\", "/").casefold()
    name = _SUFFIXES.sub("", name.removeprefix("./").removeprefix("'").removeprefix("0x"), count=1)
    number = _NUMBER.fullmatch(name)
    return (number[1].lstrip("0") or "0") if number else name
