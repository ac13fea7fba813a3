"""The folder of a bank."""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.revision import Changes, Cursor, Revision
from legomem_core.records.stored.bookkeeping import Tombstone
from legomem_core.records.strings import storable
from legomem_core.store.document_kinds import Documents
from legomem_core.store.heads.heads import Heads
from legomem_core.store.index.check_table import CheckTable
from legomem_core.store.index.index_table import INDEX
from legomem_core.store.index.search_index import SearchIndex
from legomem_core.store.index.tools_file import ToolsFile
from legomem_core.store.lance_table import writing
from legomem_core.store.last_asked import LAST_ASKED
from legomem_core.store.lock import BankBusyError, UnwritableError
from legomem_core.store.manifest import (
    FIRST_FORMAT,
    MANIFEST,
    Manifest,
    amend_manifest,
    read_manifest,
    write_manifest,
)
from legomem_core.store.place import MIRROR, POINTER, Folder, Place
from legomem_core.store.revisions import Revisions
from legomem_core.store.trajectories import Trajectories
from legomem_core.store.vectors import VectorTable

OWN_FILES = (MANIFEST, POINTER, LAST_ASKED, INDEX, "tables", MIRROR, "write.lock")
CANNOT_STORE = (UnwritableError, BankBusyError)
"""A reader still answers after these: the next one can work out again what it would store."""
_READERS_WAIT = 1


class Store:
    """Safe to share between threads, and to open in several processes at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with _opening(folder):
            self.place = place = _place_of(folder)
            self.lock = place.lock
            self._create_if_new()
            read_manifest(place)
        self.revisions = Revisions(place)
        self.trajectories = Trajectories(place)
        self.vectors = VectorTable(place)
        self.index = SearchIndex(place)
        self.checks = CheckTable(place)
        self.tools = ToolsFile(place)
        self.documents = Documents(place)

    @staticmethod
    def exists(folder: Path) -> bool:
        """Creates nothing."""
        with _opening(folder):
            place = _place_of(folder)
            return place.read(MANIFEST) is not None or bool(place.listing("tables"))

    @property
    def is_remote(self) -> bool:
        return self.place.mirror_folder is None

    @property
    def embedder(self) -> str:
        """The name of the embedder that made the vectors; empty before the first."""
        return read_manifest(self.place).embedder

    def record_embedder(self, name: str) -> None:
        with self.lock():
            amend_manifest(self.place, embedder=name)

    def readers_lock(self) -> AbstractContextManager[None]:
        """For storing what is derived. It soon gives up, with one of `CANNOT_STORE`."""
        return writing(self.place, derived=True, wait=_READERS_WAIT)

    def heads(self) -> Heads:
        return self.revisions.heads()

    def head(self, unit_id: str) -> Revision:
        try:
            return self.heads()[unit_id]
        except KeyError:
            raise NotFoundError(f"This bank has no unit {storable(unit_id)}.") from None

    def changes_since(self, cursor: Cursor) -> Changes:
        return self.revisions.changes_since(cursor)

    def remove_index(self) -> None:
        """Partitions and postings keep traces of a deleted row, so a purge removes all of it."""
        with writing(self.place, derived=True):
            self.index.destroy()
            self.place.remove(INDEX)

    def purged(self) -> Mapping[str, Tombstone]:
        """The tombstones, by the id of the unit or trajectory that each stands for."""
        return self.documents.tombstones.all()

    def _create_if_new(self) -> None:
        if self.place.read(MANIFEST) is None:
            self.folder.mkdir(parents=True, exist_ok=True)
            with self.lock():
                if self.place.read(MANIFEST) is None:
                    write_manifest(self.place, Manifest(format=FIRST_FORMAT))


@contextmanager
def _opening(folder: Path) -> Iterator[None]:
    if (name := storable(str(folder))) != str(folder):
        raise LegomemError(f"Cannot open a bank in {name}: its path is not valid Unicode.")
    try:
        yield
    except OSError as error:
        is_file = os.path.isfile(folder)  # noqa: PTH113  Path.is_file raises on too long a name
        cause = "it is a file, not a folder" if is_file else error.strerror
        raise LegomemError(f"Cannot open a bank in {folder}: {cause}.") from None


def _place_of(folder: Path) -> Place:
    if not (folder / POINTER).is_file():
        return Folder(folder)
    from legomem_core.store.bucket import Bucket

    return Bucket((folder / POINTER).read_text("utf-8").strip(), folder)
