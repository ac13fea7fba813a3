"""A unit's near-duplicates, and keeping or merging it in their place."""

from collections.abc import Callable

import streamlit as st

from legomem_core.bank.review.entries import Entry, Selection, as_seen
from legomem_core.records.flag import KINDS
from legomem_core.records.revision import Revision
from legomem_core.records.strings import counted
from legomem_core.records.unit import Unit
from legomem_core.ui.colours import GREY, WARNING, chip, state_chip
from legomem_core.ui.links import url
from legomem_core.ui.review.decision_keys import decision_button
from legomem_core.ui.review.edit.draft import drafts
from legomem_core.ui.review.review_state import SIMILAR, desk
from legomem_core.ui.safe import esc
from legomem_core.ui.session import curation
from legomem_core.ui.undo import attempt
from legomem_core.ui.views.diff_view import marked_words
from legomem_core.ui.views.unit_view import ENDINGS

_COMPARED = 10
_GIST = ("Task", "Plan", "Steps")


def duplicates(head: Revision, group: Selection) -> None:
    here, unit = desk(), head.unit
    # The ids in turn, so that repeated presses go round the whole group.
    ids = sorted(group.ids)
    following = next((other for other in ids if other > unit.id), ids[0])

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if unit.id not in drafts():
            _keep_buttons(head, group)
        st.button(
            "Next in group", "next", shortcut="N", on_click=here.show, args=(following, SIMILAR)
        )
    st.caption("Marked: what differs from the unit in focus.")
    more = f"… and {len(group) - _COMPARED:,} more." if len(group) > _COMPARED else ""
    st.html("".join(_duplicate_html(unit, entry) for entry in group[:_COMPARED]) + more)


def _keep_buttons(head: Revision, group: Selection) -> None:
    queue, curator, seen = desk().queue, curation(), as_seen(group) | {head.unit_id: head.id}

    def keep(merge: bool) -> Callable[[], None]:
        def act() -> None:
            others = counted(len(group), "near-duplicate")
            if attempt(
                f"Merged {others} into one unit" if merge else f"Kept one, rejected {others}",
                lambda: curator.keep_one(head.unit_id, list(seen), merge=merge, seen=seen),
                counts=False,
            ):
                queue.move_on()

        return act

    in_use = len(group.only(group.census.having(statuses=["approved"])))
    label = f"Keep this one, reject {len(group):,}" + f" ({in_use:,} in use)" * bool(in_use)
    decision_button(head, label, keep(merge=False), "K", *seen.values())
    merged = "This unit is approved and takes over the others' sources. They go to the bin."
    decision_button(head, "Merge", keep(merge=True), None, *seen.values(), help=merged)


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
    return [unit.task, " → ".join(unit.plan), f"{', '.join(calls)} ({ENDINGS[unit.resolution]})"]
