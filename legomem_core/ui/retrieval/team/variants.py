"""The three variants, each with what it does, its cost and its way to a run."""

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.records.recall import ANY_ROLE, Recall, Variant
from legomem_core.retrieve.prompts.budget import estimate_tokens
from legomem_core.ui.links import page_link
from legomem_core.ui.retrieval.retrieval_state import Lens
from legomem_core.ui.retrieval.team.results import Results
from legomem_core.ui.retrieval.team.search_steps import step_buttons, watch_drafting
from legomem_core.ui.widgets import VARIANT_NAMES

_HOW: dict[Variant, str] = {
    "vanilla": "hands on the subtasks of the orchestrator's units.",
    "dynamic": "searches anew whenever an agent is handed work.",
    "query-rewrite": "drafts a plan first, and searches with its steps.",
}


def show_variants(bank: Bank, lens: Lens, results: Results) -> None:
    if not results.varies:
        _compare_link(results.recalls["vanilla"])
        return
    with st.container(gap=None, key="lens-variants"):
        for variant, recall in results.recalls.items():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                texts = (text for role, text in recall.prompts.items() if role != ANY_ROLE)
                tokens = f"{sum(map(estimate_tokens, texts)):,} tokens in all"
                st.html(
                    f"<b>{VARIANT_NAMES[variant]}</b> {_HOW[variant]}"
                    f' <span class="lm-quiet">{tokens}</span>'
                )
                if recall.steps_by:
                    step_buttons(bank, lens, recall)
                _compare_link(recall)
            watch_drafting(lens, variant)


def _compare_link(recall: Recall) -> None:
    """A run is never given pending units, and writes its own delegations."""
    dropped = {"include_pending", "delegations"}
    dropped |= set() if recall.variant == "query-rewrite" else {"draft"}
    options = recall.options.model_dump_json(exclude_defaults=True, exclude=dropped)
    params = {"task": recall.task, "variant": recall.variant, "options": options}
    page_link("compare", "Send to Compare", **params)
