"""Exact nearest neighbours among rows of unit length, in bounded memory."""

import numpy as np
from numpy.typing import NDArray

from legomem_core.records.protocols import Vectors

Rows = NDArray[np.intp]

_CELLS_AT_ONCE = 8_000_000


def nearest(queries: Vectors, among: Vectors, k: int) -> tuple[Rows, Vectors]:
    """For each query, the rows of its `k` nearest and their cosines, best first."""
    k = min(k, len(among))
    rows = np.zeros((len(queries), k), np.intp)
    cosines = np.zeros((len(queries), k), np.float32)
    step = max(1, _CELLS_AT_ONCE // max(1, len(among)))
    for start in range(0, len(queries), step):
        block = queries[start : start + step] @ among.T
        each = np.arange(len(block))
        for rank in range(k):  # for a small k, several times faster than a partition
            best = block.argmax(axis=1)
            rows[start + each, rank], cosines[start + each, rank] = best, block[each, best]
            block[each, best] = -np.inf
    return rows, cosines


def distinct(vectors: Vectors) -> tuple[Rows, Rows]:
    """The first row of each different vector, and for every row which of those it equals."""
    seen: dict[bytes, int] = {}
    kinds = [seen.setdefault(vector.tobytes(), len(seen)) for vector in vectors]
    inverse = np.array(kinds, np.intp)
    return np.unique(inverse, return_index=True)[1], inverse


def sample(count: int, size: int) -> Rows:
    """At most `size` of `count` rows, in order, the same each time."""
    return np.sort(np.random.default_rng(0).permutation(count)[:size])
