"""A key or a click acts only on what the person saw.

On every page, the browser drops the second click of a double click, a held key, a key behind a
dialog, and a key that is pressed before the page has answered the last one. A button that is meant
to be clicked in quick succession has a key that starts with `repeatable-`.
"""

from pathlib import Path

import streamlit as st

from legomem_core.records.base import new_id
from legomem_core.records.strings import digest

_SCRIPT = f"<script>{Path(__file__).with_suffix('.js').read_text(encoding='utf-8')}</script>"


def guard_presses() -> None:
    st.html(_SCRIPT, unsafe_allow_javascript=True)
    st.html(f'<div data-drawing="{new_id("drawing")}"></div>')


def about(name: str, *shown: object) -> str:
    """The key of a button that acts on what is `shown`, such as ids of revisions.

    With something else on show it is another button, so a press that was already under way cannot
    reach what came after.
    """
    return f"{name}-about-{digest(repr(shown))}"
