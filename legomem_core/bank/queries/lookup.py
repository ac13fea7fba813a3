"""Reading units, and finding a few among very many by words or by an id."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, get_args

from legomem_core.records.base import ORCHESTRATOR, now
from legomem_core.records.errors import LegomemError
from legomem_core.records.revision import Cursor, Revision, covered_by, skill_of_runs
from legomem_core.records.unit import LIVE, Status, Unit, UnitKind
from legomem_core.store.heads.heads import Heads
from legomem_core.store.store import Store

if TYPE_CHECKING:
    from legomem_core.store.heads.census import Census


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

    def heads(self) -> Heads:
        """The latest revision of each unit. The same object until a unit changes."""
        return self._store.heads()

    def census(self) -> "Census":
        """For counts, which must not read every unit."""
        return self._store.heads().census

    def head(self, unit_id: str) -> Revision:
        return self._store.head(unit_id)

    def units(self, kinds: Collection[UnitKind], status: Status | None = None) -> list[Unit]:
        """In the order of their ids."""
        if status is not None and status not in get_args(Status):
            raise LegomemError(f"A status is one of {', '.join(get_args(Status))}; not {status!r}.")
        heads = self._store.heads()
        ids = heads.census.ids_of(
            heads.census.having(kinds, [status] if status else get_args(Status))
        )
        return [head.unit for head in heads.many(sorted(ids))]

    def covered(self, unit_ids: Iterable[str] | None = None) -> Mapping[str, str]:
        """For each unit whose place an approved skill has taken, the id of that skill."""
        heads = self._store.heads()
        census, among = heads.census, heads if unit_ids is None else unit_ids
        covered = [i for i in among if i in heads and census.covered[heads.row_of(i)]]
        skills = (
            heads.many(census.ids_of(census.having(["skill"], ["approved"]))) if covered else []
        )
        return covered_by(skill_of_runs(skills), heads.many(covered))

    def skill_cover(self) -> SkillCover:
        census, passed = self.census(), self._store.trajectories.census().passed
        approved, live = census.having(["skill"], ["approved"]), census.having(["skill"], LIVE)
        return SkillCover(
            approved=int(approved.sum()),
            pending=census.count(["skill"], ["pending"]),
            runs=len(passed),
            covered=len(passed) - len(census.uncited(passed, approved)),
            coverable=len(passed) - len(census.uncited(passed, live)),
        )

    def cursor(self) -> Cursor:
        """Another after any change to a unit."""
        return self._store.revisions.changed_since(Cursor())[0]

    def state(self) -> BankState:
        return BankState(self.cursor(), self._store.embedder)

    def changed_since(self, cursor: Cursor) -> list[str] | None:
        """The ids of the units that changed. None means all, as after a purge."""
        return self._store.revisions.changed_since(cursor)[2]

    def find(self, text: str, limit: int) -> list[Revision]:
        """Units of any status that hold every word: in their task, or failing that anywhere."""
        heads, words = self._store.heads(), text.lower().split()
        if named := heads.get(text.strip()) or heads.get(text.strip().rpartition(".")[0]):
            return [named]

        def holding_all(text_of: Callable[[Revision], str]) -> list[Revision]:
            def holds_all(head: Revision) -> bool:
                lowered = text_of(head).lower()
                return all(word in lowered for word in words)

            return list(islice(filter(holds_all, heads.in_turn()), limit))

        return holding_all(lambda head: head.task) or holding_all(lambda head: head.body)

    def describe(self, unit_or_subtask: str) -> Described | None:
        heads = self._store.heads()
        if head := heads.get(unit_or_subtask):
            return Described(head.unit_id, ORCHESTRATOR, head.task)
        if head := heads.get(unit_or_subtask.rpartition(".")[0]):
            for subtask in head.unit.subtasks:
                if subtask.id == unit_or_subtask:
                    return Described(head.unit_id, subtask.agent, subtask.description)
        return None
