"""The lists beside the map. Each gives the rows that the map should ring."""

from functools import partial

import numpy as np
import streamlit as st

from legomem_core.atlas.atlas import Atlas
from legomem_core.atlas.nearest import Rows
from legomem_core.atlas.points import Level, Point
from legomem_core.records.strings import counted, digest, one_line
from legomem_core.ui.links import unit_link
from legomem_core.ui.map.colouring import NO_CLUSTER_NAME
from legomem_core.ui.map.map_state import MapView
from legomem_core.ui.map.point_table import ABOUT_SIMILARITY, actions, point_table
from legomem_core.ui.review.edit.related import links_html
from legomem_core.ui.session import current_bank
from legomem_core.ui.undo import last_done, undo_button
from legomem_core.ui.views.unit_view import subtask_html, task_html, unit_html
from legomem_core.ui.widgets import bind

NOUNS: dict[Level, str] = {"task": "unit", "subtask": "subtask"}
NOTHING = np.zeros(0, np.intp)
_MOST_GROUPS = 200
_LIKENESS = ("1.00", "0.98", "0.95", "0.90", "0.85")


def clusters(view: MapView, atlas: Atlas, shown: Rows) -> Rows:
    own = atlas.clusters[shown]
    members = [shown[own == cluster] for cluster in np.unique(own)]
    if not atlas.by_skill:
        members.sort(key=lambda rows: (atlas.clusters[rows[0]] < 0, -len(rows)))
    names = [atlas.labels.get(atlas.clusters[rows[0]], NO_CLUSTER_NAME) for rows in members]
    if grid := atlas.by_skill:
        names = [
            "No skill: " * bool(grid.uncovered[r[0]]) + n
            for r, n in zip(members, names, strict=True)
        ]
    key = f"map-clusters-{digest(' '.join(names))}"

    covered = current_bank().lookup.covered(
        point.unit_id for point in atlas.points if point.status == "pending"
    )

    def waits(point: Point) -> bool:
        return point.status == "pending" and point.unit_id not in covered

    def pick() -> None:
        for place, _ in st.session_state[key].selection.cells:
            view.select(atlas.points[row].id for row in members[place])

    groups = "do the same" if atlas.by_skill else "read alike"
    st.caption(
        f"A cluster is a group of {NOUNS[atlas.level]}s that {groups}. Click one to select it."
    )
    st.dataframe(
        {
            "Cluster": names,
            NOUNS[atlas.level].capitalize() + "s": [len(rows) for rows in members],
            "To review": [sum(waits(atlas.points[row]) for row in rows) for rows in members],
        },
        key=key,
        height=min(410, 33 * len(names) + 36),
        hide_index=True,
        on_select=pick,
        selection_mode="single-cell",
        column_config={"Cluster": st.column_config.TextColumn(width=330)},
    )
    return NOTHING


def selected(view: MapView, atlas: Atlas, shown: Rows) -> Rows:
    if (ids := view.selection()) is None:
        _nothing("That selection was too large for a link or a reload. Select the points again.")
        return NOTHING
    picked = atlas.rows_of(ids)
    rows = picked[np.isin(picked, shown)]
    if hidden := len(picked) - len(rows):
        st.caption(f"The filters hide {hidden:,} of those selected. No button here reaches them.")
    points = [atlas.points[row] for row in rows.tolist()]
    if len(points) == 1:
        _one(atlas.level, points[0])
    elif points:
        st.caption(f"{counted(len(points), NOUNS[atlas.level])} selected. Untick any to spare it.")
        every = range(len(points))
        actions(atlas.level, point_table("selected", atlas.level, points, ticked=every, height=350))
    else:
        _nothing("Click a point to open its unit, or choose Lasso and draw around several.")
    return rows


def duplicates(view: MapView, atlas: Atlas, shown: Rows) -> Rows:
    top = st.container(horizontal=True)
    top.selectbox(
        "Similarity from",
        width=130,
        **view.choice("alike", _LIKENESS),
        help=ABOUT_SIMILARITY,
    )
    with st.spinner("Comparing…"):
        groups = _within(atlas.near_duplicates(float(view.alike)), shown, len(atlas.points))
    if not groups:
        _nothing("No two are that similar. Choose a lower similarity to see more.")
        return NOTHING
    listed = {atlas.points[group[0]].id: group for group in groups[:_MOST_GROUPS]}
    names = {i: f"{len(g):,} × {one_line(atlas.points[g[0]].text, 60)}" for i, g in listed.items()}
    label = counted(len(groups), "group")
    if len(groups) > len(listed):
        label = f"The largest {len(listed)} of {label}"
    asked = atlas.row_of.get(view.duplicates, -1)
    first = next((i for i, group in listed.items() if asked in group), next(iter(listed)))
    keep = partial(setattr, view, "duplicates")
    top.selectbox(label, names, format_func=names.__getitem__, **bind("map-group", first, keep))
    rows = listed[first]
    points = [atlas.points[row] for row in rows.tolist()]
    cosines = (atlas.vectors[rows] @ atlas.vectors[rows[0]]).tolist()
    st.caption("Alike in wording, with the same roles and tools. All but the first are ticked.")
    rest = range(1, len(points))
    ticked = point_table(
        f"group-{points[0].id}", atlas.level, points, ticked=rest, height=270, cosines=cosines
    )
    actions(atlas.level, ticked)
    return rows


def outliers(view: MapView, atlas: Atlas, shown: Rows) -> Rows:
    with st.spinner("Comparing…"):
        rows, cosines = atlas.outliers
    visible = np.isin(rows, shown)
    if not visible.any():
        _nothing("Nothing here stands apart from the rest.")
        return NOTHING
    st.caption("These are least like any other, so they are rare or mistaken.")
    points = [atlas.points[row] for row in rows[visible].tolist()]
    ticked = point_table(
        "outliers",
        atlas.level,
        points,
        ticked=range(0),
        height=350,
        cosines=cosines[visible].tolist(),
    )
    actions(atlas.level, ticked)
    return atlas.rows_of(point.id for point in ticked or points)


def _within(groups: list[Rows], shown: Rows, size: int) -> list[Rows]:
    visible = np.zeros(size, bool)
    visible[shown] = True
    return [kept for group in groups if len(kept := group[visible[group]]) > 1]


def _one(level: Level, point: Point) -> None:
    unit = point.revision.unit
    with st.container(height=350):
        if level == "task":
            st.html(task_html(unit) + links_html(unit) + unit_html(unit, task=False))
        else:
            st.html(subtask_html(next(s for s in unit.subtasks if s.id == point.id)))
    unit_link(unit.id, "Open in Review" if level == "task" else f"From: {one_line(unit.task, 60)}")
    actions(level, [point])


def _nothing(advice: str) -> None:
    st.info(advice)
    if last_done():
        undo_button()
