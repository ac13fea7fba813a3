"""Gets the page its map: at once when that is quick, and otherwise in the background."""

from pathlib import Path

import streamlit as st

from legomem_core.atlas.atlas import Atlas
from legomem_core.atlas.points import Level
from legomem_core.bank.queries.map_keeper import Keeper
from legomem_core.ui.jobs import Job, find_job, forget_job, start_job, watch_job
from legomem_core.ui.session import current_bank

_PATIENCE_SECONDS = 3


def keeper(level: Level) -> Keeper:
    return _keeper(current_bank().folder, level)


def current_atlas(level: Level) -> Atlas | None:
    """None while it is being drawn, or when that was stopped; the page then says so."""
    name = f"map-{level}"
    job = find_job(name)
    if job is None or not (job.running or _given_up(job)):
        if atlas := keeper(level).current():
            return atlas
        job = start_drawing(level)
        with st.spinner("Drawing the map…"):
            job.ended.wait(_PATIENCE_SECONDS)
    if isinstance(job.result, Atlas):
        return job.result
    watch_job(name)
    if job.running:
        st.caption("Units are embedded once and then laid out. You can use other pages meanwhile.")
    elif _given_up(job):
        st.button("Draw the map", type="primary", on_click=forget_job, args=(name,))
    else:
        st.rerun()
    return None


def start_drawing(level: Level, *, redraw: bool = False) -> Job:
    own = keeper(level)

    def work(job: Job) -> Atlas:
        def progress(done: int, total: int) -> None:
            job.label = "Embedding" if total else "Laying out the map"
            job.progress(done, total)

        return own.update(progress, redraw=redraw)

    return start_job(f"map-{level}", "Reading the bank", work)


def _given_up(job: Job) -> bool:
    return not job.running and job.result is None


@st.cache_resource(show_spinner=False, max_entries=6)
def _keeper(folder: Path, level: Level) -> Keeper:
    return Keeper(current_bank(), level)
