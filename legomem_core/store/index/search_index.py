"""The folder `index/search/`: a table for each level, its counts of terms, and a header."""

import io
from collections.abc import Mapping
from typing import Any, get_args
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from legomem_core.records.stored.index_header import IndexHeader, Level
from legomem_core.store.index.index_table import mark_format
from legomem_core.store.index.search_table import SEARCH, SearchTable
from legomem_core.store.lance_table import DamagedTableError, writing
from legomem_core.store.place import Place

Arrays = Mapping[str, NDArray[Any]]
_HEADER, _RECIPE = f"{SEARCH}/header.json", f"{SEARCH}/recipe"


class SearchIndex:
    def __init__(self, place: Place) -> None:
        self._place = place
        self.tables: dict[Level, SearchTable] = {
            level: SearchTable(place, level) for level in get_args(Level)
        }
        self._header: tuple[bytes, IndexHeader] | None = None

    def header(self) -> IndexHeader | None:
        """The same object until it changes."""
        content, last = self._place.read(_HEADER), self._header
        if not content:
            return None
        if last is None or last[0] != content:
            try:
                last = self._header = content, IndexHeader.model_validate_json(content)
            except ValidationError:
                return None
        return last[1]

    def is_complete(self, header: IndexHeader) -> bool:
        """False while an update is under way, and after one that was cut short."""
        tables = header.tables.items()
        return all(self.tables[level].version() == facts.version for level, facts in tables)

    def begin(self, recipe: str) -> None:
        """Before rows are written. What was made by another recipe goes."""
        with writing(self._place, derived=True):
            mark_format(self._place)
            if not self.is_made_by(recipe):
                self.destroy()
                self._place.write(_RECIPE, recipe.encode())

    def is_begun(self) -> bool:
        return bool(self._place.read(_RECIPE))

    def is_made_by(self, recipe: str) -> bool:
        return self._place.read(_RECIPE) == recipe.encode()

    def finish(self, header: IndexHeader, counts: Mapping[Level, Arrays]) -> None:
        with writing(self._place, derived=True):
            self._place.write(_HEADER, b"")
            for level, arrays in counts.items():
                np.savez(content := io.BytesIO(), allow_pickle=False, **arrays)
                self._place.write(f"{SEARCH}/{level}.npz", content.getvalue())
            self._place.write(_HEADER, header.to_json().encode())

    def term_counts(self, level: Level, names: list[str]) -> list[NDArray[Any]]:
        path = f"{SEARCH}/{level}.npz"
        try:
            with np.load(io.BytesIO(self._place.read(path) or b"")) as arrays:
                return [arrays[name] for name in names]
        except (BadZipFile, EOFError, KeyError, ValueError):
            raise DamagedTableError(path, "it is missing or damaged", expendable=True) from None

    def verify(self) -> None:
        """Read every row."""
        for level in header.tables if (header := self.header()) else ():
            self.term_counts(level, [])
            for name in ("words", "entry", "vector") if self.tables[level].stamp() else ():
                self.tables[level].scan([name])

    def destroy(self) -> None:
        with writing(self._place, derived=True):
            if self._place.read(_HEADER):
                self._place.write(_HEADER, b"")
            if self._place.read(_RECIPE):
                self._place.write(_RECIPE, b"")  # so that a part is never built upon
            self._place.remove(SEARCH)
