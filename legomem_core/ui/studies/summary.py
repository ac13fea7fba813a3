"""All studies on one screen, whatever each found."""

from collections.abc import Iterator, Mapping

import streamlit as st

from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import digest
from legomem_core.study.experiment.catalogue import SHIPPED_MARK
from legomem_core.study.experiment.results_folder import Folder
from legomem_core.study.report.findings import finding, headline, other_arms, reading, strength
from legomem_core.study.report.results import Group, Results
from legomem_core.ui.colours import BAD, GOOD, GREY, WARNING, chip
from legomem_core.ui.links import page_link
from legomem_core.ui.safe import esc, md

_COLOURS = {"better": GOOD, "worse": BAD, "no clear difference": GREY}


def show_summary(folders: Mapping[str, Folder]) -> None:
    own = {name: folder for name, folder in folders.items() if not name.startswith(SHIPPED_MARK)}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("On this bank", anchor=False, width="content")
        st.caption("" if own else "None has been run yet. A study needs a chat model.")
        page_link("studies", "New study", ":material/add:", new="1")
    for name, results in _readable(own):
        _row(name, results)
    if shipped := {name: folder for name, folder in folders.items() if name not in own}:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Shipped with the product", anchor=False, width="content")
            st.caption("Measured on other tasks and other memory, not on this bank. Largest first.")
        for name, results in sorted(_readable(shipped), key=lambda s: -len(s[1].manifest.tasks)):
            _row(name, results)


def _readable(folders: Mapping[str, Folder]) -> Iterator[tuple[str, Results]]:
    for name, folder in folders.items():
        try:
            yield name, Results.of(folder)
        except LegomemError as error:
            st.error(md(error))


def _row(name: str, results: Results) -> None:
    marks = {"scripted: no model ran": results.scripted, results.incomplete: results.untried}
    with st.container(border=True, key=f"study-row-{digest(name)}"):
        left, right = st.columns([2, 3], vertical_alignment="center")
        with left, st.container(gap="xxsmall"):
            page_link("studies", results.title, ":material/science:", study=name)
            chips = " ".join(chip(mark.lower(), WARNING) for mark, holds in marks.items() if holds)
            st.html(f'<div class="lm-quiet lm-text">{esc(name)} {chips}</div>')
        found = [_found(group, labelled=len(results.groups) > 1) for group in results.groups]
        right.html("".join(found) or "No test task has been run yet.")


def _found(group: Group, *, labelled: bool) -> str:
    lead, rest = f"{esc(group.label)}: " * labelled, other_arms(group)
    if contrast := headline(group):
        said = reading(contrast)
        lead += f"<b>{esc(finding(group, contrast))}</b> {chip(said, _COLOURS[said])}"
        rest = f"{strength(contrast)} {rest}"
    return f'<div class="lm-text">{lead}</div><div class="lm-quiet lm-text">{esc(rest)}</div>'
