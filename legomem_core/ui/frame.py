"""What surrounds every page: the styles, the header, and errors without a traceback."""

import logging
import re
import time
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from legomem_core.records.errors import LegomemError
from legomem_core.records.read_only import is_read_only
from legomem_core.ui.address import arrive
from legomem_core.ui.guards.freshness import guard_freshness
from legomem_core.ui.guards.presses import guard_presses
from legomem_core.ui.guards.unsaved import guard_unsaved
from legomem_core.ui.manual.routes import manual_url
from legomem_core.ui.overview.tour import tour_bar
from legomem_core.ui.review.edit.draft import any_unsaved
from legomem_core.ui.safe import md
from legomem_core.ui.session import (
    author,
    bank_name,
    banks,
    set_author,
    signed_in,
    switch_bank,
)

_STYLES = Path(__file__).with_name("styles.css")
_PATH = re.compile(r"(?<!\w)(/|[A-Za-z]:\\)\w")


def run_page(page: st.Page) -> None:
    st.session_state["drawing-since"] = time.monotonic()  # for `watch_job`
    st.html(_STYLES)
    with st.container(key="guards"):
        guard_presses()
        guard_freshness()
        guard_unsaved(any_unsaved=any_unsaved())
    try:
        arrive(page.url_path)
        tour_bar(page.url_path)
        page.run()
    except LegomemError as error:
        shown_in_words(error)


def shown_in_words(error: Exception) -> bool:
    """For a page's errors and its buttons'. A visitor to a demo is shown no path of the server."""
    said = str(error)
    if is_read_only() and (_PATH.search(said) or not isinstance(error, LegomemError)):
        said = "That did not work. The server's log says why."
        logging.getLogger(__name__).error("%s", error)
    elif not isinstance(error, LegomemError):
        return False
    st.error(md(said))
    return True


def header(title: str, question: str, views: Callable[[], None] | None = None) -> None:
    """The page's name, the question that it answers, its views, its manual and the bank."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(title, anchor=False, width="content")
        st.caption(question)
        if is_read_only():
            st.badge("Read-only", icon=":material/lock:", color="gray")
        if views:
            views()
        st.link_button("Manual", manual_url(title), type="tertiary", icon=":material/menu_book:")
        with st.popover(f"Bank: {md(bank_name())}", icon=":material/database:"):
            bank_and_curator("header")


def bank_and_curator(place: str) -> None:
    """`place` keeps two of these on one page apart."""
    bank_key, author_key = f"{place}-bank", f"{place}-author"
    st.session_state[bank_key] = bank_name()
    st.selectbox(
        "Bank",
        list(banks()),
        key=bank_key,
        on_change=lambda: switch_bank(st.session_state[bank_key]),
    )
    st.session_state[author_key] = author()
    st.text_input(
        "Your name, for the history",
        key=author_key,
        max_chars=60,
        disabled=bool(signed_in()),
        on_change=lambda: set_author(st.session_state[author_key]),
    )
