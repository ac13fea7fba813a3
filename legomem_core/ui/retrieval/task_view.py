"""Try a task: what each role would be given."""

from itertools import islice
from typing import Any

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.demo import example_tasks
from legomem_core.bank.queries.saved_queries import VARIANTS, query_id, saved_queries
from legomem_core.records.strings import one_line
from legomem_core.ui.retrieval.controls import controls, left_out_notice
from legomem_core.ui.retrieval.many.saving import open_saving
from legomem_core.ui.retrieval.notes import has_units, show_notes
from legomem_core.ui.retrieval.rank_changes import Moves
from legomem_core.ui.retrieval.related_methods import held_back
from legomem_core.ui.retrieval.retrieval_state import Lens, bound
from legomem_core.ui.retrieval.row_actions import edit_dialog
from legomem_core.ui.retrieval.variant_columns import Results, difference_summary, show_results
from legomem_core.ui.retrieval.warming import ready
from legomem_core.ui.retrieval.why_not_panel import why_not_panel
from legomem_core.ui.safe import md
from legomem_core.ui.session import remembered
from legomem_core.ui.undo import last_done, show_refusal, undo_button


def task_view(bank: Bank, lens: Lens) -> None:
    def ask(task: str) -> None:
        lens.ask(lens.query.with_task(task))

    query = lens.query
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Task",
            placeholder="Type a task for the team and press Enter",
            label_visibility="collapsed",
            icon=":material/search:",
            **bound("task", query.task, ask),
        )
        if bank.is_demo and query.task.strip():
            st.menu_button(
                "Examples",
                example_tasks(),
                format_func=md,
                key="lens-example",
                on_click=lambda: ask(st.session_state["lens-example"]),
            )
    controls(lens)
    with st.container():
        left_out_notice(lens)
        _undo()
    if not has_units(bank, lens):
        return
    if not query.task.strip():
        st.caption("Type a task, or start from one of these.")
        for place, task in enumerate(_examples(bank)):
            label = md(one_line(task, 160))
            st.button(label, f"lens-example-{place}", on_click=ask, args=(task,))
        ready(bank, query.options)
    elif ready(bank, query.options):
        _answer(bank, lens)


def _undo() -> None:
    """It floats, since the row that was changed can be far down the page."""
    show_refusal()
    if last_done():
        with st.container(key="lens-undo", width="content"):
            undo_button()


def _examples(bank: Bank) -> list[str]:
    if bank.is_demo:
        return example_tasks()
    return [head.task for head in islice(bank.lookup.heads().values(), 5)]


def _answer(bank: Bank, lens: Lens) -> None:
    query = lens.query
    recalls = {v: bank.retrieve(query.task, v, options=query.options) for v in VARIANTS}
    moves = remembered("retrieval-moves", Moves)
    moves.see(query.task, recalls)
    saved = saved_queries(bank).get(query_id(query.task))
    results = Results(bank, lens, recalls, moves, saved.expected if saved else [])
    with st.container():
        show_notes(recalls["vanilla"].notes)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(difference_summary(results))
        asking = st.toggle("Why not this one?", **_asking(lens))
        if st.button("Change saved query" if saved else "Save query", icon=":material/bookmark:"):
            open_saving(results)
    with st.container():
        if asking:
            why_not_panel(bank, lens, recalls, results.agents)
        held_back(bank, recalls["vanilla"])
    show_results(results)
    edit_dialog(lens)


def _asking(lens: Lens) -> dict[str, Any]:
    def keep(asking: bool) -> None:
        lens.asks_why = asking
        lens.change(why="")

    lens.asks_why |= bool(lens.query.why)
    return bound("asking", lens.asks_why, keep)
