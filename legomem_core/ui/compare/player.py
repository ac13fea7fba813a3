"""Replays, with play, pause and step."""

import time

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from legomem_core.records.runs.comparisons import Comparison
from legomem_core.study.compare.provenance import changes_since
from legomem_core.study.compare.replays import moments, replays, wound_to
from legomem_core.study.run_labels import choices, variant_name
from legomem_core.ui.compare.compare_state import View, address_of, show_in_address
from legomem_core.ui.compare.exact_prompts import show_prompts
from legomem_core.ui.compare.regression import show_regression
from legomem_core.ui.compare.sides import show_comparison
from legomem_core.ui.links import page_link
from legomem_core.ui.session import current_bank

_SECONDS_A_STEP = 1.2


def show_replays(view: View, bar: DeltaGenerator) -> None:
    if not replays():
        st.info("This installation has no replays. Choose Run live.")
        return
    replay = replays()[view.replay]
    show_in_address(view, {"run": replay.runs[-1].id})
    last = len(moments(replay)) - 1
    with bar:
        _chooser(view)
        _controls(view, last)
    if view.step is None:
        show_regression(replay)
    st.fragment(_screen, run_every=_SECONDS_A_STEP if view.playing else None)(view, replay, last)
    page_link("compare", "Run this task live", ":material/play_circle:", **address_of(replay.setup))
    show_prompts(replay)


def _chooser(view: View) -> None:
    def choose() -> None:
        view.replay, view.step, view.playing = st.session_state["compare-replay"], None, False

    st.session_state["compare-replay"] = view.replay
    st.selectbox(
        "Replay",
        range(len(replays())),
        format_func=lambda place: _title(replays()[place]),
        key="compare-replay",
        on_change=choose,
        label_visibility="collapsed",
    )


def _title(replay: Comparison) -> str:
    effect = replay.effect or "not judged"
    return f"{replay.setup.task_id}, {variant_name(replay.setup)}: {effect}"


def _controls(view: View, last: int) -> None:
    def move(step: int, playing: bool = False) -> None:
        view.step, view.playing = (None if step >= last else step), playing
        view.moved = time.monotonic()

    def by(steps: int, playing: bool = False) -> None:
        move(max(0, (last if view.step is None else view.step) + steps), playing)

    ended = view.step is None
    if view.playing:
        st.button("Pause", icon=":material/pause:", type="primary", on_click=by, args=(0,))
    else:
        start = (lambda: move(0, True)) if ended else (lambda: by(0, True))
        st.button("Play", icon=":material/play_arrow:", type="primary", on_click=start)
    st.button(
        "Back",
        "repeatable-back",
        on_click=by,
        args=(-1,),
        disabled=view.step == 0 and not view.playing,
    )
    st.button("Step", "repeatable-step", on_click=(lambda: move(0)) if ended else (lambda: by(1)))
    st.button("End", on_click=move, args=(last,), disabled=ended)


def _screen(view: View, replay: Comparison, last: int) -> None:
    due = time.monotonic() - view.moved > _SECONDS_A_STEP / 2
    if view.playing and view.step is not None and due:
        view.step, view.moved = view.step + 1, time.monotonic()
        if view.step >= last:
            view.step, view.playing = None, False
            st.rerun()
    if view.step is None:
        show_comparison(replay, "Replay", _caption(replay))
    else:
        label = f"Replay, step {view.step} of {last}"
        show_comparison(wound_to(replay, view.step), label, _caption(replay))


def _caption(replay: Comparison) -> str:
    run = replay.runs[-1]
    return (
        f"Recorded from {run.model} on {replay.recorded_on}. Memory: {replay.memory_source}. "
        f"{changes_since(current_bank(), run.given)} {choices(replay.setup)}"
    )
