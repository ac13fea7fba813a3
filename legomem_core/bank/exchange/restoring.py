"""Importing what `export` writes: a whole bank, or units in the paper's shape."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from legomem_core.bank.curation.decisions import default_author
from legomem_core.bank.exchange.export_lines import FORMAT, LINES, DocumentLine, End, Line, Start
from legomem_core.bank.exchange.merge import Merge
from legomem_core.bank.exchange.paper import from_paper, paper_id
from legomem_core.ingest.files.decoding import clean
from legomem_core.ingest.files.json_values import json_values
from legomem_core.ingest.import_problem import Problem
from legomem_core.models.embedding.choose import DEFAULT_EMBEDDER
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import counted, one_line, storable
from legomem_core.records.unit import Unit
from legomem_core.records.validation import first_problem
from legomem_core.store.store import Store

_BATCH = 1000
_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*+)(?:"\s*(:)?|\\?\Z)|[{}]', re.DOTALL)  # or a cut-off string
_OBJECTS_SNIFFED = 3


@dataclass
class Restored:
    trajectories: int = 0
    """New to the bank. So too `units`."""
    units: int = 0
    problems: list[Problem] = field(default_factory=list)
    summary: str = ""


def restorable(head: str) -> bool:
    """By the keys of the first outermost objects, the last of which may be cut off."""
    keys: set[str] = set()
    depth = closed = 0
    for token in _TOKEN.finditer(head):
        if token[2] and depth == 1:
            keys.add(token[1].strip().lower())
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        closed += token[0] == "}" and depth == 0
        if closed == _OBJECTS_SNIFFED:
            break
    return bool(keys & {"legomem", "subtasks"}) and not keys & {"messages", "traj"}


def restore(store: Store, name: str, chunks: Iterable[str]) -> Restored:
    """Written in batches, so that a restore which was cut short can be run again."""
    reading = _Reading(store, storable(name))
    for item in json_values(chunks):
        try:
            if item.broken:
                raise LegomemError(item.broken)
            reading.read(item.value)
        except _LaterFormatError as error:
            reading.complain("", str(error))
            return reading.finish()
        except LegomemError as error:
            reading.complain(item.where, str(error))
        except ValidationError as error:
            reading.complain(item.where, f"It is damaged. {first_problem(error)}.")
        except RecursionError:
            reading.complain(item.where, "It is nested too deeply.")
        reading.write(at_least=_BATCH)
    reading.check_whole()
    return reading.finish()


class _LaterFormatError(LegomemError):
    pass


class _Reading:
    def __init__(self, store: Store, name: str) -> None:
        self._store, self._name = store, name
        self._merge = Merge(store)
        self._problems: list[Problem] = []
        self._lines: list[Line] = []
        self._units: list[Unit] = []
        self._pending = self._read = self._promised = self._open = 0

    def read(self, value: Any) -> None:
        if not isinstance(value, dict) or "legomem" not in value:
            self._units.append(from_paper(value))
            return
        shape = LINES.get(str(value["legomem"]))
        if shape is None:
            kind = one_line(str(value["legomem"]), 40)
            raise LegomemError(f"An export has no line of the kind {kind!r}.")
        line = shape.model_validate(value)
        if isinstance(line, End):
            self._promised += line.lines
            self._open -= 1
            return
        if isinstance(line, Start):
            self._start(line)
        if isinstance(line, DocumentLine):
            line.check_kind(self._store)
        self._read += 1
        self._lines.append(line)

    def complain(self, where: str, message: str) -> None:
        self._problems.append(Problem(self._name, where, storable(message)))

    def write(self, at_least: int = 1) -> None:
        if len(self._lines) >= at_least:
            self._merge.take(self._lines)
            self._lines = []
        if len(self._units) >= at_least:
            self._add_pending(self._units)
            self._units = []

    def check_whole(self) -> None:
        if self._open > 0 or (self._read and not self._promised):
            self.complain("", "Its last line is missing: the export is cut off.")
        elif self._read < self._promised and not self._problems:
            missing = counted(self._promised - self._read, "line")
            self.complain(
                "", f"It lacks {missing} of the {self._promised + 1:,} that were exported."
            )

    def finish(self) -> Restored:
        self.write()
        counts = self._merge.counts
        notes = [Problem(self._name, "", storable(note), False) for note in self._merge.notes]
        units = counts["units"] + self._pending
        added = [counted(units, "unit")]
        if self._read:
            added.append(counted(counts["trajectories"], "trajectory", "trajectories"))
        others = {
            "pending, for review": self._pending,
            "brought up to date": counts["updated"],
            "kept as curated here": counts["kept"],
            "of them with a proposal": counts["proposals"],
            "already in the bank": counts["already"],
            "left out because they were purged": counts["purged"],
        }
        rest = ", ".join(f"{count:,} {what}" for what, count in others.items() if count)
        summary = f"Added {' and '.join(added)}{'; ' if rest else ''}{rest}."
        return Restored(counts["trajectories"], units, self._problems + notes, summary)

    def _start(self, line: Start) -> None:
        if line.format > FORMAT:
            raise _LaterFormatError(
                f"It is an export of format {line.format}, and this release reads up to format "
                f"{FORMAT}. Upgrade legomem to import it."
            )
        self._open += 1
        # Never set from a file: the name may be a server's, which would be sent every task.
        if line.embedder not in ("", self._store.embedder or DEFAULT_EMBEDDER):
            self._merge.notes.append(
                f"The other bank's embedder was {one_line(line.embedder)}. This bank keeps its "
                "own; `reembed` switches."
            )

    def _add_pending(self, units: list[Unit]) -> None:
        with self._store.lock():
            heads, purged = self._store.heads(), self._store.purged()
            tasks = {unit.task for unit in units}
            held = {paper_id(head.unit) for head in heads.values() if clean(head.task) in tasks}
            welcome = [unit for unit in units if unit.id not in purged]
            new = {u.id: u for u in welcome if u.id not in heads and u.id not in held}
            self._store.revisions.commit(
                list(new.values()), action="import", author=default_author(), reason=self._name
            )
        self._pending += len(new)
        self._merge.counts.update(already=len(welcome) - len(new), purged=len(units) - len(welcome))
