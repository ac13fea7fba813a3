"""A comparison that runs in the background while the page watches."""

from functools import lru_cache

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from legomem_core.bank.bank import Bank
from legomem_core.office.catalog import load_task, typed_task
from legomem_core.office.environment import Office
from legomem_core.records.base import now
from legomem_core.records.errors import ModelError
from legomem_core.records.read_only import ReadOnlyError
from legomem_core.records.runs.comparisons import Comparison, Setup
from legomem_core.records.runs.suite import OFFICE
from legomem_core.study.compare import stored_comparisons
from legomem_core.study.compare.comparison import setup_for
from legomem_core.study.compare.duration import estimate
from legomem_core.study.compare.runner import compare
from legomem_core.study.memory_fit import misfit
from legomem_core.study.run_labels import duration, model_names
from legomem_core.study.trials import Models
from legomem_core.ui.compare.compare_state import JOB, View, address_of
from legomem_core.ui.compare.form import choose_setup, type_task
from legomem_core.ui.compare.missing_model import needs_model
from legomem_core.ui.compare.past import show_kept
from legomem_core.ui.compare.sides import choices, show_sides
from legomem_core.ui.jobs import Job, find_job, start_job
from legomem_core.ui.links import page_link
from legomem_core.ui.safe import esc, md
from legomem_core.ui.session import current_bank


def show_live(view: View, bar: DeltaGenerator) -> None:
    view.show(**address_of(view.setup))
    job = find_job(JOB)
    if job and job.running:
        with bar:
            st.fragment(_progress, run_every=1)(job)
            st.button("Stop", key="compare-stop", on_click=job.stop.set)
        st.fragment(_screen, run_every=1)(job)
        return
    try:
        models = Models.from_settings(view.setup.agent)
    except (ModelError, ReadOnlyError):
        models = None
    with bar:
        choose_setup(view)
        asked = st.button("Run both", type="primary", disabled=models is None)
    if not view.setup.task_id:
        type_task(view)
    if asked and models and view.setup.task.strip():
        _start(view, models)
    elif asked:
        st.warning("Type a task first.")
    if job and job.error:
        st.error(md(job.error))
    if job and not job.error and job.result.setup == view.setup and _kept(job.result):
        show_kept(job.result, "Just run")
    else:
        _before_running(view.setup, models)


def _kept(comparison: Comparison) -> bool:
    """False once a purge has taken it."""
    return all(stored_comparisons.is_kept(current_bank(), run.id) for run in comparison.runs)


def _before_running(setup: Setup, models: Models | None) -> None:
    bank = current_bank()
    if setup.task_id:
        st.html(f'<div class="cmp-task">{esc(setup.task)}</div>')
    else:
        st.caption("A typed task has no checker, so neither side will get a verdict.")
    if models:
        names = model_names(setup.agent, models.orchestrator.name, models.agents.name)
        st.info(md(f"{estimate(bank, models, setup.agent)} Model: {names}. {choices(setup)}"))
    else:
        st.info(f"{needs_model('A live run')} The replays need none.")
        page_link("settings", "Set up the local model or a server", ":material/settings:")
    if warning := misfit(bank, setup):
        st.warning(md(warning))
    if setup.suite == OFFICE and st.toggle(
        "Show the workspace that both sides start from", key="compare-workspace"
    ):
        st.code(_workspace(setup.task_id), language=None, wrap_lines=True, height=360)


@lru_cache(maxsize=8)
def _workspace(task_id: str) -> str:
    with Office(load_task(task_id) if task_id else typed_task("")) as office:
        files = [f"{path}\n{text}" for path, text in office.describe().items()]
        return "\n\n".join([office.context, *files])


def _start(view: View, models: Models) -> None:
    bank, chosen = current_bank(), view.setup
    setup = view.setup = setup_for(
        chosen.task_id or chosen.task, **{n: v for n, v in chosen if n not in ("task", "task_id")}
    )
    expected = round(estimate(bank, models, setup.agent).seconds)
    job = start_job(JOB, "The comparison", lambda job: _work(job, bank, setup, models))
    job.total = max(expected, 1)
    st.rerun()


def _work(job: Job, bank: Bank, setup: Setup, models: Models) -> Comparison:
    def watch(comparison: Comparison) -> None:
        job.result = comparison

    watch(Comparison(id="", setup=setup))
    comparison = compare(bank, setup, models, watch=watch, stop=job.stop.is_set)
    stored_comparisons.save(bank, comparison)
    return comparison


def _progress(job: Job) -> None:
    runs = job.result.runs if job.result else []
    seconds = (now() - runs[0].started).total_seconds() if runs else 0.0
    text = f"{duration(seconds)} of about {duration(job.total)}" if runs else "Searching the bank…"
    if job.stop.is_set():
        text = "Stopping once the model has finished its reply…"
    st.progress(min(seconds / max(job.total, 1), 0.98), text)


def _screen(job: Job) -> None:
    if not job.running:
        st.rerun()
    if job.result:
        caption = "One side runs after the other. You can leave this page meanwhile."
        show_sides(job.result, "Live", caption)
