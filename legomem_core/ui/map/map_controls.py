"""The row of choices above the map."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from legomem_core.atlas.atlas import Atlas
from legomem_core.atlas.nearest import Rows
from legomem_core.atlas.points import Level
from legomem_core.ui.map.colouring import COLOURINGS
from legomem_core.ui.map.selection import PANEL

RETRIEVED = "Retrieved"
BY_ACTION = "what is done"
_LEVELS: dict[Level, str] = {"task": "Full tasks", "subtask": "Subtasks"}
_STATUSES = ("approved", "pending", "rejected")


@dataclass(frozen=True)
class Choices:
    level: Level
    by_skill: bool
    colouring: str
    status: str | None
    role: str | None
    task: str

    def shown(self, atlas: Atlas) -> Rows:
        fits = atlas.statuses == self.status if self.status else np.ones(len(atlas.points), bool)
        if self.role:
            fits &= np.array([self.role in point.roles for point in atlas.points], bool)
        return np.flatnonzero(fits)


def controls(roles: list[str]) -> Choices:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        level = st.segmented_control(
            "A point for each of",
            _LEVELS,
            format_func=_LEVELS.__getitem__,
            default="task",
            required=True,
            key="map-level",
            persist_state="session",
        )
        grouping = st.selectbox(
            "Group by",
            ("wording", BY_ACTION),
            key="group",
            width=150,
            disabled=level != "task",
            bind="query-params",
            persist_state="session",
        )
        colouring = st.selectbox(
            "Colour by", COLOURINGS, key="map-colour", width=120, persist_state="session"
        )
        status = _filter("Status", list(_STATUSES))
        role = _filter("Role", roles)
        task = st.text_input(
            "Place a task on the map",
            placeholder="Type a task and press Enter",
            key="task",
            bind="query-params",
            on_change=lambda: st.session_state.update({PANEL: RETRIEVED}),
        )
    by_skill = level == "task" and grouping == BY_ACTION
    return Choices(level, by_skill, colouring, status, role, task.strip())


def _filter(label: str, options: list[str]) -> str | None:
    key = f"map-{label.lower()}"
    return st.selectbox(
        label, options, index=None, placeholder="any", key=key, width=150, persist_state="session"
    )
