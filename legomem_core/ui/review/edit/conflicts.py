"""Next to Save: what somebody else has changed in the unit meanwhile, and the choices to make."""

import streamlit as st

from legomem_core.bank.editing.overtaken import Combined, combine
from legomem_core.bank.editing.three_way import Conflict
from legomem_core.records.revision import Revision
from legomem_core.records.strings import counted, digest
from legomem_core.ui.guards.presses import about
from legomem_core.ui.review.edit.draft import Draft
from legomem_core.ui.safe import esc, md
from legomem_core.ui.session import current_bank
from legomem_core.ui.views.diff_view import diff_html, marked_words

_SIDES = {True: "Keep mine", False: "Keep theirs"}


def conflict_panel(draft: Draft, base: Revision, head: Revision) -> None:
    def combined() -> Combined:
        return combine(current_bank(), head.unit, draft.unit, base.unit, draft.keeps_mine)

    def put_on_top() -> None:
        both = combined()  # anew, since a field may have been left with this very click
        if draft.base is base and all(c in draft.keeps_mine for c in both.conflicts):
            draft.base, draft.keeps_mine = head, {}
            draft.reshape(both.unit)

    conflicts = combined().conflicts
    undecided = [conflict for conflict in conflicts if conflict not in draft.keeps_mine]
    authors = {r.author for r in current_bank().history(head.unit_id) if r.n > base.n}
    outlook = (
        f"You both changed {counted(len(conflicts), 'thing')}: choose below."
        if conflicts
        else "Both edits can be kept."
    )
    with st.container(border=True, gap="xsmall", key="conflict"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f":orange[:material/warning:] **{md(', '.join(sorted(authors)))}** changed this "
                f"unit while you were editing it, so yours is not saved yet. {outlook}"
            )
            st.button(
                "Put mine on top of theirs",
                about("on-top", head.id),
                type="primary",
                disabled=bool(undecided),
                on_click=put_on_top,
                help="The form then shows both edits. Read it, and save.",
            )
            st.button("Keep theirs only", on_click=draft.discard)
        for conflict in conflicts:
            _choice(draft, conflict)
        with st.expander("Their change and yours", expanded=not conflicts):
            sides = (("Theirs", head.unit), ("Yours", draft.unit))
            for column, (label, unit) in zip(st.columns(2), sides, strict=True):
                column.html(
                    f'<div class="lm-label">{label}</div>'
                    f'<div class="lm-capped">{diff_html(base.unit, unit)}</div>'
                )


def _choice(draft: Draft, conflict: Conflict) -> None:
    def keep(mine: bool | None) -> None:
        if mine is not None:
            draft.keeps_mine[conflict] = mine

    mine, theirs = marked_words(conflict.mine, conflict.theirs)
    place = conflict.place[:1].upper() + conflict.place[1:]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.html(
            f'<div class="lm-capped"><b>{esc(place)}</b>'
            f'<div class="lm-text"><span class="lm-quiet">Mine</span> {mine}</div>'
            f'<div class="lm-text"><span class="lm-quiet">Theirs</span> {theirs}</div></div>'
        )
        key = f"{draft.layout}-{digest(repr(conflict))}"
        st.session_state[key] = draft.keeps_mine.get(conflict)
        st.radio(
            md(place),
            _SIDES,
            index=None,
            format_func=_SIDES.__getitem__,
            label_visibility="collapsed",
            key=key,
            on_change=draft.while_shown(key, keep),
        )
