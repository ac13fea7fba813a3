"""A task that passed without memory and failed with it: which unit is to blame?"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from legomem_core.records.errors import LegomemError
from legomem_core.records.runs.comparisons import Comparison
from legomem_core.records.runs.culprits import Blame
from legomem_core.records.runs.run import LONE, TEAM, Run
from legomem_core.records.strings import one_line
from legomem_core.study.attribution.blame import BUDGET, confirm_suspects, find_culprits, probe
from legomem_core.study.attribution.reruns import InStudy, bench_for, keep_blame, kept_blame
from legomem_core.study.attribution.retiring import states_now
from legomem_core.study.compare.provenance import ABSENT, UNCHANGED
from legomem_core.study.run_labels import verdict
from legomem_core.study.trials import Bench, Models, Trial
from legomem_core.ui.colours import chip, state_colour
from legomem_core.ui.compare.compare_state import address_of
from legomem_core.ui.compare.missing_model import needs_model, show_missing_model
from legomem_core.ui.jobs import Job, find_job, start_job, watch_job
from legomem_core.ui.links import page_link, unit_link
from legomem_core.ui.safe import esc, md
from legomem_core.ui.session import current_bank
from legomem_core.ui.undo import show_refusal
from legomem_core.ui.views.evidence_view import retire_button
from legomem_core.ui.views.timeline_view import timeline_html

Work = Callable[[Job, Bench, Trial], Blame]
_LACKS_A_UNIT = "It cannot be run again here, since this bank lacks a unit that it was given."


def show_regression(
    comparison: Comparison, study: InStudy | None = None, officebench: Path | None = None
) -> None:
    run, bank = comparison.with_memory, current_bank()
    if run is None or not comparison.is_regression:
        return
    name = f"blame {run.id}"
    blame = kept_blame(bank, run.id) or comparison.blame

    def start(work: Work) -> None:
        def on_bench(job: Job) -> None:
            stop = job.stop.is_set
            with bench_for(bank, comparison.setup, run, study, stop, officebench) as (bench, trial):
                keep_blame(bank, work(job, bench, trial))

        start_job(name, "Runs with less memory", on_bench)

    with st.container(border=True, gap="xsmall", key="compare-regression"):
        job, barred = find_job(name), _why_no_rerun(comparison, run, study)
        idle = not (job and job.running)
        if idle:
            _offer_search(run, start, barred)
        watch_job(name)
        show_refusal()
        if blame:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{md(blame)}**", width="content")
                if idle and blame.still_to_run and blame is not comparison.blame:
                    confirm = partial(start, partial(_confirm, run, blame))
                    st.button("Confirm it", on_click=confirm, disabled=bool(barred))
            _show_blame(blame, comparison)
        if idle:
            _reruns(run, blame or Blame(failed=run.id), start, barred)


def _why_no_rerun(comparison: Comparison, run: Run, study: InStudy | None) -> str:
    """Empty when the run's units and its model are at hand. A user's own agent brings a model."""
    if not study and any(given.unit not in current_bank().lookup.heads() for given in run.given):
        return _LACKS_A_UNIT
    if comparison.setup.agent not in (TEAM, LONE):
        return ""
    try:
        models = study[0].manifest().study.models_of(study[1]) if study else Models.from_settings()
    except LegomemError:
        return needs_model("Running it again")
    if (models.orchestrator.name, models.agents.name) != (run.model, run.agent_model):
        return f"Running it again needs the model that made it, {run.model}, and another is set up."
    return ""


def _confirm(run: Run, blame: Blame, job: Job, bench: Bench, trial: Trial) -> Blame:
    return confirm_suspects(bench, trial, run, blame)


def _offer_search(run: Run, start: Callable[[Work], None], barred: str) -> None:
    def search(job: Job, bench: Bench, trial: Trial) -> Blame:
        def watch(so_far: Blame) -> None:
            job.done, job.total = len(so_far.probes), budget

        return find_culprits(bench, trial, run, budget, watch)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "**A regression: the task failed only with this memory.**"
            " Running it again with units left out shows which are at fault."
        )
        st.caption("Runs, at most", width="content")
        budget = st.number_input("Budget", 1, 100, BUDGET, width=130, label_visibility="collapsed")
        begin = partial(start, search)
        st.button(
            "Which memory broke this run?", type="primary", on_click=begin, disabled=bool(barred)
        )
    if barred == _LACKS_A_UNIT:
        st.caption(barred)
    elif barred:
        show_missing_model(barred)


def _reruns(run: Run, blame: Blame, start: Callable[[Work], None], barred: str) -> None:
    def without(unit: str) -> Work:
        return lambda job, bench, trial: blame.with_probe(probe(bench, trial, [unit]))

    button = partial(st.button, disabled=bool(barred))
    for unit, text in _texts([run]).items():
        with st.container(horizontal=True, vertical_alignment="center"):
            rerun = partial(start, without(unit))
            button("Rerun without", f"without-{unit}", on_click=rerun, icon=":material/replay:")
            _unit(unit, text)


def _show_blame(blame: Blame, comparison: Comparison) -> None:
    texts = _texts([*comparison.runs, *(each.run for each in blame.probes)])
    states = states_now(current_bank(), blame, *comparison.runs)
    for unit, state in states.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            _unit(unit, f"{'Culprit' if blame.culprits else 'Suspect'}: {texts.get(unit, unit)}")
            if state != UNCHANGED:
                st.caption(f"{state.capitalize()}.")
            elif blame.culprits:
                retire_button(unit)
    if set(states.values()) - {ABSENT}:
        now = comparison.setup.model_copy(update={"snapshot": ""})
        page_link(
            "compare", "Rerun on the bank as it is now", ":material/replay:", **address_of(now)
        )
    for each in blame.probes:
        left_out = "; ".join(one_line(texts.get(unit, unit), 50) for unit in each.without)
        memory = f"without: {left_out}" if left_out else "with all its memory"
        label = verdict(each.run) + " (scripted)" * each.run.scripted
        head = f"{chip(label, state_colour(each.run.outcome))} {esc(memory)}"
        st.html(f"<details><summary>{head}</summary>{timeline_html(each.run.events)}</details>")


def _unit(unit: str, text: str) -> None:
    if unit in current_bank().lookup.heads():
        unit_link(unit, text)
    else:
        st.text(one_line(text))


def _texts(runs: list[Run]) -> dict[str, str]:
    """By unit: its task where the orchestrator had it, otherwise a subtask's description."""
    texts: dict[str, str] = {}
    for given in (given for run in runs for given in run.given):
        texts.setdefault(given.unit, given.text)
    return texts
