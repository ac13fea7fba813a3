"""TF-IDF cosines. A row's terms are hashed, so that they can be stored and counted as arrays."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from legomem_core.records.protocols import Vectors

Terms = NDArray[np.uint64]
"""Each is a term's hash, whose lowest byte is the term's weight in hundredths."""
NO_TERMS: Terms = np.empty(0, np.uint64)


def hashed(weights: Mapping[str, float]) -> Terms:
    return np.fromiter(map(_hash, weights, weights.values()), np.uint64, len(weights))


@lru_cache(maxsize=1 << 16)
def _hash(term: str, weight: float) -> int:
    hashing = blake2b(term.encode("utf-8", "surrogatepass"), digest_size=7)
    return int.from_bytes(hashing.digest()) << 8 | round(100 * weight)


class TermCounts(NamedTuple):
    """How many of some rows have each term."""

    terms: Terms
    """In rising order."""
    counts: NDArray[np.int64]
    rows: int

    @classmethod
    def of(cls, rows: Sequence[Terms]) -> Self:
        return cls(*np.unique(np.concatenate([NO_TERMS, *rows]), return_counts=True), len(rows))

    def taken_away(self) -> "TermCounts":
        return TermCounts(self.terms, -self.counts, -self.rows)

    def having(self, terms: Terms) -> NDArray[np.int64]:
        if not len(self.terms):
            return np.zeros(len(terms), np.int64)
        nearest = np.minimum(np.searchsorted(self.terms, terms), len(self.terms) - 1)
        return np.where(self.terms[nearest] == terms, self.counts[nearest], 0)


def rows_having(terms: Terms, counts: Sequence[TermCounts]) -> NDArray[np.int64]:
    return sum((part.having(terms) for part in counts), np.zeros(len(terms), np.int64))


class WordIndex:
    """A term counts `weight * (3 + log(1 + rows) - log(1 + rows that have it))`.

    The rows are those of `counts` together, which may be many more than are scored here.
    """

    def __init__(self, rows: Sequence[Terms], counts: Sequence[TermCounts]) -> None:
        self._counts = counts
        self._terms, self._entry_term = np.unique(
            np.concatenate([NO_TERMS, *rows]), return_inverse=True
        )
        self._entry_row = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        self._squares = self._squared_weights(self._terms)
        lengths = np.bincount(self._entry_row, self._squares[self._entry_term], len(rows))
        self._lengths = np.sqrt(np.maximum(lengths, 1e-9))

    def cosines(self, query: Mapping[str, float]) -> Vectors:
        """With every row. A term that no row has still counts toward the query's length."""
        terms = hashed(query)
        shared = np.flatnonzero(np.isin(self._terms, terms)[self._entry_term])
        squares = self._squares[self._entry_term[shared]]
        sums = np.bincount(self._entry_row[shared], squares, len(self._lengths))
        length = np.sqrt(self._squared_weights(terms).sum()) or 1
        return np.asarray(sums / self._lengths / length, np.float32)

    def counts(self, words: Sequence[str]) -> list[int]:
        """How many rows have each of these stems."""
        return list(rows_having(hashed(dict.fromkeys(words, 1.0)), self._counts).tolist())

    def _squared_weights(self, terms: Terms) -> NDArray[np.float64]:
        top = 3 + np.log1p(sum(part.rows for part in self._counts))
        rarity = top - np.log1p(rows_having(terms, self._counts))
        return np.asarray(((terms & 0xFF) / 100 * rarity) ** 2)
