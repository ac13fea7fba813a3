"""A study in the background."""

from pathlib import Path

import streamlit as st

from legomem_core.study.experiment.conductor import Conductor, Controls
from legomem_core.study.experiment.study_manifest import Line
from legomem_core.study.suites import CLONED
from legomem_core.ui.address import go_to
from legomem_core.ui.jobs import Job, find_job, start_job, watch_job

_JOB = "study"


def is_running() -> bool:
    job = find_job(_JOB)
    return bool(job and job.running)


def start_study(conductor: Conductor) -> None:
    """And go to its page."""
    name, total = conductor.folder.path.name, len(conductor.left())

    def work(job: Job) -> None:
        def told(line: Line) -> None:
            job.done += 1

        job.total = total
        conductor.run(Controls(told=told, stop=job.stop))

    conductor.begin()
    start_job(_JOB, f"Runs of {name}", work)
    go_to("studies", study=name)


def show_progress() -> None:
    job = watch_job(_JOB)
    if job and job.running:
        _redraw_on_news(job, job.done)


def ask_for_clone(suite: str) -> Path | None:
    """For a suite that needs one. While the field is empty, the suite's variable counts."""
    if suite not in CLONED:
        return None
    name, how = CLONED[suite]
    typed = st.text_input(
        f"The folder of {name}", key=f"{suite}-folder", persist_state="session", placeholder=how
    ).strip()
    return Path(typed) if typed else None


@st.fragment(run_every=5)
def _redraw_on_news(job: Job, drawn: int) -> None:
    if job.done != drawn:
        st.rerun()
