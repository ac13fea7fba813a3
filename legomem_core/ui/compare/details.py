"""Under a comparison's two sides: what each run changed, was given, and copied."""

from pathlib import Path

import streamlit as st

from legomem_core.records.runs.comparisons import Comparison
from legomem_core.records.runs.run import LONE, TEAM, Run
from legomem_core.records.strings import one_line
from legomem_core.records.unit import kind_of
from legomem_core.study.attribution.reruns import InStudy
from legomem_core.study.compare.provenance import ABSENT, UNCHANGED, state_now
from legomem_core.ui.colours import chip
from legomem_core.ui.compare.exact_prompts import show_prompts
from legomem_core.ui.compare.regression import show_regression
from legomem_core.ui.links import unit_link
from legomem_core.ui.review.from_run import from_run
from legomem_core.ui.safe import esc
from legomem_core.ui.session import current_bank
from legomem_core.ui.views.timeline_view import folded


def show_details(
    comparison: Comparison, study: InStudy | None = None, clone: Path | None = None
) -> None:
    """For a comparison that has ended. A study's run is made again with its `clone`."""
    show_regression(comparison, study, clone)
    runs = (comparison.without_memory, comparison.with_memory)
    for column, run in zip(st.columns(2), runs, strict=True):
        if run:
            with column:
                if comparison.setup.agent in (TEAM, LONE):  # any other has its own world
                    _changes(run)
                _units(run)
                from_run(run)
    show_prompts(comparison)


def _changes(run: Run) -> None:
    rows = []
    for change in run.changes:
        head = f'{chip(change.kind)} <span class="lm-code">{esc(change.path)}</span>'
        if len(change.detail) > 400:
            rows.append(folded(head, change.detail, code=True))
        else:
            rows.append(f'<div>{head}<div class="lm-text lm-code">{esc(change.detail)}</div></div>')
    body = "".join(rows) or "<div>Nothing changed.</div>"
    st.html(f'<div class="lm-label">Changed in the workspace</div>{body}')


def _units(run: Run) -> None:
    with st.container(gap=None):
        nothing = "" if run.given else "<div>None.</div>"
        st.html(f'<div class="lm-label">Memory given</div>{nothing}')
        for given in run.given:
            state = state_now(current_bank(), given)
            skill = " (skill)" * (kind_of(given.unit) == "skill")
            label = f"{given.role}{skill}: {given.text}"
            label = label if state == UNCHANGED else f"({state}) {label}"
            if state == ABSENT:
                st.text(one_line(label))
            else:
                unit_link(given.unit, one_line(label, 80))
