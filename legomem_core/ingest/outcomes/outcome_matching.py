"""Which run each row of a file of outcomes speaks of."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from legomem_core.ingest.files.sources import base_name
from legomem_core.ingest.import_problem import Problem
from legomem_core.ingest.outcomes.outcome_file import OutcomeFile, Stated
from legomem_core.records.strings import one_line
from legomem_core.records.trajectory import Judgement

_SUFFIXES = re.compile(r"(?:\.(?:json|jsonl|ndjson|txt|log))?(?:\.gz)?$", re.IGNORECASE)
_NUMBER = re.compile(r"(\d+)(?:[.,]0+)?")


class RunNames:
    """All that the runs may be called."""

    def __init__(self) -> None:
        self._runs: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        """By the kind of name and the name: the trial of each trajectory."""

    def __bool__(self) -> bool:
        return bool(self._runs)

    def add(self, run: str, own_ids: Iterable[str], file: str, task_id: str, trial: str) -> None:
        parts = file.replace("\\", "/").split("/")
        paths = ["/".join(parts[start:]) for start in range(len(parts))]
        names = {"id": [run, *own_ids], "task": [task_id], "file": paths, "folder": parts[-2:-1]}
        for kind, spellings in names.items():
            for name in filter(None, spellings):
                self._runs[kind, _spelt(name)][run] = _spelt(trial)

    def called(self, row: Stated) -> list[str]:
        name, trial = _spelt(row.id), _spelt(row.trial)
        for kind in (row.kind, "id", "task", "file", "folder"):
            runs = self._runs.get((kind, name), {})
            if found := [run for run, its in runs.items() if not trial or its in (trial, "")]:
                return found
        return []


def judgements(file: OutcomeFile, names: RunNames) -> tuple[list[Judgement], list[Problem]]:
    """A row that might mean several runs is refused: one success must not pass for all trials."""
    rows: dict[str, list[Stated]] = defaultdict(list)
    problems = list(file.problems)
    for row in file.rows:
        runs, name = names.called(row), one_line(row.id, 60)
        if len(runs) > 1:
            cause = f"{len(runs):,} runs are called {name}. Add a column `trial`, or use run ids."
            problems.append(Problem(file.name, row.where, cause))
        elif not runs:
            problems.append(Problem(file.name, row.where, f"No run is called {name}.", False))
        else:
            rows[runs[0]].append(row)
    if not rows and not any(problem.refused for problem in problems):
        cause = "None of its ids is a run's id, a task's id or the name of a log file."
        problems.append(Problem(file.name, "", cause))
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


def _spelt(name: str) -> str:
    """Alike for the ways in which a person or a spreadsheet writes one id: 007, 7 and 7.0."""
    name = unicodedata.normalize("NFC", name).replace("\\", "/").casefold()
    name = _SUFFIXES.sub("", name.removeprefix("./").removeprefix("'").removeprefix("0x"), count=1)
    number = _NUMBER.fullmatch(name)
    return (number[1].lstrip("0") or "0") if number else name
