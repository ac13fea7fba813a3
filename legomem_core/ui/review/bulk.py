"""Dialogs that show what a change to many units would do, and then make it."""

from collections.abc import Callable, Sequence

import streamlit as st

from legomem_core.bank.curation import flag_fixes
from legomem_core.bank.curation.decisions import Change, kept_alone
from legomem_core.bank.review.entries import Entry, Selection, as_seen
from legomem_core.bank.review.review_queue import stood_for
from legomem_core.records.errors import LegomemError
from legomem_core.records.flag import KINDS, Flag
from legomem_core.records.strings import counted, one_line
from legomem_core.ui.checked import inspection
from legomem_core.ui.guards.presses import about
from legomem_core.ui.review.review_state import desk
from legomem_core.ui.safe import esc, md
from legomem_core.ui.session import curation, current_bank
from legomem_core.ui.undo import attempt
from legomem_core.ui.views.diff_view import diff_html

_PREVIEWED = 5
_LISTED = 200


def fix_label(kind: str, entries: Selection) -> str:
    """What the fix for this kind of flag does; empty when it has none."""
    if kind == "near-duplicate":  # it has none, and most units of a real log have the flag
        return ""
    some = entries.only(entries.entries.with_flag(kind))[:_LISTED]
    flags = (flag for entry in some for flag in _of_kind(entry, kind))
    return next((flag.fix for flag in flags if flag.fix), "")


def _of_kind(entry: Entry, kind: str) -> list[Flag]:
    return [flag for flag in (*entry.flags, *entry.common_flags) if flag.kind == kind]


@st.dialog("One flag, many units", width="large")
def flag_dialog(kind: str, among: Selection, where: str = "this queue") -> None:
    entries = among.only(among.entries.with_flag(kind))
    bank, fix, many = current_bank(), fix_label(kind, entries), counted(len(entries), "unit")

    def fix_all() -> Change:
        fixed = flag_fixes.with_kind_fixed(bank, [entry.head.unit for entry in entries], kind)
        return curation().save(fixed, "fix", reason=fix, seen=as_seen(entries))

    def dismiss_all() -> Change:
        units = [flag_fixes.with_dismissed(e.head.unit, _of_kind(e, kind)) for e in entries]
        return curation().save(units, "dismiss", reason=KINDS[kind], seen=as_seen(entries))

    st.write(f"**{KINDS[kind]}**: {many} in {where}. Either choice can be undone.")
    with st.container(horizontal=True):
        if fix and st.button(f"{md(fix)} in {many}", type="primary"):
            _finish("Fixed", fix_all)
        if st.button(f"Dismiss in {many}"):
            _finish("Dismissed flags of", dismiss_all)
        pages = range(0, len(entries), _PREVIEWED)
        start = st.selectbox(
            "Preview",
            pages,
            format_func=lambda n: f"Preview {n + 1} to {min(n + _PREVIEWED, len(entries))}",
            label_visibility="collapsed",
            width=200,
        )
    shown = list(entries[start : start + _PREVIEWED]) if entries else []
    fixed = (
        flag_fixes.with_kind_fixed(bank, [entry.head.unit for entry in shown], kind) if fix else []
    )
    with st.container(height=380, border=False):
        for place, entry in enumerate(shown):
            messages = " ".join(flag.message for flag in _of_kind(entry, kind))
            st.html(
                f"<b>{esc(one_line(entry.head.task))}</b>"
                f'<div class="lm-quiet">{esc(messages)}</div>'
                + (diff_html(entry.head.unit, fixed[place]) if fix else "")
            )


@st.dialog("Approve all without flags", width="medium")
def approve_dialog(entries: Selection) -> None:
    if not entries.entries.heads.is_large:  # there, looking again at each unit would take minutes
        checker = inspection()
        entries = entries.entries.named(i for i in entries.ids if not checker.flags(i))
    many = counted(len(entries), "unit")
    st.write(f"The checks found nothing in **{many}** of this queue. Approving can be undone.")
    heads = [entry.head for entry in entries.first(_LISTED, {})]
    if replaced := stood_for(entries.entries, entries.ids):
        st.caption(f"The skills stand for {counted(len(replaced), 'unit')}, whose status stays.")
    lines = (f"{head.kind}: " * (head.kind != "run") + head.task for head in heads)
    with st.container(height=240):
        st.text("\n".join(one_line(line, 90) for line in lines))
    if st.button(f"Approve {many}", type="primary"):
        seen = as_seen(entries)
        if desk().queue.focus in {*seen, *replaced}:
            desk().queue.move_on()
        _finish(
            "Approved", lambda: curation().decide(seen, "approved", reason="No flags", seen=seen)
        )


@st.dialog("Merge units", width="medium")
def merge_dialog(entries: Sequence[Entry], merged: Callable[[], None]) -> None:
    heads, seen = {entry.head.unit_id: entry.head for entry in entries}, as_seen(entries)
    lines = {i: f"{one_line(head.task, 70)} ({head.status}) · {i}" for i, head in heads.items()}
    kept = st.selectbox("Keep", list(heads)[:_LISTED], format_func=lines.__getitem__)
    rest = [i for i in heads if i != kept]
    try:
        after, *_ = kept_alone(heads[kept].unit, [heads[i].unit for i in rest], merge=True)
    except LegomemError as error:
        st.error(md(error))
        return
    st.write("It is approved, and takes over the others' sources and tags.")
    st.html(diff_html(heads[kept].unit, after))
    st.write(f"**To the bin: {counted(len(rest), 'unit')}.** Their steps are not carried over.")
    st.html(f'<div class="lm-capped">{"<br>".join(esc(lines[i]) for i in rest[:_LISTED])}</div>')
    if st.button(f"Merge {counted(len(heads), 'unit')}", about("merge", kept), type="primary"):
        merged()
        _finish("Merged", lambda: curation().keep_one(kept, rest, merge=True, seen=seen))


def _finish(label: str, act: Callable[[], Change]) -> None:
    with st.spinner("Saving…"):
        attempt(label, act)
    st.rerun()
