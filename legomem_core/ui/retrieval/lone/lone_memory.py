"""The one text that a lone agent is given, and why each part of it is there."""

from collections.abc import Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.turns import Kinship
from legomem_core.records.recall import Recall, RetrievalOptions
from legomem_core.records.strings import counted
from legomem_core.records.trajectory import Trajectory
from legomem_core.retrieve.prompts.budget import estimate_tokens
from legomem_core.ui.colours import WARNING, chip
from legomem_core.ui.retrieval.hits import advice_html, hit_html
from legomem_core.ui.retrieval.legend import about_scores, how_it_was_searched
from legomem_core.ui.retrieval.notes import show_notes
from legomem_core.ui.retrieval.retrieval_state import Lens
from legomem_core.ui.retrieval.row_actions import row_actions
from legomem_core.ui.safe import esc

_KINSHIPS: dict[Kinship, str] = {"run": "from this very run", "task": "from this run's task"}


def recall_alone(bank: Bank, asked: str | Trajectory, options: RetrievalOptions) -> Recall:
    """A placement, which the team's view may have set, says nothing about a lone agent."""
    return bank.search.retrieve(asked, options=options.model_copy(update={"placement": "all"}))


def show_memory(
    bank: Bank,
    lens: Lens,
    recall: Recall,
    kin: Mapping[str, Kinship],
    reasons: DeltaGenerator,
    text: DeltaGenerator,
) -> None:
    """`kin` is what was made from the run that asks."""

    def marks(unit_id: str) -> list[str]:
        return [chip(_KINSHIPS[kin[unit_id]], WARNING)] if unit_id in kin else []

    memory, heads = recall.lone, bank.lookup.heads()
    with reasons, st.container(gap="xxsmall", key="lens-lone-reasons"):
        typed = "" if lens.query.run else how_it_was_searched(recall.task, recall.searched_as)
        st.html(
            '<div class="lm-label">What it is given, and why</div>'
            f'<div class="lens-search">{about_scores(recall)} {esc(typed)}</div>'
        )
        show_notes(recall.notes)
        for hit in memory.units:
            runs = len(heads[hit.unit].sources) if hit.unit in heads else 0
            support = [chip(f"made from {runs:,} runs")] * (runs > 1)
            with st.container(horizontal=True, wrap=False, gap="xxsmall"):
                st.html(hit_html(hit, support + marks(hit.unit)))
                row_actions(lens, f"lone-{hit.id}", hit)
        for advice in memory.advice:
            st.html(advice_html(advice, memory.units, marks(advice.id)))
        if not memory.text:
            st.caption("It is given nothing.")
    if memory.text:
        with text, st.container(gap="xxsmall", key="lens-lone-prompt"):
            tokens = counted(estimate_tokens(memory.text), "token")
            st.html(f'<div class="lm-label">Exact prompt text, about {tokens}</div>')
            st.code(memory.text, language=None, wrap_lines=True)
