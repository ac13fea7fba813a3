"""Choosing what to compare."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import streamlit as st

from legomem_core.office.catalog import FAMILIES, SEEDS
from legomem_core.records.errors import LegomemError
from legomem_core.records.read_only import is_read_only
from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.runs.run import LONE, TEAM
from legomem_core.records.runs.suite import OFFICE, SuiteTask
from legomem_core.retrieve.ranking.methods import METHODS
from legomem_core.study.import_paths import IMPORT_PATH
from legomem_core.study.suites import listed_tasks, office_task, task_of
from legomem_core.study.trials import Models
from legomem_core.ui.compare.compare_state import FIRST_TASK, View
from legomem_core.ui.retrieval.options.labels import LABELS
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank
from legomem_core.ui.widgets import ABOUT_PLACEMENTS, PLACEMENTS, VARIANT_NAMES, bind

_TYPED = "typed"
_AGENTS = {LONE: "Lone agent", TEAM: "Team"}


def choose_setup(view: View) -> None:
    suite = view.setup.suite
    titles = _office_titles() if suite == OFFICE else _titles(listed_tasks(suite))

    def pick(task_id: str) -> None:
        picked = {"task_id": "", "task": ""}
        if task_id != _TYPED:
            picked = {"task_id": task_id, "task": task_of(suite, task_id).text}
        _change(view, **picked)

    chosen = view.setup.task_id or _TYPED
    st.selectbox(
        "Task",
        list(dict.fromkeys([*titles, chosen])),
        format_func=lambda task_id: titles.get(task_id, view.setup.task),
        label_visibility="collapsed",
        **_bound("task", chosen, pick),
    )
    st.selectbox(
        "Agent",
        list(dict.fromkeys([*_AGENTS, view.setup.agent])),
        format_func=lambda agent: _AGENTS.get(agent, agent),
        label_visibility="collapsed",
        width=140,
        **_bound("agent", view.setup.agent, lambda agent: _hand_to(view, agent)),
    )
    if view.setup.agent == TEAM:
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


def _team_options(view: View) -> None:
    left, right = st.columns(2)
    left.number_input(LABELS["k"], min_value=0, **_option(view, "k"))
    right.number_input(LABELS["agent_k"], min_value=0, **_option(view, "agent_k"))
    st.selectbox(
        LABELS["placement"],
        list(PLACEMENTS),
        format_func=PLACEMENTS.__getitem__,
        help=ABOUT_PLACEMENTS,
        **_option(view, "placement"),
    )


def _options(view: View) -> None:
    if view.setup.agent == TEAM:
        _team_options(view)
    st.selectbox(
        "Retriever",
        list(METHODS),
        format_func=lambda name: METHODS[name].label,
        **_option(view, "retriever"),
    )
    left, right = st.columns(2)
    left.selectbox(
        "Memory from",
        list(dict.fromkeys(["", *current_bank().snapshots.names(), view.setup.snapshot])),
        format_func=lambda name: f"Snapshot: {name}" if name else "The bank as it is now",
        **_field(view, "snapshot"),
    )
    right.number_input("The model's seed", min_value=0, **_field(view, "seed"))
    st.text_input(
        "Suite: office, or your own as module:SUITE",
        **_bound("suite", view.setup.suite, lambda suite: _enter(view, suite.strip() or OFFICE)),
    )
    own = "" if view.setup.agent in _AGENTS else view.setup.agent
    st.text_input(
        "An agent of your own, as module:function",
        disabled=is_read_only(),
        **_bound("own-agent", own, lambda path: _hand_to(view, path.strip() or LONE)),
    )
    st.button("Back to the defaults", on_click=_reset, args=(view,))


def _hand_to(view: View, agent: str) -> None:
    """The choices that only the team has are dropped with it."""
    try:
        if agent not in _AGENTS:
            if not IMPORT_PATH.fullmatch(agent):
                raise LegomemError("Name your agent as module:function.")
            Models.from_settings(agent)
    except LegomemError as error:
        st.toast(md(error), duration="long")
        return
    kept = view.setup.options.model_dump(exclude={"k", "agent_k", "placement"})
    _change(view, agent=agent, variant="vanilla", options=RetrievalOptions(**kept))


def _enter(view: View, suite: str) -> None:
    try:
        first = office_task(FIRST_TASK) if suite == OFFICE else listed_tasks(suite)[0]
    except LegomemError as error:
        st.toast(md(error), duration="long")
    else:
        _change(view, suite=suite, task_id=first.id, task=first.text)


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
    return bind(f"compare-{name}", value, keep)


@cache
def _office_titles() -> dict[str, str]:
    tasks = (office_task(f"{family}/{SEEDS['development'][0]}") for family in FAMILIES)
    return {_TYPED: "Type a task of my own"} | _titles(tasks)


def _titles(tasks: Iterable[SuiteTask]) -> dict[str, str]:
    return {task.id: f"Level {task.level}: {task.text}" for task in tasks}
