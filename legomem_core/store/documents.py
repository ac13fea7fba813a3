"""The table of documents, and the typed collections that share it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, NamedTuple, TypeVar

import pyarrow as pa
from pydantic import ValidationError

from legomem_core.records.base import Record, now
from legomem_core.records.strings import digest, storable
from legomem_core.store.lance_table import TIME, Row, Table, column
from legomem_core.store.place import Place

R = TypeVar("R", bound=Record)

_FIELDS = [
    pa.field("kind", pa.string()),
    pa.field("name", pa.string()),
    pa.field("at", TIME),
    pa.field("body", pa.large_string()),
]


class Document(NamedTuple):
    """A record of any kind, as it is stored."""

    kind: str
    name: str
    at: datetime
    body: str


@dataclass
class TypedCollection(Generic[R]):
    """The records of one kind, by name."""

    _table: Table
    kind: str
    record: type[R]
    _refers_to: Callable[[R], Iterable[str]]
    derived: bool
    _kept: tuple[str, Mapping[str, R]] = field(default_factory=lambda: ("", {}))

    def get(self, name: str) -> R | None:
        rows = self._table.having("key", [_key(self.kind, name)], ["body"])
        return self.record.model_validate_json(rows[0]["body"]) if rows else None

    def many(self, names: Iterable[str]) -> dict[str, R]:
        rows = self._table.having("key", (_key(self.kind, n) for n in names), ["name", "body"])
        return {row["name"]: self.record.model_validate_json(row["body"]) for row in rows}

    def __contains__(self, name: str) -> bool:
        return bool(self._table.having("key", [_key(self.kind, name)], ["key"]))

    def all(self) -> Mapping[str, R]:
        """Oldest first. Kept until a document changes, unless derived: those may be many."""
        stamp, kept = self._table.stamp(), self._kept
        if kept[0] != stamp:
            kept = stamp, _Parsed(self.record, self._bodies())
            if not self.derived:
                self._kept = kept
        return kept[1]

    def readable(self, names: Iterable[str]) -> dict[str, R]:
        """Those of these records that are not damaged."""
        records, found = self.all(), {}
        for name in names:
            with suppress(ValidationError):
                found[name] = records[name]
        return found

    def put(self, name: str, record: R) -> None:
        """Add a record, or replace the one of that name."""
        self.put_many({name: record})

    def put_many(self, records: Mapping[str, R]) -> None:
        rows = [_row(self.document(name, record)) for name, record in records.items()]
        self._table.put(rows, derived=self.derived)

    def delete(self, names: Iterable[str]) -> None:
        self._table.delete("key", [_key(self.kind, name) for name in names])

    def document(self, name: str, record: R, at: datetime | None = None) -> Document:
        return Document(self.kind, name, at or now(), record.to_json())

    def references(self, body: str) -> set[str]:
        """The ids that a stored record refers to. A subtask's id stands for its unit's too."""
        ids = set(self._refers_to(self.record.model_validate_json(body)))
        return (ids | {i.rpartition(".")[0] for i in ids}) - {""}

    def all_references(self) -> dict[str, set[str] | None]:
        """By name. None for a record that cannot be read."""
        bodies = self._bodies()
        found: dict[str, set[str] | None] = dict.fromkeys(bodies)
        for name, body in bodies.items():
            with suppress(ValidationError):
                found[name] = self.references(body)
        return found

    def _bodies(self) -> dict[str, str]:
        if not self._table.stamp():
            return {}
        rows = self._table.scan(["name", "at", "body"], column("kind") == self.kind).sort_by("at")
        return dict(zip(rows["name"].to_pylist(), rows["body"].to_pylist(), strict=True))


class _Parsed(Mapping[str, R]):
    """Parses a body when it is first asked for."""

    def __init__(self, record: type[R], bodies: dict[str, str]) -> None:
        self._record, self._bodies = record, bodies
        self._records: dict[str, R] = {}

    def __getitem__(self, name: str) -> R:
        if name not in self._records:
            self._records[name] = self._record.model_validate_json(self._bodies[name])
        return self._records[name]

    def __contains__(self, name: object) -> bool:
        return name in self._bodies

    def __iter__(self) -> Iterator[str]:
        return iter(self._bodies)

    def __len__(self) -> int:
        return len(self._bodies)


class DocumentTable:
    """What is done to documents of all kinds at once."""

    def __init__(self, place: Place) -> None:
        self._table = Table(place, "documents", _FIELDS)
        self.kinds: dict[str, TypedCollection[Any]] = {}

    def declare(
        self,
        kind: str,
        record: type[R],
        refers_to: Callable[[R], Iterable[str]],
        *,
        derived: bool = False,
    ) -> TypedCollection[R]:
        """`refers_to` gives the ids of the units, subtasks and trajectories that a record names or
        quotes. A `derived` kind can be computed again: it is not exported, and a read-only process
        may write it."""
        self.kinds[kind] = declared = TypedCollection(self._table, kind, record, refers_to, derived)
        return declared

    def adopt(self, documents: Iterable[Document]) -> int:
        """Add those whose kind and name are new, with their own times. Returns how many."""
        return self._table.insert(list(map(_row, documents)))

    def of_all_kinds(self, *, but: Collection[str]) -> list[Document]:
        """Oldest first."""
        kinds = self._stored_kinds().difference(but)
        found = [Document(**row) for row in self._table.having("kind", kinds, Document._fields)]
        return sorted(found, key=lambda document: (document.at, document.kind, document.name))

    def unknown_kinds(self) -> list[str]:
        """Those that only a later release can have written."""
        return sorted(self._stored_kinds().difference(self.kinds))

    def shred(self) -> None:
        """Remove the bytes of all deleted and replaced documents."""
        self._table.shred()

    def _stored_kinds(self) -> set[str]:
        return set(self._table.scan(["kind"])["kind"].to_pylist())


def _row(document: Document) -> Row:
    key = _key(document.kind, document.name)
    return {**document._asdict(), "key": key, "name": storable(document.name)}


def _key(kind: str, name: str) -> str:
    return f"{kind} {digest(storable(name))}"
