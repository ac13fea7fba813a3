"""The team's view: what each role would be given for a task."""

from itertools import islice

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.demo import example_tasks
from legomem_core.bank.queries.saved_queries import VARIANTS, query_id, saved_queries
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.strings import one_line
from legomem_core.records.unit import ADVICE
from legomem_core.ui.guards.freshness import result_of
from legomem_core.ui.retrieval.controls import controls, left_out_notice
from legomem_core.ui.retrieval.many.saving import save_button
from legomem_core.ui.retrieval.notes import has_units, show_notes
from legomem_core.ui.retrieval.rank_changes import Moves
from legomem_core.ui.retrieval.related_methods import held_back
from legomem_core.ui.retrieval.retrieval_state import Lens, bound
from legomem_core.ui.retrieval.row_actions import edit_dialog
from legomem_core.ui.retrieval.variant_columns import Results, difference_summary, show_results
from legomem_core.ui.retrieval.warming import ready
from legomem_core.ui.retrieval.why_not_panel import why_not_panel, why_not_toggle
from legomem_core.ui.safe import md
from legomem_core.ui.session import remembered
from legomem_core.ui.undo import last_done, show_refusal, undo_button


def task_view(bank: Bank, lens: Lens) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        task_box(bank, lens, "Type a task for the team and press Enter")
    controls(lens)
    notices(lens)
    if not has_units(bank, lens):
        return
    if not lens.query.task.strip():
        offer_examples(bank, lens)
    elif ready(bank, lens.query.options):
        _answer(bank, lens)


def task_box(bank: Bank, lens: Lens, placeholder: str) -> None:
    st.text_input(
        "Task",
        placeholder=placeholder,
        label_visibility="collapsed",
        icon=":material/search:",
        **bound("task", lens.query.task, lambda task: _ask(lens, task)),
    )
    if bank.is_demo and lens.query.task.strip():
        st.menu_button(
            "Examples",
            example_tasks(),
            format_func=md,
            key="lens-example",
            on_click=lambda: _ask(lens, st.session_state["lens-example"]),
        )


def notices(lens: Lens) -> None:
    """Undo floats, since the row that was changed can be far down the page."""
    with st.container():
        left_out_notice(lens)
        show_refusal()
        if last_done():
            with st.container(key="lens-undo", width="content"):
                undo_button()


def offer_examples(bank: Bank, lens: Lens) -> None:
    st.caption("Type a task, or start from one of these.")
    for place, task in enumerate(_examples(bank)):
        st.button(
            md(one_line(task, 160)), f"lens-example-{place}", on_click=_ask, args=(lens, task)
        )
    ready(bank, lens.query.options)


def _ask(lens: Lens, task: str) -> None:
    lens.ask(lens.query.with_task(task))


def _examples(bank: Bank) -> list[str]:
    if bank.is_demo:
        return example_tasks()
    tasks = (head.task for head in bank.lookup.heads().values() if head.kind not in ADVICE)
    return list(dict.fromkeys(islice(tasks, 50)))[:5]


def _answer(bank: Bank, lens: Lens) -> None:
    query = lens.query
    result_of("For this task", bank.lookup.state())
    recalls = {v: bank.retrieve(query.task, v, options=query.options) for v in VARIANTS}
    moves = remembered("retrieval-moves", Moves)
    moves.see(query.task, recalls)
    saved = saved_queries(bank).get(query_id(query.task))
    results = Results(bank, lens, recalls, moves, saved.expected if saved else [])
    with st.container():
        show_notes(recalls["vanilla"].notes)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(difference_summary(results))
        asking = why_not_toggle(lens)
        roles = [ORCHESTRATOR, *results.agents]
        found = [hit.id for role in roles for v in recalls for hit in results.hits(v, role)]
        save_button(bank, lens, results.expected, found)
    with st.container():
        if asking:
            why_not_panel(bank, lens, recalls, results.agents)
        held_back(bank, recalls["vanilla"])
    show_results(results)
    edit_dialog(lens)
