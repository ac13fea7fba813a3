"""What most units of a real log have in common, told once, each with its one action."""

import streamlit as st

from legomem_core.bank.review.entries import Entries
from legomem_core.bank.review.findings import Finding, bank_findings
from legomem_core.bank.review.review_queue import UnitFilter
from legomem_core.ui.review.bulk import flag_dialog
from legomem_core.ui.review.review_state import desk, distil_here
from legomem_core.ui.safe import md


def open_findings(entries: Entries) -> list[Finding]:
    """A skill settles its units' likeness. Their personal data is still in the bank."""
    uncovered = entries.all.only(~entries.census.covered)
    return [
        *(found for found in bank_findings(uncovered) if found.kind == "near-duplicate"),
        *(found for found in bank_findings(entries.all) if found.kind != "near-duplicate"),
    ]


def findings_popover(findings: list[Finding], entries: Entries) -> None:
    if not findings:
        return
    popover = st.popover(f"Common flags ({len(findings)})", key="findings", on_change="rerun")
    if popover.open:
        with popover:
            for finding in findings:
                _finding(finding)
    # Outside the popover, which would lie over the dialog.
    if kind := st.session_state.pop("fix-for-the-bank", None):
        units = [unit for finding in findings if finding.kind == kind for unit in finding.units]
        flag_dialog(kind, entries.named(units), "this bank")


def _finding(finding: Finding) -> None:
    here, alike = desk(), finding.kind == "near-duplicate"

    def list_them() -> None:
        here.view, here.table, here.hide_covered = "Table", UnitFilter(flag=finding.kind), alike

    def compare() -> None:
        st.session_state["findings"] = False
        here.queue.filter = UnitFilter("pending", finding.kind)
        here.show("")

    def fix() -> None:
        st.session_state.update({"findings": False, "fix-for-the-bank": finding.kind})

    st.markdown(md(finding.message), width=460)
    with st.container(horizontal=True, vertical_alignment="center"):
        if alike:
            distil_here("distil-duplicates")
        else:
            st.button("Mask all…", on_click=fix)
        st.button("List them", f"list-{finding.kind}", on_click=list_them, type="tertiary")
        if alike:
            st.button("Go through them by hand", on_click=compare, type="tertiary")
