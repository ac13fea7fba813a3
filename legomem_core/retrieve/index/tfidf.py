"""TF-IDF cosines over rows that come and go, exact after every change."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from legomem_core.records.protocols import Vectors
from legomem_core.retrieve.index.growing_array import Growing

Ids = NDArray[np.int32]
_UNSORTED_AT_MOST = 4000


class WordIndex:
    """A term counts `weight * (top - log(1 + rows that have it))`, with `top = 3 + log(1 + rows)`.

    A row's squared length is thus a quadratic in `top`. Its three coefficients are kept, and a
    change touches only the rows that share a term with it.
    """

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._weight, self._count = Growing(np.float64), Growing(np.int32)
        self._entry_term, self._entry_row = Growing(np.int32), Growing(np.int32)
        self._row_end = Growing(np.int64)
        self._coefficients = [Growing(np.float64) for _ in range(3)]
        self._sorted_rows: Ids = np.empty(0, np.int32)
        self._term_start = np.zeros(1, np.int64)
        self._alive = 0
        self._inverse_length: Vectors = np.empty(0, np.float32)

    def __len__(self) -> int:
        return len(self._row_end)

    def update(self, added: Iterable[Mapping[str, float]], removed: Iterable[int]) -> None:
        """Append a row for each set of terms, then take the `removed` rows out of the counts."""
        old_rows, old_entries = len(self), len(self._entry_term)
        self._append(added)
        gone = [self._terms_of(row) for row in removed]
        new_terms = self._entry_term.rows[old_entries:]
        touched, position = np.unique(np.concatenate([new_terms, *gone]), return_inverse=True)
        signs = np.where(np.arange(len(position)) < len(new_terms), 1, -1)
        change = np.bincount(position, signs).astype(np.int32)
        self._alive += len(self) - old_rows - len(gone)
        self._recount(touched[change != 0], change[change != 0], old_rows)
        self._measure_rows(old_rows, old_entries)
        if len(self._entry_term) - len(self._sorted_rows) > _UNSORTED_AT_MOST:
            self._sort()
        plain, once, twice = (column.rows for column in self._coefficients)
        squared = ((plain * self._top - 2 * once) * self._top + twice).astype(np.float32)
        self._inverse_length = 1 / np.sqrt(np.maximum(squared, 1e-9))

    def cosines(self, query: Mapping[str, float]) -> Vectors:
        """With every row. A term that no row has still counts toward the query's length."""
        known = [term for term in query if term in self._ids]
        ids = np.array([self._ids[term] for term in known], np.int32)
        squares = (self._weight.rows[ids] * (self._top - np.log1p(self._count.rows[ids]))) ** 2
        unknown = sum(weight**2 for term, weight in query.items() if term not in self._ids)
        length = np.sqrt(squares.sum() + unknown * self._top**2) or 1
        rows, which = self._postings(ids)
        sums = np.bincount(rows, (squares / length)[which], len(self)).astype(np.float32)
        return sums * self._inverse_length

    def count(self, term: str) -> int:
        return int(self._count.rows[self._ids[term]]) if term in self._ids else 0

    @property
    def _top(self) -> float:
        return 3 + float(np.log1p(self._alive))

    def _append(self, added: Iterable[Mapping[str, float]]) -> None:
        entries: list[int] = []
        sizes, weights = [], []
        for row in added:
            for term in [term for term in row if term not in self._ids]:
                self._ids[term] = len(self._ids)
                weights.append(row[term])
            entries += map(self._ids.__getitem__, row)
            sizes.append(len(row))
        self._weight.extend(weights)
        self._count.extend(np.zeros(len(weights)))
        self._entry_row.extend(np.repeat(np.arange(len(self), len(self) + len(sizes)), sizes))
        self._row_end.extend(len(self._entry_term) + np.cumsum(sizes))
        self._entry_term.extend(entries)

    def _terms_of(self, row: int) -> Ids:
        ends = self._row_end.rows
        return self._entry_term.rows[ends[row - 1] if row else 0 : ends[row]]

    def _recount(self, ids: Ids, change: Ids, old_rows: int) -> None:
        before = np.log1p(self._count.rows[ids])
        self._count.rows[ids] += change
        if not old_rows:
            return
        after, square = np.log1p(self._count.rows[ids]), self._weight.rows[ids] ** 2
        rows, which = self._postings(ids)
        for power in (1, 2):
            shift = (square * (after**power - before**power))[which]
            self._coefficients[power].rows += np.bincount(rows, shift, len(self))[:old_rows]

    def _measure_rows(self, old_rows: int, old_entries: int) -> None:
        ids = self._entry_term.rows[old_entries:]
        rows = self._entry_row.rows[old_entries:] - old_rows
        logs, values = np.log1p(self._count.rows[ids]), self._weight.rows[ids] ** 2
        for column in self._coefficients:
            column.extend(np.bincount(rows, values, len(self) - old_rows))
            values = values * logs

    def _sort(self) -> None:
        ids = self._entry_term.rows
        self._sorted_rows = self._entry_row.rows[np.argsort(ids, kind="stable")]
        self._term_start = np.concatenate([[0], np.cumsum(np.bincount(ids))])

    def _postings(self, ids: Ids) -> tuple[Ids, NDArray[np.intp]]:
        """Every row that has one of the terms, and that term's position in `ids`."""
        last = len(self._term_start) - 1
        starts = self._term_start[np.minimum(ids, last)]
        ends = self._term_start[np.minimum(ids + 1, last)]
        rows = [self._sorted_rows[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
        which = np.repeat(np.arange(len(ids)), ends - starts)
        unsorted = self._entry_term.rows[len(self._sorted_rows) :]
        if len(unsorted) and len(ids):
            order = np.argsort(ids)
            nearest = order[np.minimum(np.searchsorted(ids, unsorted, sorter=order), len(ids) - 1)]
            wanted = ids[nearest] == unsorted
            rows.append(self._entry_row.rows[len(self._sorted_rows) :][wanted])
            which = np.concatenate([which, nearest[wanted]])
        return np.concatenate([np.empty(0, np.int32), *rows]), which
