"""LEGOMem Studio. Start it with `legomem ui`."""

import streamlit as st
from starlette.middleware import Middleware

from legomem_core.records.read_only import is_read_only
from legomem_core.ui.frame import run_page, shown_in_words
from legomem_core.ui.gate import Gate
from legomem_core.ui.guards.freshness import FRESHNESS
from legomem_core.ui.guards.history import HistoryScript
from legomem_core.ui.manual.routes import MANUAL
from legomem_core.ui.preloading import preloading, wait_for_preloading

PAGES = {
    "overview": ":material/home:",
    "trajectories": ":material/timeline:",
    "review": ":material/fact_check:",
    "map": ":material/scatter_plot:",
    "retrieval": ":material/search:",
    "compare": ":material/compare:",
    "studies": ":material/science:",
    "settings": ":material/settings:",
}


def main() -> None:
    wait_for_preloading()
    st.set_page_config(page_title="LEGOMem Studio", page_icon="🧱", layout="wide")
    pages = [
        st.Page(f"pages/{name}.py", title=name.title(), icon=icon, default=name == "overview")
        for name, icon in PAGES.items()
        if name != "settings" or not is_read_only()
    ]
    if not is_read_only():  # it shows the server's paths
        pages.append(st.Page("pages/connect.py", title="Connect your agent", visibility="hidden"))
    run_page(st.navigation(pages, position="top"))


# A function as the entry point makes a deep link pass through `main`, as a click does.
app = st.App(
    main,
    lifespan=preloading,
    routes=[FRESHNESS, *MANUAL],
    middleware=[Middleware(Gate), Middleware(HistoryScript)],
    on_script_error=shown_in_words,
)
