"""Retrieval over a file of tasks or over all trajectories, in the background."""

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.batch import BatchReport, BatchTask, run_batch, trajectory_tasks
from legomem_core.bank.queries.task_files import read_tasks
from legomem_core.records.errors import LegomemError
from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.strings import counted, one_line
from legomem_core.ui.jobs import Job, find_job, start_job, watch_job
from legomem_core.ui.retrieval.controls import controls, left_out_notice
from legomem_core.ui.retrieval.many.batch_report import show_report
from legomem_core.ui.retrieval.notes import has_units, show_notes
from legomem_core.ui.retrieval.retrieval_state import Lens
from legomem_core.ui.retrieval.warming import ready
from legomem_core.ui.safe import md

_JOB = "retrieval-batch"
_TRAJECTORIES, _FILE = "All trajectories", "A file of tasks"
_LISTED_PROBLEMS = 5


def batch_view(bank: Bank, lens: Lens) -> None:
    controls(lens)
    left_out_notice(lens)
    options = lens.query.options.model_copy(update={"delegations": {}, "draft": []})
    if not has_units(bank, lens) or not ready(bank, options):
        return
    job = find_job(_JOB)
    with st.container(border=True):
        _choose_and_start(bank, options, busy=bool(job and job.running))
    job = watch_job(_JOB)
    if job and not job.running and job.result and job.result.results:
        report: BatchReport = job.result
        if len(report.results) < job.total:
            st.info(f"Stopped: these are the first {len(report.results):,} of {job.total:,} tasks.")
        if report.options != options:
            st.info("The options have changed since this batch. Run it again to use them.")
        show_report(report, lone=lens.is_lone)


def _choose_and_start(bank: Bank, options: RetrievalOptions, *, busy: bool) -> None:
    trajectories = len(bank.trajectories.summaries())
    with st.container(horizontal=True, vertical_alignment="center"):
        source = st.radio(
            "Tasks",
            [_TRAJECTORIES, _FILE],
            index=0 if trajectories else 1,
            horizontal=True,
            label_visibility="collapsed",
        )
        about = st.empty()
        button = st.container(width="content")
    if source == _FILE:
        about.caption("A task a line; or CSV or JSON Lines with a column called task or query.")
        listed = _uploaded_tasks()
        count = len(listed)
    else:
        about.caption("Each leaves out the units and skills made from any trial of its own task.")
        listed, count = [], trajectories

    def start() -> None:
        start_job(_JOB, "Retrieving", work)

    def work(job: Job) -> BatchReport:
        job.result = BatchReport(options)
        return run_batch(bank, listed or trajectory_tasks(bank), job.result, job.progress)

    button.button(
        f"Run {counted(count, 'task')}",
        key="lens-run",
        type="primary",
        disabled=busy or not count,
        on_click=start,
    )


def _uploaded_tasks() -> list[BatchTask]:
    with st.container(horizontal=True, vertical_alignment="center"):
        file = st.file_uploader("File of tasks", label_visibility="collapsed")
        column = st.text_input("Column, if it has another name", width=240)
    if file is None:
        return []
    try:
        read = read_tasks(file.name, file.getvalue(), column)
    except LegomemError as error:
        st.error(md(str(error).replace("`", "")))
        return []
    rest = len(read.problems) - _LISTED_PROBLEMS
    show_notes([*map(str, read.problems[:_LISTED_PROBLEMS]), *[f"And {rest:,} more."] * (rest > 0)])
    st.caption(md(f"Read {counted(len(read.tasks), 'task')}. The first: {one_line(read.tasks[0])}"))
    return [BatchTask(task) for task in read.tasks]
