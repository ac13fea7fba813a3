"""Distilling in the background: its button, its progress and its report."""

from collections.abc import Callable

import streamlit as st

from legomem_core.bank.intake.distilling import DistilReport
from legomem_core.ui.jobs import find_job, forget_job, start_job, watch_job
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank

_JOB = "distil"


def is_distilling() -> bool:
    job = find_job(_JOB)
    return job is not None and job.running


def start_button(key: str, started: Callable[[], None] | None = None) -> None:
    bank = current_bank()

    def start() -> None:
        start_job(_JOB, "Distilling", lambda job: bank.distil(progress=job.progress))
        if started:
            started()

    st.button(
        "Distil",
        key=key,
        icon=":material/science:",
        help="Makes a pending skill of each group of passed runs that do the same, and pitfalls "
        "of what went wrong. It needs no chat model.",
        disabled=is_distilling(),
        on_click=start,
    )


def distil_status(key: str) -> None:
    job = watch_job(_JOB)
    if job is None or job.running:
        return
    report: DistilReport | None = job.result
    with st.container(horizontal=True, vertical_alignment="center"):
        if not job.error:
            st.markdown(md(report or "Stopped. No skill has changed."), width="content")
        st.button("Dismiss", f"{key}-dismiss", type="tertiary", on_click=forget_job, args=(_JOB,))
