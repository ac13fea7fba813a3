"""The next unit, sent ahead so that it shows at the key press and not a redraw later.

It has no buttons, and a key pressed while it shows decides nothing: see `actions`.
"""

from pathlib import Path

import streamlit as st

from legomem_core.bank.queries.shown_sources import with_shown_sources
from legomem_core.bank.review.entries import Entry
from legomem_core.records.base import new_id
from legomem_core.ui.review.flags import flags_html
from legomem_core.ui.session import current_bank
from legomem_core.ui.views.unit_view import task_html, unit_html

_SCRIPT = f"<script>{Path(__file__).with_suffix('.js').read_text(encoding='utf-8')}</script>"


def send_ahead(entry: Entry) -> None:
    """Call last on the page: the script takes a new template as the sign that all is drawn."""
    unit, flags = with_shown_sources(current_bank(), entry.head.unit), entry.flags
    pane = (
        task_html(unit, []) + flags_html(flags) + unit_html(unit, flags, task=False, sourced=True)
    )
    st.html(_SCRIPT, unsafe_allow_javascript=True)
    drawing = new_id("drawing")
    st.html(f'<div><template data-ahead="{drawing}"><div>{pane}</div><div></div></template></div>')
