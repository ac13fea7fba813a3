"""The row of filters."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import streamlit as st

from legomem_core.bank.queries.browsing import AWAITING, Listing
from legomem_core.records.trajectory import Outcome
from legomem_core.records.unit import Status
from legomem_core.ui.trajectories.trajectories_state import View


def filter_row(view: View, listing: Listing) -> None:
    text, outcome, role, source, unit = st.columns([3, 2, 2, 3, 2])
    text.text_input(
        "Text",
        key=_primed(view, "text"),
        placeholder="Words in the task, a call or a result",
        max_chars=200,
        on_change=_changed,
        args=(view, "text"),
    )
    with outcome:
        _choice(view, "Outcome", "outcome", get_args(Outcome))
    with role:
        _choice(view, "Role", "role", listing.roles)
    with source:
        _choice(view, "Source", "source", listing.sources)
    with unit:
        _choice(view, "Its unit", "unit_state", [AWAITING, *get_args(Status)])


def _choice(view: View, label: str, name: str, options: Sequence[str]) -> None:
    """A value from a link that this bank lacks is shown too, as the reason for an empty list."""
    names = {"": "any", AWAITING: "to be extracted"} if name == "unit_state" else {"": "any"}
    st.selectbox(
        label,
        list(dict.fromkeys(["", *options, getattr(view.filters, name)])),
        format_func=lambda option: names.get(option, option),
        key=_primed(view, name),
        on_change=_changed,
        args=(view, name),
    )


def _primed(view: View, name: str) -> str:
    st.session_state[_key(name)] = getattr(view.filters, name)
    return _key(name)


def _changed(view: View, name: str) -> None:
    view.refilter(replace(view.filters, **{name: (st.session_state[_key(name)] or "")}))


def _key(name: str) -> str:
    return f"trajectories-{name}"
