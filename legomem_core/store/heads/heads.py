"""Each unit's latest revision. A large bank lists them all, and reads only those asked for."""

from collections import Counter
from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from legomem_core.records.revision import Revision

if TYPE_CHECKING:
    from legomem_core.store.heads.census import Census

LARGE = 10_000
"""Units from which a bank is not read whole. Fewer are read sooner than LanceDB loads."""
LISTED = ["unit_id", "id", "n", "status", "sources", "roles"]
_BLOCK, _MISSES_IN_A_BLOCK = 2048, 8
_MOST_KEPT, _MOST_LATER = 500, 2000

Fetch = Callable[[pa.Table], Iterable[Revision]]
"""Reads the revisions that some rows of a list stand for."""


class Reading:
    """The list as it was read. Revisions never change, so one that is fetched later is the same."""

    def __init__(self, listed: pa.Table, fetch: Fetch, known: Iterable[Revision] = ()) -> None:
        self.listed, self.fetch = listed, fetch
        self.known = {revision.unit_id: revision for revision in known}
        self._misses: Counter[int] = Counter()

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.listed["unit_id"].to_pylist(), range(len(self.listed)), strict=True))

    def get(self, unit_id: str) -> Revision:
        """A loop over many units soon has them read a block at a time."""
        if unit_id not in self.known:
            block, part = (row := self.rows[unit_id]) // _BLOCK, self.listed.slice(row, 1)
            self._misses[block] += 1
            if self._misses[block] == _MISSES_IN_A_BLOCK:
                part = self.listed.slice(block * _BLOCK, _BLOCK)
            self._keep(self.fetch(part))
        return self.known[unit_id]

    def many(self, unit_ids: Sequence[str]) -> dict[str, Revision]:
        missing = [self.rows[i] for i in unit_ids if i not in self.known and i in self.rows]
        fetched = list(self.fetch(self.listed.take(missing))) if missing else []
        self._keep(fetched if len(fetched) <= _MOST_KEPT else ())
        known = {i: self.known[i] for i in unit_ids if i in self.known}
        return known | {revision.unit_id: revision for revision in fetched}

    @cached_property
    def whole(self) -> dict[str, Revision]:
        self._keep(self.many(list(self.rows)).values())
        return {i: self.known[i] for i in self.rows if i in self.known}

    def _keep(self, revisions: Iterable[Revision]) -> None:
        self.known.update((revision.unit_id, revision) for revision in revisions)


class Heads(Mapping[str, Revision]):
    """Never changes. `values` and `items` read every unit: for a count, ask the `census`."""

    def __init__(self, reading: Reading, later: dict[str, Revision] | None = None) -> None:
        self._reading, self._later = reading, later or {}
        added = (unit_id for unit_id in self._later if unit_id not in reading.rows)
        self._added = {unit_id: row for row, unit_id in enumerate(added, len(reading.listed))}

    def __getitem__(self, unit_id: str) -> Revision:
        return self._later.get(unit_id) or self._reading.get(unit_id)

    def __contains__(self, unit_id: object) -> bool:
        return unit_id in self._later or unit_id in self._reading.rows

    def __iter__(self) -> Iterator[str]:
        return chain(self._reading.rows, self._added)

    def __len__(self) -> int:
        return len(self._reading.listed) + len(self._added)

    def values(self) -> ValuesView[Revision]:
        return self._whole.values()

    def items(self) -> ItemsView[str, Revision]:
        return self._whole.items()

    @property
    def is_large(self) -> bool:
        return len(self) >= LARGE

    def many(self, unit_ids: Iterable[str]) -> list[Revision]:
        """In one read and in the order asked for, without those that are not there."""
        wanted = list(unit_ids)
        found = self._reading.many([i for i in wanted if i not in self._later]) | self._later
        return [found[unit_id] for unit_id in wanted if unit_id in found]

    def in_turn(self) -> Iterator[Revision]:
        """As `values`, for a reader that may stop early. They are not kept."""
        ids = iter(self)
        while some := list(islice(ids, _BLOCK)):
            yield from self.many(some)

    def row_of(self, unit_id: str) -> int:
        """Its place in `listed` and in the `census`."""
        return self._added[unit_id] if unit_id in self._added else self._reading.rows[unit_id]

    def number_of(self, unit_id: str) -> int:
        """Of its latest revision, or 0 for a unit that is not there."""
        if known := self._later.get(unit_id) or self._reading.known.get(unit_id):
            return known.n
        return self._reading.listed["n"][self.row_of(unit_id)].as_py() if unit_id in self else 0

    def after(self, revisions: Iterable[Revision]) -> "Heads":
        reading = self._reading
        heads = Heads(reading, self._later | {r.unit_id: r for r in revisions})
        if len(heads._later) <= _MOST_LATER:
            return heads
        known = [*list(reading.known.values()), *heads._later.values()]
        return Heads(Reading(heads.listed, reading.fetch, known))

    @cached_property
    def listed(self) -> pa.Table:
        """The `LISTED` columns, with a row for each unit."""
        read, later = self._reading.listed, self._later.values()
        if not later:
            return read
        rows = [{name: getattr(revision, name) for name in LISTED} for revision in later]
        order = np.arange(len(self))
        order[list(map(self.row_of, self._later))] = len(read) + np.arange(len(later))
        return pa.concat_tables([read, pa.Table.from_pylist(rows, read.schema)]).take(order)

    @cached_property
    def census(self) -> "Census":
        from legomem_core.store.heads.census import Census

        return Census(self.listed)

    @cached_property
    def _whole(self) -> dict[str, Revision]:
        return self._reading.whole | self._later
