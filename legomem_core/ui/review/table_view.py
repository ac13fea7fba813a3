"""All units as a table, and the bin, with actions on the rows that are ticked."""

from collections.abc import Callable, Sequence
from math import ceil
from urllib.parse import quote

import streamlit as st

from legomem_core.bank.curation import flag_fixes
from legomem_core.bank.curation.decisions import Change
from legomem_core.bank.review.entries import Entries, Entry, Selection, as_seen
from legomem_core.records.flag import KINDS
from legomem_core.records.strings import counted, one_line
from legomem_core.records.unit import Status
from legomem_core.study.attribution.evidence import READINGS, Evidence, evidence
from legomem_core.ui.guards.presses import about
from legomem_core.ui.guards.ticks import Ticks, ticks
from legomem_core.ui.links import url
from legomem_core.ui.review.bulk import merge_dialog
from legomem_core.ui.review.review_state import desk
from legomem_core.ui.review.unit_filters import filter_widgets
from legomem_core.ui.safe import md
from legomem_core.ui.session import curation, current_bank
from legomem_core.ui.undo import attempt, last_report, undo_button
from legomem_core.ui.views.purge_dialog import purge_dialog
from legomem_core.ui.widgets import bind_field

_PAGE = 500
_SIGNS = dict(zip(READINGS, ("🔻 ", "🟢 ", "", ""), strict=True))
_EVIDENCE = "Whether more tasks were fixed or more broke. Another unit may be the cause."
_COUNTS = {
    "Runs": "The logged runs that it was made from.",
    "Given": "The runs that had it in a prompt.",
    "Fixed": "Tasks that failed without memory, and passed with this in a prompt.",
    "Broke": "Tasks that passed without memory, and failed with this in a prompt.",
}
_DECISIONS: list[tuple[str, str, Status]] = [
    ("Approve", "Approved", "approved"),
    ("Reject", "Rejected", "rejected"),
    ("Delete", "Deleted", "deleted"),
    ("To pending", "Returned {} to pending", "pending"),
]


def table_view(entries: Entries) -> None:
    here, census = desk(), entries.census
    with st.container(horizontal=True, vertical_alignment="bottom"):
        filter_widgets(here.table, "table", lambda: setattr(here, "page", 1))
        if census.covered.any():
            st.checkbox(
                "Hide covered",
                help="Leaves out the units that an approved skill stands for.",
                **bind_field(here, "hide_covered"),
            )
    found = here.table.select(entries, hide_covered=here.hide_covered)
    if not here.table.status:
        found = found.only(~census.having(statuses=["deleted"]))
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    ticked = _table(found, "No unit fits this filter.")
    with bar:
        for decision in _DECISIONS:
            _decision(*decision, ticked)
        _edits(ticked)
        _footer(ticked, len(found))


def bin_view(entries: Entries) -> None:
    found = entries.all.only(entries.census.having(statuses=["deleted"]))
    st.caption("Deleted units stay here, whole, until they are restored or purged.")
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    ticked = _table(found, "The bin is empty.")
    with bar:
        _decision("Restore", "Restored", "pending", ticked)
        if st.button("Purge…", disabled=not ticked):
            purge_dialog([entry.head.unit_id for entry in ticked], desk().queue.start_over)
        _footer(ticked, len(found))


def _ticks() -> Ticks:
    return ticks(f"units-{desk().view}")


def _table(found: Selection, when_empty: str) -> list[Entry]:
    here, runs, unused = desk(), evidence(current_bank()), Evidence()
    pages = max(1, ceil(len(found) / _PAGE))
    here.page = min(here.page, pages)
    harmless = {unit: -seen.harm for unit, seen in runs.items()}
    page = found.first(here.page * _PAGE, harmless)[(here.page - 1) * _PAGE :]
    versions = as_seen(found.entries.named([*page.ids, *_ticks().ticked]))
    if changed := _ticks().untick_changed(versions):
        st.toast(f"Unticked {counted(changed, 'unit')} that changed meanwhile.", duration="long")
    if not (shown := list(page)):
        st.info(when_empty)
        return []
    seen = [runs.get(entry.head.unit_id, unused) for entry in shown] if runs else []
    of_runs = {
        "Evidence": [_SIGNS[each.reading] + each.reading for each in seen],
        "Given": [len(each.uses) for each in seen],
        "Fixed": [each.fixed for each in seen],
        "Broke": [each.broke for each in seen],
    }
    address = url("review", unit="UNIT")
    rows = _ticks().table(
        {
            "Unit": [address.replace("UNIT", e.head.unit_id, 1) for e in shown],
            "Kind": ["unit" if e.head.kind == "run" else e.head.kind for e in shown],
            "Task": [one_line(_title(e), 200) for e in shown],
            "Status": [e.head.status for e in shown],
            "Runs": [len(e.head.sources) for e in shown],
            **(of_runs if runs else {}),
            "Worst flag": [
                f"{e.flags[0].severity}: {KINDS[e.flags[0].kind]}" if e.flags else "" for e in shown
            ],
            **_covered_by(shown),
            "Roles": [", ".join(e.head.roles) for e in shown],
            "Tags": [", ".join(e.tags) for e in shown],
            "Changed": [e.head.at for e in shown],
            "By": [e.head.author for e in shown],
        },
        [entry.head.unit_id for entry in shown],
        column_config={
            "Unit": st.column_config.LinkColumn(display_text="Open", width=55),
            "Task": st.column_config.TextColumn(width=400),
            "Worst flag": st.column_config.TextColumn(width=270),
            "Covered by": st.column_config.LinkColumn(display_text="#(.*)$", width=200),
            "Evidence": st.column_config.TextColumn(width=105, help=_EVIDENCE),
            **{name: st.column_config.NumberColumn(help=said) for name, said in _COUNTS.items()},
            "Changed": st.column_config.DatetimeColumn("Changed (UTC)", format="D MMM HH:mm"),
        },
        height=430 if pages == 1 else 390,
    )
    if pages > 1:
        key = f"units-page-{here.page}"
        st.pagination(pages, default=here.page, key=key, on_change=_turn, args=(key,))
    return [shown[row] for row in rows]


def _turn(key: str) -> None:
    desk().page = st.session_state[key]


def _title(entry: Entry) -> str:
    pin = entry.head.unit.pin if entry.head.kind == "pitfall" else None
    return f"{pin.tool}: {entry.head.task}" if pin else entry.head.task


def _covered_by(shown: Sequence[Entry]) -> dict[str, list[str]]:
    """A link column can take its words only from the address, so the title is put there."""
    lookup = current_bank().lookup
    covered, heads = lookup.covered(entry.head.unit_id for entry in shown), lookup.heads()
    links = {
        skill: f"{url('review', unit=skill)}#{quote(one_line(heads[skill].task, 100))}"
        for skill in set(covered.values())
    }
    column = [links.get(covered.get(entry.head.unit_id, ""), "") for entry in shown]
    return {"Covered by": column} if any(column) else {}


def _change(label: str, act: Callable[[], Change]) -> None:
    """The ticks have served, unless the change is refused."""
    own = _ticks()
    if attempt(label, act):
        own.clear()


def _decision(label: str, done: str, status: Status, ticked: Sequence[Entry]) -> None:
    seen = as_seen(ticked)
    st.button(
        label,
        about(label, seen),
        disabled=not ticked,
        on_click=_change,
        args=(done, lambda: curation().decide(seen, status, seen=seen)),
    )


def _edits(ticked: Sequence[Entry]) -> None:
    seen = as_seen(ticked)

    def mask() -> None:
        units = flag_fixes.masked(current_bank(), [entry.head.unit for entry in ticked])
        _change("Masked", lambda: curation().save(units, "mask", seen=seen))

    def tag() -> None:
        if added := st.session_state["new-tag"].strip():
            units = [flag_fixes.tagged(entry.head.unit, added) for entry in ticked]
            _change("Tagged", lambda: curation().save(units, "tag", seen=seen))

    masks = "Masks personal data and keys."
    st.button("Mask", about("mask", seen), on_click=mask, disabled=not ticked, help=masks)
    if st.button("Merge…", disabled=len(ticked) < 2, help="Shows first what would be kept."):
        merge_dialog(ticked, _ticks().clear)
    with st.popover("Tag", disabled=not ticked), st.form("tag", border=False):
        st.text_input("Tag to add", key="new-tag")
        st.form_submit_button("Add tag", key=about("tag", seen), on_click=tag)


def _footer(ticked: Sequence[Entry], found: int) -> None:
    st.button(
        "Show in the queue",
        disabled=len(ticked) != 1,
        on_click=lambda: desk().show(ticked[0].head.unit_id),
    )
    undo_button(shortcut="U")
    report = last_report()
    listed = f", {_PAGE:,} to a page" if found > _PAGE else ""
    st.caption(
        f"{len(ticked):,} of {counted(found, 'unit')} ticked{listed}"
        + (f" · {md(report)}" if report else "")
    )
