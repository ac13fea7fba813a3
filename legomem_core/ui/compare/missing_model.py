"""Why a button that needs a chat model cannot be pressed."""

import streamlit as st

from legomem_core.records.read_only import is_read_only
from legomem_core.ui.links import page_link
from legomem_core.ui.safe import md


def needs_model(what: str) -> str:
    if is_read_only():
        return f"{what} needs a chat model, and this read-only demo asks none."
    return f"{what} needs a chat model, and none is set up."


def show_missing_model(reason: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(md(reason), width="content")
        page_link("settings", "Set up the local model or a server", ":material/settings:")
