"""Vectors by embedder and text hash. All of them can be computed again."""

from collections.abc import Container, Iterable, Sequence

import numpy as np
import pyarrow as pa

from legomem_core.records.protocols import Vectors
from legomem_core.store.lance_table import Table
from legomem_core.store.mirror import Mirror
from legomem_core.store.place import Place

_FIELDS = [
    pa.field("embedder", pa.string()),
    pa.field("text_hash", pa.string()),
    pa.field("vector", pa.large_list(pa.float32())),
]
_FEW = 64
_MOST_MIRRORED = 40_000


class VectorTable:
    def __init__(self, place: Place) -> None:
        self._table = Table(place, "vectors", _FIELDS, expendable=True)
        self._mirror = Mirror(place, "vectors", self._table)

    def get(self, embedder: str, hashes: Sequence[str]) -> dict[str, Vectors]:
        """The stored vector of each of `hashes` that has one."""
        stamp = self._table.stamp()
        if not stamp or not hashes:
            return {}
        keys = {_key(embedder, text_hash): text_hash for text_hash in hashes}
        worth_all = len(keys) > _FEW or not self._table.is_open
        mirrored = self._mirror.read(stamp) if worth_all else None
        if mirrored is not None:
            parts: Iterable[pa.Table] = [mirrored]
        elif worth_all and self.count() <= _MOST_MIRRORED:
            parts = [self._all(stamp)]
        else:
            parts = self._table.scans_having("key", keys, ["key", "vector"])
        found: dict[str, Vectors] = {}
        for batch in (batch for part in parts for batch in part.to_batches() if len(batch)):
            offsets = np.from_dlpack(batch["vector"].offsets).tolist()
            numbers = np.asarray(np.from_dlpack(batch["vector"].values), np.float32)
            for row, key in enumerate(batch["key"].to_pylist()):
                if key in keys:
                    found[keys[key]] = numbers[offsets[row] : offsets[row + 1]]
        return found

    def put(self, embedder: str, hashes: Sequence[str], vectors: Vectors) -> None:
        rows = list({text_hash: row for row, text_hash in enumerate(hashes)}.items())
        if not rows:
            return
        kept = np.ascontiguousarray(vectors[[row for _, row in rows]], np.float32)
        offsets = np.arange(len(rows) + 1) * kept.shape[1]
        columns = {
            "key": [_key(embedder, text_hash) for text_hash, _ in rows],
            "embedder": [embedder] * len(rows),
            "text_hash": [text_hash for text_hash, _ in rows],
            "vector": pa.LargeListArray.from_arrays(offsets, kept.ravel()),
        }
        self._table.insert(pa.table(columns, schema=self._table.schema), derived=True)

    def keep_only(self, embedder: str) -> None:
        others = set(self._table.scan(["embedder"])["embedder"].to_pylist()) - {embedder}
        self._table.delete("embedder", others)

    def count(self) -> int:
        return self._table.count()

    def sweep(self, wanted: Container[str]) -> None:
        """Remove the vectors of all texts but these, by their hashes."""
        with self._table.lock():
            stored = self._table.scan(["text_hash"])["text_hash"].to_pylist()
            if unwanted := [text_hash for text_hash in stored if text_hash not in wanted]:
                self._table.delete("text_hash", unwanted)
                self._table.compact()

    def verify(self) -> None:
        """Read every row from the table itself."""
        self._table.scan()

    def save_mirror(self) -> None:
        stamp = self._table.stamp()
        if stamp and self._mirror.read(stamp) is None and self.count() <= _MOST_MIRRORED:
            self._all(stamp)

    def destroy(self, hashes: Iterable[str]) -> None:
        with self._table.lock():
            self._mirror.remove_all()
            self._table.delete("text_hash", hashes)
            self._table.shred()

    def _all(self, stamp: str) -> pa.Table:
        rows = self._mirror.read(stamp)
        if rows is None:
            rows = self._table.scan(["key", "vector"])
            self._mirror.write(rows, stamp)
        return rows


def _key(embedder: str, text_hash: str) -> str:
    return f"{text_hash} {embedder}"
