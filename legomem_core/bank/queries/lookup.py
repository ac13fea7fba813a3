"""Reading units, and finding a few among very many by words or by an id."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import NamedTuple, get_args

from legomem_core.records.base import ORCHESTRATOR, now
from legomem_core.records.errors import LegomemError
from legomem_core.records.revision import Changes, Cursor, Revision, covered_units
from legomem_core.records.unit import LIVE, Status, Unit, UnitKind
from legomem_core.store.store import Store


class Described(NamedTuple):
    unit: str
    role: str
    text: str


class SkillCover(NamedTuple):
    """How many skills there are, and how many of the passed runs they stand for."""

    approved: int
    pending: int
    runs: int
    covered: int
    """Runs that are a source of an approved skill."""
    coverable: int
    """The same, were the pending skills approved too."""


@dataclass(frozen=True)
class BankState:
    """The bank as a result found it."""

    cursor: Cursor
    embedder: str
    at: datetime = field(default_factory=now, compare=False)

    def __str__(self) -> str:
        return f"the bank of {self.at:%Y-%m-%d %H:%M:%S} UTC"

    def change_since(self, earlier: "BankState") -> str:
        """Empty if there is none. A bank gets its first embedder at its first search."""
        if self.cursor != earlier.cursor:
            return "Units have changed since."
        return "The embedder has changed since." * (earlier.embedder not in ("", self.embedder))


class Lookup:
    """The units as they are now."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._covered: tuple[Mapping[str, Revision], Mapping[str, str]] = ({}, {})

    def heads(self) -> Mapping[str, Revision]:
        """The latest revision of each unit. The same object until a unit changes."""
        return self._store.heads()

    def head(self, unit_id: str) -> Revision:
        return self._store.head(unit_id)

    def units(self, kinds: Collection[UnitKind], status: Status | None = None) -> list[Unit]:
        """In the order of their ids."""
        if status is not None and status not in get_args(Status):
            raise LegomemError(f"A status is one of {', '.join(get_args(Status))}; not {status!r}.")
        heads = (head for _, head in sorted(self._store.heads().items()))
        return [head.unit for head in heads if head.kind in kinds and status in (None, head.status)]

    def covered(self) -> Mapping[str, str]:
        """For each unit whose place an approved skill has taken, the id of that skill."""
        heads, kept = self._store.heads(), self._covered
        if kept[0] is not heads:
            kept = self._covered = heads, covered_units(heads.values(), {"approved"})
        return kept[1]

    def skill_cover(self) -> SkillCover:
        heads = self._store.heads().values()
        passed = {
            s.id
            for s in self._store.trajectories.summaries().runs.values()
            if s.outcome == "success"
        }
        skills = [head for head in heads if head.kind == "skill" and head.status in LIVE]
        approved = [skill for skill in skills if skill.status == "approved"]
        return SkillCover(
            approved=len(approved),
            pending=len(skills) - len(approved),
            runs=len(passed),
            covered=len(passed.intersection(run for skill in approved for run in skill.sources)),
            coverable=len(passed.intersection(run for skill in skills for run in skill.sources)),
        )

    def cursor(self) -> Cursor:
        """Another after any change to a unit."""
        return self._store.changes_since(Cursor()).cursor

    def state(self) -> BankState:
        return BankState(self.cursor(), self._store.embedder)

    def changes_since(self, cursor: Cursor) -> Changes:
        return self._store.changes_since(cursor)

    def find(self, text: str, limit: int) -> list[Revision]:
        """Units of any status that hold every word: in their task, or failing that anywhere."""
        heads, words = self._store.heads(), text.lower().split()
        if named := heads.get(text.strip()) or heads.get(text.strip().rpartition(".")[0]):
            return [named]

        def holds_all(searched: str) -> bool:
            lowered = searched.lower()
            return all(word in lowered for word in words)

        in_task = list(islice((head for head in heads.values() if holds_all(head.task)), limit))
        return in_task or list(
            islice((head for head in heads.values() if holds_all(head.body)), limit)
        )

    def describe(self, unit_or_subtask: str) -> Described | None:
        heads = self._store.heads()
        if head := heads.get(unit_or_subtask):
            return Described(head.unit_id, ORCHESTRATOR, head.task)
        if head := heads.get(unit_or_subtask.rpartition(".")[0]):
            for subtask in head.unit.subtasks:
                if subtask.id == unit_or_subtask:
                    return Described(head.unit_id, subtask.agent, subtask.description)
        return None
