"""The exact prompts of both runs, on demand."""

import streamlit as st

from legomem_core.records.runs.comparisons import Comparison
from legomem_core.records.runs.run import LONE, TEAM, Run


def show_prompts(comparison: Comparison) -> None:
    if comparison.setup.agent not in (TEAM, LONE):  # it asks its own model, unseen
        return
    if not st.toggle("Show the exact prompts", key="compare-prompts"):
        return
    runs = (comparison.without_memory, comparison.with_memory)
    for column, run in zip(st.columns(2), runs, strict=True):
        with column:
            if run and run.exchanges:
                _exchange(run)
            else:
                st.caption("The model gave no reply on this side.")


def _exchange(run: Run) -> None:
    place = st.selectbox(
        "Request to the model",
        range(len(run.exchanges)),
        format_func=lambda at: f"{at + 1} of {len(run.exchanges)}: {run.exchanges[at].role}",
        key=f"compare-exchange-{run.id}",
    )
    for message in run.prompts()[place]:
        st.caption(message.role)
        st.code(message.content, language=None, wrap_lines=True)
    reply = run.exchanges[place].reply
    st.caption(f"reply ({reply.prompt_tokens:,} tokens read, {reply.completion_tokens:,} written)")
    st.code(reply.text, language=None, wrap_lines=True)
