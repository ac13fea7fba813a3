"""The team's view: what each role would be given for a task."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from legomem_core.bank.bank import Bank
from legomem_core.bank.demo import example_tasks
from legomem_core.bank.queries.saved_queries import VARIANTS, query_id, saved_queries
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.strings import one_line
from legomem_core.ui.colours import role_chip
from legomem_core.ui.guards.freshness import result_of
from legomem_core.ui.retrieval.legend import about_scores, how_it_was_searched, legend
from legomem_core.ui.retrieval.many.saving import save_button
from legomem_core.ui.retrieval.notes import has_units, show_notes
from legomem_core.ui.retrieval.options.controls import folded_controls, options_toggle
from legomem_core.ui.retrieval.options.related_methods import held_back
from legomem_core.ui.retrieval.retrieval_state import Lens, bound
from legomem_core.ui.retrieval.row_actions import edit_dialog
from legomem_core.ui.retrieval.team.agent_table import show_agents
from legomem_core.ui.retrieval.team.rank_changes import Moves
from legomem_core.ui.retrieval.team.results import Results
from legomem_core.ui.retrieval.team.role_memory import show_list
from legomem_core.ui.retrieval.team.variants import show_variants
from legomem_core.ui.retrieval.warming import ready
from legomem_core.ui.retrieval.why_not_panel import why_not_panel, why_not_toggle
from legomem_core.ui.safe import esc, md
from legomem_core.ui.session import remembered
from legomem_core.ui.undo import last_done, show_refusal, undo_button

_EXAMPLES = 5


def task_view(bank: Bank, lens: Lens) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        task_box(bank, lens, "Type a task for the team and press Enter")
        options_toggle(lens)
    folded_controls(lens)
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
        show_refusal()
        if last_done():
            with st.container(key="lens-undo", width="content"):
                undo_button()


def offer_examples(bank: Bank, lens: Lens) -> None:
    st.caption(
        "Type a task to see which memory would go into the prompt for it, or try one of these."
    )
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
    heads = bank.lookup.heads()
    census = heads.census
    units = census.ids_of(census.having(["run"])) or census.ids_of(census.having(["skill"]))
    spread = units[:: max(1, len(units) // _EXAMPLES)]  # neighbours in a log are much alike
    return list(dict.fromkeys(head.task for head in heads.many(spread)))[:_EXAMPLES]


def _answer(bank: Bank, lens: Lens) -> None:
    query, state = lens.query, bank.lookup.state()
    recalls = {v: bank.search.retrieve(query.task, v, options=query.options) for v in VARIANTS}
    moves = remembered("retrieval-moves", Moves)
    moves.see(query.task, recalls)
    saved = saved_queries(bank).get(query_id(query.task))
    results = Results(recalls, moves, saved.expected if saved else [])
    roles = [ORCHESTRATOR, *results.agents]
    hits = [hit for role in roles for v in recalls for hit in results.hits(v, role)]
    with toolbar():
        result_of("For this task", state)
        legend(recalls["vanilla"], hits, lone=False)
        asking = why_not_toggle(lens)
        save_button(bank, lens, results.expected, [hit.id for hit in hits])
    with st.container():
        show_notes(recalls["vanilla"].notes)
        if asking:
            why_not_panel(bank, lens, recalls, results.agents)
        held_back(bank, recalls["vanilla"])
    agents, orchestrator = st.columns([2, 1], gap="medium")
    with agents, st.container(gap="xsmall"):
        st.html(_agents_heading(results))
        show_variants(bank, lens, results)
        show_agents(bank, lens, results)
    with orchestrator, st.container(gap="xxsmall", key="lens-orchestrator"):
        _orchestrator(lens, results)
    edit_dialog(lens)


def toolbar() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="center", key="lens-toolbar")


def _agents_heading(results: Results) -> str:
    agents = results.agents
    differing = " ".join(role_chip(role) for role in agents if not results.agree(role))
    finding = f"the three variants differ for {differing}"
    if not differing:
        finding = "the three variants agree" if agents else "none is given a subtask"
    if agents and not results.varies:
        finding = "a baseline has no variants"
    return f'<span class="lens-variant">The agents, who use the tools:</span> {finding}'


def _orchestrator(lens: Lens, results: Results) -> None:
    recall = results.recalls["vanilla"]
    searched = how_it_was_searched(recall.task, recall.searched_as)
    st.html(
        '<span class="lens-variant">The orchestrator, who plans</span><div class="lens-search">'
        f"The same under every variant. {about_scores(recall)} {esc(searched)}</div>"
    )
    show_list(lens, results, ORCHESTRATOR)
    if not recall.prompt(ORCHESTRATOR):
        st.caption("It is given nothing.")
