"""Gives a search the index of the bank as it is now."""

from collections.abc import Collection, Mapping

from legomem_core.bank.queries.embeddings import Embeddings
from legomem_core.bank.search_index.rows import recipe_for
from legomem_core.bank.search_index.stored_index import StoredIndex
from legomem_core.records.progress import Progress
from legomem_core.records.revision import Cursor, Revision
from legomem_core.records.stored.index_header import Level
from legomem_core.records.unit import LIVE, Status
from legomem_core.retrieve.index.unit_index import Index
from legomem_core.store.store import Store


class IndexKeeper:
    """Call it from one thread at a time."""

    def __init__(self, store: Store, snapshot: Mapping[str, Revision] | None) -> None:
        self._store, self._snapshot = store, snapshot
        self._whole: dict[bool, tuple[Index, Cursor, str]] = {}
        self._stored: dict[bool, StoredIndex] = {}

    def is_large(self) -> bool:
        """A snapshot is searched in memory, whatever its size."""
        store = self._store
        return self._snapshot is None and (store.index.is_begun() or store.heads().is_large)

    def whole(self, with_pending: bool, embedder: str) -> Index:
        """With every unit in memory."""
        statuses = _statuses(with_pending)
        # Taken out while it changes, so that an interrupted update is never used.
        index, cursor, made_with = self._whole.pop(with_pending, (None, Cursor(), embedder))
        if index is None or made_with != embedder or index.mostly_withdrawn:
            index, cursor = Index(statuses), Cursor()
            index.apply((self._snapshot or {}).values())
        if self._snapshot is None:
            cursor, revisions, afresh = self._store.changes_since(cursor)
            if afresh:
                index = Index(statuses)
            index.apply(revisions)
        self._whole[with_pending] = index, cursor, embedder
        return index

    def stored(
        self,
        with_pending: bool,
        embeddings: Embeddings,
        levels: Collection[Level],
        progress: Progress,
    ) -> StoredIndex:
        """It is built, or brought up to date, if it has to be."""
        index = self._usable(with_pending, embeddings, levels)
        while index is None:  # again, if another process changed much meanwhile
            from legomem_core.bank.search_index.indexing import update_index

            update_index(self._store, embeddings, levels, progress)
            index = self._usable(with_pending, embeddings, levels)
        self._stored[with_pending] = index
        return index

    def is_intact(self, index: Index) -> bool:
        """False if another process has rewritten or purged the stored rows during a search."""
        if not isinstance(index, StoredIndex):
            return True
        stored = self._store.index
        return stored.header() is index.header and stored.is_complete(index.header)

    def _usable(
        self, with_pending: bool, embeddings: Embeddings, levels: Collection[Level]
    ) -> StoredIndex | None:
        index, header = self._stored.pop(with_pending, None), self._store.index.header()
        if not header or header.recipe != recipe_for(embeddings.key):
            return None
        if not header.tables.keys() >= set(levels) or not self._store.index.is_complete(header):
            return None
        if index is None or index.header is not header:
            index = StoredIndex(self._store, header, _statuses(with_pending))
        return index if index.follow() else None


def _statuses(with_pending: bool) -> tuple[Status, ...]:
    return LIVE if with_pending else ("approved",)
