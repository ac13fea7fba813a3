"""Long work in a thread, with progress and a stop button. It outlives a change of page."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from legomem_core.records.errors import LegomemError
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank


class _StoppedError(Exception):
    pass


@dataclass
class Job:
    """The work gets its job, to report through. It must not call Streamlit."""

    label: str
    done: int = 0
    total: int = 0
    result: Any = None
    error: str = ""
    ended_at: float = 0.0
    stop: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def running(self) -> bool:
        return not self.ended.is_set()

    def progress(self, done: int, total: int) -> None:
        """A `Progress`: ends the work here if Stop was pressed."""
        self.done, self.total = done, total
        if self.stop.is_set():
            raise _StoppedError


_jobs: dict[tuple[str, str], Job] = {}
_guard = threading.Lock()


def start_job(name: str, label: str, work: Callable[[Job], Any]) -> Job:
    """Start `work` for this bank, unless a job of that name is already running."""
    key = _key(name)
    with _guard:
        if key not in _jobs or not _jobs[key].running:
            _jobs[key] = Job(label)
            threading.Thread(target=_run, args=(_jobs[key], work), daemon=True).start()
        return _jobs[key]


def find_job(name: str) -> Job | None:
    """The latest job of that name in this bank, running or ended."""
    return _jobs.get(_key(name))


def forget_job(name: str) -> None:
    _jobs.pop(_key(name), None)


def forget_ended_jobs() -> None:
    """Their results may show text that has just been purged."""
    for (folder, name), job in list(_jobs.items()):
        if (folder, name) == _key(name) and not job.running:
            forget_job(name)


def watch_job(name: str) -> Job | None:
    """Show progress while the job runs, and rerun the page when it ends. Then show its error."""
    job = find_job(name)
    if job and job.running:
        _progress_bar(name, job)
    elif job and job.ended_at > st.session_state["drawing-since"]:
        st.rerun()  # it ended while the page was being drawn, from the bank as it was before
    elif job and job.error:
        st.error(md(job.error))
    return job


@st.fragment(run_every=0.5)
def _progress_bar(name: str, job: Job) -> None:
    if not job.running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = f": {job.done:,} of {job.total:,}" if job.total else "…"
        text = "Stopping…" if job.stop.is_set() else md(job.label + count)
        st.progress(min(job.done / job.total, 1.0) if job.total else 0.0, text)
        st.button("Stop", key=f"stop-{name}", on_click=job.stop.set, disabled=job.stop.is_set())


def _key(name: str) -> tuple[str, str]:
    return str(current_bank().folder), name


def _run(job: Job, work: Callable[[Job], Any]) -> None:
    try:
        job.result = work(job)
    except _StoppedError:
        pass
    except LegomemError as error:
        job.error = str(error)
    except Exception as error:
        logging.getLogger(__name__).exception("%s failed", job.label)
        job.error = f"{job.label} failed: {error}"
    finally:
        job.ended_at = time.monotonic()
        job.ended.set()
