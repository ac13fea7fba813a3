"""Links to units, trajectories, runs and pages. They carry the bank and the tour."""

from urllib.parse import urlencode

import streamlit as st

from legomem_core.records.read_only import is_read_only
from legomem_core.records.strings import one_line
from legomem_core.ui.safe import md
from legomem_core.ui.session import carried


def page_link(page: str, label: str, icon: str | None = None, **params: str) -> None:
    """A link that keeps this tab's drafts and filters. `label` is plain text."""
    if page == "settings" and is_read_only():
        return
    st.page_link(f"pages/{page}.py", label=md(label), icon=icon, query_params=carried() | params)


def url(page: str, **params: str) -> str:
    """For a table's `LinkColumn` or for HTML. Such a link starts a new visit: open a new tab."""
    return f"./{page}?{urlencode(carried() | params)}"


def unit_link(unit_id: str, label: str = "") -> None:
    page_link("review", one_line(label) or unit_id, ":material/extension:", unit=unit_id)


def trajectory_link(trajectory_id: str, label: str = "") -> None:
    label = one_line(label) or trajectory_id
    page_link("trajectories", label, ":material/timeline:", trajectory=trajectory_id)


def run_link(run_id: str, label: str = "") -> None:
    page_link("compare", one_line(label) or run_id, ":material/compare:", run=run_id)
