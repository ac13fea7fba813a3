"""What this tab has asked. It outlives a change of page, and the address mirrors it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from legomem_core.ui.address import followed_link
from legomem_core.ui.retrieval.link import Query, from_params
from legomem_core.ui.safe import md
from legomem_core.ui.session import remembered
from legomem_core.ui.widgets import bind, hides_orchestrator

STYLES = Path(__file__).with_name("styles.css")


@dataclass
class Lens:
    query: Query = field(default_factory=Query)
    problems: list[str] = field(default_factory=list)
    """With the link that was followed. Shown until the query changes."""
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
    if (link := followed_link()) is not None:
        own = {name: text for name, text in link.items() if name in Query.model_fields}
        (lens.query, lens.problems), lens.editing = from_params(own), ""
    return lens


def show_link_problems(lens: Lens) -> None:
    if lens.problems:
        problems = "; ".join(lens.problems)
        st.error(md(f"Part of this link cannot be read: {problems}. The defaults stand in for it."))


def bound(key: str, value: Any, keep: Callable[[Any], None]) -> dict[str, Any]:
    return bind(f"lens-{key}", value, keep)
