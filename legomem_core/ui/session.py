"""The bank and the curator of this browser tab."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.curation.decisions import Curation, default_author
from legomem_core.bank.locations import bank_folder, bank_names, named_bank, require_bank
from legomem_core.records.read_only import is_read_only, refuse_if_read_only
from legomem_core.ui.gate import signed_in_as

Value = TypeVar("Value")
CARRIED = ("bank", "tour")
"""The parameters that stay in the address from page to page."""


def banks() -> dict[str, Path]:
    """The banks on offer, by name. The one that the app was started with comes first."""
    named = {name: named_bank(name) for name in bank_names()}
    start = bank_folder()
    name = start.name if named.get(start.name, start) == start else f"{start.name} (--bank)"
    return {name: start} if is_read_only() else {name: start, **named}


def bank_name() -> str:
    return st.session_state.get("bank-name") or _first_bank()


def _first_bank() -> str:
    """Kept, since every link and every remembered value asks."""
    if "first-bank" not in st.session_state:
        st.session_state["first-bank"] = next(iter(banks()))
    return str(st.session_state["first-bank"])


def carried() -> dict[str, str]:
    """What every link and address of this tab holds. The first bank needs no mention."""
    params = {name: st.session_state.get(f"{name}-carried", "") for name in CARRIED}
    params["bank"] = "" if bank_name() == _first_bank() else bank_name()
    return {name: text for name, text in params.items() if text}


def carry(name: str, text: str) -> None:
    """For a callback. An empty text takes the parameter out. For the bank, use `switch_bank`."""
    st.session_state[f"{name}-carried"] = text


def current_bank() -> Bank:
    named = bank_name() != _first_bank() and banks().get(bank_name())
    return _open(named or bank_folder())


def open_named(name: str) -> Bank:
    """A bank on offer, or a new one of that name. The tab stays in its bank."""
    if name not in banks():
        refuse_if_read_only()
        require_bank(named_bank(name))  # one of that name may be open still, and its folder gone
    return _open(banks().get(name) or named_bank(name))


def switch_bank(name: str) -> None:
    """Move this tab to a bank, creating it if the name is new."""
    open_named(name)
    st.session_state["bank-name"] = name


def remembered(name: str, make: Callable[[], Value]) -> Value:
    """A mutable value of this tab and bank that outlives a change of page."""
    key = f"{name}@{bank_name()}"
    if key not in st.session_state:
        st.session_state[key] = make()
    value: Value = st.session_state[key]
    return value


def author() -> str:
    anonymous = "visitor" if is_read_only() else default_author()
    return signed_in() or st.session_state.get("author-name") or anonymous


def signed_in() -> str:
    return signed_in_as(st.context.cookies)


def set_author(name: str) -> None:
    st.session_state["author-name"] = name.strip()


def curation() -> Curation:
    """Decisions and edits under this curator's name."""
    return current_bank().curation.by(author())


@st.cache_resource(show_spinner="Opening the bank…")
def _open(folder: Path) -> Bank:
    return Bank.open(folder)
