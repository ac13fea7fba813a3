"""The units that can be retrieved, kept in step with a bank's revisions."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from legomem_core.records.protocols import Vectors
from legomem_core.records.revision import Revision
from legomem_core.records.unit import Link, Status, Unit
from legomem_core.retrieve.index.partition import Entry, Shelf

Links = Callable[[str], Sequence[Link]]
Linker = Callable[[Iterable[Unit]], Links]
"""Reads units, and can then suggest the links of each by its id."""


class Index:
    """Holds only units of the given statuses, so that no search can return another.

    Not safe to share between threads without a lock.
    """

    def __init__(self, statuses: Collection[Status]) -> None:
        self.statuses = statuses
        self.units = Shelf()
        self._subtasks: Shelf | None = None
        self._roles: Counter[str] = Counter()
        self._clusters: NDArray[np.int64] | None = None
        self._links: Links | None = None

    def apply(self, revisions: Iterable[Revision]) -> None:
        """Take each as its unit's latest."""
        latest = {revision.unit_id: revision for revision in revisions}
        kept = [
            Entry(r.unit_id, r.task, "", r, Unit.standing_in(r.body))
            for r in latest.values()
            if r.status in self.statuses
        ]
        replaced = [entry for unit_id in latest if (entry := self.entry(unit_id))]
        if not kept and not replaced:
            return
        self._clusters = self._links = None
        self._roles.update(role for entry in kept for role in entry.revision.roles)
        self._roles.subtract(role for entry in replaced for role in entry.revision.roles)
        if self._subtasks:
            self._subtasks.update(_subtasks_of(kept), [s.id for s in _subtasks_of(replaced)])
        self.units.update(kept, latest)

    @property
    def subtasks(self) -> Shelf:
        """Built on first use: vanilla never needs it."""
        if self._subtasks is None:
            self._subtasks = Shelf()
            self._subtasks.update(_subtasks_of(self.entries()), [])
        return self._subtasks

    @property
    def roles(self) -> list[str]:
        return sorted(+self._roles)

    def clusters(self, vectors: Vectors) -> NDArray[np.int64]:
        """The cluster of each row of `units`, or -1. Kept until a unit changes."""
        if self._clusters is None:
            from legomem_core.atlas.clusters import cluster_vectors

            rows = [row for _, row in sorted(self.units.row_of.items())]
            labels = np.full(len(vectors), -1, np.int64)
            labels[rows] = cluster_vectors(vectors[rows])
            self._clusters = labels
        return self._clusters

    def links(self, entry: Entry, linker: Linker) -> Sequence[Link]:
        """Its own; or, until it has been organised, those that would be proposed for it."""
        if entry.unit.keywords:
            return entry.unit.links
        if self._links is None:
            self._links = linker(each.revision.unit for each in self.entries())
        return [*entry.unit.links, *self._links(entry.id)]

    @property
    def mostly_withdrawn(self) -> bool:
        return any(shelf and shelf.mostly_withdrawn for shelf in (self.units, self._subtasks))

    def entries(self) -> list[Entry]:
        return [self.units.entries[row] for row in self.units.row_of.values()]

    def entry(self, unit_id: str) -> Entry | None:
        row = self.units.row_of.get(unit_id)
        return None if row is None else self.units.entries[row]

    def with_dependants(self, ids: Collection[str]) -> set[str]:
        """These ids, the units made from the trajectories among them, and all their subtasks."""
        left_out = set(ids)
        if not left_out <= self.units.row_of.keys():
            left_out |= {
                e.id for e in self.entries() if not left_out.isdisjoint(e.revision.sources)
            }
        parents = [entry for unit_id in left_out if (entry := self.entry(unit_id))]
        return left_out | {child.id for parent in parents for child in parent.children}


def _subtasks_of(parents: Iterable[Entry]) -> Iterator[Entry]:
    # Not through `Entry.children`, which would keep every parsed unit in memory.
    for parent in parents:
        yield from map(parent.child, parent.revision.unit.kept_subtasks)
