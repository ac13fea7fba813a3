"""Groups of similar vectors, found among the vectors themselves and not in their picture."""

import numpy as np

from legomem_core.atlas.nearest import Rows, nearest, sample
from legomem_core.records.protocols import Vectors

NO_CLUSTER = -1
_SAMPLE = 1500
_MOST = 40


def cluster_vectors(vectors: Vectors) -> Rows:
    """A cluster for each row: 0 is the largest, and a row on its own is in none. Seeded."""
    if len(vectors) < 2:
        return np.full(len(vectors), NO_CLUSTER, np.intp)
    chosen = sample(len(vectors), _SAMPLE)
    groups = _best_cut(vectors[chosen])
    if len(chosen) < len(vectors):
        groups = groups[nearest(vectors, vectors[chosen], 1)[0][:, 0]]
    sizes = np.bincount(groups)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes[groups] > 1, ranks[groups], NO_CLUSTER)


def _best_cut(vectors: Vectors) -> Rows:
    """Ward's tree, cut where the silhouette is best among as many clusters as one can read."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    distances = np.maximum(1 - vectors @ vectors.T, 0).round(5).astype(np.float32)
    np.fill_diagonal(distances, 0)
    tree = linkage(np.sqrt(squareform(distances, checks=False)), "ward")
    most = min(_MOST, len(vectors), int(2.5 * np.sqrt(len(vectors))))
    cuts = [np.asarray(fcluster(tree, k, "maxclust"), np.intp) - 1 for k in range(2, most + 1)]
    return max(cuts, key=lambda groups: _silhouette(distances, groups))


def _silhouette(distances: Vectors, groups: Rows) -> float:
    """One product of matrices, where scikit-learn's loops over the rows for each of 40 cuts."""
    sizes, rows = np.bincount(groups), np.arange(len(groups))
    if len(sizes) < 2:
        return 0.0
    sums = distances @ np.eye(len(sizes), dtype=np.float32)[groups]
    own = sums[rows, groups] / np.maximum(sizes[groups] - 1, 1)
    means = sums / sizes
    means[rows, groups] = np.inf
    other = means.min(axis=1)
    scores = (other - own) / np.maximum(np.maximum(other, own), 1e-9)
    return float(np.where(sizes[groups] > 1, scores, 0).mean())
