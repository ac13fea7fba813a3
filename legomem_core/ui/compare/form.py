"""Choosing what to compare."""

from collections.abc import Callable
from functools import cache
from typing import Any, get_args

import streamlit as st

from legomem_core.bank.snapshots import snapshot_names
from legomem_core.office.catalog import FAMILIES, SEEDS, load_task
from legomem_core.records.recall import Placement, RetrievalOptions
from legomem_core.retrieve.methods import METHODS
from legomem_core.study.wording import VARIANT_NAMES
from legomem_core.ui.compare.state import View
from legomem_core.ui.session import current_bank

_TYPED = "typed"
_PLACEMENTS = {
    "all": "The orchestrator and the agents",
    "planning": "The agents, and the orchestrator when it plans",
    "orchestrator": "The orchestrator only",
    "agents": "The agents only",
}


def choose_setup(view: View) -> None:
    def pick(task_id: str) -> None:
        picked = {"task_id": "", "task": ""}
        if task_id != _TYPED:
            picked = {"task_id": task_id, "task": load_task(task_id).text}
        _change(view, **picked)

    chosen = view.setup.task_id or _TYPED
    st.selectbox(
        "Task",
        list(dict.fromkeys([_TYPED, *_offered(), chosen])),
        format_func=_task_title,
        label_visibility="collapsed",
        **_bound("task", chosen, pick),
    )
    st.selectbox(
        "Variant",
        list(VARIANT_NAMES),
        format_func=VARIANT_NAMES.__getitem__,
        label_visibility="collapsed",
        width=150,
        **_field(view, "variant"),
    )
    with st.popover("Options"):
        _options(view)


def type_task(view: View) -> None:
    st.text_input(
        "Your task",
        placeholder="Type a task, such as: Move my first meeting on Tuesday to Friday at 1 pm",
        label_visibility="collapsed",
        **_bound("text", view.setup.task, lambda text: _change(view, task=text)),
    )


def _options(view: View) -> None:
    left, right = st.columns(2)
    left.number_input("Units for the orchestrator (k)", min_value=0, **_option(view, "k"))
    right.number_input("Units for each agent (agent_k)", min_value=0, **_option(view, "agent_k"))
    left.selectbox(
        "Retriever",
        list(METHODS),
        format_func=lambda name: METHODS[name].label,
        **_option(view, "retriever"),
    )
    right.selectbox(
        "Memory goes to",
        get_args(Placement),
        format_func=_PLACEMENTS.__getitem__,
        **_option(view, "placement"),
    )
    left.selectbox(
        "Memory from",
        list(dict.fromkeys(["", *snapshot_names(current_bank().store), view.setup.snapshot])),
        format_func=lambda name: f"Snapshot: {name}" if name else "The bank as it is now",
        **_field(view, "snapshot"),
    )
    right.number_input("The model's seed", min_value=0, **_field(view, "seed"))
    st.button("Back to the defaults", on_click=_reset, args=(view,))


def _reset(view: View) -> None:
    _change(view, options=RetrievalOptions(), snapshot="", seed=0)


def _change(view: View, **fields: Any) -> None:
    view.setup = view.setup.model_copy(update=fields)


def _field(view: View, name: str) -> dict[str, Any]:
    return _bound(name, getattr(view.setup, name), lambda value: _change(view, **{name: value}))


def _option(view: View, name: str) -> dict[str, Any]:
    def keep(value: Any) -> None:
        _change(view, options=view.setup.options.model_copy(update={name: value}))

    return _bound(name, getattr(view.setup.options, name), keep)


def _bound(name: str, value: Any, keep: Callable[[Any], None]) -> dict[str, Any]:
    """A widget's arguments, such that it shows the view's value and writes changes back."""
    key = f"compare-{name}"
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: keep(st.session_state[key])}


def _offered() -> list[str]:
    return [f"{family}/{SEEDS['development'][0]}" for family in FAMILIES]


@cache
def _task_title(task_id: str) -> str:
    if task_id == _TYPED:
        return "Type a task of my own"
    task = load_task(task_id)
    return f"Level {task.level}: {task.text}"
