"""What the checks found in each unit of a large bank, and what finds its near-duplicates."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

import pyarrow as pa

from legomem_core.store.index.index_table import IndexTable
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

    def save(self, rows: Sequence[Row], header: str) -> None:
        from lancedb.index import BTree

        with self._writing(derived=True):
            self.mark_format()
            self.put([*rows, {"key": HEADER, "entry": header}], derived=True)
            indexed = {name for index in self._lance().list_indices() for name in index.columns}
            wanted = {"key": BTree(), "leads": self.by_terms(), "claims": self.by_terms()}
            for name in wanted.keys() - indexed:
                self._lance().create_index(name, config=wanted[name])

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
