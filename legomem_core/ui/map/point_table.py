"""Points as a table, with actions for its ticked rows."""

from collections.abc import Sequence
from math import ceil

import streamlit as st

from legomem_core.atlas.points import Level, Point
from legomem_core.records.strings import one_line
from legomem_core.records.unit import Status
from legomem_core.ui.guards.presses import about
from legomem_core.ui.guards.ticks import ticks
from legomem_core.ui.links import url
from legomem_core.ui.session import curation
from legomem_core.ui.undo import attempt, undo_button

_ACTIONS: dict[Level, dict[Status, tuple[str, str]]] = {
    "task": {
        "approved": ("Approve", "Approved"),
        "rejected": ("Reject", "Rejected"),
        "deleted": ("Delete", "Deleted"),
        "pending": ("To pending", "Returned {} to pending"),
    },
    "subtask": {"rejected": ("Reject", "Rejected subtasks of")},
}
ABOUT_SIMILARITY = (
    "How alike two texts are, with names, dates and numbers set aside: the cosine of their "
    "embeddings. 1 is the same text."
)
_LETTER, _LINE, _MOST_LINES = 6.6, 18, 6
"""Pixels, pixels and lines."""
_WRAPS_FROM = 65
"""Streamlit wraps a cell's text only in a row of this height or more."""


def point_table(
    name: str,
    level: Level,
    points: Sequence[Point],
    *,
    ticked: range,
    height: int,
    cosines: Sequence[float] | None = None,
) -> list[Point]:
    """Gives the ticked points. `ticked` are the rows that start so."""
    review = url("review", unit="UNIT")
    texts = [one_line(point.text, 600) for point in points]
    columns: dict[str, Sequence[object]] = {
        "Open": [review.replace("UNIT", point.unit_id, 1) for point in points],
        level.title(): texts,
        "Status": [point.status for point in points],
    }
    if cosines is not None:
        columns["Similarity"] = cosines
    if level == "subtask":
        columns["Role"] = [point.roles[0] for point in points]
    width = 335 - 68 * (len(columns) - 3)
    lines = ceil(max(map(len, texts)) * _LETTER / (width - 16))
    row_height = 33 if lines <= 1 else max(_WRAPS_FROM, _LINE * min(lines, _MOST_LINES) + 10)
    rows = ticks(f"map-{level}-{name}").table(
        columns,
        [point.id for point in points],
        {points[row].id for row in ticked},
        height=min(height, row_height * len(points) + 36),
        row_height=row_height,
        hide_index=True,
        column_config={
            "Open": st.column_config.LinkColumn("", display_text="Open", width=48),
            level.title(): st.column_config.TextColumn(width=width),
            "Role": st.column_config.TextColumn(width=62),
            "Status": st.column_config.TextColumn(width=72),
            "Similarity": st.column_config.NumberColumn(
                format="%.2f", width=70, help=ABOUT_SIMILARITY
            ),
        },
    )
    return [points[row] for row in rows]


def actions(level: Level, points: Sequence[Point]) -> None:
    """Each button counts what it would change."""
    with st.container(horizontal=True, gap="xsmall"):
        for status, (verb, done) in _ACTIONS[level].items():
            changed = [point for point in points if point.status != status]
            st.button(
                f"{verb} {len(changed):,}" if changed and len(points) > 1 else verb,
                key=about(f"map-{status}", [(p.id, p.revision.id) for p in changed]),
                disabled=not changed,
                on_click=_decide,
                args=(changed, status, done),
            )
        undo_button()


def _decide(points: Sequence[Point], status: Status, done: str) -> None:
    seen = {point.unit_id: point.revision.id for point in points}
    ids = [point.id for point in points]
    attempt(done, lambda: curation().decide(ids, status, reason="From the map", seen=seen))
