"""The append-only history of units."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from datetime import timedelta
from itertools import chain, groupby
from operator import attrgetter

import pyarrow as pa

from legomem_core.records.base import new_id, now
from legomem_core.records.errors import StaleEditError
from legomem_core.records.revision import Changes, Cursor, Revision, next_revision
from legomem_core.records.stored.index_header import Mark
from legomem_core.records.unit import Unit
from legomem_core.store.heads import heads as listing
from legomem_core.store.heads.heads import LISTED, Heads, Reading
from legomem_core.store.lance_table import (
    EPOCH,
    NAMES,
    TIME,
    DamagedTableError,
    Filter,
    Table,
    column,
    release_memory,
    values_of,
)
from legomem_core.store.mirror import Mirror
from legomem_core.store.place import Place

_COLUMNS = [field.name for field in fields(Revision)]
_TYPES = {"n": pa.int64(), "at": TIME, "sources": NAMES, "roles": NAMES, "body": pa.large_string()}
_PURGES = "tables/revisions.purges"
_SLICE = 2000
_unit_id = attrgetter("unit_id")


class Revisions:
    def __init__(self, place: Place) -> None:
        schema = [pa.field(name, _TYPES.get(name, pa.string())) for name in _COLUMNS]
        self._table = Table(place, "revisions", schema)
        self._mirror = Mirror(place, "units", self._table)
        self._place = place
        self._purges_seen = self._breaks_seen = 0
        self._guard = threading.RLock()
        self._stamp: str | None = None
        self._heads = self._read_whole(self._table.no_rows())
        self._changed: list[str] = []
        self._load = 0
        self._known = 0
        self._newest = EPOCH

    def heads(self) -> Heads:
        """Each unit's latest revision. The mapping returned never changes afterwards."""
        with self._guard:
            stamp = self._table.stamp()
            if stamp != self._stamp:
                # A purge and then a restore of as many old rows would leave the count as it was.
                purges = self.purges()
                follows = self._stamp and purges == self._purges_seen and self._heads_remain()
                if not (follows and self._catch_up()):
                    self._read_all(stamp)
                self._stamp, self._purges_seen = stamp, purges
            return self._heads

    def stamp(self) -> str:
        return self._table.stamp()

    def purges(self) -> int:
        return len(self._place.read(_PURGES) or b"")

    def listed(self) -> tuple[pa.Table, Mark]:
        """What lists need of each unit's latest revision, and the point that the history is at."""
        import pyarrow.compute as pc

        stamp = self._table.stamp()
        columns = ["key", "parent", "at", *LISTED]
        rows = self._table.scan_with_row_ids(columns) if stamp else self._table.scan(columns)
        later = rows.select(["unit_id", "parent"]).filter(pc.not_equal(rows["parent"], ""))
        own = pc.binary_join_element_wise(rows["unit_id"], rows["id"], " ")
        parents = pc.binary_join_element_wise(*later.columns, " ")
        latest = rows.filter(pc.invert(pc.is_in(own, parents)))
        return latest, _mark_after(rows, Mark(stamp=stamp, count=len(rows)))

    def since(self, mark: Mark, most: int) -> tuple[list[Revision], Mark] | None:
        """The revisions after `mark`, oldest first, without reading those before.

        None if they are more than `most`, or if the history has not simply grown since then.
        """
        for _ in range(2):  # once more if a commit fell between the two reads
            if (stamp := self._table.stamp()) == mark.stamp:
                return [], mark
            count = self._table.count()
            if not mark.count <= count <= mark.count + most:
                return None
            rows = self._table.scan(None, (column("at") > mark.at) | (column("id") == mark.last))
            new = [revision for revision in _from_arrow(rows) if revision.at > mark.at]
            if len(new) < len(rows) and mark.count + len(new) == count:
                moved = mark.model_copy(update={"stamp": stamp, "count": count})
                return sorted(new, key=lambda revision: revision.n), _mark_after(rows, moved)
        return None

    def by_key(self, keys: Iterable[str]) -> list[Revision]:
        return [r for rows in self._table.scans_having("key", keys) for r in _from_arrow(rows)]

    def changed_since(self, cursor: Cursor) -> tuple[Cursor, Heads, list[str] | None]:
        """The ids of the units that changed. None means all: so at first, and after a purge."""
        with self._guard:
            heads = self.heads()
            latest = Cursor(self._load, len(self._changed))
            if cursor.load != self._load:
                return latest, heads, None
            return latest, heads, list(dict.fromkeys(self._changed[cursor.position :]))

    def changes_since(self, cursor: Cursor) -> Changes:
        latest, heads, changed = self.changed_since(cursor)
        revisions = list(heads.values()) if changed is None else heads.many(changed)
        return Changes(latest, revisions, afresh=changed is None)

    def commit(
        self, units: Sequence[Unit], *, action: str, author: str, reason: str = ""
    ) -> list[Revision]:
        """Write the next revision of each unit, all or none.

        A caller whose change rests on what it read holds the bank's lock around both.
        """
        with self._table.lock():
            heads = self.heads()
            change = new_id("c")
            at = max(now(), self._newest + timedelta(microseconds=1))
            written = [
                next_revision(
                    unit,
                    heads.get(unit.id),
                    action=action,
                    author=author,
                    reason=reason,
                    change=change,
                    at=at,
                )
                for unit in {unit.id: unit for unit in units}.values()
            ]
            self._write(written)
            return written

    def adopt(self, revisions: Iterable[Revision]) -> None:
        """Append revisions made in another bank, all or none. Each keeps its id, author and time,
        and is numbered after its unit's latest here."""
        with self._table.lock():
            heads: dict[str, Revision] = {}
            earlier = self.heads()
            written = []
            for revision in revisions:
                head = heads.get(revision.unit_id) or earlier.get(revision.unit_id)
                place = (head.id, head.n + 1) if head else ("", 1)
                heads[revision.unit_id] = replace(revision, parent=place[0], n=place[1])
                written.append(heads[revision.unit_id])
            self._write(written)

    def histories(self) -> Iterator[list[Revision]]:
        """The revisions of each unit, oldest first, as they all stood at one moment."""
        rows = self._table.scan(_COLUMNS).sort_by([("unit_id", "ascending"), ("n", "ascending")])
        parts = (rows.slice(start, _SLICE) for start in range(0, len(rows), _SLICE))
        for _, history in groupby(chain.from_iterable(map(_from_arrow, parts)), _unit_id):
            yield list(history)

    def history(self, unit_ids: Iterable[str]) -> list[Revision]:
        """All revisions of these units, oldest first."""
        return sorted(self._having("unit_id", unit_ids), key=lambda r: (r.unit_id, r.n))

    def by_id(self, ids: Iterable[str]) -> list[Revision]:
        return self._having("id", ids)

    def of_change(self, change: str) -> list[Revision]:
        return self._having("change", [change])

    def columns(self, names: Sequence[str]) -> pa.Table:
        """Some columns of all revisions, old ones included."""
        return self._table.scan(names)

    def compact(self) -> None:
        """Now, and not only when enough writes have come together."""
        self._table.compact()

    def save_mirror(self) -> None:
        with self._guard:
            heads = self.heads()
            if self._stamp and not heads.is_large:
                self._mirror.write(self._to_arrow(list(heads.values())), self._stamp)

    def destroy(self, unit_ids: Iterable[str], *, rewritten: Sequence[Revision] = ()) -> None:
        """Remove `unit_ids`, and replace the revisions from which purged runs have been cut."""
        with self._table.lock():
            self._mirror.remove_all()
            if rewritten:
                self._table.put(self._to_arrow(rewritten))
            self._table.delete("unit_id", unit_ids)
            self._place.write(_PURGES, (self._place.read(_PURGES) or b"") + b".")
            self._table.shred()

    def _write(self, revisions: Sequence[Revision]) -> None:
        if self._table.insert(self._to_arrow(revisions)) != len(revisions):
            raise StaleEditError("A writer that ignores the bank's lock changed these units.")
        with self._guard:
            self._apply(revisions)
            self._stamp = self._table.stamp()

    def _heads_remain(self) -> bool:
        """False when the folder was replaced by a bank whose history went another way."""
        breaks = self._table.breaks
        if breaks != self._breaks_seen:
            stored = set(self._table.scan(["id"])["id"].to_pylist())
            if not stored.issuperset(self._heads.listed["id"].to_pylist()):
                return False
        self._breaks_seen = breaks
        return True

    def _catch_up(self) -> bool:
        """Apply what is new. False when the counts disagree: a restore, or a clock set back."""
        for _ in range(2):  # once more if a commit fell between the two reads
            self._apply(self._where(column("at") > self._newest))
            if self._known == self._table.count():
                return True
        return False

    def _read_all(self, stamp: str) -> None:
        breaks, rows = self._table.breaks, self._mirror.read(stamp)
        if rows is None and self._table.count() >= listing.LARGE:
            rows = self.listed()[0]
        if rows is not None and len(rows) >= listing.LARGE:
            with suppress(OSError):
                self._mirror.remove()
            rows = rows if "_rowid" in rows.column_names else self.listed()[0]
            self._heads = Heads(Reading(rows.select([*LISTED, "_rowid"]), self._fetch))
        else:
            if rows is None or "body" not in rows.column_names:
                rows = self._latest_rows()
                if stamp:
                    self._mirror.write(rows, stamp)
            self._heads = self._read_whole(rows)
        # A unit's revisions are numbered without gaps.
        self._known = sum(rows["n"].to_pylist())
        self._newest = max(values_of(rows["at"]), default=EPOCH)
        self._changed, self._breaks_seen = [], breaks
        self._load += 1
        del rows
        release_memory()

    def _read_whole(self, rows: pa.Table) -> Heads:
        return Heads(Reading(rows.select(LISTED), self._fetch, _from_arrow(rows)))

    def _fetch(self, listed: pa.Table) -> list[Revision]:
        """By their row ids, which is quick; and by their keys where a compaction has moved them."""
        rows = listed.select(["unit_id", "n", *{"_rowid"} & set(listed.column_names)]).to_pylist()
        wanted, found = {_key(row["unit_id"], row["n"]) for row in rows}, {}
        if row_ids := sorted(row["_rowid"] for row in rows if row.get("_rowid") is not None):
            with suppress(DamagedTableError):
                found = {_key(r.unit_id, r.n): r for r in _from_arrow(self._table.take(row_ids))}
        return [*(found[key] for key in wanted & found.keys()), *self.by_key(wanted - found.keys())]

    def _latest_rows(self) -> pa.Table:
        rows = self._table.scan()
        numbers = rows["n"].to_pylist()
        latest: dict[str, int] = {}
        for position, unit_id in enumerate(rows["unit_id"].to_pylist()):
            if numbers[position] >= numbers[latest.get(unit_id, position)]:
                latest[unit_id] = position
        return rows if len(latest) == len(rows) else rows.take(list(latest.values()))

    def _apply(self, revisions: Sequence[Revision]) -> None:
        new: dict[str, Revision] = {}
        for revision in revisions:
            unit_id = revision.unit_id
            ahead = revision.n - (
                new[unit_id].n if unit_id in new else self._heads.number_of(unit_id)
            )
            if ahead > 0:
                new[unit_id] = revision
                self._changed.append(unit_id)
                self._known += ahead
                self._newest = max(self._newest, revision.at)
        if new:
            self._heads = self._heads.after(new.values())

    def _where(self, where: Filter) -> list[Revision]:
        return _from_arrow(self._table.scan(_COLUMNS, where))

    def _having(self, name: str, values: Iterable[str]) -> list[Revision]:
        return [Revision(**row) for row in self._table.having(name, values, _COLUMNS)]

    def _to_arrow(self, revisions: Sequence[Revision]) -> pa.Table:
        columns = {name: [getattr(r, name) for r in revisions] for name in _COLUMNS}
        keys = [_key(r.unit_id, r.n) for r in revisions]
        return pa.table({"key": keys, **columns}, schema=self._table.schema)


def _key(unit_id: str, n: int) -> str:
    return f"{unit_id}@{n}"


def _mark_after(rows: pa.Table, mark: Mark) -> Mark:
    import pyarrow.compute as pc

    if not len(rows):
        return mark
    newest = pc.index(rows["at"], pc.max(rows["at"])).as_py()
    at, last = rows["at"][newest].as_py(), rows["id"][newest].as_py()
    return mark.model_copy(update={"at": at, "last": last})


def _from_arrow(rows: pa.Table) -> list[Revision]:
    return list(map(Revision, *(values_of(rows[name]) for name in _COLUMNS)))
