"""A table in the folder `index/`, all of which can be computed again and may be deleted."""

from collections.abc import Sequence
from typing import Any

from legomem_core.store.lance_table import Table
from legomem_core.store.manifest import FORMAT, amend_manifest, read_manifest
from legomem_core.store.place import Place

INDEX = "index"


def mark_format(place: Place) -> None:
    """Before the folder is first written, under the lock: an earlier release would not purge it."""
    if read_manifest(place).format < FORMAT:
        amend_manifest(place, format=FORMAT)


class IndexTable(Table):
    _DATABASE = INDEX
    _ROWS_PER_FRAGMENT = 65_536

    def __init__(self, place: Place, name: str, fields: Sequence[Any]) -> None:
        super().__init__(place, name, fields, expendable=True)

    @staticmethod
    def by_terms() -> Any:
        """A full-text index of terms that stand between spaces, and are taken as they are."""
        from lancedb.index import FTS

        verbatim = dict.fromkeys(("stem", "remove_stop_words", "ascii_folding"), False)
        return FTS(base_tokenizer="whitespace", **verbatim)
