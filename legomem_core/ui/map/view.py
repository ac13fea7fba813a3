"""The map with its panel."""

from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from legomem_core.atlas.atlas import Atlas
from legomem_core.atlas.crowds import thinned, within
from legomem_core.atlas.nearest import Rows
from legomem_core.records.strings import counted
from legomem_core.ui.links import page_link
from legomem_core.ui.map import panels
from legomem_core.ui.map.colouring import groups_by
from legomem_core.ui.map.figure import MOST_AS_SVG, Query, map_figure
from legomem_core.ui.map.loading import keeper, start_drawing
from legomem_core.ui.map.map_controls import sample_note, shown_rows
from legomem_core.ui.map.map_state import RETRIEVED, SELECTED, MapView
from legomem_core.ui.map.typed_task import TypedTask, place_task, retrieved
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank
from legomem_core.ui.undo import last_done, undo_button
from legomem_core.ui.widgets import bind

_DRAWN_WHOLE = 5000
_PANELS = {
    "clusters": panels.clusters,
    SELECTED: panels.selected,
    "near-duplicates": panels.duplicates,
    "outliers": panels.outliers,
}
_TOOLBAR = {
    "displaylogo": False,
    "scrollZoom": True,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "pan2d", "zoom2d", "autoScale2d"],
}


def map_view(atlas: Atlas, view: MapView) -> None:
    shown = shown_rows(view, atlas)
    if not len(shown):
        _empty(atlas)
        return
    if reason := keeper(atlas.level).why_words:
        st.warning(
            f"Drawn from shared words, without the embedder. {md(reason)} "
            "Get it in Settings, then press Redraw."
        )
    left, right = st.columns([11, 8])
    with right:
        sample_note()
        typed = place_task(view, atlas) if view.task.strip() else None
        ringed = _panel(view, atlas, shown, typed)
    with left:
        _chart(view, atlas, shown, ringed, typed.query if typed else None)


def _empty(atlas: Atlas) -> None:
    if atlas.points:
        st.info("Nothing has this status and role. Clear a filter above.")
    else:
        st.info(
            "Nothing to draw: the map leaves out pitfalls, rules, units in the bin and subtasks"
            " that are rejected."
        )
        page_link("review", "Restore or write units in Review", ":material/fact_check:")
    if last_done():
        undo_button()


def _panel(view: MapView, atlas: Atlas, shown: Rows, typed: TypedTask | None) -> Rows:
    names = [*_PANELS, RETRIEVED] if typed else list(_PANELS)
    name = view.panel if view.panel in names else RETRIEVED if typed else names[0]
    st.segmented_control(
        "List",
        names,
        format_func=str.capitalize,
        required=True,
        label_visibility="collapsed",
        **bind("map-panel", name, partial(setattr, view, "panel")),
    )
    if typed and name == RETRIEVED:
        retrieved(view, typed, atlas)
        return typed.query.found if typed.query else panels.NOTHING
    return _PANELS[name](view, atlas, shown)


def _chart(view: MapView, atlas: Atlas, shown: Rows, ringed: Rows, query: Query | None) -> None:
    colouring = view.colour
    picture = st.container()
    lasso, thin = _footer(atlas, shown, colouring)
    key = f"map-chart-{atlas.level}-{lasso}"

    def picked() -> None:
        selection = st.session_state[key].selection
        ids = [point["customdata"] for point in selection.points if "customdata" in point]
        for loop in selection.lasso if thin else ():
            rows = shown[within(atlas.places[shown], np.column_stack([loop["x"], loop["y"]]))]
            ids += [atlas.points[row].id for row in rows.tolist()]
        view.select(ids)

    groups = groups_by(colouring, atlas, shown, current_bank())
    if thin:
        kept = thinned(atlas.places, [group.rows for group in groups], MOST_AS_SVG)
        groups = [replace(group, rows=rows) for group, rows in zip(groups, kept, strict=True)]
    figure = map_figure(
        atlas,
        groups,
        legend=colouring != "cluster" or bool(atlas.by_skill),
        ringed=ringed,
        query=query,
        lasso=lasso,
        dark=st.context.theme.type == "dark",
    )
    picture.plotly_chart(
        figure, key=key, on_select=picked, selection_mode=("points", "lasso"), config=_TOOLBAR
    )


def _footer(atlas: Atlas, shown: Rows, colouring: str) -> tuple[bool, bool]:
    """Gives whether a drag draws a lasso, and whether crowded points are thinned out."""
    rows = shown.tolist() if atlas.level == "task" else []
    skills = sum(atlas.points[row].revision.kind == "skill" for row in rows)
    units = counted(len(shown) - skills, panels.NOUNS[atlas.level])
    notes = [f"{units} and {counted(skills, 'skill')} (◆)." if skills else f"{units}."]
    if atlas.by_skill:
        notes.append("Each skill lies amid the runs that it stands for. ▲ has no skill.")
    else:
        notes.append("Distances in the picture are approximate.")
    if np.any(atlas.statuses[shown] == "rejected"):
        notes.append("× is rejected.")
    if colouring == "use":
        notes.append("The colour says in how many of this bank's runs it was in a prompt.")
    if colouring == "evidence":
        notes.append(
            "Of the tasks that were run with it in the prompt and without, whether more were "
            "fixed or more broke. Another unit may be the cause."
        )
    if atlas.unsettled:
        notes.append(f"{atlas.unsettled:,} added or reworded since it was drawn.")
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        tool = st.segmented_control(
            "Mouse",
            ("Click", "Lasso"),
            default="Click",
            required=True,
            key="map-tool",
            label_visibility="collapsed",
            persist_state="session",
        )
        thin = len(shown) > _DRAWN_WHOLE and not st.toggle(
            "Draw all", key="map-whole", persist_state="session", help="Slow without a GPU."
        )
        if thin:
            notes.append("One point is drawn for a crowded spot; a lasso takes all that are there.")
        st.caption(" ".join(notes))
        st.button(
            "Redraw",
            help="Lays out and clusters everything anew. Until then, points keep their places.",
            disabled=bool(atlas.by_skill),
            on_click=lambda: _redraw(atlas),
        )
    return tool == "Lasso", thin


def _redraw(atlas: Atlas) -> None:
    start_drawing(atlas.level, redraw=True)
