"""The address is the view: a link, a reload, Back and a second browser all show the same.

A page asks `followed_link` whether the tab has just arrived, and tells `show_in_address` what it
shows. One whose view is a few strings calls `addressed` for both. None touches `st.query_params`.

Streamlit makes a history entry of each address that the server writes, even after the browser has
left the page, and the browser sends an address back with each click, even an outdated one. So the
server's addresses are signed. One that comes back signed is an echo, and no link to follow; and
`guards/history.js` takes the signature off, and makes an entry only where that asks for one.
"""

import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import digest
from legomem_core.ui.session import CARRIED, banks, carried, carry, remembered, switch_bank

SIGNATURE = "_signed"
View = TypeVar("View")


@dataclass
class _Tab:
    page: str | None = None
    """The last part of its path, which is empty for Overview."""
    link: dict[str, str] | None = None
    """What the tab arrived with, until the page has taken it."""
    shown: dict[str, str] = field(default_factory=dict)
    """The page's own parameters."""
    just_arrived: bool = True
    """The page has yet to complete the address, and that is no step."""
    in_frame: bool = False
    """`AppTest` runs a page without the frame."""
    written: dict[str, str] = field(default_factory=dict)
    secret: str = field(default_factory=secrets.token_hex)

    def signature(self, params: Mapping[str, str]) -> str:
        return digest(repr([self.secret, sorted(params.items())]))


def followed_link() -> dict[str, str] | None:
    """The page's parameters, once, after a link, a reload or Back. One left out is at its default.

    None after anything else, the top navigation included: the page goes on as it was left.
    """
    tab = _tab()
    if not tab.in_frame:
        _arrive(tab, "")
    link, tab.link = tab.link, None
    return link


def show_in_address(params: Mapping[str, str], steps: Collection[str] = ("view",)) -> None:
    """`params` is the whole view, less what is empty. Back undoes a change of one in `steps`."""
    tab, shown = _tab(), {name: text for name, text in params.items() if text}
    step = not tab.just_arrived and any(shown.get(name) != tab.shown.get(name) for name in steps)
    tab.shown, tab.just_arrived = shown, False
    _write(tab, step=step)


def addressed(kind: type[View], steps: Collection[str] = ("view",)) -> View:
    """A page's view, as a dataclass of strings with defaults, each of them a parameter.

    Call it once, at the top of the page. Widgets change it in their callbacks: see `bind_field`.
    """
    view, defaults = remembered(f"{kind.__module__}.{kind.__name__}", kind), vars(kind())
    if (link := followed_link()) is not None:
        vars(view).update({name: link.get(name, default) for name, default in defaults.items()})
    show_in_address({name: v for name, v in vars(view).items() if v != defaults[name]}, steps)
    return view


def go_to(page: str, **params: str) -> None:
    """What a click on a link does, for the end of some work."""
    tab, path = _tab(), "" if page == "overview" else page
    tab.page, tab.link, tab.shown, tab.just_arrived = path, params, params, True
    st.switch_page(f"pages/{page}.py", query_params=_signed(tab, step=True))


def arrive(page: str) -> None:
    """For the frame, before each run of the page with this path."""
    tab = _tab()
    tab.in_frame = True
    _arrive(tab, page)


def _arrive(tab: _Tab, page: str) -> None:
    params = {name: text for name, text in st.query_params.items() if text}
    echo = params.pop(SIGNATURE, "").endswith(tab.signature(params))
    context = get_script_run_ctx()
    back = bool(context and context.is_history_navigation)
    if echo and page == tab.page:
        if other_bank := carried().get("bank") != tab.written.get("bank"):
            tab.shown, tab.just_arrived = {}, True
        _write(tab, step=other_bank)
        return
    by_navigation = echo or not (params or back or page == tab.page)
    tab.link = None if by_navigation else {n: v for n, v in params.items() if n not in CARRIED}
    tab.page, tab.shown, tab.just_arrived = page, dict(tab.link or {}), True
    try:
        if not by_navigation:
            _take_carried(params, back=back)
    finally:
        _write(tab, step=False)


def _take_carried(params: Mapping[str, str], *, back: bool) -> None:
    """A link that omits one leaves it as it is, but Back leads to a time without it."""
    for name in CARRIED:
        if name != "bank" and (back or name in params):
            carry(name, params.get(name, ""))
    if (bank := params.get("bank")) and bank not in banks():
        raise LegomemError(f"The link leads to a bank named {bank}, and there is none here.")
    if bank or back:
        switch_bank(bank or next(iter(banks())))


def _write(tab: _Tab, *, step: bool) -> None:
    before, signed = tab.written, _signed(tab, step=step)
    if not signed == before == st.query_params.to_dict():
        st.query_params.from_dict(signed)


def _signed(tab: _Tab, *, step: bool) -> dict[str, str]:
    params = tab.shown | carried()
    how = "push" if step else "replace"
    tab.written = params | {SIGNATURE: f"{tab.page or ''}.{how}.{tab.signature(params)}"}
    return tab.written


def _tab() -> _Tab:
    tab: _Tab = st.session_state.setdefault("address", _Tab())
    return tab
