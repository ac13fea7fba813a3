"""How to retrieve. All views share these."""

from functools import partial
from typing import Any

import streamlit as st

from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.strings import counted
from legomem_core.retrieve.ranking.methods import METHODS
from legomem_core.ui.retrieval.link import LARGEST
from legomem_core.ui.retrieval.related_methods import methods_popover
from legomem_core.ui.retrieval.retrieval_state import Lens, bound
from legomem_core.ui.widgets import ABOUT_PLACEMENTS, PLACEMENTS

_SHORTENED = "Units are shortened to fit before any is dropped."


def controls(lens: Lens) -> None:
    options = lens.query.options
    method = METHODS[options.retriever]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Retriever",
            list(METHODS),
            format_func=lambda name: METHODS[name].label,
            help="\n\n".join(f"**{m.label}.** {m.summary}" for m in METHODS.values()),
            width=160,
            **_option(lens, "retriever"),
        )
        if not lens.is_lone:
            _team(lens)
        elif lens.view == "lone":
            _count(lens, "agent_k", "At most", "How many skills and units the agent is given.")
            _count(lens, "agent_budget", "Tokens", _SHORTENED, step=100, width=140)
        else:
            _count(lens, "k", "k", "How many skills and units a search finds.")
        _share(lens, "floor", "Floor", method.floor, "A unit that scores less is not given.")
        _share(
            lens,
            "diversity",
            "Diversity",
            method.diversity,
            "A near-copy of a given unit yields its place to one that scores up to this much less.",
        )
        with st.popover("More"):
            _more(lens)
        methods_popover(lens)
        with st.container(gap=None, width="content"):
            st.toggle("Preview pending", **_option(lens, "include_pending"))
            st.toggle(
                "Paper's form",
                help="Single runs with their own values, and no skill, pitfall or rule.",
                **_option(lens, "single_runs"),
            )


def _team(lens: Lens) -> None:
    st.selectbox(
        "Placement",
        list(PLACEMENTS),
        format_func=PLACEMENTS.__getitem__,
        help=ABOUT_PLACEMENTS,
        width=160,
        **_option(lens, "placement"),
    )
    _count(lens, "k", "k", "How many full-task units the orchestrator is given.")
    _count(lens, "agent_k", "k per agent", "How many subtask units each agent is given.")


def _more(lens: Lens) -> None:
    options = lens.query.options
    floor = METHODS[options.retriever].floor
    number = partial(_count, lens, width=200)
    if not lens.is_lone:
        about = "The same for subtask units."
        _share(lens, "agent_floor", "Floor for agents", floor, about, 200)
        number("budget", "Orchestrator's tokens", _SHORTENED, step=100)
        number("agent_budget", "Each agent's tokens", _SHORTENED, step=100)
    number("seed", "Seed", "For the random control, and for a chat model's steps.")
    st.toggle("Keep thoughts and reflections", **_option(lens, "thoughts"))
    steps = {"delegations": options.delegations, "draft": options.draft}
    st.button(
        "Back to the defaults",
        on_click=lambda: lens.change(options=RetrievalOptions().model_copy(update=steps)),
    )


def left_out_notice(lens: Lens) -> None:
    """A link can leave units out, and no control shows that."""
    options = lens.query.options
    if count := len(options.without) + len(options.without_tasks):
        with st.container(horizontal=True, vertical_alignment="center"):
            what = counted(count, "unit, run or task", "units, runs or tasks")
            st.caption(f"This query leaves out {what}.", width="content")
            st.button(
                "Leave out nothing",
                type="tertiary",
                on_click=lambda: lens.ask(lens.query.with_options(without=[], without_tasks=[])),
            )


def _option(lens: Lens, name: str, default: float | None = None) -> dict[str, Any]:
    """`default` is shown for an option that is left to the retriever."""

    def keep(value: Any) -> None:
        value = round(value, 4) if isinstance(value, float) else value
        lens.ask(lens.query.with_options(**{name: None if value == default else value}))

    value = getattr(lens.query.options, name)
    return bound(name, default if value is None else value, keep)


def _count(lens: Lens, name: str, label: str, about: str, step: int = 1, width: int = 122) -> None:
    st.number_input(
        label, 0, LARGEST[name], step=step, help=about, width=width, **_option(lens, name)
    )


def _share(lens: Lens, name: str, label: str, own: float, about: str, width: int = 122) -> None:
    about += f" This retriever's own is {own:g}."
    st.number_input(
        label, 0.0, 1.0, step=0.05, help=about, width=width, **_option(lens, name, float(own))
    )
