"""What runs say of a unit, and the way to test it."""

import streamlit as st

from legomem_core.records.errors import LegomemError
from legomem_core.records.runs.suite import OFFICE
from legomem_core.records.strings import counted
from legomem_core.records.unit import ADVICE, Unit
from legomem_core.study.attribution.evidence import Evidence, Use, evidence
from legomem_core.study.attribution.retiring import RETIRED, confirmed
from legomem_core.study.attribution.unit_study import TASKS, study_prefix, unit_study
from legomem_core.study.experiment.catalogue import begun
from legomem_core.ui.colours import role_chip
from legomem_core.ui.links import page_link, run_link, trajectory_link
from legomem_core.ui.safe import md
from legomem_core.ui.session import curation, current_bank
from legomem_core.ui.studies.starting import offer_start
from legomem_core.ui.undo import attempt

_MOST_USES = 20


def evidence_of(unit: Unit) -> Evidence:
    return evidence(current_bank()).get(unit.id, Evidence())


def propose_retiring(unit: Unit) -> None:
    if unit.status == "approved" and (found := evidence_of(unit)).suspect:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            if unit.id in confirmed(current_bank()):
                st.write(
                    f"**Consider retiring it.** A failed task passed once it was left out. "
                    f"{_in_words(found)}"
                )
                retire_button(unit.id)
            else:
                st.write(
                    f"**It may do harm, or only have shared a prompt that did.** {_in_words(found)}"
                )
                _use_link(found.unexplained[0], "Find the culprit")


def show_evidence(unit: Unit) -> None:
    found = evidence_of(unit)
    st.write(_in_words(found))
    if found.uses:
        st.caption("Other units were in those prompts too, so this one need not be the cause.")
        st.html(" ".join(f"{role_chip(role)} {n:,}×" for role, n in found.roles.most_common()))
    worst_first = sorted(found.uses, key=lambda use: (use.passed, not use.passed_without))
    with st.container(gap=None):
        for use in worst_first[:_MOST_USES]:
            _use_link(use)
    if len(found.uses) > _MOST_USES:
        st.caption(f"… and {counted(len(found.uses) - _MOST_USES, 'more run')}.")
    offer_test(unit, "Test this unit")
    for name in begun(current_bank()):
        if name.startswith(study_prefix(unit.id)):
            page_link("studies", f"Its test {name}", ":material/science:", study=name)


def offer_test(candidate: Unit, label: str, key: str = "") -> None:
    """`candidate` may be an edit or a proposal that is not saved."""
    if candidate.kind in ADVICE:  # no task retrieves them
        return
    key = f"{label} {candidate.id} {key}"
    popover = st.popover(label, icon=":material/science:", key=key, on_change="rerun")
    if not popover.open:
        return
    with popover:
        st.caption("Takes tasks for which it is retrieved, and runs each with it and without.")
        left, right = st.columns(2)
        tasks = left.number_input("Tasks, at most", 1, 100, TASKS, key=f"{key} tasks")
        suite = right.text_input("Suite: office, or module:SUITE", OFFICE, key=f"{key} suite")
        try:
            with st.spinner("Looking for tasks that retrieve it…"):
                conductor = unit_study(current_bank(), candidate, tasks, suite.strip())
            offer_start(conductor, "Start the test")
        except LegomemError as error:
            st.warning(md(error))


def retire_button(unit_id: str) -> None:
    """It is refused if the unit has changed since the button was drawn."""
    seen = {unit_id: current_bank().lookup.head(unit_id).id}

    def retire() -> None:
        attempt("Retired", lambda: curation().decide(seen, "rejected", reason=RETIRED, seen=seen))

    st.button("Retire", key=f"retire-{seen[unit_id]}", on_click=retire)


def _in_words(found: Evidence) -> str:
    if not found.uses:
        return "No run with a known outcome has had it in a prompt yet."
    return (
        f"It was in the prompt of {counted(len(found.uses), 'run')}, of which {found.passed:,} "
        f"passed. Compared with the same tasks without it, {found.fixed:,} went from failing to "
        f"passing (fixed) and {found.broke:,} from passing to failing (broke)."
    )


def _use_link(use: Use, lead: str = "") -> None:
    label = f"{lead or use.ending.capitalize()}: {use.task}"
    if use.study:
        page_link(
            "studies",
            f"{label}, in {use.study}",
            ":material/science:",
            study=use.study,
            run=use.run,
        )
    elif use.recorded:
        trajectory_link(use.run, label)
    else:
        run_link(use.run, label)
