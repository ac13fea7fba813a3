"""The widgets of a `UnitFilter`."""

from collections.abc import Callable
from typing import Any, get_args

import streamlit as st

from legomem_core.bank.review.review_queue import FLAG_FILTERS, UnitFilter
from legomem_core.records.unit import Status
from legomem_core.ui.widgets import known_roles

_FLAGS = {"": "All", **FLAG_FILTERS}
KIND_NAMES = {"skill": "skill", "pitfall": "pitfall", "rule": "rule", "run": "unit of one run"}


def filter_widgets(
    chosen: UnitFilter, name: str, changed: Callable[[], None] | None = None
) -> None:
    def widget(make: Any, label: str, field: str, **options: Any) -> None:
        key = f"{name}-{field}"

        def keep() -> None:
            setattr(chosen, field, st.session_state[key])
            if changed:
                changed()

        st.session_state[key] = getattr(chosen, field)
        make(label, key=key, on_change=keep, **options)

    def choice(label: str, field: str, names: dict[str, str]) -> None:
        names = {**names, getattr(chosen, field): getattr(chosen, field)} | names
        widget(st.selectbox, label, field, options=list(names), format_func=names.get)

    widget(st.text_input, "Search", "text", placeholder="Task, plan, tool, tag or id")
    choice("Kind", "kind", {"": "All"} | KIND_NAMES)
    choice("Status", "status", {"": "All"} | {status: status for status in get_args(Status)})
    choice("Flag", "flag", _FLAGS)
    choice("Role", "role", {"": "All"} | {role: role for role in known_roles()})


def filter_summary(chosen: UnitFilter) -> str:
    flag = _FLAGS.get(chosen.flag, chosen.flag).lower() if chosen.flag else ""
    kind = KIND_NAMES.get(chosen.kind, chosen.kind)
    parts = [chosen.status, kind, flag, chosen.role, chosen.text and f"“{chosen.text}”"]
    return ", ".join(filter(None, parts)) or "all units"
