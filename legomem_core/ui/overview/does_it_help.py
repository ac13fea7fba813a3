"""What has been measured on this bank: its backtest, its studies and its comparisons."""

from collections import Counter
from contextlib import suppress

import streamlit as st

from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import counted
from legomem_core.study.compare.stored_comparisons import entries as comparisons
from legomem_core.study.experiment.catalogue import SHIPPED_MARK, begun
from legomem_core.study.report.findings import finding, headline, strength
from legomem_core.study.report.results import Results
from legomem_core.ui.links import page_link
from legomem_core.ui.overview.backtest_panel import backtest_panel
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank

_STUDIES_SHOWN = 2


def does_it_help(*, buttons: bool) -> None:
    st.subheader("Does it help?", anchor=False)
    backtest_panel(button=buttons)
    _latest_studies()
    _comparisons()
    with st.container(horizontal=True):
        page_link("compare", "Compare one task, without memory and with", ":material/compare:")
        page_link("studies", "Study many tasks", ":material/science:")


def _latest_studies() -> None:
    """The newest, whatever they found. Those that ship with the product are not of this bank."""
    own = {
        n: folder for n, folder in begun(current_bank()).items() if not n.startswith(SHIPPED_MARK)
    }
    for name, folder in list(own.items())[:_STUDIES_SHOWN]:
        with suppress(LegomemError), st.container(gap=None):  # Studies says what is wrong with it
            results = Results.of(folder)
            page_link("studies", results.title, ":material/science:", study=name)
            said = ["Scripted: no model ran."] * results.scripted
            said += [f"{results.incomplete}."] * bool(results.untried)
            for group in results.groups:
                if contrast := headline(group):
                    said += [f"{group.label}:"] * (len(results.groups) > 1)
                    said += [finding(group, contrast), strength(contrast)]
            st.caption(md(" ".join(said)))


def _comparisons() -> None:
    real = [e.sides for e in comparisons(current_bank()) if not any(s.scripted for s in e.sides)]
    pairs = Counter(tuple(side.outcome for side in sides) for sides in real)
    fixed, broke = pairs["failure", "success"], pairs["success", "failure"]
    same = pairs["success", "success"] + pairs["failure", "failure"]
    if judged := fixed + broke + same:
        st.write(
            f"In {counted(judged, 'checked comparison')} on this bank, {fixed:,} passed only with "
            f"memory, {broke:,} only without, and {same:,} ended alike."
        )
        st.caption("Tasks picked one by one show cases, not a success rate.")
