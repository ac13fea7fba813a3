"""The browser asks before a reload or a closed tab takes an unsaved edit with it."""

from pathlib import Path

import streamlit as st

_SCRIPT = f"<script>{Path(__file__).with_suffix('.js').read_text(encoding='utf-8')}</script>"
UNSAVED = "<span data-unsaved></span>"
"""The question is asked while this is anywhere on the page."""


def guard_unsaved(*, any_unsaved: bool) -> None:
    st.html(_SCRIPT, unsafe_allow_javascript=True)
    st.html(UNSAVED if any_unsaved else "<span></span>")
