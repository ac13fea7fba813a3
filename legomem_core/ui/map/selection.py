"""What this tab has picked on the map. It outlives a change of page."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import streamlit as st

from legomem_core.atlas.points import Level
from legomem_core.ui.guards.ticks import ticks
from legomem_core.ui.session import remembered

PANEL = "map-panel"
SELECTION = "Selected"


@dataclass
class Selection:
    ids: list[str] = field(default_factory=list)


def selection(level: Level) -> Selection:
    return remembered(f"map-selection-{level}", Selection)


def select(level: Level, ids: Iterable[str]) -> None:
    """For a callback. Shows these in the panel."""
    selection(level).ids = list(dict.fromkeys(ids))
    ticks(f"map-{level}-selected").clear()
    if selection(level).ids:
        st.session_state[PANEL] = SELECTION
