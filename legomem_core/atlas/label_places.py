"""Room for the clusters' labels. Everything here is in pixels."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from legomem_core.atlas.nearest import Rows, sample
from legomem_core.atlas.projection import Places

_CORE = 28
"""How far from a cluster's middle its points still count as the spot to be labelled."""
_CLEARANCE = 8
"""From a label's edge to the centre of a point."""
_FARTHEST = 70
_STRIDE = 6
_PLACES_TRIED = 150
_LINE_SAMPLES = 12
_COST_OF_CROSSING = 60
_POINTS_READ = 5000
_CROWDED = 1000
"""A map of more points may have no empty room, and no single point can be made out in it."""


class LabelPlace(NamedTuple):
    centre: Places
    nearest: Places
    """The point of its cluster that a line from the label leads to."""


def label_places(
    places: Places, clusters: Rows, sizes: Mapping[int, tuple[float, float]], frame: Places
) -> dict[int, LabelPlace]:
    """Each label goes to the empty room that is nearest to its cluster.

    Labels never overlap. Earlier ones come first, and one that finds no room is left out. On a
    crowded map it goes where it hides the fewest points instead.
    """
    obstacles = places[sample(len(places), _POINTS_READ)]
    halves = {cluster: np.array(size) / 2 for cluster, size in sizes.items()}
    found: dict[int, LabelPlace] = {}
    for cluster, half in halves.items():
        own = places[clusters == cluster]
        if not len(own):
            continue
        core = _core(own)
        centres = _around(core, half)
        free = np.all((centres >= half) & (centres <= frame - half), axis=1)
        for other, label in found.items():
            free &= np.any(abs(centres - label.centre) >= half + halves[other] + 1, axis=1)
        centres = centres[free]
        hidden = _covered(centres, half + _CLEARANCE, obstacles)
        if not len(centres) or (hidden.min() and len(places) <= _CROWDED):
            continue
        others = [(label, halves[other]) for other, label in found.items()]
        found[cluster] = _best(centres[hidden == hidden.min()], half, core, others)
    return found


def _best(
    centres: Places, half: Places, core: Places, others: list[tuple[LabelPlace, Places]]
) -> LabelPlace:
    """Near its cluster, centred on it, and if possible with no line through a label."""
    offsets = abs(centres[:, np.newaxis] - core)
    distances = np.linalg.norm(np.maximum(offsets - half, 0), axis=2) + offsets.sum(axis=2) / 10
    near = np.argsort(distances.min(axis=1))[:_PLACES_TRIED]
    centres, distances = centres[near], distances[near]
    ends, costs = core[distances.argmin(axis=1)], distances.min(axis=1)
    lines = np.linspace(centres, ends, _LINE_SAMPLES)
    for other, its_half in others:
        its_line = np.linspace(other.centre, other.nearest, _LINE_SAMPLES)[:, np.newaxis]
        crosses = (abs(lines - other.centre) < its_half).all(axis=2)
        crossed = (abs(its_line - centres) < half).all(axis=2)
        costs += _COST_OF_CROSSING * (crosses | crossed).any(axis=0)
    best = costs.argmin()
    return LabelPlace(centres[best], ends[best])


def _core(own: Places) -> Places:
    """The middle of a cluster is one of its points, so a split cluster is labelled at one part."""
    middle = own[abs(own - np.median(own, axis=0)).sum(axis=1).argmin()]
    core = own[np.all(abs(own - middle) <= _CORE, axis=1)]
    return core[sample(len(core), 20)]


def _around(core: Places, half: Places) -> Places:
    low, high = core.min(axis=0) - half - _FARTHEST, core.max(axis=0) + half + _FARTHEST
    xs, ys = (np.arange(start, end, _STRIDE) for start, end in zip(low, high, strict=True))
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)


def _covered(centres: Places, half: Places, points: Places) -> Rows:
    """How many points lie under a box at each centre. The centres are on a grid."""
    (xs, column), (ys, row) = (np.unique(axis, return_inverse=True) for axis in centres.T)
    across = (abs(xs[:, np.newaxis] - points[:, 0]) < half[0]).astype(np.float32)
    down = (abs(ys[:, np.newaxis] - points[:, 1]) < half[1]).astype(np.float32)
    counts: Rows = (across @ down.T)[column, row].astype(np.intp)
    return counts
