"""What the checks found in each unit of a large bank, and what finds its near-duplicates."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, Literal

import pyarrow as pa

from legomem_core.store.index.index_table import IndexTable, mark_format
from legomem_core.store.lance_table import DamagedTableError, Row, column
from legomem_core.store.place import Place

SUMMARY = pa.schema(
    [
        *((name, pa.int32()) for name in ("worst", "flags", "kinds", "common")),
        ("tools", pa.string()),
    ]
)
"""What lists sort and filter by."""
Postings = Literal["leads", "claims"]
HEADER = ""
"""The key of the row that says what the others rest on. It is written in the same commit."""
_TEXTS = ("revision", "leader", "leads", "claims", "words", "entry", "signature")
_MOST_UNINDEXED = 2000


class CheckTable(IndexTable):
    def __init__(self, place: Place) -> None:
        texts = [pa.field(name, pa.large_string()) for name in _TEXTS]
        super().__init__(place, "checks", [*SUMMARY, *texts])

    def header(self) -> str:
        with suppress(DamagedTableError):  # the checks are then made again
            for row in self.having("key", [HEADER], ["entry"]):
                return str(row["entry"])
        return ""

    def listed(self) -> pa.Table:
        return self.scan(["key", "revision", "leader", *SUMMARY.names], column("key") != HEADER)

    def save(self, rows: Sequence[Row], header: str, *, more_follow: bool) -> None:
        from lancedb.index import BTree

        with self._writing(derived=True):
            mark_format(self._place)
            self.put([*rows, {"key": HEADER, "entry": header}], derived=True)
            table = self._lance()
            indexes = {name: index for index in table.list_indices() for name in index.columns}
            wanted = {"key": BTree(), "leads": self.by_terms(), "claims": self.by_terms()}
            for name in wanted.keys() - indexes.keys():
                table.create_index(name, config=wanted[name])
            behind = (table.index_stats(i.name).num_unindexed_rows for i in indexes.values())
            if not more_follow and max(behind, default=0) > _MOST_UNINDEXED:
                self.compact()

    def postings(self, name: Postings, keys: Collection[str], most: int) -> dict[str, list[str]]:
        """For each of many keys, the first units that have it. It reads the whole column once."""
        import pyarrow.compute as pc

        rows = self.scan(["key", name], column(name) != "").combine_chunks()
        lists = pc.split_pattern(rows[name], " ")
        every = pa.table({"term": pc.list_flatten(lists), "row": pc.list_parent_indices(lists)})
        wanted = every.filter(pc.is_in(every["term"], pa.array(keys, pa.large_string())))
        wanted = wanted.append_column("key", rows["key"].take(wanted["row"]))
        found = wanted.group_by("term", use_threads=False).aggregate([("key", "list")])
        first = pc.list_slice(found["key_list"], 0, most).to_pylist()
        return dict(zip(found["term"].to_pylist(), first, strict=True))

    def sharing_most(self, name: Postings, keys: Sequence[str], count: int) -> list[str]:
        """The units that have most of these keys, where a rare one counts for more."""

        def read(table: Any) -> list[str]:
            search = table.search(" ".join(keys), query_type="fts", fts_columns=name)
            return list(search.select(["key", "_score"]).limit(count).to_arrow()["key"].to_pylist())

        return self._read(read) if keys and self.stamp() else []

    def saying(self, word: str) -> pa.ChunkedArray:
        return self.scan(["key"], column("words").contains(word))["key"]

    def remove(self) -> None:
        with self._writing(derived=True):
            self._place.remove(self._folder)
