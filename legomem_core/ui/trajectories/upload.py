"""Importing uploaded logs, into a new bank unless the user chooses this one."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import streamlit as st

from legomem_core.bank.browsing import Filters
from legomem_core.bank.demo import SAMPLE_LOG
from legomem_core.bank.importing import ImportReport, store_arrivals
from legomem_core.bank.locations import named_bank, unused_bank_name
from legomem_core.ingest.problem import Problem
from legomem_core.ingest.read import read_log
from legomem_core.records.base import new_id
from legomem_core.records.errors import LegomemError
from legomem_core.records.trajectory import JudgedTrajectory
from legomem_core.store.store import Store
from legomem_core.ui.jobs import Job, forget_job, start_job, watch_job
from legomem_core.ui.safe import md
from legomem_core.ui.session import bank_name, banks, current_bank, remembered, switch_bank
from legomem_core.ui.trajectories.import_report import keep_report
from legomem_core.ui.trajectories.state import View, current_view

Logs = list[tuple[str, bytes]]

_SHAPE = '{"task": "…", "messages": [OpenAI chat messages], "success": true}'


@dataclass
class _Upload:
    """This tab's import. Its job has a name of its own, since another tab may be importing too."""

    job: str
    target: str = ""


def import_panel(view: View, bank_is_empty: bool) -> None:
    with st.container(border=True):
        files_column, bank_column = st.columns([3, 2], gap="medium")
        with files_column:
            files = st.file_uploader(
                "Logs of your agents' runs", accept_multiple_files=True, key=_upload().job
            )
            st.caption("tau-bench results, or JSON Lines with a run on each line:")
            st.code(_SHAPE, language=None, wrap_lines=True)
        with bank_column:
            wish = unused_bank_name(files[0].name if files else "my-logs")
            target, fault = _destination(wish, bank_is_empty)
            with st.container(horizontal=True, vertical_alignment="center"):
                if st.button("Import", type="primary", disabled=not files or bool(fault)):
                    _start([(file.name, file.getvalue()) for file in files], target)
                if st.button(
                    "Try a sample log", disabled=bool(fault), help="Eight model-written runs."
                ):
                    name = unused_bank_name("sample") if target == wish else target
                    _start([(SAMPLE_LOG.name, SAMPLE_LOG.read_bytes())], name)
                if not bank_is_empty and st.button("Cancel", type="tertiary"):
                    view.importing = False
                    st.rerun()


def watch_import() -> bool:
    """Show progress; at the end, enter the bank that was filled. True while an import runs."""
    upload = _upload()
    job = watch_job(upload.job)
    if job is None or job.running:
        return job is not None
    forget_job(upload.job)
    if not job.error:
        _finish(upload, job.result)
    return False


def _finish(upload: _Upload, report: ImportReport | None) -> None:
    upload.job = new_id("import")  # also the uploader's key, so that it lets go of the files
    if upload.target in banks() and (report is None or report.outcomes):
        current_view().importing = False
        switch_bank(upload.target)
        current_view().refilter(Filters())
    keep_report(report)
    st.rerun()


def _destination(wish: str, bank_is_empty: bool) -> tuple[str, str]:
    """The name of the bank to fill, and what is wrong with it."""
    choices = ["A new bank", f"This bank, {md(bank_name())}"]
    if st.radio("Import into", choices, index=int(bank_is_empty)) != choices[0]:
        return bank_name(), ""
    name = st.text_input("Name of the new bank", placeholder=wish).strip() or wish
    try:
        named_bank(name)
        if name.casefold() in map(str.casefold, banks()):
            raise LegomemError(f"There is a bank named {name}. To add to it, switch to it first.")
    except LegomemError as error:
        st.error(md(error))
        return name, str(error)
    return name, ""


def _start(logs: Logs, target: str) -> None:
    upload = _upload()
    upload.target = target
    place = current_bank().store if target == bank_name() else named_bank(target)
    start_job(upload.job, "Reading the logs", lambda job: _import(logs, place, job))
    st.rerun()


def _import(logs: Logs, place: Store | Path, job: Job) -> ImportReport:
    """A new bank is made only once there is a run to put in it."""
    read = _read(logs, job)
    problems: list[Problem] = []
    for item in read:
        if not isinstance(item, Problem):
            store = place if isinstance(place, Store) else Store(place)
            return store_arrivals(store, chain(problems, [item], read))
        problems.append(item)
    return ImportReport(problems=problems)


def _read(logs: Logs, job: Job) -> Iterator[JudgedTrajectory | Problem]:
    runs = 0
    for done, (name, content) in enumerate(logs):
        for item in read_log(name, content):
            runs += not isinstance(item, Problem)
            job.label = f"Importing, {runs:,} runs so far. Files done"
            job.progress(done, len(logs))
            yield item


def _upload() -> _Upload:
    return remembered("upload", lambda: _Upload(new_id("import")))
