"""What a role is given, as far as no table is needed: a list, advice, the exact prompt text."""

from collections.abc import Mapping

import streamlit as st

from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.recall import ANY_ROLE, Advice, Recall, Variant
from legomem_core.records.strings import counted, digest
from legomem_core.retrieve.prompts.budget import estimate_tokens
from legomem_core.ui.colours import WARNING, chip
from legomem_core.ui.retrieval.hits import advice_html, hit_html
from legomem_core.ui.retrieval.retrieval_state import Lens
from legomem_core.ui.retrieval.row_actions import row_actions
from legomem_core.ui.retrieval.team.results import Results
from legomem_core.ui.widgets import VARIANT_NAMES


def advice_of(recall: Recall, role: str) -> list[Advice]:
    return recall.advice.get(role, recall.advice.get(ANY_ROLE, []))


def show_list(lens: Lens, results: Results, role: str) -> None:
    """For a role whose memory no variant can change."""
    for hit in results.hits("vanilla", role):
        marks = results.marks("vanilla", role, hit) + results.expectation(hit)
        with st.container(horizontal=True, wrap=False, gap="xxsmall"):
            st.html(hit_html(hit, marks))
            row_actions(lens, f"{digest(role)}-{hit.id}", hit)
    show_advice(results.recalls, role)
    show_prompts(results.recalls, role)


def show_advice(recalls: Mapping[Variant, Recall], role: str) -> None:
    givers: dict[str, dict[Variant, Advice]] = {}
    for variant, recall in recalls.items():
        for advice in advice_of(recall, role):
            givers.setdefault(advice.id, {})[variant] = advice
    for given in givers.values():
        first = next(iter(given))
        hits = [*recalls[first].orchestrator, *recalls[first].agents.get(role, [])]
        only = [chip(f"only {_names(list(given))}", WARNING)] * (len(given) < len(recalls))
        whose = "" if role == ORCHESTRATOR else f"{VARIANT_NAMES[first]}'s "
        st.html(advice_html(given[first], hits, only, whose))


def show_prompts(recalls: Mapping[Variant, Recall], role: str) -> None:
    """A text that several variants share is shown once."""
    sharers: dict[str, list[Variant]] = {}
    for variant, recall in recalls.items():
        if text := recall.prompt(role):
            sharers.setdefault(text, []).append(variant)
    if not sharers:
        return
    with st.expander("Exact prompt text", type="compact", key=f"lens-prompts-{digest(role)}"):
        for text, variants in sharers.items():
            under = _names(variants) if len(variants) < len(recalls) else "Every variant"
            with st.container(gap=None, key=f"lens-prompt-{digest(role)}-{'-'.join(variants)}"):
                st.caption(f"{under}: about {counted(estimate_tokens(text), 'token')}")
                st.code(text, language=None, wrap_lines=True)


def _names(variants: list[Variant]) -> str:
    return " and ".join(VARIANT_NAMES[variant] for variant in variants)
