"""A logged run's next step, proposed without and with memory."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from legomem_core.bank.queries.browsing import Filters
from legomem_core.bank.queries.turns import Turn, turn_at, turn_starts
from legomem_core.models.chat_models import require_chat_model
from legomem_core.records.errors import ModelError
from legomem_core.records.protocols import ChatModel
from legomem_core.records.read_only import ReadOnlyError
from legomem_core.records.strings import counted, one_line
from legomem_core.study.arms import DEFAULT
from legomem_core.study.next_step.step_comparison import (
    AGREEMENTS,
    ARMS,
    StepComparison,
    compare_step,
    first_change,
)
from legomem_core.ui.colours import GOOD, GREY, WARNING, chip
from legomem_core.ui.compare.compare_state import View
from legomem_core.ui.compare.missing_model import needs_model, show_missing_model
from legomem_core.ui.compare.step_agreement import show_agreement
from legomem_core.ui.guards.freshness import result_of
from legomem_core.ui.jobs import find_job, start_job, watch_job
from legomem_core.ui.links import page_link, trajectory_link
from legomem_core.ui.safe import esc, md
from legomem_core.ui.session import current_bank
from legomem_core.ui.trajectories.trajectories_state import current_listing
from legomem_core.ui.views.timeline_view import event_html, timeline_html
from legomem_core.ui.widgets import bind

_JOB = "next step"
_OFFERED = _LATEST_EVENTS = 200
_COLOURS = {"same call": GOOD, "both speak": GOOD, "unusable": WARNING, "error": WARNING}


def show_own_logs(view: View, bar: DeltaGenerator) -> None:
    bank, model = current_bank(), _model()
    if not bank.trajectories.summaries():
        view.show()
        st.info("This bank has no logged run yet.")
        page_link("trajectories", "Import a log", ":material/upload:", upload="1")
        return
    with bar:
        _pick_run(view)
    run = bank.trajectories.get(view.logged)
    starts = turn_starts(run)
    turn = view.turn = min(view.turn or first_change(bank, run) or 1, len(starts))
    view.show(logged=run.id, turn=str(turn))
    job = find_job(_JOB)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Turn",
            range(1, len(starts) + 1),
            format_func=lambda number: f"Turn {number:,} of {len(starts):,}",
            label_visibility="collapsed",
            width=160,
            **bind(f"compare-turn-{run.id}", turn, lambda number: setattr(view, "turn", number)),
        )
        st.button(
            "Propose the next step",
            type="primary",
            disabled=model is None or bool(job and job.running),
            on_click=_start,
            args=(run.id, model, turn),
        )
        trajectory_link(run.id, "The whole run")
        st.caption(
            "A model proposes it without memory and with it. No tool is run, and no memory"
            " from this run's task is given."
        )
    if model is None:
        show_missing_model(needs_model("Proposing a step"))
    result, state = job.result if (job := watch_job(_JOB)) and job.result else (None, None)
    here = result and (result.question.run, result.question.turn) == (run.id, turn)
    if here and state:
        result_of("Proposed for this turn", state, renew="Propose again to renew it.")
    _show_turn(turn_at(run, starts[turn - 1]), result if here else None)
    show_agreement(model)


def _model() -> ChatModel | None:
    try:
        return require_chat_model("agents")
    except (ModelError, ReadOnlyError):
        return None


def _start(run: str, model: ChatModel, turn: int) -> None:
    bank = current_bank()
    state = bank.lookup.state()
    start_job(
        _JOB,
        "Proposing",
        lambda job: (compare_step(bank, run, model, turn, progress=job.progress), state),
    )


def _pick_run(view: View) -> None:
    def pick(run: str) -> None:
        view.logged, view.turn = run, 0

    def find() -> None:
        found = current_listing().matching(Filters(text=st.session_state["compare-find"]))
        if found and view.logged not in found:
            pick(found[0])

    words = st.text_input(
        "Find a run",
        placeholder="Find a run by its words",
        label_visibility="collapsed",
        width=200,
        key="compare-find",
        on_change=find,
    )
    listing = current_listing()
    runs, found = listing.summaries, listing.matching(Filters(text=words))
    if not found:
        st.caption("No run holds all these words.", width="content")
    if view.logged not in runs:
        pick(next((i for i in found if runs[i].outcome == "success"), next(iter(runs))))
    st.selectbox(
        "Run",
        list(dict.fromkeys([view.logged, *found[:_OFFERED]])),
        format_func=lambda i: f"({runs[i].outcome}) {one_line(runs[i].task, 80)} · {i}",
        label_visibility="collapsed",
        **bind("compare-logged", view.logged, pick),
    )


def _show_turn(turn: Turn, result: StepComparison | None) -> None:
    events = turn.so_far.events
    earlier = len(events) - _LATEST_EVENTS
    cut = f'<p class="lm-quiet">… {counted(earlier, "earlier event")}</p>' * (earlier > 0)
    before, after = st.columns(2, gap="medium")
    before.html(
        '<div class="lm-label">The run so far</div><div class="cmp-so-far cmp-following" '
        f'tabindex="0"><div>{cut}{timeline_html(events[-_LATEST_EVENTS:])}</div></div>'
    )
    with after:
        st.html(f'<div class="lm-label">What the log did</div>{timeline_html(turn.next_events)}')
        if result:
            _show_proposals(result)


def _show_proposals(result: StepComparison) -> None:
    question = result.question
    for arm, proposal in result.proposals.items():
        verdict = chip(AGREEMENTS[proposal.agreement], _COLOURS.get(proposal.agreement, GREY))
        step = event_html(proposal.step) if proposal.step else f"<p>{esc(proposal.problem)}</p>"
        title = f'<div class="lm-label">{ARMS[arm]}</div>'
        st.html(f'<div class="cmp-proposal">{title}{verdict}{step}</div>')
    units = len({given.unit for given in question.given})
    given = (
        f"Memory: {counted(units, 'unit')}." if units else "No memory fits: one prompt for both."
    )
    by = f"Proposed by {result.model}{' (scripted)' * result.scripted}."
    st.caption(md(" ".join([by, given, *question.notes])))
    with st.expander("The exact prompt with memory"):
        for message in question.prompts[DEFAULT]:
            st.caption(message.role)
            st.code(message.content, language=None, wrap_lines=True)
