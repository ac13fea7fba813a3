"""Named sets of approved revisions, which later edits do not touch."""

from dataclasses import dataclass

from legomem_core.records.base import now
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.revision import Revision
from legomem_core.records.stored.bookkeeping import Snapshot
from legomem_core.records.strings import storable
from legomem_core.store.store import Store

_LONGEST_NAME = 80


@dataclass(frozen=True)
class SnapshotDiff:
    added: list[Revision]
    removed: list[Revision]
    changed: list[tuple[Revision, Revision]]


class Snapshots:
    """Taking snapshots, and reading the units that they name."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def take(self, name: str, author: str) -> Snapshot:
        name = storable(name).strip()
        if not 0 < len(name) <= _LONGEST_NAME:
            raise LegomemError(f"A snapshot needs a name of up to {_LONGEST_NAME} characters.")
        with self._store.lock():
            if name in self.names():
                raise LegomemError(
                    f"There is a snapshot named {name} already, and it cannot change."
                )
            revisions = sorted(revision.id for revision in self.revisions())
            snapshot = Snapshot(name=name, author=author, at=now(), revisions=revisions)
            self._store.documents.snapshots.put(name, snapshot)
        return snapshot

    def names(self) -> list[str]:
        """Oldest first."""
        return list(self._store.documents.snapshots.all())

    def all(self) -> list[Snapshot]:
        return list(self._store.documents.snapshots.all().values())

    def revisions(self, name: str = "") -> list[Revision]:
        """The units as they were then, less any purged. Without a name, those approved now."""
        if not name:
            return [head for head in self._store.heads().values() if head.status == "approved"]
        snapshot = self._store.documents.snapshots.all().get(name)
        if snapshot is None:
            raise NotFoundError(f"This bank has no snapshot named {storable(name)}.")
        return self._store.revisions.by_id(snapshot.revisions)


def compare_snapshots(before: list[Revision], after: list[Revision]) -> SnapshotDiff:
    old, new = ({revision.unit_id: revision for revision in side} for side in (before, after))
    return SnapshotDiff(
        added=[new[i] for i in sorted(new.keys() - old.keys())],
        removed=[old[i] for i in sorted(old.keys() - new.keys())],
        changed=[(old[i], new[i]) for i in sorted(old.keys() & new) if old[i].body != new[i].body],
    )
