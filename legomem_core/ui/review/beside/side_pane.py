"""The choice of what stands beside a unit: its runs, near-duplicates, evidence or history."""

from collections.abc import Sequence

import streamlit as st

from legomem_core.bank.curation.inspection import Entry
from legomem_core.records.flag import Flag
from legomem_core.records.revision import Revision
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import ADVICE, Unit
from legomem_core.ui.review.beside.duplicates import duplicates
from legomem_core.ui.review.beside.run_list import run_list
from legomem_core.ui.review.beside.source_run import one_of_many, source_of_unit
from legomem_core.ui.review.edit.draft import drafts
from legomem_core.ui.review.review_state import desk
from legomem_core.ui.review.unit_history import history
from legomem_core.ui.views.evidence_view import evidence_of, show_evidence


def side_pane(
    head: Revision,
    unit: Unit,
    flags: Sequence[Flag],
    sources: Sequence[Trajectory],
    group: Sequence[Entry],
) -> None:
    given = len(evidence_of(unit).uses)
    runs, similar = f"Runs ({len(unit.sources):,})", f"Near-duplicates ({len(group):,})"
    evidence = f"Evidence ({given:,})" if given else "Evidence"
    offered = {
        runs: unit.kind != "run" and unit.sources,
        "Source": unit.kind == "run" or unit.sources,
        similar: group,
        evidence: given or unit.kind not in ADVICE,
        "History": True,
    }
    names = [name for name, applies in offered.items() if applies]
    comparing = desk().queue.filter.flag == "near-duplicate" or desk().comparing == unit.id
    comparing = comparing and bool(group) and unit.id not in drafts()
    shown = st.segmented_control(
        "Beside the unit",
        names,
        default=similar if comparing else names[0],
        required=True,
        key=f"beside-{unit.id}-{len(group)}-{len(unit.sources)}-{comparing}",
        label_visibility="collapsed",
    )
    if shown == runs:
        run_list(unit)
    elif shown == similar:
        duplicates(head, group)
    elif shown == evidence:
        show_evidence(unit)
    elif shown == "History":
        history(head)
    elif unit.kind == "run":
        source_of_unit(unit, flags, sources)
    else:
        one_of_many(unit)
