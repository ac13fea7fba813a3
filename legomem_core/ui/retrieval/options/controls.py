"""The options of a search. Where a task is typed, they are folded away until asked for."""

from typing import Any

import streamlit as st

from legomem_core.records.recall import RetrievalOptions
from legomem_core.retrieve.ranking.methods import METHODS
from legomem_core.ui.retrieval.link import LARGEST
from legomem_core.ui.retrieval.options.labels import LABELS, LONE_LABELS, changed_options
from legomem_core.ui.retrieval.options.related_methods import methods_popover
from legomem_core.ui.retrieval.retrieval_state import Lens, bound
from legomem_core.ui.safe import md
from legomem_core.ui.widgets import ABOUT_PLACEMENTS, PLACEMENTS

_SHORTENED = "The room in the prompt. Units are shortened to fit before any is dropped."
_FLOOR = "The floor: a unit that scores less is not given."
_DIVERSITY = (
    "A near-copy of a given unit yields its place to one that scores up to this much less."
    " With 0, near-copies stay."
)


def options_toggle(lens: Lens) -> None:
    shown = lens.query.shows_options
    st.toggle("Options", **bound("options", shown, lambda on: lens.change(shows_options=on)))


def folded_controls(lens: Lens) -> None:
    with st.container():
        if lens.query.shows_options:
            controls(lens)
        elif changed := changed_options(lens.query.options, lone=lens.is_lone):
            with st.container(horizontal=True, vertical_alignment="center", key="lens-changed"):
                st.caption(md(" · ".join(changed)), width="content")
                _reset_button(lens)


def controls(lens: Lens) -> None:
    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _search(lens)
        with st.container(horizontal=True, vertical_alignment="center"):
            _switch(lens, "include_pending", "Shows what approving them would do.")
            about = "Each unit keeps its run's own values, and no skill, pitfall or rule is given."
            _switch(lens, "single_runs", about)
            with st.popover("More", type="tertiary"):
                _more(lens)
            methods_popover(lens)
            _reset_button(lens)
            _left_out(lens)


def _search(lens: Lens) -> None:
    method = METHODS[lens.query.options.retriever]
    st.selectbox(
        LABELS["retriever"],
        list(METHODS),
        format_func=lambda name: METHODS[name].label,
        help="\n\n".join(f"**{m.label}.** {m.summary}" for m in METHODS.values()),
        width=190,
        **_option(lens, "retriever"),
    )
    if not lens.is_lone:
        st.selectbox(
            LABELS["placement"],
            list(PLACEMENTS),
            format_func=PLACEMENTS.__getitem__,
            help=ABOUT_PLACEMENTS,
            width=190,
            **_option(lens, "placement"),
        )
        _count(lens, "k", "The paper's k: at most so many past tasks and skills.")
        _count(lens, "agent_k", "At most so many subtasks for each agent.")
    elif lens.view == "lone":
        _count(lens, "agent_k", "At most so many skills and units.")
        _count(lens, "agent_budget", _SHORTENED, step=100)
    else:
        _count(lens, "k", "At most so many skills and units.")
    _share(lens, "floor", method.floor, _FLOOR)
    _share(lens, "diversity", method.diversity, _DIVERSITY)


def _more(lens: Lens) -> None:
    if not lens.is_lone:
        floor = METHODS[lens.query.options.retriever].floor
        _share(lens, "agent_floor", floor, "A subtask that scores less is not given.", 220)
        _count(lens, "budget", _SHORTENED, step=100, width=220)
        _count(lens, "agent_budget", _SHORTENED, step=100, width=220)
    _count(lens, "seed", "For the random control, and for a chat model's steps.", width=220)
    _switch(lens, "thoughts", "What the agent thought at each step, and the lessons of its run.")


def _reset_button(lens: Lens) -> None:
    def reset() -> None:
        options = lens.query.options
        lens.change(options=RetrievalOptions(delegations=options.delegations, draft=options.draft))

    unchanged = not changed_options(lens.query.options, lone=lens.is_lone)
    st.button("Back to the defaults", type="tertiary", disabled=unchanged, on_click=reset)


def _left_out(lens: Lens) -> None:
    """A link can leave units out, and no control shows that."""
    options = lens.query.options
    if count := len(options.without) + len(options.without_tasks):
        st.button(
            f"Take back in the {count:,} left out",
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


def _switch(lens: Lens, name: str, about: str) -> None:
    st.toggle(LABELS[name], help=about, **_option(lens, name))


def _count(lens: Lens, name: str, about: str, step: int = 1, width: int = 165) -> None:
    label = (LONE_LABELS if lens.is_lone else LABELS)[name]
    st.number_input(
        label, 0, LARGEST[name], step=step, help=about, width=width, **_option(lens, name)
    )


def _share(lens: Lens, name: str, own: float, about: str, width: int = 165) -> None:
    about += f" This retriever's default is {own:g}."
    arguments = _option(lens, name, float(own))
    st.number_input(LABELS[name], 0.0, 1.0, step=0.05, help=about, width=width, **arguments)
