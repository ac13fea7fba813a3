"""The map of a bank at one moment."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from legomem_core.atlas.labels import label_clusters
from legomem_core.atlas.layout import mark_of
from legomem_core.atlas.nearest import Rows
from legomem_core.atlas.neighbours import near_duplicates, outliers
from legomem_core.atlas.points import Level, Point
from legomem_core.atlas.projection import Places, place
from legomem_core.atlas.skill_groups import SkillGroups, group_by_skill
from legomem_core.records.protocols import Vectors
from legomem_core.records.stored.caches import Layout

_OUTLIERS = 25


class Atlas:
    """Never changes. Its arrays have a row for each point."""

    def __init__(
        self, level: Level, points: Sequence[Point], vectors: Vectors, layout: Layout
    ) -> None:
        self.level, self.points, self.vectors, self.layout = level, points, vectors, layout
        spots = [layout.spots[point.id] for point in points]
        self.places: Places = np.array([spot[:2] for spot in spots]).reshape(-1, 2)
        self.clusters: Rows = np.array([spot.cluster for spot in spots], np.intp)
        self.labels = label_clusters([point.text for point in points], self.clusters)
        self.row_of = {point.id: row for row, point in enumerate(points)}
        self.unsettled = sum(s.mark != mark_of(p.text) for s, p in zip(spots, points, strict=True))
        """How many points were added or reworded after the drawing."""
        self.by_skill: SkillGroups | None = None
        """Set when the points are grouped by what is done, and not by their wording."""
        self._duplicates: dict[float, list[Rows]] = {}

    def with_points(self, points: Sequence[Point]) -> "Atlas":
        """For points with the same ids and texts, as after a decision. Nothing is laid out."""
        changed = copy(self)
        changed.points, changed._duplicates = points, {}
        for cached in ("statuses", "outliers", "_standing"):
            vars(changed).pop(cached, None)
        return changed

    def grouped_by_skill(self, action_of: Callable[[Point], str]) -> "Atlas":
        """The same full-task points in other places. `action_of` says what a unit does."""
        found, changed = group_by_skill(self.points, action_of), copy(self)
        changed.places, changed.clusters, changed.labels = found.places, found.groups, found.labels
        changed.by_skill, changed.unsettled = found, 0
        return changed

    @cached_property
    def statuses(self) -> NDArray[np.str_]:
        return np.array([point.status for point in self.points], str)

    def rows_of(self, ids: Iterable[str]) -> Rows:
        """The rows of those that are on the map."""
        return np.array([self.row_of[i] for i in ids if i in self.row_of], np.intp)

    def place_of(self, vector: Vectors) -> Places:
        spot: Places = place(vector[np.newaxis], self.vectors, self.places)[0]
        return spot

    def near_duplicates(self, least: float) -> list[Rows]:
        """Among what is not rejected, largest group first. An approved point leads its group.

        A booking and a refusal of the same request are no duplicates, however alike they read.
        """
        if least not in self._duplicates:
            by_means: dict[str, list[int]] = {}
            for row in self._standing.tolist():
                by_means.setdefault(self.points[row].means, []).append(row)
            groups = [
                np.array(rows)[group]
                for rows in by_means.values()
                for group in near_duplicates(self.vectors[rows], least)
            ]
            self._duplicates[least] = sorted(groups, key=len, reverse=True)
        return self._duplicates[least]

    @cached_property
    def outliers(self) -> tuple[Rows, Vectors]:
        """Among what is not rejected, the loneliest, and the cosine of each with its nearest."""
        rows, cosines = outliers(self.vectors[self._standing], _OUTLIERS)
        return self._standing[rows], cosines

    @cached_property
    def _standing(self) -> Rows:
        return np.concatenate([np.flatnonzero(self.statuses == s) for s in ("approved", "pending")])
