"""The units that can be retrieved, kept in step with a bank's revisions."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from legomem_core.records.protocols import Vectors
from legomem_core.records.revision import Revision
from legomem_core.records.unit import ADVICE, Link, Standing, Status, Unit
from legomem_core.retrieve.index.partition import Encoder, Entry, Shelf, entry_of
from legomem_core.retrieve.index.skill_index import SkillIndex

Links = Callable[[str], Sequence[Link]]
Linker = Callable[[Iterable[Unit]], Links]
"""Reads units, and can then suggest the links of each by its id."""


class Wanted(NamedTuple):
    """What a search may be given, for an index that returns only the nearest of its rows."""

    rows: int
    vector_of: Callable[[str], Vectors]
    encoder: Encoder
    bars: Callable[[Standing], str]
    skills: frozenset[str]
    """Those that take the place of their units."""
    left_out: frozenset[str]
    also: str
    """A unit whose rows are returned whatever they are."""


class Index:
    """Holds only units of the given statuses, so that no search can return another.

    Not safe to share between threads without a lock.
    """

    is_whole = True
    """It holds every row in memory, so a search scores them all."""

    def __init__(self, statuses: Collection[Status]) -> None:
        self.statuses = statuses
        self.units = Shelf()
        """Units of single runs, and skills."""
        self.skills = SkillIndex()
        self.advice: dict[str, Entry] = {}
        self._subtasks: Shelf | None = None
        self._subtask_ids: dict[str, list[str]] = {}
        self._roles: Counter[str] = Counter()
        self._clusters: NDArray[np.int64] | None = None
        self._links: Links | None = None

    def apply(self, revisions: Iterable[Revision]) -> None:
        """Take each as its unit's latest."""
        latest = {revision.unit_id: revision for revision in revisions}
        kept = [entry_of(r) for r in latest.values() if r.status in self.statuses]
        for unit_id in self.advice.keys() & latest.keys():
            del self.advice[unit_id]
        self.advice |= {entry.id: entry for entry in kept if entry.revision.kind in ADVICE}
        kept = [entry for entry in kept if entry.id not in self.advice]
        replaced = [entry for unit_id in latest if (entry := self.entry(unit_id))]
        if not kept and not replaced:
            return
        self._clusters = self._links = None
        self._roles.update(role for entry in kept for role in entry.revision.roles)
        self._roles.subtract(role for entry in replaced for role in entry.revision.roles)
        if self._subtasks:
            gone = [i for entry in replaced for i in self._subtask_ids.pop(entry.id, ())]
            self._subtasks.update(self._subtasks_of(kept), gone)
        self.units.update(kept, latest)
        self.skills.update(kept, latest)

    def units_near(self, queries: Sequence[str], wanted: Wanted) -> Shelf:
        """At least the units and skills that are nearest to each query."""
        return self.units

    def subtasks_near(self, query: str, role: str | None, wanted: Wanted) -> Shelf:
        return self.subtasks

    @property
    def is_empty(self) -> bool:
        return not self.units.row_of

    @property
    def subtasks(self) -> Shelf:
        """Built on first use: vanilla never needs it."""
        if self._subtasks is None:
            self._subtasks = Shelf()
            self._subtasks.update(self._subtasks_of(self.entries()), [])
        return self._subtasks

    @property
    def roles(self) -> list[str]:
        return sorted(+self._roles)

    def clusters(self, vectors: Vectors) -> NDArray[np.int64]:
        """The cluster of each row of `units`, or -1. Kept until a unit changes."""
        if self._clusters is None:
            from legomem_core.atlas.clusters import cluster_vectors

            rows = [
                row for i, row in sorted(self.units.row_of.items()) if i not in self.skills.entries
            ]
            labels = np.full(len(vectors), -1, np.int64)
            labels[rows] = cluster_vectors(vectors[rows])
            self._clusters = labels
        return self._clusters

    def links(self, entry: Entry, linker: Linker) -> Sequence[Link]:
        """Its own; or, until it has been organised, those that would be proposed for it."""
        if entry.unit.keywords or entry.revision.kind != "run":
            return entry.unit.links
        if self._links is None:
            self._links = linker(
                each.revision.unit for each in self.entries() if each.revision.kind == "run"
            )
        return [*entry.unit.links, *self._links(entry.id)]

    @property
    def mostly_withdrawn(self) -> bool:
        return any(shelf and shelf.mostly_withdrawn for shelf in (self.units, self._subtasks))

    def entries(self) -> list[Entry]:
        return self.units.living()

    def entry(self, unit_id: str) -> Entry | None:
        row = self.units.row_of.get(unit_id)
        return None if row is None else self.units.entries[row]

    def with_dependants(self, ids: Collection[str]) -> set[str]:
        """These ids, the units made from the trajectories among them, and all their subtasks."""
        left_out = set(ids)
        if not left_out <= self.units.row_of.keys():
            entries = [*self.entries(), *self.advice.values()]
            left_out |= {e.id for e in entries if not left_out.isdisjoint(e.revision.sources)}
        parents = [entry for unit_id in left_out if (entry := self.entry(unit_id))]
        return left_out | {child.id for parent in parents for child in parent.children}

    def subtask_ids(self, unit_id: str) -> Sequence[str]:
        """Once `subtasks` is built."""
        return self._subtask_ids.get(unit_id, ())

    def _subtasks_of(self, parents: Iterable[Entry]) -> Iterator[Entry]:
        # Not through `Entry.children`, which would keep every parsed unit in memory.
        for parent in parents:
            children = list(map(parent.child, parent.revision.unit.kept_subtasks))
            self._subtask_ids[parent.id] = [child.id for child in children]
            yield from children
