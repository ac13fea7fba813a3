"""The choice of what stands beside a unit: its runs, near-duplicates, evidence or history."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from legomem_core.bank.review.entries import Selection
from legomem_core.records.flag import Flag
from legomem_core.records.revision import Revision
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import ADVICE, Unit
from legomem_core.ui.review.beside.duplicates import duplicates
from legomem_core.ui.review.beside.run_list import run_list
from legomem_core.ui.review.beside.source_run import one_of_many, source_of_unit
from legomem_core.ui.review.edit.draft import drafts
from legomem_core.ui.review.review_state import SIMILAR, desk
from legomem_core.ui.review.unit_history import history
from legomem_core.ui.views.evidence_view import evidence_of, show_evidence
from legomem_core.ui.widgets import bind


def side_pane(
    head: Revision,
    unit: Unit,
    flags: Sequence[Flag],
    sources: Sequence[Trajectory],
    group: Selection,
) -> None:
    here, given = desk(), len(evidence_of(unit).uses)
    offered = {
        "runs": (f"Runs ({len(unit.sources):,})", unit.kind != "run" and unit.sources),
        "source": ("Source run", unit.kind == "run" or unit.sources),
        SIMILAR: (f"Near-duplicates ({len(group):,})", group),
        "evidence": ("Evidence" + f" ({given:,})" * bool(given), given or unit.kind not in ADVICE),
        "history": ("History", True),
    }
    names = [name for name, (_, applies) in offered.items() if applies]
    comparing = here.queue.filter.flag == "near-duplicate" and group and unit.id not in drafts()
    shown = here.beside if here.beside in names else SIMILAR if comparing else names[0]
    st.segmented_control(
        "Beside the unit",
        names,
        format_func=lambda name: offered[name][0],
        required=True,
        label_visibility="collapsed",
        **bind(f"beside-{unit.id}-{len(group)}", shown, partial(setattr, here, "beside")),
    )
    if shown == "runs":
        run_list(unit)
    elif shown == SIMILAR:
        duplicates(head, group)
    elif shown == "evidence":
        show_evidence(unit)
    elif shown == "history":
        history(head)
    elif unit.kind == "run":
        source_of_unit(unit, flags, sources)
    else:
        one_of_many(unit)
