"""The comparisons that this bank has kept."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from legomem_core.records.runs.comparisons import Comparison, Entry
from legomem_core.records.strings import one_line
from legomem_core.study.compare.provenance import changes_since
from legomem_core.study.compare.stored_comparisons import comparison_of, entries, is_kept
from legomem_core.study.run_labels import model_names, outcome_word
from legomem_core.ui.compare.compare_state import View, address_of
from legomem_core.ui.compare.details import show_details
from legomem_core.ui.compare.sides import agent_name, choices, show_sides
from legomem_core.ui.links import page_link, trajectory_link
from legomem_core.ui.session import current_bank
from legomem_core.ui.widgets import bind


def show_past(view: View, bar: DeltaGenerator) -> None:
    bank = current_bank()
    titles = {entry.sides[-1].run: _title(entry) for entry in entries(bank)}
    if view.past_run and not is_kept(bank, view.past_run):
        view.past_run = ""
    if not (titles or view.past_run):
        view.show()
        st.info("No comparison has been run in this bank yet. Choose Run live to start one.")
        return
    view.past_run = view.past_run or next(iter(titles))
    comparison = comparison_of(bank, view.past_run)
    view.show(run=view.past_run)
    shown = comparison.runs[-1].id
    titles.setdefault(shown, one_line(comparison.setup.task))
    bar.selectbox(
        "Past run",
        list(titles),
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        **bind("compare-past", shown, lambda run: setattr(view, "past_run", run)),
    )
    show_kept(comparison, "Past run")
    page_link("compare", "Run this task again", ":material/replay:", **address_of(comparison.setup))


def show_kept(comparison: Comparison, label: str) -> None:
    """A comparison that has ended, with the ways on from it."""
    run = comparison.runs[-1]
    models = model_names(comparison.setup.agent, run.model, run.agent_model)
    caption = f"Run by {models} on {run.started:%Y-%m-%d at %H:%M} UTC. "
    if comparison.memory_source:
        since = changes_since(current_bank(), run.given)
        caption += f"Memory: {comparison.memory_source}. {since} "
    elif comparison.with_memory and run.exchanges and not run.given:
        caption += "No unit was given, so both sides had the same prompts. "
    show_sides(comparison, label, caption + choices(comparison.setup))
    show_details(comparison)
    runs = (comparison.without_memory, comparison.with_memory)
    for column, side in zip(st.columns(2), runs, strict=True):
        if side:
            with column:
                trajectory_link(side.id, "Open as a trajectory")


def _title(entry: Entry) -> str:
    setup, started = entry.comparison.setup, entry.sides[0].started
    outcomes = " / ".join(outcome_word(side.outcome) for side in entry.sides)
    scripted = " (scripted)" * any(side.scripted for side in entry.sides)
    return (
        f"{started:%Y-%m-%d %H:%M:%S} · {outcomes}{scripted} · {agent_name(setup)} · "
        f"{one_line(setup.task, 70)}"
    )
