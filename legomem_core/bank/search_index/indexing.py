"""Bringing the stored index up to date.

It compares the rows that are there with those that should be, so the first build, a later update
and a resumption after a kill are one and the same. Writers wait only while a batch is written,
and at the end, while LanceDB updates its indexes.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from legomem_core.bank.queries.embeddings import Embeddings
from legomem_core.bank.search_index.rows import (
    Covers,
    recipe_for,
    row_of,
    skill_sources,
    state_of,
    terms_in,
)
from legomem_core.records.base import new_id
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.stored.index_header import IndexHeader, Level, TableFacts
from legomem_core.records.unit import LIVE, kind_of
from legomem_core.retrieve.index.partition import entry_of
from legomem_core.retrieve.index.tfidf import NO_TERMS
from legomem_core.store.heads.census import Census
from legomem_core.store.index.search_index import Arrays
from legomem_core.store.index.search_table import FILTERED, SearchTable
from legomem_core.store.lance_table import release_memory
from legomem_core.store.store import Store

_UNITS_PER_BATCH = 5000
_ROWS_COUNTED_AT_ONCE = 50_000


def update_index(
    store: Store, embeddings: Embeddings, levels: Collection[Level], progress: Progress
) -> None:
    """A level that the index has already is kept up too."""
    recipe = recipe_for(embeddings.key)
    store.index.begin(recipe)
    begun = store.index.tables
    levels = [level for level in get_args(Level) if level in levels or begun[level].stamp()]
    plan = _Plan(store)
    for level in levels:
        plan.write(level, embeddings, progress)
    with store.lock():
        store.index.begin(recipe)  # a purge may have removed it
        plan, earlier = plan if plan.is_current() else _Plan(store), store.index.header()
        facts, counts = {}, {}
        for level in levels:
            plan.write(level, embeddings, unwatched)
            table = store.index.tables[level]
            before = earlier.tables.get(level) if earlier else None
            facts[level], counts[level] = _facts_of(table, before), _term_counts(table)
        store.index.finish(plan.header(recipe, facts), counts)
    release_memory()


class _Plan:
    """The rows that the index should have, at one point of the bank's history."""

    def __init__(self, store: Store) -> None:
        self._store, self._purges = store, store.revisions.purges()
        latest, self._mark = store.revisions.listed()
        self._census = census = Census(latest)
        self._held = latest.filter(~census.having(["run"])).to_pylist()
        self._skills = [
            (row["unit_id"], row["sources"])
            for row in self._held
            if kind_of(row["unit_id"]) == "skill"
        ]
        self._covers = Covers(self._skills)
        units = latest.filter(census.having(["run"], LIVE))
        states = [pa.array(self._states(part), pa.string()) for part in units.to_batches()]
        self._units = units.append_column("state", pa.chunked_array(states, pa.string()))

    def is_current(self) -> bool:
        return self._mark.stamp == self._store.revisions.stamp()

    def write(self, level: Level, embeddings: Embeddings, progress: Progress) -> None:
        store, table, wanted = self._store, self._store.index.tables[level], self._units
        if level == "subtasks":
            wanted = wanted.filter(pc.greater(pc.list_value_length(wanted["roles"]), 0))
        with store.lock():
            if not self._may_write(embeddings):
                return
            stored = table.scan(["key", "unit", "state"])
            outdated = stored.filter(pc.invert(pc.is_in(stored["state"], wanted["state"])))
            table.delete("unit", outdated["unit"].to_pylist(), derived=True)
        keys = wanted.filter(pc.invert(pc.is_in(wanted["state"], stored["state"])))["key"]
        for start in range(0, len(keys), _UNITS_PER_BATCH):
            progress(start, len(keys))
            units = list(
                map(entry_of, store.revisions.by_key(keys[start:][:_UNITS_PER_BATCH].to_pylist()))
            )
            entries = units if level == "units" else [c for unit in units for c in unit.children]
            vectors = embeddings.stored([entry.gist for entry in entries])
            rows = [row_of(entry, self._covers.of(entry.revision.sources)) for entry in entries]
            with store.lock():
                if not (rows and self._may_write(embeddings)):
                    return
                # Another process may have written these meanwhile.
                there = table.having("unit", (unit.id for unit in units), ["unit"])
                table.delete("unit", (row["unit"] for row in there), derived=True)
                table.append(rows, vectors)

    def header(self, recipe: str, tables: dict[Level, TableFacts]) -> IndexHeader:
        census = self._census
        return IndexHeader(
            id=new_id("index"),
            recipe=recipe,
            mark=self._mark,
            held=[row["key"] for row in self._held],
            skill_sources=skill_sources(self._skills),
            roles={status: census.by_role(census.having(["run"], [status])) for status in LIVE},
            tables=tables,
        )

    def _may_write(self, embeddings: Embeddings) -> bool:
        """What was read before a purge must not be written after it."""
        unpurged = self._purges == self._store.revisions.purges()
        return unpurged and self._store.index.is_made_by(recipe_for(embeddings.key))

    def _states(self, units: pa.RecordBatch) -> Iterator[str]:
        columns = (units[name].to_pylist() for name in ("unit_id", "id", "sources"))
        for unit, revision, sources in zip(*columns, strict=True):
            yield state_of(unit, revision, self._covers.of(sources))


def _facts_of(table: SearchTable, before: TableFacts | None) -> TableFacts:
    if before and before.version == table.version():
        return before
    trained_on = table.update_indexes(before.trained_on if before else 0)
    rows = table.scan(FILTERED)
    values = {name: pc.unique(rows[name]).to_pylist() for name in FILTERED}
    return TableFacts(version=table.version(), trained_on=trained_on, values=values)


def _term_counts(table: SearchTable) -> Arrays:
    """For each status and kind of term: the terms, how many rows have each, and how many rows."""
    rows = table.scan(["status", "words", "topics"])
    arrays: dict[str, Any] = {}
    for status in LIVE:
        own = rows.filter(pc.equal(rows["status"], status))
        parts: dict[str, list[tuple[Any, Any]]] = defaultdict(list)
        for start in range(0, len(own), _ROWS_COUNTED_AT_ONCE):
            some = own.slice(start, _ROWS_COUNTED_AT_ONCE)
            words = terms_in("".join(some["words"].to_pylist()))
            topics = np.frombuffer(b"".join(some["topics"].to_pylist()), np.uint64)
            for kind, terms in (("words", words[words & 0xFF > 0]), ("topics", topics)):
                parts[kind].append(np.unique(terms, return_counts=True))
        for kind in ("words", "topics"):
            seen, times = zip((NO_TERMS, np.empty(0, np.int64)), *parts[kind], strict=True)
            terms, places = np.unique(np.concatenate(seen), return_inverse=True)
            counts = np.bincount(places, np.concatenate(times)).astype(np.int32)
            arrays |= {f"{status} {kind}": terms, f"{status} {kind} counts": counts}
        arrays[f"{status} rows"] = np.array(len(own))
    return arrays
