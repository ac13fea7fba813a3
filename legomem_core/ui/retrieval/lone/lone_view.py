"""A lone agent's view: a typed task, or a logged run."""

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.saved_queries import query_id, saved_queries
from legomem_core.ui.guards.freshness import result_of
from legomem_core.ui.retrieval.legend import legend
from legomem_core.ui.retrieval.lone.lone_memory import recall_alone, show_memory
from legomem_core.ui.retrieval.lone.run_steps import pick_run, step_through
from legomem_core.ui.retrieval.many.saving import save_button
from legomem_core.ui.retrieval.notes import has_units
from legomem_core.ui.retrieval.options.controls import folded_controls, options_toggle
from legomem_core.ui.retrieval.retrieval_state import Lens, bound
from legomem_core.ui.retrieval.row_actions import edit_dialog
from legomem_core.ui.retrieval.task_view import notices, offer_examples, task_box, toolbar
from legomem_core.ui.retrieval.warming import ready
from legomem_core.ui.retrieval.why_not_panel import why_not_alone_panel, why_not_toggle

_TYPED, _LOGGED = "A typed task", "A logged run"


def lone_view(bank: Bank, lens: Lens) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        _source_switch(bank, lens)
        if lens.query.run:
            pick_run(lens)
        else:
            task_box(bank, lens, "Type a task for the agent and press Enter")
        options_toggle(lens)
    folded_controls(lens)
    notices(lens)
    if not has_units(bank, lens):
        return
    query = lens.query
    if not query.run and not query.task.strip():
        offer_examples(bank, lens)
    elif ready(bank, query.options):
        (step_through if query.run else _answer)(bank, lens)
        edit_dialog(lens)


def _source_switch(bank: Bank, lens: Lens) -> None:
    summaries = bank.trajectories.summaries()

    def keep(source: str) -> None:
        lens.change(run=next(iter(summaries), "") if source == _LOGGED else "", turn=1)

    st.segmented_control(
        "Ask with",
        [_TYPED, _LOGGED],
        required=True,
        label_visibility="collapsed",
        disabled=not summaries and not lens.query.run,
        **bound("source", _LOGGED if lens.query.run else _TYPED, keep),
    )


def _answer(bank: Bank, lens: Lens) -> None:
    query, state = lens.query, bank.lookup.state()
    recall = recall_alone(bank, query.task, query.options)
    saved = saved_queries(bank).get(query_id(query.task))
    with toolbar():
        result_of("For this task", state)
        legend(recall, recall.lone.units, lone=True)
        asking = why_not_toggle(lens)
        found = [hit.id for hit in recall.lone.units]
        save_button(bank, lens, saved.expected if saved else [], found)
    with st.container():
        if asking:
            why_not_alone_panel(bank, lens, recall)
    reasons, text = st.columns([2, 3], gap="medium")
    show_memory(bank, lens, recall, {}, reasons, text)
