"""Reading units, and finding a few among very many by words or by an id."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.revision import Changes, Cursor, Revision
from legomem_core.store.store import Store


class Described(NamedTuple):
    unit: str
    role: str
    text: str


class Lookup:
    """The units as they are now."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def heads(self) -> Mapping[str, Revision]:
        """The latest revision of each unit. The same object until a unit changes."""
        return self._store.heads()

    def head(self, unit_id: str) -> Revision:
        return self._store.head(unit_id)

    def cursor(self) -> Cursor:
        """Another after any change to a unit."""
        return self._store.changes_since(Cursor()).cursor

    def changes_since(self, cursor: Cursor) -> Changes:
        return self._store.changes_since(cursor)

    def find(self, text: str, limit: int) -> list[Revision]:
        """Units of any status that hold every word: in their task, or failing that anywhere."""
        heads, words = self._store.heads(), text.lower().split()
        if named := heads.get(text.strip()) or heads.get(text.strip().rpartition(".")[0]):
            return [named]

        def holds_all(searched: str) -> bool:
            lowered = searched.lower()
            return all(word in lowered for word in words)

        in_task = list(islice((head for head in heads.values() if holds_all(head.task)), limit))
        return in_task or list(
            islice((head for head in heads.values() if holds_all(head.body)), limit)
        )

    def describe(self, unit_or_subtask: str) -> Described | None:
        heads = self._store.heads()
        if head := heads.get(unit_or_subtask):
            return Described(head.unit_id, ORCHESTRATOR, head.task)
        if head := heads.get(unit_or_subtask.rpartition(".")[0]):
            for subtask in head.unit.subtasks:
                if subtask.id == unit_or_subtask:
                    return Described(head.unit_id, subtask.agent, subtask.description)
        return None
