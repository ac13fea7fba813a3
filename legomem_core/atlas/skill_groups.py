"""The map grouped by what is done: each skill amid its runs, and then the runs that have none."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from legomem_core.atlas.nearest import Rows
from legomem_core.atlas.points import Point
from legomem_core.atlas.projection import GOLDEN_ANGLE, Places
from legomem_core.records.revision import covered_units
from legomem_core.records.unit import LIVE

CELL = 100.0
"""Each group has a square of this side: its disc above, and its label below."""
OTHER_ACTIONS = "Other things"
_MOST_COLUMNS = 6
_MOST_WITHOUT_SKILL = 12
_RADIUS, _WIDEST_GAP, _CLEARING = 28.0, 7.0, 10.0


@dataclass(frozen=True)
class SkillGroups:
    """The arrays have a row for each point, but `label_places`, which has one for each group."""

    places: Places
    groups: Rows
    labels: dict[int, str]
    label_places: Places
    uncovered: NDArray[np.bool_]
    """No pending or approved skill stands for it."""
    columns: int
    lines: int


def group_by_skill(points: Sequence[Point], action_of: Callable[[Point], str]) -> SkillGroups:
    """`action_of` says in words what a unit does. It is asked only where no skill covers one."""
    covered = covered_units([point.revision for point in points], LIVE)
    with_skill = {
        point.id: [row]
        for row, point in enumerate(points)
        if point.revision.kind == "skill" and point.status in LIVE
    }
    without: dict[str, list[int]] = {}
    for row, point in enumerate(points):
        if point.id in covered:
            with_skill[covered[point.id]].append(row)
        elif point.id not in with_skill:
            without.setdefault(action_of(point), []).append(row)
    skills = sorted(with_skill.values(), key=len, reverse=True)
    named = [(_title(points[rows[0]]), rows) for rows in skills] + _commonest(without)
    return _arranged(named, len(skills), len(points))


def _title(skill: Point) -> str:
    return "(pending) " * (skill.status == "pending") + skill.text


def _commonest(by_action: dict[str, list[int]]) -> list[tuple[str, list[int]]]:
    ranked = sorted(by_action.items(), key=lambda pair: (-len(pair[1]), pair[0]))
    if len(ranked) <= _MOST_WITHOUT_SKILL:
        return ranked
    rest = [row for _, rows in ranked[_MOST_WITHOUT_SKILL - 1 :] for row in rows]
    return [*ranked[: _MOST_WITHOUT_SKILL - 1], (OTHER_ACTIONS, rest)]


def _arranged(named: list[tuple[str, list[int]]], skills: int, size: int) -> SkillGroups:
    """In lines, as text is read. The first `skills` groups have their skill at the centre."""
    columns = max(1, min(_MOST_COLUMNS, math.ceil(math.sqrt(1.3 * len(named)))))
    lines, column = np.divmod(np.arange(len(named)), columns)
    corners = np.column_stack([column, -lines]) * CELL
    largest = max((len(rows) for _, rows in named), default=1)
    gap = min(_WIDEST_GAP, math.sqrt((_RADIUS**2 - _CLEARING**2) / largest))
    places, groups = np.zeros((size, 2)), np.zeros(size, np.intp)
    for group, (_, rows) in enumerate(named):
        turns = np.arange(len(rows))
        radii = np.sqrt(gap**2 * turns + _CLEARING**2 * (group < skills) * (turns > 0))
        spiral = np.column_stack([np.cos(turns * GOLDEN_ANGLE), np.sin(turns * GOLDEN_ANGLE)])
        places[rows] = corners[group] + (CELL / 2, -_RADIUS - 4) + radii[:, None] * spiral
        groups[rows] = group
    return SkillGroups(
        places=places,
        groups=groups,
        labels={group: label for group, (label, _) in enumerate(named)},
        label_places=corners + np.array([CELL / 2, -2 * _RADIUS - 6]),
        uncovered=groups >= skills,
        columns=columns,
        lines=math.ceil(len(named) / columns),
    )
