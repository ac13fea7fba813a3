"""Room for the clusters' labels. Everything here is in pixels."""

from collections.abc import Mapping

import numpy as np

from legomem_core.atlas.nearest import Rows, sample
from legomem_core.atlas.projection import Places

_CORE = 28
"""How far from a cluster's middle its points still count as the spot to be labelled."""
_CLEARANCE = 7
_SIDES = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (0.6, 1), (-0.6, 1), (0.6, -1), (-0.6, -1)])
_POINTS_READ = 5000


def label_places(
    places: Places, clusters: Rows, sizes: Mapping[int, tuple[float, float]], frame: Places
) -> dict[int, Places]:
    """The centre of each label: on the side of its cluster where it hides the fewest points.

    Labels never overlap. Earlier ones come first, and one that finds no room is left out.
    """
    obstacles = places[sample(len(places), _POINTS_READ)]
    halves = {cluster: np.array(size) / 2 for cluster, size in sizes.items()}
    centres: dict[int, Places] = {}
    for cluster, half in halves.items():
        own = places[clusters == cluster]
        if not len(own):
            continue
        free = [
            centre
            for centre in np.clip(_around(own, half), half, frame - half)
            if not any(np.all(abs(centre - at) < half + halves[c]) for c, at in centres.items())
        ]
        if free:
            hidden = [np.all(abs(obstacles - at) < half + 4, axis=1).sum() for at in free]
            centres[cluster] = free[int(np.argmin(hidden))]
    return centres


def _around(own: Places, half: Places) -> Places:
    """The middle of a cluster is one of its points, so a split cluster is labelled at one part."""
    middle = own[abs(own - np.median(own, axis=0)).sum(axis=1).argmin()]
    core = own[np.all(abs(own - middle) <= _CORE, axis=1)]
    low, high = core.min(axis=0), core.max(axis=0)
    return np.asarray((low + high) / 2 + _SIDES * ((high - low) / 2 + half + _CLEARANCE))
