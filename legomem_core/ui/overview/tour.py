"""The demo's tour: one procedure, from the run that it came from to a run that it helped."""

import streamlit as st

from legomem_core.records.unit import ADVICE
from legomem_core.study.compare.replays import replays
from legomem_core.ui.links import page_link
from legomem_core.ui.session import current_bank


def show_tour() -> None:
    heads = current_bank().lookup.heads()
    helped = [
        (run, unit)
        for replay in replays()
        if (run := replay.with_memory)
        and replay.effect == "passed only with memory"
        and (unit := heads.get(run.given[0].unit) if run.given else None)
        and unit.kind not in ADVICE
        and unit.sources
    ]
    if not helped:
        return
    run, unit = max(helped, key=lambda pair: len(pair[1].roles))
    stops = [
        ("trajectories", {"trajectory": unit.sources[0]}, "Read a run", "The team does a task."),
        ("review", {"unit": unit.unit_id}, "See its unit", "The same run, cut into subtasks."),
        ("retrieval", {"task": run.task}, "Ask for it", "A new task: who would get what?"),
        ("compare", {"run": run.id}, "Watch it work", "A real model on that task."),
        ("studies", {}, "See if it holds", "Many tasks, with intervals."),
    ]
    with st.expander("A three-minute tour: from a run, to its unit, to a comparison"):
        for number, (column, stop) in enumerate(zip(st.columns(len(stops)), stops, strict=True), 1):
            page, params, title, what = stop
            with column, st.container(gap=None):
                page_link(page, title, f":material/counter_{number}:", **params)
                st.caption(what)
