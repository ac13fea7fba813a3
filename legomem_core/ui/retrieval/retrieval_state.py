"""What this tab has asked. It outlives a change of page, and the address mirrors it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from legomem_core.ui.retrieval.link import Query, from_params, to_params
from legomem_core.ui.safe import md
from legomem_core.ui.session import remembered
from legomem_core.ui.widgets import bind, hides_orchestrator

STYLES = Path(__file__).with_name("styles.css")


@dataclass
class Lens:
    query: Query = field(default_factory=Query)
    address: dict[str, str] = field(default_factory=dict)
    """As last seen or written. Any other address is a link to follow."""
    problems: list[str] = field(default_factory=list)
    """With the link that was followed. Shown until the query changes."""
    asks_why: bool = False
    editing: str = ""
    """The unit whose dialog is open. A rerun closes any dialog that it does not draw."""

    @property
    def view(self) -> str:
        return self.query.view or ("lone" if self.query.run or hides_orchestrator() else "task")

    @property
    def is_lone(self) -> bool:
        """The view shows no orchestrator."""
        return self.view == "lone" or (self.view != "task" and hides_orchestrator())

    def ask(self, query: Query) -> None:
        self.query, self.problems = query, []

    def change(self, **fields: Any) -> None:
        self.ask(self.query.model_copy(update=fields))


def current_lens() -> Lens:
    lens = remembered("retrieval-lens", Lens)
    link = _address()
    if link and link != lens.address:
        lens.query, lens.problems = from_params(link)
        lens.address = link
    return lens


def show_link_problems(lens: Lens) -> None:
    if lens.problems:
        problems = "; ".join(lens.problems)
        st.error(md(f"Part of this link cannot be read: {problems}. The defaults stand in for it."))


def show_in_address(lens: Lens) -> None:
    lens.address = to_params(lens.query)
    if _address() != lens.address:
        others = {k: text for k, text in st.query_params.items() if k not in Query.model_fields}
        st.query_params.from_dict(lens.address | others)


def bound(key: str, value: Any, keep: Callable[[Any], None]) -> dict[str, Any]:
    return bind(f"lens-{key}", value, keep)


def _address() -> dict[str, str]:
    return {name: st.query_params[name] for name in Query.model_fields if st.query_params.get(name)}
