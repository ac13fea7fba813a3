"""A unit's flags, each with the other side of what it found, its fix and its dismissal."""

from collections.abc import Sequence

import streamlit as st

from legomem_core.bank.curation import flag_fixes
from legomem_core.bank.review.entries import Selection
from legomem_core.records.flag import KINDS, Flag
from legomem_core.records.revision import Revision
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Unit
from legomem_core.ui.colours import state_chip, state_colour
from legomem_core.ui.review.bulk import flag_dialog
from legomem_core.ui.review.review_state import desk
from legomem_core.ui.safe import esc, md
from legomem_core.ui.session import curation, current_bank
from legomem_core.ui.undo import attempt
from legomem_core.ui.views.timeline_view import event_html
from legomem_core.ui.views.unit_view import step_html

_SHOWN = 12


def flag_list(
    head: Revision, flags: Sequence[Flag], sources: Sequence[Trajectory], queue: Selection
) -> None:
    """A flag of low severity takes one line, so that the unit itself stays in view."""
    counts = queue.by_flag() if flags else {}
    for place, flag in enumerate(flags[:_SHOWN]):
        title = _title(flag)
        message = f'<div class="lm-text">{esc(flag.message)}</div>'
        with st.container(horizontal=True, gap="small", vertical_alignment="top"):
            if flag.severity == "low":
                st.html(f"<details><summary>{title}</summary>{message}</details>")
            else:
                st.html(title)
            _buttons(head, flag)
            if counts.get(flag.kind, 0) > 1 and not flag.other_unit:
                label = f"All {counts[flag.kind]:,} like it…"
                if st.button(label, f"all-{place}", type="tertiary"):
                    flag_dialog(flag.kind, queue)
        if flag.severity != "low":
            st.html(
                f'<div class="lm-block" style="--c:{state_colour(flag.severity)}">'
                f"{message}{_both_sides(flag, head.unit, sources)}</div>"
            )
    if len(flags) > _SHOWN:
        st.caption(f"{len(flags) - _SHOWN} more flags show when these are dealt with.")


def flags_html(flags: Sequence[Flag]) -> str:
    return "".join(f'<div class="lm-ahead-flag">{_title(flag)}</div>' for flag in flags[:_SHOWN])


def _title(flag: Flag) -> str:
    return f"{state_chip(flag.severity)} <b>{esc(KINDS[flag.kind])}</b>"


def _both_sides(flag: Flag, unit: Unit, sources: Sequence[Trajectory]) -> str:
    sides = ""
    for subtask in unit.subtasks:
        if subtask.id == flag.subtask and flag.step is not None:
            step = step_html(subtask.steps[flag.step], flag.quotes)
            sides += f'<div class="lm-label">In the unit</div><div class="lm-nested">{step}</div>'
    for source in sources:
        if flag.origin and flag.origin.trajectory == source.id:
            event = event_html(source.events[flag.origin.event], flag.quotes)
            sides += f'<div class="lm-label">In the source</div>{event}'
    return sides


def _buttons(head: Revision, flag: Flag) -> None:
    seen, key = {head.unit_id: head.id}, f"{head.id}-{flag.key}"

    def fix() -> None:
        fixed = flag_fixes.with_flag_fixed(current_bank(), head.unit, flag)
        attempt("Fixed", lambda: curation().save([fixed], "fix", reason=flag.fix, seen=seen))

    def dismiss() -> None:
        units, reason = [flag_fixes.with_dismissed(head.unit, [flag])], KINDS[flag.kind]
        attempt(
            "Dismissed a flag of",
            lambda: curation().save(units, "dismiss", reason=reason, seen=seen),
        )

    if flag.fix:
        st.button(md(flag.fix), f"fix-{key}", on_click=fix, type="tertiary")
    if flag.kind == "contradiction":
        st.button(
            "Open the other unit",
            f"other-{key}",
            on_click=desk().show,
            args=(flag.other_unit,),
            type="tertiary",
        )
    st.button("Dismiss", f"dismiss-{key}", on_click=dismiss, type="tertiary")
