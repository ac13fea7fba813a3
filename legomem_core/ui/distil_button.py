"""Distilling in the background: its button, its progress and its report."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from legomem_core.bank.intake.distilling import DistilReport
from legomem_core.ui.jobs import Job, find_job, forget_job, start_job, watch_job
from legomem_core.ui.links import page_link
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank

_JOB = "distil"
_distilled: set[Path] = set()


def is_distilling() -> bool:
    job = find_job(_JOB)
    return job is not None and job.running


def has_distilled() -> bool:
    """Since the app was started."""
    return current_bank().folder in _distilled


def start_button(
    key: str,
    started: Callable[[], None] | None = None,
    *,
    primary: bool = False,
    possible: bool = True,
    mask: bool = False,
) -> None:
    """`mask` is for the units that have to be extracted first."""
    bank = current_bank()

    def work(job: Job) -> DistilReport:
        masked = bank.extract(mask=True, progress=job.progress).units if mask else []
        report = bank.distil(progress=job.progress)
        report.extracted += len(masked)
        _distilled.add(bank.folder)
        return report

    def start() -> None:
        start_job(_JOB, "Distilling", work)
        if started:
            started()

    st.button(
        "Distil",
        key=key,
        type="primary" if primary else "secondary",
        icon=":material/science:",
        help="Makes a pending skill of each group of passed runs that do the same, and pitfalls "
        "of what went wrong. It needs no chat model.",
        disabled=is_distilling() or not possible,
        on_click=start,
    )


def distil_status(key: str, *, onward: bool = False) -> None:
    """With `onward`, the report leads on to the review."""
    job = watch_job(_JOB)
    if job is None or job.running:
        return
    report: DistilReport | None = job.result
    with st.container(horizontal=True, vertical_alignment="center"):
        if not job.error:
            st.markdown(md(report or "Stopped. No skill has changed."), width="content")
        if onward and report and (report.skills or report.pitfalls or report.extracted):
            page_link("review", "Next: review them", ":material/fact_check:", status="pending")
        st.button("Dismiss", f"{key}-dismiss", type="tertiary", on_click=forget_job, args=(_JOB,))
