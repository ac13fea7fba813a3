"""Where each point is, and in which cluster. A point that has a place keeps it."""

from collections.abc import Container, Sequence

import numpy as np

from legomem_core.atlas.clusters import NO_CLUSTER, cluster_vectors
from legomem_core.atlas.nearest import nearest
from legomem_core.atlas.points import Point
from legomem_core.atlas.projection import place, project, spread
from legomem_core.records.protocols import Vectors
from legomem_core.records.stored.caches import Layout, Spot
from legomem_core.records.strings import digest

_JOINS_CLUSTER = 0.6
"""The cosine with its nearest point from which a new one shares that point's cluster."""


def mark_of(text: str) -> str:
    return digest(text)[:4]


def draw(points: Sequence[Point], vectors: Vectors, space: str) -> Layout:
    places, clusters = project(vectors).round(3).tolist(), cluster_vectors(vectors).tolist()
    spots = {
        point.id: Spot(x, y, cluster, mark_of(point.text))
        for point, (x, y), cluster in zip(points, places, clusters, strict=True)
    }
    return Layout.model_construct(space=space, spots=spots)


def extend(layout: Layout, points: Sequence[Point], vectors: Vectors) -> Layout:
    """Put new points beside their nearest. So many that they need room get a new drawing."""
    is_new = np.array([point.id not in layout.spots for point in points], bool)
    new, old = np.flatnonzero(is_new).tolist(), np.flatnonzero(~is_new).tolist()
    if not new:
        return layout
    if len(new) >= max(len(old) / 3, min(len(old), 10)):
        return draw(points, vectors, layout.space)
    known = [layout.spots[points[row].id] for row in old]
    taken, among = np.array([(spot.x, spot.y) for spot in known]), vectors[old]
    places = spread(place(vectors[new], among, taken), taken).round(3).tolist()
    neighbours, cosines = nearest(vectors[new], among, 1)
    spots = dict(layout.spots)
    for row, (x, y), [neighbour], [cosine] in zip(new, places, neighbours, cosines, strict=True):
        cluster = known[neighbour].cluster if cosine >= _JOINS_CLUSTER else NO_CLUSTER
        spots[points[row].id] = Spot(x, y, cluster, "")
    return Layout.model_construct(space=layout.space, spots=spots)


def only_of(layout: Layout, units: Container[str], points: Sequence[Point]) -> Layout:
    """Without the spots of purged units. One in the bin keeps its place for its return."""
    shown = {point.id for point in points}
    spots = {
        i: spot
        for i, spot in layout.spots.items()
        if i in shown or i in units or i.rpartition(".")[0] in units
    }
    return Layout.model_construct(space=layout.space, spots=spots)
