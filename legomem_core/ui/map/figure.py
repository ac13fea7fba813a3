"""The map as a Plotly figure."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from legomem_core.atlas.atlas import Atlas
from legomem_core.atlas.crowds import thinned
from legomem_core.atlas.label_places import label_places
from legomem_core.atlas.nearest import Rows
from legomem_core.atlas.projection import Places
from legomem_core.atlas.skill_groups import CELL, SkillGroups
from legomem_core.records.strings import one_line
from legomem_core.records.unit import LinkKind
from legomem_core.ui.colours import GREY
from legomem_core.ui.map.colouring import Group, cluster_colour

HEIGHT = 460
_WIDTH = 680
"""Pixels on a small screen, where labels have the least room."""
_LEGEND = 50
"""Pixels that a legend of two lines takes from the picture."""
MOST_AS_SVG = 2000
_MOST_RINGED = 2000
_MARGIN = 0.07
_SCENERY = {"hoverinfo": "skip", "unselected": {"marker": {"opacity": 1}}}
_MOST_LINKED = 30
_CIRCLE, _DIAMOND, _CROSS, _TRIANGLE = 0, 2, 4, 5
"""Plotly's numbers for them."""
_LINE_OF_GROUPS = 112
"""Pixels, at least, for a line of skills with their labels."""
_DASHES: dict[LinkKind, str] = {
    "similar": "dot",
    "follows": "solid",
    "caused by": "dashdot",
    "same entity": "dash",
}
_room_for = st.cache_data(max_entries=16, show_spinner=False)(label_places)


@dataclass(frozen=True)
class Query:
    """A typed task: where it lies, and the rows that it retrieves."""

    place: Places
    found: Rows


def map_figure(
    atlas: Atlas,
    groups: Sequence[Group],
    *,
    legend: bool,
    ringed: Rows,
    query: Query | None,
    lasso: bool,
    dark: bool,
) -> go.Figure:
    ink = "#fafafa" if dark else "#1f2430"
    low, high = _bounds(atlas)
    shown = np.concatenate([group.rows for group in groups])
    many = len(shown) > MOST_AS_SVG
    size = float(np.clip(80 / min(len(atlas.points), max(len(shown), MOST_AS_SVG)) ** 0.4, 3, 11))
    height = HEIGHT
    if grid := atlas.by_skill:
        height, size = max(HEIGHT, _LINE_OF_GROUPS * grid.lines + 60), min(size, 8)
        labels = _group_labels(grid, shown, ink)
    else:
        labels = _labels(atlas, shown, (low, high), ink, legend=legend)
    traces = [_points(atlas, group, size, ink, legend, many) for group in groups]
    traces.append(_rings(atlas, thinned(atlas.places, [ringed], _MOST_RINGED)[0], size, ink))
    links = _links(atlas, ringed, ink)
    layout = {
        "height": height,
        "margin": {"l": 0, "r": 0, "t": 28, "b": 0},
        "xaxis": {"visible": False, "range": [low[0], high[0]]},
        "yaxis": {"visible": False, "range": [low[1], high[1]]},
        "dragmode": "lasso" if lasso else "pan",
        "hovermode": "closest",
        "hoverlabel": {"align": "left"},
        "showlegend": legend or bool(links),
        "legend": {"orientation": "h", "y": 0, "yanchor": "top", "itemsizing": "constant"},
        "annotations": labels,
        "uirevision": f"{low}{high}",
    }
    traces += links + (_query(atlas, query, ink) if query else [])
    return go.Figure([{"type": "scattergl" if many else "scatter"} | t for t in traces], layout)


def _bounds(atlas: Atlas) -> tuple[Places, Places]:
    if grid := atlas.by_skill:
        return np.array([0, -CELL * max(grid.lines, 2)]), np.array([CELL * max(grid.columns, 3), 0])
    low, high = atlas.places.min(axis=0), atlas.places.max(axis=0)
    margin = np.maximum(high - low, 20) * _MARGIN + np.maximum(20 - (high - low), 0)
    return low - margin, high + margin


def _trace(places: Places, **looks: Any) -> dict[str, Any]:
    x, y = places.astype(np.float32).T
    return {"x": x, "y": y, "mode": "markers", "showlegend": False} | looks


def _points(
    atlas: Atlas, group: Group, size: float, ink: str, legend: bool, many: bool
) -> dict[str, Any]:
    points = [atlas.points[row] for row in group.rows.tolist()]
    hover = _short_hover if many else _hover
    skills = np.array([point.revision.kind == "skill" for point in points]) & (
        atlas.level == "task"
    )
    symbols = np.where(skills, _DIAMOND, _CIRCLE).astype(np.int8)
    if atlas.by_skill:
        symbols[atlas.by_skill.uncovered[group.rows]] = _TRIANGLE
    symbols[atlas.statuses[group.rows] == "rejected"] = _CROSS
    name = _plain(one_line(group.name, 48))
    return _trace(
        atlas.places[group.rows],
        name=name,
        showlegend=legend,
        customdata=np.array([point.id for point in points], object),
        text=np.array([hover(point.text) for point in points], object),
        meta=[name],
        hovertemplate="%{text}<br><i>%{meta[0]}</i><extra></extra>",
        marker={
            "color": group.colour,
            "size": size + 4 * np.isin(symbols, (_DIAMOND, _TRIANGLE)) if symbols.any() else size,
            "opacity": 0.85,
            "symbol": symbols if symbols.any() else "circle",
            "line": {"color": ink, "width": 1.5 * skills if skills.any() else 0},
        },
        unselected={"marker": {"opacity": 0.45}},
    )


def _rings(atlas: Atlas, rows: Rows, size: float, ink: str) -> dict[str, Any]:
    marker = {"symbol": "circle-open", "size": size + 4, "color": ink}
    return _trace(atlas.places[rows], marker=marker, **_SCENERY)


def _links(atlas: Atlas, rows: Rows, ink: str) -> list[dict[str, Any]]:
    """Lines from a few ringed units to those that they link to, a trace for each kind."""
    if atlas.level != "task" or len(rows) > _MOST_LINKED:
        return []
    paths: dict[LinkKind, list[Places]] = {}
    for row in rows.tolist():
        for link in atlas.points[row].revision.unit.links:
            for end in atlas.places[atlas.rows_of([link.unit])]:
                paths.setdefault(link.kind, []).extend([atlas.places[row], end, end * np.nan])
    return [
        _trace(np.array(path), name=kind, mode="lines", showlegend=True, **_SCENERY)
        | {"line": {"color": ink, "width": 1.2, "dash": _DASHES[kind]}}
        for kind, path in paths.items()
    ]


def _query(atlas: Atlas, query: Query, ink: str) -> list[dict[str, Any]]:
    ends = atlas.places[query.found]
    path = np.empty((2 * len(ends), 2))
    path[0::2], path[1::2] = query.place, ends
    star = {"symbol": "star", "size": 18, "color": "#f5c400", "line": {"color": ink, "width": 1}}
    return [
        _trace(path, name="Retrieved", mode="lines", line={"color": ink, "width": 1.2}) | _SCENERY,
        _trace(query.place[np.newaxis], name="Your task", marker=star, **_SCENERY),
    ]


def _labels(
    atlas: Atlas, shown: Rows, bounds: tuple[Places, Places], ink: str, *, legend: bool
) -> list[dict[str, Any]]:
    """Each has a line to its cluster."""
    low, high = bounds
    frame = np.array([_WIDTH, HEIGHT - 28 - _LEGEND * legend])
    pixel = (high - low) / frame
    lines = {c: textwrap.wrap(label, 24) or [""] for c, label in atlas.labels.items()}
    sizes = {c: (5.4 * max(map(len, own)) + 4, 14.5 * len(own) + 3) for c, own in lines.items()}
    places = _room_for((atlas.places[shown] - low) / pixel, atlas.clusters[shown], sizes, frame)
    return [
        {
            **dict(zip("xy", low + place.nearest * pixel, strict=True)),
            **dict(zip(("ax", "ay"), low + place.centre * pixel, strict=True)),
            "axref": "x",
            "ayref": "y",
            "text": "<br>".join(map(_plain, lines[cluster])),
            "font": {"size": 11, "color": ink},
            "borderpad": 0,
            "arrowcolor": GREY if legend else cluster_colour(cluster),
            "arrowhead": 0,
            "arrowwidth": 1,
            "standoff": 3,
        }
        for cluster, place in places.items()
    ]


def _group_labels(grid: SkillGroups, shown: Rows, ink: str) -> list[dict[str, Any]]:
    letters = int(_WIDTH / max(grid.columns, 3) / 5.6)
    return [
        {
            **dict(zip("xy", grid.label_places[group], strict=True)),
            "text": "<br>".join(
                map(
                    _plain, textwrap.wrap(grid.labels[group], letters, max_lines=3, placeholder="…")
                )
            ),
            "showarrow": False,
            "yanchor": "top",
            "font": {"size": 11, "color": ink},
        }
        for group in np.unique(grid.groups[shown]).tolist()
    ]


def _hover(text: str) -> str:
    return "<br>".join(map(_plain, textwrap.wrap(one_line(text, 200), 56)))


def _short_hover(text: str) -> str:
    """Every text goes to the browser, so a large map sends less of each."""
    return _plain(one_line(text, 72))


def _plain(text: str) -> str:
    return html.escape(text, quote=False)
