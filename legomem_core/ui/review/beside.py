"""What stands beside the unit in focus: its source, near-duplicates, evidence and history."""

from collections import defaultdict
from collections.abc import Sequence

import streamlit as st

from legomem_core.bank.curation.inspection import Entry
from legomem_core.records.flag import KINDS, Flag
from legomem_core.records.revision import Revision
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Unit
from legomem_core.ui.colours import GREY, WARNING, chip, state_chip
from legomem_core.ui.links import trajectory_link, url
from legomem_core.ui.review.edit.draft import drafts
from legomem_core.ui.review.review_state import desk
from legomem_core.ui.review.unit_history import history
from legomem_core.ui.safe import esc
from legomem_core.ui.views.diff_view import marked_words
from legomem_core.ui.views.evidence_view import evidence_of, show_evidence
from legomem_core.ui.views.timeline_view import timeline_html

_COMPARED = 10
_GIST = ("Task", "Plan", "Steps")


def beside(
    head: Revision, flags: Sequence[Flag], sources: Sequence[Trajectory], group: Sequence[Entry]
) -> None:
    similar = f"Near-duplicates ({len(group):,})"
    given = len(evidence_of(head.unit).uses)
    runs = f"Evidence ({given:,})" if given else "Evidence"
    names = ["Source", *([similar] if group else []), runs, "History"]
    needs_source = head.unit_id in drafts() or any(flag.severity != "low" for flag in flags)
    shown = st.segmented_control(
        "Beside the unit",
        names,
        default=similar if group and not needs_source else "Source",
        required=True,
        key=f"beside-{head.unit_id}-{len(group)}-{needs_source}",
        label_visibility="collapsed",
    )
    if shown == similar:
        _duplicates(head.unit, group)
    elif shown == runs:
        show_evidence(head.unit)
    elif shown == "History":
        history(head)
    else:
        _source(head, flags, sources)


def _source(head: Revision, flags: Sequence[Flag], sources: Sequence[Trajectory]) -> None:
    if not sources:
        st.caption("This unit has no source: a curator wrote it.")
        return
    by_id = {source.id: source for source in sources}
    source = sources[0]
    if len(sources) > 1:
        source = by_id[st.selectbox("Source", list(by_id), key=f"source-{head.unit_id}")]
    marks: dict[int, list[str]] = defaultdict(list)
    for flag in flags:
        if flag.origin and flag.origin.trajectory == source.id:
            marks[flag.origin.event] += flag.quotes
    trajectory_link(source.id, f"Open the trajectory, from {source.source}")
    label = chip("scripted run: no model made it", WARNING) if source.scripted else ""
    st.html(label + timeline_html(source.events, marks))


def _duplicates(unit: Unit, group: Sequence[Entry]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Marked: what differs from the unit in focus.")
        # The ids in turn, so that repeated presses go round the whole group.
        ids = sorted(entry.head.unit_id for entry in group)
        following = next((other for other in ids if other > unit.id), ids[0])
        st.button("Next in group", "next", shortcut="N", on_click=desk().show, args=(following,))
    more = f"… and {len(group) - _COMPARED:,} more." if len(group) > _COMPARED else ""
    st.html("".join(_duplicate_html(unit, entry) for entry in group[:_COMPARED]) + more)


def _duplicate_html(unit: Unit, entry: Entry) -> str:
    other = entry.head.unit
    notable = sorted(entry.kinds - {"near-duplicate"})
    chips = [state_chip(other.status), *(chip(KINDS[kind], WARNING) for kind in notable)]
    link = f'<a href="{esc(url("review", unit=other.id))}" target="_blank">{esc(other.id)}</a>'
    rows = "".join(
        f'<div class="lm-text"><span class="lm-quiet">{label}</span> '
        f"{'the same' if mine == theirs else marked_words(mine, theirs)[1] or 'none'}</div>"
        for label, mine, theirs in zip(_GIST, _gist(unit), _gist(other), strict=True)
    )
    return f'<div class="lm-block" style="--c:{GREY}">{link} {" ".join(chips)}{rows}</div>'


def _gist(unit: Unit) -> list[str]:
    """What a choice between near-duplicates rests on. Their steps' particulars always differ."""
    calls = [step.tool or step.kind for subtask in unit.kept_subtasks for step in subtask.steps]
    return [unit.task, " → ".join(unit.plan), f"{', '.join(calls)} ({unit.resolution})"]
