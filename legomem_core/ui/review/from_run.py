"""What a finished run copied from its memory, and what it can give back to the bank."""

import streamlit as st

from legomem_core.bank.intake.learning import keep_run, propose_correction, suspects
from legomem_core.bank.queries.leaks import Copied, copied_particulars
from legomem_core.records.errors import LegomemError
from legomem_core.records.runs.run import Run
from legomem_core.records.strings import one_line
from legomem_core.ui.colours import role_chip
from legomem_core.ui.links import unit_link
from legomem_core.ui.review.edit.related import unit_anchor
from legomem_core.ui.safe import esc, md
from legomem_core.ui.session import current_bank


def from_run(run: Run) -> None:
    if run.ending == "running":
        return
    if run.given:
        rows = "".join(map(_copied_html, copied_particulars(run))) or "<div>None found.</div>"
        st.html(f'<div class="lm-label">Particulars copied from memory</div>{rows}')
    try:
        if run.outcome == "success":
            _keep(run)
        elif run.outcome == "failure":
            _correct(run)
    except LegomemError as error:
        st.error(md(error))


def _copied_html(copied: Copied) -> str:
    source = unit_anchor(copied.units[0]) if copied.units else "memory"
    return (
        f'<div class="lm-text"><mark>{esc(copied.value)}</mark> by {role_chip(copied.role)} in '
        f"{esc(copied.tool or 'the answer')}, from {source}</div>"
    )


def _keep(run: Run) -> None:
    if st.button("Keep as a pending unit", f"keep-{run.id}"):
        unit = keep_run(current_bank(), run)
        unit_link(unit.id, f"Its unit is {unit.status}: open it in Review")


def _correct(run: Run) -> None:
    bank = current_bank()
    heads = bank.lookup.heads()
    tasks = {i: one_line(heads[i].task, 70) for i in suspects(run) if i in heads}
    if not tasks:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        suspect = st.selectbox(
            "A unit that may have misled it",
            list(tasks),
            format_func=lambda i: f"{tasks[i]} · {i}",
            key=f"suspect-{run.id}",
        )
        pressed = st.button("Propose a correction", f"correct-{run.id}")
    if pressed and propose_correction(bank, run, suspect):
        unit_link(suspect, "The correction waits in Review")
    elif pressed:
        st.caption("Nothing new to propose: the unit says this already, or it was discarded.")
