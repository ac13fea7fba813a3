"""Importing uploaded logs, into a new bank unless the user chooses this one."""

from dataclasses import dataclass, replace
from functools import cache, partial

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.demo import SAMPLE_LOG
from legomem_core.bank.intake.import_findings import ImportReport
from legomem_core.bank.locations import named_bank, unused_bank_name
from legomem_core.bank.queries.browsing import Filters
from legomem_core.ingest.files.sources import Source
from legomem_core.records.base import new_id
from legomem_core.records.errors import LegomemError
from legomem_core.ui.jobs import forget_job, start_job, watch_job
from legomem_core.ui.safe import md
from legomem_core.ui.session import bank_name, banks, current_bank, remembered, switch_bank
from legomem_core.ui.trajectories.import_preview import Files, preview
from legomem_core.ui.trajectories.import_report import keep_report
from legomem_core.ui.trajectories.success_rule import success_rule
from legomem_core.ui.trajectories.trajectories_state import View, current_view

_FORMATS = (
    "Sessions of Claude Code, Codex, Gemini CLI or Qwen Code; messages of the common SDKs; logs of "
    "evaluation harnesses; traces; exports of a bank. Zip a folder. The plainest log has a run on "
    "each line:"
)
_SHAPE = '{"task": "…", "messages": [OpenAI chat messages], "success": true}'


@dataclass
class _Upload:
    """This tab's import. Its job has a name of its own, since another tab may be importing too."""

    job: str
    target: str = ""
    files: Files | None = None


def import_panel(view: View, bank_is_empty: bool) -> None:
    key = _upload().job
    with st.container(border=True):
        files_column, bank_column = st.columns([3, 2], gap="medium")
        with files_column:
            logs = st.file_uploader(
                "Logs of your agents' runs", accept_multiple_files=True, key=key
            )
            if logs:
                outcomes = st.file_uploader(
                    "Outcomes, if the logs have none (optional)",
                    key=f"{key}-outcomes",
                    help="CSV or JSON with an id and an outcome for each run. The id is the run's "
                    "own, its task's, or the name of its file.",
                )
            else:
                outcomes = None
                st.caption(_FORMATS)
                st.code(_SHAPE, language=None, wrap_lines=True)
        with bank_column:
            wish = unused_bank_name(logs[0].name if logs else "my-logs")
            target, fault = _destination(wish, bank_is_empty)
            buttons = st.container(horizontal=True, vertical_alignment="center")
        rule = success_rule(outcomes)
        files = Files.uploaded(logs, None if rule is None else outcomes, rule or "")
        ready = preview(files) and rule is not None
        with buttons:
            if st.button("Import", type="primary", disabled=not ready or bool(fault)):
                _start(files, target)
                st.rerun()
            if st.button(
                "Try a sample log", disabled=bool(fault), help="The tutorial's model-written runs."
            ):
                sample = Files([Source.of(SAMPLE_LOG.name, SAMPLE_LOG.read_bytes())])
                _start(sample, unused_bank_name("sample") if target == wish else target)
                st.rerun()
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
    if upload.target in banks() and (report is None or report.outcomes or report.exports):
        current_view().importing = False
        switch_bank(upload.target)
        current_view().refilter(Filters())
    files, upload.files = replace(upload.files or Files([]), reread=True), None
    keep_report(report, partial(_start, files, upload.target))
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


def _start(files: Files, target: str) -> None:
    upload = _upload()
    upload.target, upload.files = target, files
    here = current_bank() if target == bank_name() else None
    bank = cache(lambda: here or Bank.open(named_bank(target)))  # made only for a run
    start_job(upload.job, "Importing, MB read", lambda job: files.into(bank, job))


def _upload() -> _Upload:
    return remembered("upload", lambda: _Upload(new_id("import")))
