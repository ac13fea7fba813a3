"""A result says which state of the bank it is of, and is marked as soon as that has changed.

The browser asks over HTTP. A fragment on a timer would send the widgets' values with each question,
and an old value that arrives late counts as the user's change.
"""

import secrets
from collections.abc import Callable
from pathlib import Path
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from legomem_core.bank.queries.lookup import BankState
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import digest
from legomem_core.ui.safe import esc
from legomem_core.ui.session import current_bank

_SCRIPT = f"<script>{Path(__file__).with_suffix('.js').read_text(encoding='utf-8')}</script>"
_checks: WeakValueDictionary[str, Callable[[], str]] = WeakValueDictionary()
"""By a secret of the page that shows the result. Each lives as long as that tab's session."""


def guard_freshness() -> None:
    st.html(_SCRIPT, unsafe_allow_javascript=True)


def result_of(
    what: str, state: BankState, *, renew: str = "", input_change: Callable[[], str] = str
) -> None:
    """`what` names the input, and `state` was read before the result was made.

    `input_change` says what has become of the input, if anything, and must not call Streamlit. A
    result that each drawing of the page makes anew gets a button for that; any other says in
    `renew` what to do. Nothing is redrawn unasked, or a row would move from under the pointer.
    """
    bank, key, secret = current_bank(), f"result-of-{digest(what)}", secrets.token_hex(16)

    def changes() -> str:
        found = " ".join(filter(None, [bank.lookup.state().change_since(state), input_change()]))
        return found and f"Out of date. {found} {renew}".strip()

    st.session_state[f"{key}-check"] = _checks[secret] = changes
    with st.container(horizontal=True, vertical_alignment="center", key=key):
        st.html(
            f'<span class="lm-stale" role="status" data-check="{secret}">{esc(changes())}</span> '
            f'<span class="lm-quiet">{esc(what)}, on {esc(state)}.</span>',
            width="content",
        )
        if not renew:
            st.button("Refresh", f"{key}-refresh", icon=":material/refresh:", type="tertiary")


def _answer(request: Request) -> PlainTextResponse:
    check = _checks.get(request.path_params["secret"])
    try:
        said = check() if check else ""
    except LegomemError:
        said = "Out of date. The bank cannot be read now."
    return PlainTextResponse(said, headers={"Cache-Control": "no-store"})


FRESHNESS = Route("/freshness/{secret}", _answer)
