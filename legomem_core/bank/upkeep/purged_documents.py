"""The stored documents that a purge takes."""

from collections.abc import Set

from legomem_core.bank.upkeep.traces import found_in, holds, texts_of, words_among
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import one_line
from legomem_core.store.store import Store


class PurgedDocuments:
    """Gathers their names by kind. A record that cannot be read may hold anything, so it goes."""

    def __init__(self, store: Store) -> None:
        self._documents = documents = store.documents
        if unknown := documents.unknown_kinds():
            raise LegomemError(
                f"This bank holds records of a later release ({one_line(', '.join(unknown))}), "
                "and this one cannot tell what they refer to. Upgrade legomem to purge."
            )
        self._references = {
            kind: collection.all_references()
            for kind, collection in documents.kinds.items()
            if collection is not documents.tombstones
        }
        self.names = {
            kind: {name for name, to in references.items() if to is None}
            for kind, references in self._references.items()
        }

    def add_about(self, ids: Set[str]) -> None:
        for kind, names in self.names.items():
            names.update(self._referring(kind, ids))

    def add_quoting(self, touched: Set[str], traces: Set[str]) -> None:
        """Of those that refer to a run or a unit which loses some text: all that can be computed
        again, and the others if they hold one of the `traces`."""
        for kind, names in self.names.items():
            collection, found = self._documents.kinds[kind], self._referring(kind, touched)
            if found and not collection.derived:
                records = collection.readable(found).items()
                found = [name for name, record in records if found_in(texts_of(record), traces)]
            names.update(found)

    def add_queries(self, tasks: Set[str], traces: Set[str]) -> None:
        """Those that ask for one of the `tasks`, or hold a name or an id among the `traces`."""
        queries, words = self._documents.queries, words_among(traces)
        for name, query in queries.readable(queries.all()).items():
            texts = texts_of(query)
            if found_in(texts, words) or any(holds(text, task) for text in texts for task in tasks):
                self.names[queries.kind].add(name)

    def add_what_rests_on_runs(self) -> None:
        documents = self._documents
        for resting in (documents.comparisons, documents.blames, documents.amendments):
            found = self._referring(resting.kind, self.names[documents.runs.kind])
            self.names[resting.kind].update(found)

    def _referring(self, kind: str, ids: Set[str]) -> list[str]:
        return [name for name, to in self._references[kind].items() if to and to & ids]
