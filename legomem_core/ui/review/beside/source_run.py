"""One source run as a timeline, with the events that the unit points at."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import streamlit as st

from legomem_core.extract.tools.general_tools import action_of
from legomem_core.records.flag import Flag
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Unit
from legomem_core.ui.colours import WARNING, chip
from legomem_core.ui.links import trajectory_link
from legomem_core.ui.review.review_state import desk
from legomem_core.ui.session import current_bank
from legomem_core.ui.views.timeline_view import MOST_EVENTS, event_key, timeline_html

_SCRIPT = Path(__file__).with_name("source_links.js").read_text(encoding="utf-8")


def source_of_unit(unit: Unit, flags: Sequence[Flag], sources: Sequence[Trajectory]) -> None:
    if not sources:
        st.caption("Its source is not in this bank." if unit.sources else "A curator wrote it.")
        return
    by_id, sought = {source.id: source for source in sources}, desk().sought
    source = by_id.get(sought.trajectory, sources[0]) if sought else sources[0]
    if len(sources) > 1:
        ids = list(by_id)
        source = by_id[st.selectbox("Source", ids, ids.index(source.id), key=f"source-{unit.id}")]
    marks: dict[int, list[str]] = defaultdict(list)
    for flag in flags:
        if flag.origin and flag.origin.trajectory == source.id:
            marks[flag.origin.event] += flag.quotes
    _timeline(source, marks, sought.event if sought and sought.trajectory == source.id else None)


def one_of_many(unit: Unit) -> None:
    """Of the runs of a skill or a pitfall, only the one on show is loaded."""
    with st.container(horizontal=True, vertical_alignment="center"):
        number = st.number_input(
            "Run",
            1,
            len(unit.sources),
            key=f"run-{unit.id}",
            label_visibility="collapsed",
            width=130,
        )
        outlined = "the skill's steps" if unit.kind == "skill" else "the tool's calls"
        st.caption(f"Run {number:,} of {len(unit.sources):,}. Outlined: {outlined}.")
    found = current_bank().trajectories.get_many([unit.sources[number - 1]])
    if not found:
        st.caption("This run is not in this bank.")
        return
    run, tool = found[0], unit.pin.tool if unit.pin else None
    places = [o.event for step in unit.steps for o in step.origins if o.trajectory == run.id]
    places += [
        place
        for place, event in enumerate(run.events)
        if event.kind == "call" and tool in (event.tool, action_of(event.tool, event.arguments))
    ]
    _timeline(run, dict.fromkeys(places, ()), None)


def _timeline(run: Trajectory, marks: Mapping[int, Sequence[str]], sought: int | None) -> None:
    trajectory_link(run.id, f"Open the trajectory, from {run.source}")
    label = chip("scripted run: no model made it", WARNING) if run.scripted else ""
    first = sought - sought % MOST_EVENTS if sought and sought < len(run.events) else 0
    st.html(label + timeline_html(run.events, marks, run=run.id, first=first))
    seek = "" if sought is None else f"lmSeek({json.dumps(event_key(run.id, sought))});"
    st.html(f"<script>{_SCRIPT}{seek}</script>", unsafe_allow_javascript=True)
