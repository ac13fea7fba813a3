"""What was understood of the uploaded files, before anything is written."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from legomem_core.bank.bank import Bank
from legomem_core.bank.intake.import_findings import Found, ImportReport
from legomem_core.ingest.files.sources import Source
from legomem_core.records.strings import one_line
from legomem_core.ui.colours import role_chip
from legomem_core.ui.jobs import Job, find_job, forget_job, start_job, watch_job
from legomem_core.ui.safe import esc, md
from legomem_core.ui.session import remembered
from legomem_core.ui.trajectories.import_report import outcome_counts, problem_lists
from legomem_core.ui.trajectories.trajectories_state import trajectories

_ROLES_SHOWN = 8
_WORTH_WAITING = 0.7
"""Seconds. Most files are read sooner than a progress bar could be."""


@dataclass(frozen=True)
class Files:
    logs: list[Source]
    outcomes: Source | None = None
    success_if: str = ""
    key: str = ""
    """Changes when the files do."""
    reread: bool = False

    @classmethod
    def uploaded(
        cls, logs: Sequence[UploadedFile], outcomes: UploadedFile | None, success_if: str
    ) -> "Files":
        seen: Counter[str] = Counter()
        sources = []
        for file in logs:  # files of one name, from several folders, are kept apart
            seen[file.name] += 1
            folder = f"({seen[file.name]})/" if seen[file.name] > 1 else ""
            sources.append(Source.of(folder + file.name, file.getvalue()))
        table = Source.of(outcomes.name, outcomes.getvalue()) if outcomes else None
        ids = tuple(file.file_id for file in [*logs, outcomes] if file)
        return cls(
            sources, table, success_if, f"preview-{abs(hash((ids, success_if)))}" if logs else ""
        )

    def into(self, bank: Callable[[], Bank] | None, job: Job) -> ImportReport:
        def progress(done: int, total: int) -> None:
            job.progress(done // 2**20, total // 2**20)

        return Bank.import_uploads(
            bank, self.logs, self.outcomes, progress, success_if=self.success_if, reread=self.reread
        )


@dataclass
class _Shown:
    job: str = ""
    report: ImportReport | None = None


def preview(files: Files) -> bool:
    """Whether they can be imported. Stopping a long preview does not bar the import."""
    shown = remembered("import-preview", _Shown)
    if shown.job != files.key:
        if earlier := find_job(shown.job):
            earlier.stop.set()
            forget_job(shown.job)
        shown.job, shown.report = files.key, None
        if files.key:
            work = start_job(
                files.key, "Looking at the files, MB read", lambda j: files.into(None, j)
            )
            work.ended.wait(_WORTH_WAITING)
    if job := watch_job(files.key):
        if job.running or job.error or job.result is None:
            return not job.running and not job.error
        shown.report = job.result
        forget_job(files.key)
    if shown.report is None:
        return bool(files.key)
    _show(shown.report)
    return bool(shown.report.outcomes or shown.report.exports)


def _show(report: ImportReport) -> None:
    if report.outcomes:
        st.markdown(
            f"**Found {trajectories(report.outcomes.total())}:** {outcome_counts(report)} "
            "Nothing is written yet."
        )
        for remark in report.remarks():
            st.caption(md(remark))
        names = ("Format", "Runs", "Calls", "Roles", "First tasks")
        head = "".join(f"<th>{name}</th>" for name in names)
        rows = "".join(_row(name, found) for name, found in report.formats.items())
        st.html(f'<table class="lm-table"><tr>{head}</tr>{rows}</table>')
    for name, kind in report.exports.items():
        st.markdown(f"**{md(name)}:** {md(kind)} What the bank lacks of it will be added.")
    if not report.outcomes and not report.exports:
        st.error("No run could be read, so there is nothing to import.")
    problem_lists(report)


def _row(name: str, found: Found) -> str:
    roles = " ".join(role_chip(role) for role in list(found.roles)[:_ROLES_SHOWN])
    if len(found.roles) > _ROLES_SHOWN:
        roles += f" and {len(found.roles) - _ROLES_SHOWN:,} more"
    tasks = "<br>".join(esc(one_line(task, 70)) for task in found.tasks)
    unbroken = '<td style="white-space:nowrap">{}</td>'.format
    counts = map(unbroken, (esc(name), f"{found.runs:,}", f"{found.tool_calls:,}"))
    return f"<tr>{''.join(counts)}<td>{roles}</td>{unbroken(tasks)}</tr>"
