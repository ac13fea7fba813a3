"""Places on a plane for vectors."""

import numpy as np
from numpy.typing import NDArray

from legomem_core.atlas.nearest import Rows, distinct, nearest, sample
from legomem_core.records.protocols import Vectors

Places = NDArray[np.float64]

SIDE = 100.0
"""A projection is scaled to a square of about this side."""
LANDMARKS = 3000
"""t-SNE places this many points. The others go beside their nearest."""
_FEWEST_FOR_TSNE = 8
_NEIGHBOURS = 5
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def project(vectors: Vectors) -> Places:
    """Seeded. Equal vectors lie around one spot, each far enough from the next to be clicked."""
    if not len(vectors):
        return np.zeros((0, 2))
    first, inverse = distinct(vectors)
    different = vectors[first]
    chosen = sample(len(different), LANDMARKS)
    landmarks = _scaled(_embed(different[chosen]))
    places = np.empty((len(different), 2))
    others = np.setdiff1d(np.arange(len(different)), chosen)
    places[chosen] = landmarks
    places[others] = place(different[others], different[chosen], landmarks)
    return spread(places[inverse])


def place(vectors: Vectors, known: Vectors, places: Places) -> Places:
    """Each at the median of its five nearest, leaving out those much further than the nearest.

    Without that, a point with two close neighbours would be pulled into another cluster.
    """
    if not len(vectors):
        return np.zeros((0, 2))
    rows, cosines = nearest(vectors, known, _NEIGHBOURS)
    distances = np.maximum(1 - cosines, 0)
    close = distances <= 1.25 * distances[:, :1] + 1e-4
    rows = np.where(close, rows, rows[:, :1])
    return np.asarray(np.median(places[rows], axis=1))


def spread(places: Places, taken: Places | None = None) -> Places:
    """Move points that share a spot onto a spiral around it. Those in `taken` do not move."""
    every = places if taken is None else np.vstack([taken, places])
    gap = min(1.2, 12 / np.sqrt(max(1, len(every))))
    turns = _turn_at_its_spot(np.round(every / gap))[len(every) - len(places) :]
    offsets = gap * np.sqrt(turns) * np.exp(1j * turns * GOLDEN_ANGLE)
    return np.asarray(places + np.column_stack([offsets.real, offsets.imag]))


def _turn_at_its_spot(spots: Places) -> Rows:
    """For each point, how many came to the same spot before it."""
    arrived: dict[tuple[float, float], int] = {}
    turns = []
    for x, y in spots.tolist():
        arrived[x, y] = turn = arrived.get((x, y), -1) + 1
        turns.append(turn)
    return np.array(turns, np.intp)


def _embed(vectors: Vectors) -> Places:
    centred = (vectors - vectors.mean(axis=0)).astype(np.float64)
    left, strengths, _ = np.linalg.svd(centred, full_matrices=False)
    flat = np.pad(left * strengths, ((0, 0), (0, 2)))[:, :2]
    if len(vectors) < _FEWEST_FOR_TSNE:
        return flat
    from sklearn.manifold import TSNE

    tsne = TSNE(
        perplexity=min(30, max(2, len(vectors) / 8)),
        metric="precomputed",
        init=flat / max(flat[:, 0].std(), 1e-12) * 1e-4,
        # As "auto", but for its floor of 50, which flings a small cluster's points apart.
        learning_rate=max(len(vectors) / 48, 5),
        max_iter=500,
        random_state=0,
    )
    distances = np.sqrt(np.maximum(2 - 2 * vectors @ vectors.T, 0))
    return np.asarray(tsne.fit_transform(distances), np.float64)


def _scaled(places: Places) -> Places:
    centred: Places = places - (places.max(axis=0) + places.min(axis=0)) / 2
    return centred * SIDE / max(float(np.ptp(places, axis=0).max()), 1e-9)
