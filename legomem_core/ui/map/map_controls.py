"""The row of choices above the map."""

import numpy as np
import streamlit as st

from legomem_core.atlas.atlas import Atlas
from legomem_core.atlas.nearest import Rows
from legomem_core.atlas.points import Level
from legomem_core.bank.queries.map_keeper import SAMPLE
from legomem_core.ui.map.colouring import COLOURINGS
from legomem_core.ui.map.map_state import BY_ACTION, BY_WORDING, MapView
from legomem_core.ui.session import current_bank
from legomem_core.ui.widgets import bind, known_roles

_LEVELS = {"task": "Full tasks", "subtask": "Subtasks"}
_STATUSES = ("", "approved", "pending", "rejected")


def controls(view: MapView) -> Level:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "A point for each of",
            format_func=_LEVELS.__getitem__,
            required=True,
            help="A unit holds a full task with its plan, and the subtasks that each role did.",
            **view.choice("level", _LEVELS),
        )
        st.selectbox(
            "Group by",
            width=150,
            disabled=view.level != "task",
            help="By wording, tasks that read alike lie together. By what is done, runs lie "
            "around the skill that was made from them.",
            **view.choice("group", (BY_WORDING, BY_ACTION)),
        )
        st.selectbox("Colour by", width=120, **view.choice("colour", COLOURINGS))
        st.selectbox("Status", format_func=_or_all, width=150, **view.choice("status", _STATUSES))
        roles = ["", *known_roles()]
        st.selectbox("Role", format_func=_or_all, width=150, **view.choice("role", roles))
        st.text_input(
            "Place a task on the map",
            placeholder="Type a task and press Enter",
            **bind("map-task", view.task, view.place),
        )
    return "task" if view.level == "task" else "subtask"


def sample_note() -> None:
    lookup = current_bank().lookup
    if lookup.heads().is_large:
        st.caption(
            f"**A sample**: {SAMPLE:,} of this bank's {lookup.census().count(['run']):,} units, "
            "drawn by lot, and all its skills. The lists below are of the sample too."
        )


def shown_rows(view: MapView, atlas: Atlas) -> Rows:
    fits = atlas.statuses == view.status if view.status else np.ones(len(atlas.points), bool)
    if view.role:
        fits &= np.array([view.role in point.roles for point in atlas.points], bool)
    return np.flatnonzero(fits)


def _or_all(option: str) -> str:
    return option or "All"
