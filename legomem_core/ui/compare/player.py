"""Replays, with play, pause and step."""

import time

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from legomem_core.records.runs.comparisons import Comparison
from legomem_core.records.strings import one_line
from legomem_core.study.compare.provenance import changes_since
from legomem_core.study.compare.replays import moments, replays
from legomem_core.ui.compare.compare_state import View, address_of
from legomem_core.ui.compare.details import show_details
from legomem_core.ui.compare.sides import choices, show_sides
from legomem_core.ui.links import page_link
from legomem_core.ui.session import current_bank
from legomem_core.ui.widgets import bind

_SECONDS_A_STEP = 1.2


def show_replays(view: View, bar: DeltaGenerator) -> None:
    if not replays():
        view.show()
        st.info("This installation has no replays. Choose Run live.")
        return
    replay = replays()[view.replay]
    last = len(moments(replay)) - 1
    with bar:
        _chooser(view)
        _controls(view, last)
    st.fragment(_screen, run_every=_SECONDS_A_STEP if view.playing else None)(view, replay, last)
    if view.step is None:
        show_details(replay)
    page_link("compare", "Run this task live", ":material/play_circle:", **address_of(replay.setup))


def _chooser(view: View) -> None:
    def choose(place: int) -> None:
        view.replay, view.step, view.playing = place, None, False

    st.selectbox(
        "Replay",
        range(len(replays())),
        format_func=lambda place: _title(replays()[place]),
        label_visibility="collapsed",
        **bind("compare-replay", view.replay, choose),
    )


def _title(replay: Comparison) -> str:
    effect = replay.effect or "not judged"
    return f"{effect.capitalize()}: {one_line(replay.setup.task, 120)}"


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
    view.show(run=replay.runs[-1].id, step="" if view.step is None else str(view.step))
    label = "Replay" if view.step is None else f"Replay, step {view.step} of {last}"
    show_sides(replay, label, _caption(replay), step=view.step)


def _caption(replay: Comparison) -> str:
    run = replay.runs[-1]
    return (
        f"Task {replay.setup.task_id}. Recorded from {run.model} on {replay.recorded_on}. "
        f"Memory: {replay.memory_source}. {changes_since(current_bank(), run.given)} "
        f"{choices(replay.setup)}"
    )
