"""The index of a large bank, as one process sees it.

LanceDB finds the rows that are nearest by meaning and by words, and those are then scored exactly.
Memory holds only skills, pitfalls and rules, and the units that changed after the index was
written. A changed unit's stored rows are passed over, so a change shows in the next search.
"""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa

from legomem_core.bank.search_index.rows import (
    as_text,
    entry_in,
    exact_term,
    is_covered,
    skill_sources,
)
from legomem_core.records.protocols import Vectors
from legomem_core.records.revision import Revision
from legomem_core.records.stored.index_header import IndexHeader, Level
from legomem_core.records.unit import Standing, Status
from legomem_core.retrieve.index.partition import Entry, Shelf, TermKind
from legomem_core.retrieve.index.terms import terms
from legomem_core.retrieve.index.tfidf import TermCounts, hashed, rows_having
from legomem_core.retrieve.index.unit_index import Index, Wanted
from legomem_core.store.index.search_table import Narrowing
from legomem_core.store.store import Store
from legomem_core.text.particulars import mask
from legomem_core.text.plain_verbs import gist

MOST_CHANGES = 500
"""Revisions that are held in memory before the stored index takes them in."""
_RAREST_TERMS = 24
_KEPT_ENTRIES, _KEPT_SHELVES = 2000, 8
_MOST_SPARE_ROWS = 1000

Hit = tuple[Entry, Vectors]


class StoredIndex(Index):
    is_whole = False

    def __init__(self, store: Store, header: IndexHeader, statuses: Collection[Status]) -> None:
        super().__init__(statuses)
        self.header, self._store, self._mark = header, store, header.mark
        self._changed: set[str] = set()
        self._skill_sources: dict[str, Sequence[str]] = {}
        self._has_the_skills = True
        self._stored_counts: dict[tuple[Level, TermKind], list[TermCounts]] = {}
        self._outdated: dict[Level, list[Entry]] = {}
        self._shelves: dict[object, Shelf] = {}
        self._entry_in = lru_cache(_KEPT_ENTRIES)(entry_in)
        self.apply(store.revisions.by_key(header.held))

    def follow(self) -> bool:
        """Take in what has changed. False when the stored index has to be updated first."""
        room = MOST_CHANGES - (self._mark.count - self.header.mark.count)
        if (news := self._store.revisions.since(self._mark, room)) is None:
            return False
        revisions, self._mark = news
        if revisions:
            self.apply(revisions)
        return self._has_the_skills

    def apply(self, revisions: Iterable[Revision]) -> None:
        revisions = list(revisions)
        super().apply(revisions)
        self._changed.update(r.unit_id for r in revisions if r.kind == "run")
        self._outdated, self._shelves = {}, {}
        if skills := {r.unit_id: r.sources for r in revisions if r.kind == "skill"}:
            self._skill_sources |= skills
            known = skill_sources(self._skill_sources.items())
            self._has_the_skills = known == self.header.skill_sources

    @property
    def is_empty(self) -> bool:
        return not sum(part.rows for part in self._counts("units", self.units, "words"))

    @property
    def roles(self) -> list[str]:
        counts = Counter(self._roles)
        for status in self.statuses:
            counts.update(self.header.roles[status])
        counts.subtract(r for entry in self._outdated_in("units") for r in entry.revision.roles)
        return sorted(+counts)

    def units_near(self, queries: Sequence[str], wanted: Wanted) -> Shelf:
        return self._near("units", self.units, tuple(queries), None, wanted)

    def subtasks_near(self, query: str, role: str | None, wanted: Wanted) -> Shelf:
        return self._near("subtasks", self.subtasks, (query,), role, wanted)

    def _near(
        self, level: Level, held: Shelf, queries: Sequence[str], role: str | None, wanted: Wanted
    ) -> Shelf:
        """The last few are kept: a recall's prompts and its explanations search again."""
        admitted = self._admitted(level, role, wanted)
        key = level, queries, repr(admitted), wanted.rows, wanted.left_out, wanted.also
        if key not in self._shelves:
            counts = partial(self._counts, level, held)
            hits = self._found(level, queries, admitted, wanted, counts("words"))
            entries, vectors = [entry for entry, _ in hits], np.array([v for _, v in hits])
            self._shelves = dict(list(self._shelves.items())[1 - _KEPT_SHELVES :])
            self._shelves[key] = held.joined(entries, vectors, wanted.encoder, counts)
        return self._shelves[key]

    def _found(
        self,
        level: Level,
        queries: Sequence[str],
        admitted: dict[str, list[str]],
        wanted: Wanted,
        counts: Sequence[TermCounts],
    ) -> list[Hit]:
        table, found = self._store.index.tables[level], {}
        if all(admitted.values()) and self.header.tables[level].values["status"]:
            asked = [(wanted.vector_of(gist(query)), _rarest(query, counts)) for query in queries]
            # What is left out for its run or as a subtask is not known to the filter.
            count = wanted.rows + min(len(wanted.left_out), _MOST_SPARE_ROWS)
            narrowing = Narrowing(admitted, self._changed | wanted.left_out)
            for entry, vector in self._hits([table.nearest(asked, narrowing, count)]):
                if wanted.left_out.isdisjoint([entry.id, *entry.revision.sources]):
                    found[entry.id] = entry, vector
        for entry, vector in self._hits(table.of_units({wanted.also} - {"", *self._changed})):
            if entry.revision.status in self.statuses:
                found[entry.id] = entry, vector
        return list(found.values())

    def _admitted(self, level: Level, role: str | None, wanted: Wanted) -> dict[str, list[str]]:
        """Only for the columns in which some value is not."""
        tests: dict[str, Callable[[str], bool]] = {
            "status": lambda status: status in self.statuses,
            "role": lambda own: role in (None, own),
            "standing": lambda standing: not wanted.bars(_standing_in(standing)),
            "cover": lambda cover: not is_covered(cover, wanted.skills),
        }
        values = self.header.tables[level].values
        admitted = {name: list(filter(test, values[name])) for name, test in tests.items()}
        return {name: own for name, own in admitted.items() if len(own) < len(values[name])}

    def _counts(self, level: Level, held: Shelf, kind: TermKind) -> list[TermCounts]:
        """Together they are those of every row that can be retrieved now."""
        if (level, kind) not in self._stored_counts:
            names = ([f"{s} {kind}", f"{s} {kind} counts", f"{s} rows"] for s in self.statuses)
            stored = (self._store.index.term_counts(level, own) for own in names)
            self._stored_counts[level, kind] = [TermCounts(t, c, int(n)) for t, c, n in stored]
        outdated = TermCounts.of([getattr(entry, kind) for entry in self._outdated_in(level)])
        return [*self._stored_counts[level, kind], outdated.taken_away(), held.counts(kind)]

    def _outdated_in(self, level: Level) -> list[Entry]:
        if level not in self._outdated:
            hits = self._hits(self._store.index.tables[level].of_units(self._changed))
            self._outdated[level] = [e for e, _ in hits if e.revision.status in self.statuses]
        return self._outdated[level]

    def _hits(self, parts: Iterable[pa.Table]) -> Iterable[Hit]:
        for batch in (batch for part in parts for batch in part.to_batches() if len(batch)):
            vectors = batch["vector"].flatten().to_numpy().reshape(len(batch), -1)
            yield from zip(map(self._entry_in, batch["entry"].to_pylist()), vectors, strict=True)


@lru_cache(maxsize=1 << 16)
def _standing_in(stored: str) -> Standing:
    return Standing(*json.loads(stored))


def _rarest(query: str, counts: Sequence[TermCounts]) -> str:
    """The terms that say most. A long request has hundreds, and each has its postings read."""
    own = hashed(terms(mask(query), query))
    having = rows_having(own, counts)
    rarest = own[having > 0][np.argsort(having[having > 0], kind="stable")[:_RAREST_TERMS]]
    return f"{exact_term(query)} {as_text(rarest)}"
