"""The parts of the Overview page."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import streamlit as st

from legomem_core.bank.curation.inspection import Entry
from legomem_core.bank.curation.review_queue import GRAVE, UnitFilter
from legomem_core.bank.queries.coverage import coverage, waiting
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import counted
from legomem_core.study.attribution.evidence import to_retire
from legomem_core.study.compare.stored_comparisons import entries as comparisons
from legomem_core.study.experiment.catalogue import SHIPPED_MARK, begun
from legomem_core.study.report.result_tables import finding
from legomem_core.study.report.results import Results
from legomem_core.ui.checked import inspection
from legomem_core.ui.colours import role_chip
from legomem_core.ui.links import page_link, unit_link
from legomem_core.ui.overview.backtest_panel import backtest_panel
from legomem_core.ui.overview.skills_summary import NOUNS
from legomem_core.ui.overview.tour import show_tour
from legomem_core.ui.safe import esc, md
from legomem_core.ui.session import current_bank
from legomem_core.ui.widgets import hides_orchestrator

_ROLES_SHOWN, _STUDIES_SHOWN, _RETIRED_SHOWN = 30, 2, 5


class _Chore(NamedTuple):
    things: int
    noun: tuple[str, str]
    what: str
    page: str
    params: dict[str, str]


def introduction() -> None:
    parts = "" if hides_orchestrator() else ": a plan for the orchestrator, and subtasks for agents"
    st.write(
        f"A successful run (a **trajectory**) becomes a **unit**{parts}. Runs that do the same are "
        "distilled into one **skill**. What you approve is retrieved for new tasks."
    )
    if current_bank().is_demo:
        st.caption(
            "This is the demo bank. Its office runs are scripted from model-written solutions, "
            "and a few pending units have flaws planted for you to find."
        )
        show_tour()


def counts() -> None:
    bank = current_bank()
    runs = bank.stats()["trajectories"]
    units = Counter(head.status for head in bank.lookup.heads().values() if head.kind == "run")
    waits = waiting(bank)["run"]
    covered = units["pending"] - waits
    figures = [
        (
            "Trajectories",
            sum(runs.values()),
            f"{runs['success']:,} succeeded, {runs['failure']:,} failed",
        ),
        ("Approved units", units["approved"], "given where no skill stands for them"),
        (
            "Pending units",
            waits,
            f"and {covered:,} that skills stand for" if covered else "waiting for a curator",
        ),
        ("Rejected units", units["rejected"], f"and {units['deleted']:,} in the bin"),
    ]
    for column, (label, figure, note) in zip(st.columns(len(figures)), figures, strict=True):
        column.metric(label, f"{figure:,}", delta_description=note, border=True)


def attention(entries: Mapping[str, Entry]) -> None:
    st.subheader("What needs you", anchor=False)
    for unit in list(to_retire(current_bank()))[:_RETIRED_SHOWN]:
        unit_link(unit, f"May do harm: {current_bank().lookup.head(unit).task}")
    chores = [chore for chore in _chores(entries) if chore.things]
    for chore in chores:
        label = f"{counted(chore.things, *chore.noun)} {chore.what}"
        page_link(chore.page, label, ":material/arrow_forward:", **chore.params)
    if not chores and entries:
        st.write("Nothing: all is decided, and every success has a unit.")
        page_link("retrieval", "See what a task retrieves", ":material/search:")
    elif not chores:
        st.write("There is no success to learn from yet.")
        page_link("trajectories", "Import a log", ":material/upload:", upload="1")


def roles() -> None:
    st.subheader("Memory by role", anchor=False)
    found = sorted(coverage(inspection()), key=lambda role: role.units + role.skills)
    for role in found[:_ROLES_SHOWN]:
        counts = {"skill": role.skills, "approved unit": role.units}
        memory = ", ".join(counted(n, noun) for noun, n in counts.items() if n)
        memory = memory or "<b>no memory</b>"
        gaps = ", ".join(role.tools_without_memory)
        note = f'<div class="lm-quiet lm-text">No memory of: {esc(gaps)}</div>' if gaps else ""
        st.html(f"{role_chip(role.role)} {memory}{note}")
    if len(found) > _ROLES_SHOWN:
        st.caption(f"… and {counted(len(found) - _ROLES_SHOWN, 'role')} with more memory.")
    if not found:
        st.write("Roles and tools show here once a trajectory has used them.")


def evidence() -> None:
    st.subheader("Does it help?", anchor=False)
    backtest_panel()
    _latest_studies()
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
    else:
        st.write("No single task has been compared on this bank.")
    page_link("compare", "Watch a replay, or run a comparison", ":material/compare:")


def _latest_studies() -> None:
    """The first finding of each."""
    for name, folder in list(begun(current_bank()).items())[:_STUDIES_SHOWN]:
        with suppress(LegomemError):  # the Studies page says what is wrong with it
            results = Results.of(folder)
            contrasts = [contrast for group in results.groups for contrast in group.contrasts]
            if contrasts and not results.scripted:
                shipped = name.startswith(SHIPPED_MARK)
                whose = "Recorded on the local model, not on this bank" if shipped else "This bank"
                page_link("studies", results.title, ":material/science:", study=name)
                unfinished = ", unfinished" if results.left else ""
                st.caption(md(f"{whose}{unfinished}; {finding(contrasts[0])}"))


def _chores(entries: Mapping[str, Entry]) -> Iterator[_Chore]:
    def to_review(what: str, status: str, flag: str = "") -> Iterator[_Chore]:
        found = UnitFilter(status, flag).select(entries.values(), bank.lookup.covered())
        kinds = Counter(entry.head.kind for entry in found)
        for kind, noun in NOUNS.items():
            params = {"status": status, "flag": flag, "kind": kind}
            yield _Chore(kinds[kind], (noun, ""), what, "review", params)

    bank = current_bank()
    yield from to_review("in use with a serious flag", "approved", GRAVE)
    yield from to_review("pending with a serious flag", "pending", GRAVE)
    yield from to_review("to review", "pending")
    proposals = len(bank.proposals.waiting())
    yield _Chore(proposals, ("proposal", ""), "to decide", "review", {"view": "proposals"})
    unextracted = len(bank.trajectories.awaiting_extraction())
    yield _Chore(
        unextracted,
        ("success", "successes"),
        "to extract",
        "trajectories",
        {"unit_state": "awaiting"},
    )
    unknown = bank.stats()["trajectories"]["unknown"]
    noun = ("trajectory", "trajectories")
    yield _Chore(unknown, noun, "with no outcome", "trajectories", {"outcome": "unknown"})
