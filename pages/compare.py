"""What changes with memory?"""

import streamlit as st

from legomem_core.ui.compare.compare_state import LIVE, LOGS, PAST, REPLAYS, current_view
from legomem_core.ui.compare.live import show_live
from legomem_core.ui.compare.own_logs import show_own_logs
from legomem_core.ui.compare.past import show_past
from legomem_core.ui.compare.player import show_replays
from legomem_core.ui.frame import header
from legomem_core.ui.widgets import bind

MODES = {
    REPLAYS: ("Replays", show_replays),
    LIVE: ("Run live", show_live),
    LOGS: ("Your logs", show_own_logs),
    PAST: ("Past runs", show_past),
}

header("Compare", "What changes with memory? One task, run without it and with it.")
view = current_view()
bar = st.container(horizontal=True, vertical_alignment="center")
bar.segmented_control(
    "Show",
    list(MODES),
    format_func=lambda mode: MODES[mode][0],
    required=True,
    label_visibility="collapsed",
    **bind("compare-mode", view.mode, lambda mode: setattr(view, "mode", mode)),
)
MODES[view.mode][1](view, bar)
