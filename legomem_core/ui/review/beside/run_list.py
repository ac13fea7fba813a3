"""The runs of a skill or a pitfall as links, a page at a time."""

from math import ceil

import streamlit as st

from legomem_core.extract.skills.step_sentences import StepWriter
from legomem_core.extract.skills.support import supports
from legomem_core.records.strings import counted, one_line
from legomem_core.records.unit import Unit
from legomem_core.ui.views.skill_view import run_anchors

_PAGE = 25


def run_list(unit: Unit) -> None:
    groups = _groups(unit)
    chosen = next(iter(groups))
    if len(groups) > 1:
        chosen = st.selectbox(
            "Which runs", list(groups), key=f"runs-{unit.id}", label_visibility="collapsed"
        )
    runs, start = groups[chosen], 0
    if len(runs) > _PAGE:
        start = _PAGE * (st.pagination(ceil(len(runs) / _PAGE), key=f"page-{unit.id}-{chosen}") - 1)
    st.html(run_anchors(runs[start : start + _PAGE]))


def _groups(unit: Unit) -> dict[str, list[str]]:
    groups = {f"All {counted(len(unit.sources), 'run')}": unit.sources}
    writer = StepWriter(unit.steps)
    for index, (step, support) in enumerate(zip(unit.steps, supports(unit), strict=True)):
        if support.runs and support.differing:
            line = one_line(writer.line(index), 70)
            groups[f"{len(support.runs):,} with {line}"] = support.runs
            if not step.branch:
                groups[f"{len(support.differing):,} without {line}"] = support.differing
    return groups
