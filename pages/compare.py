"""What changes with memory?"""

import streamlit as st

from legomem_core.ui.compare.compare_state import LIVE, LOGS, PAST, REPLAYS, current_view
from legomem_core.ui.compare.live import show_live
from legomem_core.ui.compare.own_logs import show_own_logs
from legomem_core.ui.compare.past import show_past
from legomem_core.ui.compare.player import show_replays
from legomem_core.ui.frame import header

MODES = {REPLAYS: show_replays, LIVE: show_live, LOGS: show_own_logs, PAST: show_past}

header("Compare", "What changes with memory? One task, run without it and with it.")
view = current_view()
bar = st.container(horizontal=True, vertical_alignment="center")
st.session_state["compare-mode"] = view.mode
bar.segmented_control(
    "Show",
    list(MODES),
    key="compare-mode",
    required=True,
    on_change=lambda: setattr(view, "mode", st.session_state["compare-mode"]),
    label_visibility="collapsed",
)
MODES[view.mode](view, bar)
