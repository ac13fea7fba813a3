"""JSON documents by kind and name: runs, snapshots, proposals, saved queries and the like."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

import pyarrow as pa

from legomem_core.records.base import now
from legomem_core.records.strings import digest, storable
from legomem_core.store.lance_table import TIME, Row, Table, column
from legomem_core.store.place import Place

DERIVED = ("flags", "layout")
"""Kinds that can be computed again."""

_FIELDS = [
    pa.field("kind", pa.string()),
    pa.field("name", pa.string()),
    pa.field("at", TIME),
    pa.field("body", pa.large_string()),
]


class Document(NamedTuple):
    kind: str
    name: str
    at: datetime
    body: str


class Documents:
    def __init__(self, place: Place) -> None:
        self._table = Table(place, "documents", _FIELDS)
        self._kinds: dict[str, tuple[str, dict[str, str]]] = {}

    def put(self, kind: str, name: str, body: str) -> None:
        """Add a document, or replace the one of that kind and name."""
        self.put_many(kind, {name: body})

    def put_many(self, kind: str, bodies: Mapping[str, str]) -> None:
        rows = [_row(Document(kind, name, now(), body)) for name, body in bodies.items()]
        self._table.put(rows, derived=kind in DERIVED)

    def adopt(self, documents: Iterable[Document]) -> int:
        """Add those whose kind and name are new, with their own times. Returns how many."""
        return self._table.insert(list(map(_row, documents)))

    def of_all_kinds(self, *, but: Collection[str]) -> list[Document]:
        """Oldest first."""
        kinds = set(self._table.scan(["kind"])["kind"].to_pylist()).difference(but)
        found = [Document(**row) for row in self._table.having("kind", kinds, Document._fields)]
        return sorted(found, key=lambda document: (document.at, document.kind, document.name))

    def get(self, kind: str, name: str) -> str | None:
        rows = self._table.having("key", [_key(kind, name)], ["body"])
        return str(rows[0]["body"]) if rows else None

    def all(self, kind: str) -> Mapping[str, str]:
        """Bodies by name, oldest first. The same object until a document changes."""
        stamp = self._table.stamp()
        if kind not in self._kinds or self._kinds[kind][0] != stamp:
            self._kinds[kind] = stamp, self.read_once(kind)
        return self._kinds[kind][1]

    def read_once(self, kind: str) -> dict[str, str]:
        """As `all`, for a kind that is too large to keep."""
        if not self._table.stamp():
            return {}
        rows = self._table.scan(["name", "at", "body"], column("kind") == kind).sort_by("at")
        return dict(zip(rows["name"].to_pylist(), rows["body"].to_pylist(), strict=True))

    def mentioning(self, text: str) -> list[tuple[str, str]]:
        """The kind and name of each document whose body holds `text`."""
        rows = self._table.rows(["kind", "name"], column("body").contains(text))
        return [(row["kind"], row["name"]) for row in rows]

    def delete(self, kind: str, names: Iterable[str]) -> None:
        self._table.delete("key", [_key(kind, name) for name in names])

    def shred(self) -> None:
        """Remove the bytes of all deleted and replaced documents."""
        self._table.shred()


def _row(document: Document) -> Row:
    key = _key(document.kind, document.name)
    return {**document._asdict(), "key": key, "name": storable(document.name)}


def _key(kind: str, name: str) -> str:
    return f"{kind} {digest(storable(name))}"
