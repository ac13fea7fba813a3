"""The bank's units with their flags, checked in the background when there are many."""

from pathlib import Path

import streamlit as st

from legomem_core.bank.review.entries import Entries
from legomem_core.bank.review.inspection import Inspection
from legomem_core.ui.jobs import find_job, forget_job, start_job, watch_job
from legomem_core.ui.session import current_bank

_WHILE_YOU_WAIT = 300
_JOB = "checks"


def inspection() -> Inspection:
    return _inspection(current_bank().folder)


def checked_entries() -> Entries | None:
    """None while the checks are under way; their progress shows instead."""
    checker, job = inspection(), find_job(_JOB)
    if not (job and job.running) and checker.backlog() <= _WHILE_YOU_WAIT:
        with st.spinner("Checking units against their sources…"):
            return checker.entries()
    if job and not job.running and (job.stop.is_set() or job.error):
        st.button("Resume the checks", on_click=forget_job, args=(_JOB,))
    else:
        start_job(_JOB, "Checking units", lambda job: len(checker.entries(job.progress)))
    if (job := watch_job(_JOB)) and not job.running and job.result is not None:
        st.rerun()
    return None


@st.cache_resource(show_spinner=False)
def _inspection(folder: Path) -> Inspection:
    return Inspection(current_bank())
