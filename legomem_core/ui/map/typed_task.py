"""A typed task on the map, and the list of what it retrieves."""

from dataclasses import dataclass

import streamlit as st

from legomem_core.atlas.atlas import Atlas
from legomem_core.bank.queries.lookup import BankState
from legomem_core.records.base import ORCHESTRATOR
from legomem_core.records.errors import EmbedderUnavailableError
from legomem_core.records.recall import LONE_AGENT, Given, Recall, Variant
from legomem_core.records.strings import one_line
from legomem_core.records.unit import ADVICE, kind_of
from legomem_core.ui.colours import role_chip
from legomem_core.ui.guards.freshness import result_of
from legomem_core.ui.links import page_link, unit_link
from legomem_core.ui.map.figure import Query
from legomem_core.ui.map.loading import keeper
from legomem_core.ui.map.map_state import MapView
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank
from legomem_core.ui.widgets import VARIANT_NAMES, hides_orchestrator


@dataclass(frozen=True)
class TypedTask:
    recall: Recall
    given: dict[str, list[Given]]
    query: Query | None
    state: BankState


def place_task(view: MapView, atlas: Atlas) -> TypedTask:
    """On the map of tasks, what the orchestrator or a lone agent gets; else what the agents get."""
    task, asked = view.task.strip(), view.variant if atlas.level == "subtask" else ""
    variant: Variant = next((name for name in VARIANT_NAMES if name == asked), "vanilla")
    state = current_bank().lookup.state()
    with st.spinner("Retrieving…"):
        recall = current_bank().search.retrieve(task, variant)
    if atlas.level == "task" and hides_orchestrator():
        memories = {LONE_AGENT: recall.memory()}
    else:
        roles = [ORCHESTRATOR] if atlas.level == "task" else list(recall.agents)
        memories = {role: recall.memory(role) for role in roles}
    given = {
        role: own
        for role, memory in memories.items()
        if (own := [each for each in memory.given if kind_of(each.unit) not in ADVICE])
    }
    found = atlas.rows_of(g.subtask or g.unit for own in given.values() for g in own)
    try:
        place = atlas.place_of(keeper(atlas.level).vector_of(task, atlas))
    except EmbedderUnavailableError:  # the recall's notes say so
        return TypedTask(recall, given, None, state)
    return TypedTask(recall, given, Query(place, found), state)


def retrieved(view: MapView, typed: TypedTask, atlas: Atlas) -> None:
    if atlas.level == "subtask":
        st.segmented_control(
            "Variant",
            format_func=VARIANT_NAMES.__getitem__,
            required=True,
            label_visibility="collapsed",
            **view.choice("variant", VARIANT_NAMES),
        )
    with st.container(height=370, border=False, gap="xxsmall"):
        st.caption(
            "The star is your task. Its lines end at what an agent would be given, which is "
            "listed here with its score: higher is a closer match."
        )
        result_of("For this task", typed.state)
        for note in typed.recall.notes:
            st.caption(md(note))
        if not typed.given:
            st.info("It retrieves nothing: no approved unit is close enough.")
        for role, own in typed.given.items():
            st.html(role_chip(role))
            for given in own:
                unit_link(given.unit, f"{given.score:.2f} · {one_line(given.text, 62)}")

    asked = {"task": view.task.strip()} | ({"view": "task"} if atlas.level == "subtask" else {})
    page_link("retrieval", "See why, in Retrieval", ":material/search:", **asked)
