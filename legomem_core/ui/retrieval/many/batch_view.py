"""Retrieval over a file of tasks or over all trajectories, in the background."""

from dataclasses import dataclass
from typing import NamedTuple

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.batch import BatchReport, BatchTask, run_batch, trajectory_tasks
from legomem_core.bank.queries.lookup import BankState
from legomem_core.bank.queries.task_files import read_tasks
from legomem_core.records.errors import LegomemError
from legomem_core.records.recall import RetrievalOptions
from legomem_core.records.strings import counted, one_line
from legomem_core.ui.guards.freshness import result_of
from legomem_core.ui.jobs import Job, find_job, start_job, watch_job
from legomem_core.ui.retrieval.many.batch_report import show_report
from legomem_core.ui.retrieval.notes import has_units, show_notes
from legomem_core.ui.retrieval.options.controls import controls
from legomem_core.ui.retrieval.retrieval_state import Lens
from legomem_core.ui.retrieval.warming import ready
from legomem_core.ui.safe import md
from legomem_core.ui.session import author

_JOB = "retrieval-batch"
_TRAJECTORIES, _FILE = "All trajectories", "A file of tasks"
_LISTED_PROBLEMS = 5


@dataclass(frozen=True)
class _Tasks:
    """Where a batch's tasks come from: a file, or the trajectories with these ids."""

    file: str = ""
    listed: tuple[BatchTask, ...] = ()
    trajectories: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.listed or self.trajectories)

    def __str__(self) -> str:
        origin = one_line(self.file, 80) or "all trajectories"
        return f"{counted(len(self), 'task')} of {origin}"


class _Batch(NamedTuple):
    """Every tab on the bank is shown the latest, so it says what it is of."""

    report: BatchReport
    tasks: _Tasks
    state: BankState
    author: str


def batch_view(bank: Bank, lens: Lens) -> None:
    controls(lens)
    options = lens.query.options.model_copy(update={"delegations": {}, "draft": []})
    if not has_units(bank, lens) or not ready(bank, options):
        return
    job = find_job(_JOB)
    with st.container(border=True):
        chosen = _choose_and_start(bank, options, busy=bool(job and job.running))
    job = watch_job(_JOB)
    if job and not job.running and job.result and job.result.report.results:
        batch: _Batch = job.result
        report = batch.report
        result_of(
            f"Run by {batch.author} for the {batch.tasks}",
            batch.state,
            renew="Run the batch again to renew it.",
            input_change=lambda: _input_change(bank, batch, chosen, options),
        )
        if len(report.results) < job.total:
            st.info(f"Stopped: these are the first {len(report.results):,} of {job.total:,} tasks.")
        show_report(report, lone=lens.is_lone)


def _runs(bank: Bank) -> frozenset[str]:
    return frozenset(i for i, run in bank.trajectories.summaries().runs.items() if run.task.strip())


def _input_change(bank: Bank, batch: _Batch, chosen: _Tasks, options: RetrievalOptions) -> str:
    ran = batch.tasks
    alike = chosen == ran or bool(chosen.trajectories and ran.trajectories)
    same_runs = not ran.trajectories or ran.trajectories == _runs(bank)
    changes = {
        "These are not the tasks chosen above.": not alike,
        "The trajectories have changed since.": not same_runs,
        "The options have changed since.": batch.report.options != options,
    }
    return " ".join(said for said, changed in changes.items() if changed)


def _choose_and_start(bank: Bank, options: RetrievalOptions, *, busy: bool) -> _Tasks:
    trajectories, name = _runs(bank), author()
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
        tasks = _uploaded_tasks()
    else:
        about.caption("Each leaves out the units and skills made from any trial of its own task.")
        tasks = _Tasks(trajectories=trajectories)

    def start() -> None:
        start_job(_JOB, "Retrieving", work)

    def work(job: Job) -> _Batch:
        now = tasks if tasks.file else _Tasks(trajectories=_runs(bank))
        job.result = batch = _Batch(BatchReport(options), now, bank.lookup.state(), name)
        run_batch(bank, tasks.listed or trajectory_tasks(bank), batch.report, job.progress)
        return batch

    button.button(
        f"Run {counted(len(tasks), 'task')}",
        key="lens-run",
        type="primary",
        disabled=busy or not tasks,
        on_click=start,
    )
    return tasks


def _uploaded_tasks() -> _Tasks:
    with st.container(horizontal=True, vertical_alignment="center"):
        file = st.file_uploader("File of tasks", label_visibility="collapsed")
        column = st.text_input("Column, if it has another name", width=240)
    if file is None:
        return _Tasks()
    try:
        read = read_tasks(file.name, file.getvalue(), column)
    except LegomemError as error:
        st.error(md(str(error).replace("`", "")))
        return _Tasks()
    rest = len(read.problems) - _LISTED_PROBLEMS
    show_notes([*map(str, read.problems[:_LISTED_PROBLEMS]), *[f"And {rest:,} more."] * (rest > 0)])
    st.caption(md(f"Read {counted(len(read.tasks), 'task')}. The first: {one_line(read.tasks[0])}"))
    return _Tasks(file.name, tuple(map(BatchTask, read.tasks)))
