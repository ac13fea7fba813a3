"""Near-duplicates and outliers, judged among the vectors and not in their picture."""

from collections.abc import Iterator

import numpy as np

from legomem_core.atlas.nearest import Rows, nearest, sample
from legomem_core.records.protocols import Vectors

EXACT_UP_TO = 4000
"""Beyond this, a vector is compared only with those in its two nearest cells."""
_CELL_SIZE = 400
_BLOCK = 512
_RECHECKED = 1500


def near_duplicates(vectors: Vectors, least: float) -> list[Rows]:
    """Groups, largest first. Every row of a group has a cosine of `least` with its first row.

    So a chain of small differences does not tie unlike rows together.
    """
    free = np.ones(len(vectors), bool)
    groups: dict[int, list[int]] = {}
    for rows, cell, cosines in _blocks(vectors):
        close = cosines >= least - 1e-5
        for place in np.flatnonzero(close.any(axis=1)):
            leader = int(rows[place])
            if not (free[leader] or leader in groups):
                continue
            members = cell[close[place] & free[cell]]
            if len(members):
                free[members] = free[leader] = False
                groups.setdefault(leader, [leader]).extend(members.tolist())
    return [np.array(group, np.intp) for group in sorted(groups.values(), key=len, reverse=True)]


def outliers(vectors: Vectors, count: int) -> tuple[Rows, Vectors]:
    """The rows least like any other, and the cosine of each with its nearest.

    At most `count`, and only those that are lonelier than the median row.
    """
    if len(vectors) < 3:
        return np.zeros(0, np.intp), np.zeros(0, np.float32)
    best = np.full(len(vectors), -1, np.float32)
    for rows, _, cosines in _blocks(vectors):
        best[rows] = np.maximum(best[rows], cosines.max(axis=1))
    suspects = np.argsort(best, kind="stable")[:_RECHECKED]
    best[suspects] = nearest(vectors[suspects], vectors, 2)[1][:, 1]
    loneliest = suspects[np.argsort(best[suspects], kind="stable")[:count]]
    loneliest = loneliest[best[loneliest] < np.median(best) - 1e-4]
    return loneliest, best[loneliest]


def _blocks(vectors: Vectors) -> Iterator[tuple[Rows, Rows, Vectors]]:
    """Some rows, the cell that they are in, and their cosines with it; -1 with themselves."""
    for cell in _cells(vectors):
        members = vectors[cell]
        for start in range(0, len(cell), _BLOCK):
            cosines = members[start : start + _BLOCK] @ members.T
            own = np.arange(len(cosines))
            cosines[own, start + own] = -1
            yield cell[start : start + _BLOCK], cell, cosines


def _cells(vectors: Vectors) -> list[Rows]:
    if len(vectors) <= EXACT_UP_TO:
        return [np.arange(len(vectors))]
    centres = vectors[sample(len(vectors), len(vectors) // _CELL_SIZE)]
    homes = nearest(vectors, centres, 2)[0]
    return [np.flatnonzero((homes == cell).any(axis=1)) for cell in range(len(centres))]
