"""The parts of the Overview page."""

from collections.abc import Iterator
from typing import NamedTuple, get_args

import streamlit as st

from legomem_core.bank.queries.coverage import coverage, waiting
from legomem_core.bank.review.entries import Entries
from legomem_core.bank.review.review_queue import GRAVE, UnitFilter
from legomem_core.records.read_only import is_read_only
from legomem_core.records.strings import counted
from legomem_core.records.unit import Status, UnitKind
from legomem_core.study.attribution.evidence import to_retire
from legomem_core.ui.checked import checked_entries, inspection
from legomem_core.ui.colours import role_chip
from legomem_core.ui.links import page_link, unit_link
from legomem_core.ui.overview.does_it_help import does_it_help
from legomem_core.ui.overview.first_steps import is_in_use
from legomem_core.ui.overview.skills_summary import NOUNS, skills_summary
from legomem_core.ui.overview.step_cards import step_cards
from legomem_core.ui.overview.tour import offer_tour
from legomem_core.ui.overview.tour_stops import Stop, tour_stops
from legomem_core.ui.safe import esc
from legomem_core.ui.session import current_bank

_ROLES_SHOWN, _RETIRED_SHOWN = 30, 5


class _Chore(NamedTuple):
    things: int
    noun: tuple[str, str]
    what: str
    page: str
    params: dict[str, str]


def overview_page() -> None:
    bank = current_bank()
    stops = tour_stops(bank)
    guided = not (stops or bank.is_demo or is_read_only() or is_in_use(bank))
    _introduction()
    if guided:
        step_cards()
    elif stops or bank.is_demo:
        _about_the_demo(stops)
    if guided and not bank.lookup.heads():
        return
    if guided and bank.backtests.latest():  # the answer to the step, where it is seen
        does_it_help(buttons=False)
    skills_summary(buttons=not guided)
    _counts()
    chores, beside = st.columns([2, 3], gap="large")
    if not guided:
        with beside:
            does_it_help(buttons=True)
    with chores:
        if (entries := checked_entries()) is not None:
            _attention(entries)
    if entries is not None:
        with beside if guided else chores:
            _roles()


def _introduction() -> None:
    st.write(
        "This bank turns your agents' recorded runs (**trajectories**) into memory. Each run that "
        "passed becomes a **unit**: the steps that worked. Runs that do the same are distilled "
        "into one **skill**. What you approve is given to an agent when a similar task comes."
    )


def _about_the_demo(stops: list[Stop]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if stops:
            offer_tour(stops)
        if not is_read_only():
            page_link("trajectories", "Import your own logs", ":material/upload:", upload="1")
        what = "is the demo bank" if current_bank().is_demo else "bank holds the demo"
        st.caption(
            f"This {what}. Its office runs are scripted from model-written solutions, and a few "
            "pending units have flaws planted for you to find."
        )


def _counts() -> None:
    bank = current_bank()
    runs, census = bank.stats()["trajectories"], bank.lookup.census()
    units = {status: census.count(["run"], [status]) for status in get_args(Status)}
    waits = waiting(bank)["run"]
    covered = units["pending"] - waits
    replaced = int((census.covered & census.having(statuses=["approved"])).sum())
    unknown = f", {runs['unknown']:,} unknown" * bool(runs["unknown"])
    figures = [
        (
            "Trajectories",
            sum(runs.values()),
            f"{runs['success']:,} passed, {runs['failure']:,} failed{unknown}",
        ),
        (
            "Approved units",
            units["approved"],
            f"skills take the place of {replaced:,} of them" if replaced else "each of one run",
        ),
        (
            "Pending units",
            waits,
            f"and {covered:,} that skills make needless" if covered else "waiting for your review",
        ),
        ("Rejected units", units["rejected"], f"and {units['deleted']:,} in the bin"),
    ]
    for column, (label, figure, note) in zip(st.columns(len(figures)), figures, strict=True):
        column.metric(label, f"{figure:,}", delta_description=note, border=True)


def _attention(entries: Entries) -> None:
    st.subheader("What needs you", anchor=False)
    for unit in list(to_retire(current_bank()))[:_RETIRED_SHOWN]:
        unit_link(unit, f"May do harm: {current_bank().lookup.head(unit).task}")
    chores = [chore for chore in _chores(entries) if chore.things]
    if any(chore.params.get("flag") for chore in chores):
        st.caption("A flag is what an automatic check found wrong, such as a call that never ran.")
    for chore in chores:
        label = f"{counted(chore.things, *chore.noun)} {chore.what}"
        page_link(chore.page, label, ":material/arrow_forward:", **chore.params)
    if not chores and entries:
        st.write("Nothing: all is decided, and every passed run has a unit.")
        page_link("retrieval", "See what a task retrieves", ":material/search:")
    elif not chores:
        st.write("There is no passed run to learn from yet.")
        page_link("trajectories", "Import a log", ":material/upload:", upload="1")


def _roles() -> None:
    st.subheader("Approved memory by role", anchor=False)
    found = sorted(coverage(inspection()), key=lambda role: role.units + role.skills)
    census = current_bank().lookup.census()
    approved = census.by_kind(census.having(statuses=["approved"]))
    if len(found) > 1:
        st.caption("A role is one of the agents. A unit or a skill can have steps for several.")
    for role in found[:_ROLES_SHOWN]:
        counts: dict[UnitKind, int] = {"skill": role.skills, "run": role.units}
        parts = [f"{n:,} of {counted(approved[k], NOUNS[k])}" for k, n in counts.items() if n]
        memory = f"is in {' and '.join(parts)}" if parts else "has <b>no approved memory</b>"
        gaps = ", ".join(role.tools_without_memory)
        note = f'<div class="lm-quiet lm-text">No memory of: {esc(gaps)}</div>' if gaps else ""
        st.html(f"{role_chip(role.role)} {memory}{note}")
    if len(found) > _ROLES_SHOWN:
        st.caption(f"… and {counted(len(found) - _ROLES_SHOWN, 'role')} with more memory.")
    if not found:
        st.write("Roles and tools show here once a trajectory has used them.")


def _chores(entries: Entries) -> Iterator[_Chore]:
    def to_review(what: str, status: str, flag: str = "") -> Iterator[_Chore]:
        kinds = entries.census.by_kind(UnitFilter(status, flag).select(entries).rows)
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
        ("passed run", ""),
        "with no unit yet",
        "trajectories",
        {"unit_state": "awaiting"},
    )
    unknown = bank.stats()["trajectories"]["unknown"]
    noun = ("trajectory", "trajectories")
    yield _Chore(unknown, noun, "with no outcome", "trajectories", {"outcome": "unknown"})
