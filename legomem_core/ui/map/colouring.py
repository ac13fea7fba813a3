"""What the colours of the map stand for."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from legomem_core.atlas.atlas import Atlas
from legomem_core.atlas.nearest import Rows
from legomem_core.atlas.points import Point
from legomem_core.bank.bank import Bank
from legomem_core.study.attribution.evidence import READINGS, Evidence, evidence
from legomem_core.study.compare.stored_comparisons import times_given
from legomem_core.ui.colours import BAD, GOOD, GREY, PALETTE, SKILL, role_colour, state_colour

COLOURINGS = ("cluster", "role", "status", "source", "use", "evidence")
NO_CLUSTER_NAME = "In no cluster"
_COLOURS = [*PALETTE, "#8b5cf6", "#e5484d", "#1f9d55", "#c05fd8"]
_USE = {"Never given": GREY, "1 run": "#06a8e0", "2 to 4 runs": "#8b5cf6", "5 or more": "#f97316"}
_EVIDENCE = dict(zip(READINGS, (BAD, GOOD, "#06a8e0", GREY), strict=True))
_WITH_SKILL, _WITHOUT_SKILL = "Skills and their runs", "No skill covers it"
_UNCOVERED = "#f97316"
_OTHERS = "others"


@dataclass(frozen=True)
class Group:
    name: str
    colour: str
    rows: Rows


def cluster_colour(cluster: int) -> str:
    return _COLOURS[cluster % len(_COLOURS)] if cluster >= 0 else GREY


def groups_by(colouring: str, atlas: Atlas, shown: Rows, bank: Bank) -> list[Group]:
    """The rows in `shown`, each in one group."""
    if colouring == "cluster" and atlas.by_skill:
        uncovered = atlas.by_skill.uncovered[shown]
        both = [
            Group(_WITH_SKILL, SKILL, shown[~uncovered]),
            Group(_WITHOUT_SKILL, _UNCOVERED, shown[uncovered]),
        ]
        return [group for group in both if len(group.rows)]
    if colouring == "cluster":
        own = atlas.clusters[shown]
        return [
            Group(atlas.labels.get(c, NO_CLUSTER_NAME), cluster_colour(c), shown[own == c])
            for c in np.unique(own).tolist()
        ]
    name_of = _namer(colouring, bank)
    names = [name_of(atlas.points[row]) for row in shown.tolist()]
    common = [name for name, _ in Counter(names).most_common(len(_COLOURS) - 1)]
    colours = _colours(colouring, common) | {_OTHERS: GREY}
    order = {name: place for place, name in enumerate(colours)}
    places = np.array([order.get(name, order[_OTHERS]) for name in names])
    groups = (Group(name, colours[name], shown[places == place]) for name, place in order.items())
    return [group for group in groups if len(group.rows)]


def _namer(colouring: str, bank: Bank) -> Callable[[Point], str]:
    if colouring == "status":
        return lambda point: point.status
    if colouring == "role":
        return lambda point: " + ".join(sorted(point.roles)) or "no role"
    if colouring == "use":
        runs = times_given(bank)
        return lambda point: _use_name(runs[point.id])
    if colouring == "evidence":
        found, unused = evidence(bank), Evidence()
        return lambda point: found.get(point.unit_id, unused).reading
    summaries = bank.trajectories.summaries()

    def source(point: Point) -> str:
        files = (summaries[i].source for i in point.revision.sources if i in summaries)
        return next(files, "") or "no source"

    return source


def _use_name(runs: int) -> str:
    return list(_USE)[sum(runs >= least for least in (1, 2, 5))]


def _colours(colouring: str, names: Iterable[str]) -> dict[str, str]:
    if colouring == "use":
        return _USE
    if colouring == "evidence":
        return _EVIDENCE
    if colouring == "status":
        return {name: state_colour(name) for name in sorted(names)}
    roles = {n: role_colour(n) for n in names if colouring == "role" and " + " not in n}
    spare = cycle([colour for colour in _COLOURS if colour not in roles.values()])
    return {name: roles.get(name) or next(spare) for name in sorted(names)}
