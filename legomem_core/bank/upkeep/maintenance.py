"""Looking after a bank's files."""

from collections.abc import Iterable

from legomem_core.bank.demo import reset_demo
from legomem_core.bank.queries.search import Search
from legomem_core.bank.upkeep.purge import PurgePlan, plan_purge, purge
from legomem_core.store.store import Store


class Upkeep:
    def __init__(self, store: Store, search: Search) -> None:
        self._store, self._search = store, search
        self.address, self.is_remote = store.place.address, store.is_remote

    @property
    def embedder(self) -> str:
        """The name of the embedder that made the stored vectors; empty before the first."""
        return self._store.embedder

    def plan_purge(self, ids: Iterable[str]) -> PurgePlan:
        return plan_purge(self._store, ids)

    def purge(self, plan: PurgePlan, author: str) -> None:
        purge(self._store, self._search, plan, author)

    def reset_demo(self) -> None:
        reset_demo(self._store)

    def mirror_units(self) -> None:
        """For a command to call before it ends, so that the next starts sooner."""
        self._store.revisions.save_mirror()

    def mirror_vectors(self) -> None:
        self._store.vectors.save_mirror()
