"""The texts of one level, full-task or subtask, with LanceDB's indexes over them."""

import math
from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from functools import reduce
from operator import and_
from typing import Any, NamedTuple

import pyarrow as pa

from legomem_core.records.protocols import Vectors
from legomem_core.store.index.index_table import INDEX, IndexTable
from legomem_core.store.lance_table import Filter, column
from legomem_core.store.place import Place

SEARCH = f"{INDEX}/search"
FILTERED = ("status", "role", "standing", "cover")
_TEXTS = ("unit", "state", *FILTERED, "words")
_FOUND = ["entry", "vector"]
_ROWS_PER_PARTITION = 1000
_RETRAINED_AT_GROWTH = 2


class Narrowing(NamedTuple):
    """Which rows a search may return."""

    admitted: Mapping[str, Collection[str]]
    """For some of the `FILTERED` columns, the values that are."""
    without_units: Collection[str]


class SearchTable(IndexTable):
    """`words` holds terms between spaces. `entry` holds all else that a hit needs, so that it is
    one read and not one for each column."""

    _DATABASE = SEARCH

    def __init__(self, place: Place, name: str) -> None:
        fields = [pa.field(name, pa.string()) for name in _TEXTS]
        large = [pa.field("topics", pa.binary()), pa.field("entry", pa.large_string())]
        super().__init__(place, name, [*fields, *large])

    def version(self) -> str:
        """Unlike its stamp, this is the same in a copy of the bank."""
        return self.stamp().partition(" ")[0]

    def append(self, rows: Sequence[Mapping[str, Any]], vectors: Vectors) -> None:
        """The first rows settle how long a vector is."""
        lists = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
        plain = pa.schema([field for field in self.schema if field.name != "vector"])
        added = pa.Table.from_pylist(rows, plain).append_column("vector", lists)
        with self._writing(derived=True):
            self.stamp()  # notices a table that was removed
            self.schema = added.schema
            self._lance().add(added)

    def update_indexes(self, trained_on: int) -> int:
        """Returns the number of rows on which the vectors' partitions now rest."""
        from lancedb.index import Bitmap, BTree

        with self._writing(derived=True):
            if not (rows := self.count()):
                return 0
            self.compact()  # takes new rows into the indexes that are there
            if rows < _RETRAINED_AT_GROWTH * trained_on:
                return trained_on
            self._partition(math.ceil(rows / _ROWS_PER_PARTITION))
            indexes = {"words": self.by_terms(), "unit": BTree()} | dict.fromkeys(
                FILTERED, Bitmap()
            )
            for name, config in indexes.items():
                self._lance().create_index(name, config=config, replace=True)
            return rows

    def _partition(self, partitions: int) -> None:
        """Scalar quantisation keeps the recall. With LanceDB's default, IVF_PQ, it is a third."""
        from lancedb.index import IvfSq

        config = IvfSq(num_partitions=partitions, sample_rate=32, max_iterations=10)
        try:
            self._lance().create_index("vector", config=config, replace=True)
        except RuntimeError:
            if partitions == 1:
                raise
            # Lance refuses when its sample has fewer different vectors, and subtasks repeat a lot.
            self._partition(math.ceil(partitions / 4))

    def nearest(
        self, queries: Sequence[tuple[Vectors, str]], narrowing: Narrowing, count: int
    ) -> pa.Table:
        """For each vector and text of terms, the `count` rows nearest to the one or the other."""
        where = _filter_of(narrowing)

        def read(table: Any) -> pa.Table:
            searches = [table.search(vector).select(["_distance"]) for vector, _ in queries]
            searches += [
                table.search(words, query_type="fts").select(["_score"]) for _, words in queries
            ]
            ids: set[int] = set()
            for search in searches:
                narrowed = search if where is None else search.where(where)
                ids.update(narrowed.with_row_id(True).limit(count).to_arrow()["_rowid"].to_pylist())
            return (
                table.take_row_ids(sorted(ids)).select(_FOUND).to_arrow() if ids else pa.table({})
            )

        return self._read(read)

    def of_units(self, unit_ids: Collection[str]) -> list[pa.Table]:
        return list(self.scans_having("unit", unit_ids, _FOUND))

    def _grace(self) -> timedelta:
        """A search that loses its version is made again, and an old one is as large as the new."""
        return timedelta(0)


def _filter_of(narrowing: Narrowing) -> Filter:
    tests = [column(name).isin(list(values)) for name, values in narrowing.admitted.items()]
    if narrowing.without_units:
        tests.append(~column("unit").isin(list(narrowing.without_units)))
    return reduce(and_, tests) if tests else None
