"""A result says which state of the bank it is of, and is marked as soon as that has changed."""

from collections.abc import Callable

import streamlit as st

from legomem_core.bank.queries.lookup import BankState
from legomem_core.records.strings import digest
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank

_EVERY_SECONDS = 3


@st.fragment(run_every=_EVERY_SECONDS)
def result_of(
    what: str,
    state: BankState,
    *,
    renew: str = "",
    input_change: Callable[[], str] | None = None,
) -> None:
    """`what` names the input, and `state` was read before the result was made.

    `input_change` says what has become of the input, if anything. A result that each drawing of
    the page makes anew gets a button for that; any other says in `renew` what to do. Nothing is
    redrawn unasked, or a row would move from under the pointer.
    """
    changes = [current_bank().lookup.state().change_since(state), input_change and input_change()]
    said = f"{what}, on {state}."
    # One line either way, for the same reason.
    with st.container(
        horizontal=True, vertical_alignment="center", wrap=False, key=f"result-of-{digest(what)}"
    ):
        if not any(changes):
            st.caption(md(said))
            return
        notice = md(" ".join(filter(None, [*changes, renew, said])))
        st.markdown(f":orange-badge[:material/update: Out of date] {notice}", width="content")
        if not renew and st.button("Refresh", icon=":material/refresh:", type="tertiary"):
            st.rerun()
