"""The dialog that shows what a purge destroys, and then destroys it."""

from collections.abc import Callable

import streamlit as st

from legomem_core.bank.upkeep.purge import STOP_OTHERS, PurgePlan
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import counted
from legomem_core.ui.jobs import forget_ended_jobs
from legomem_core.ui.safe import md
from legomem_core.ui.session import author, current_bank


def purge_dialog(ids: list[str], then: Callable[[], object] = tuple) -> None:
    """For ids of units or trajectories. `then` is called once they are destroyed."""
    _dialog(current_bank().upkeep.plan_purge(ids), then)


@st.dialog("Purge for good", width="medium")
def _dialog(plan: PurgePlan, then: Callable[[], object]) -> None:
    st.write("This removes the following from every file of the bank. It cannot be undone.")
    if len(plan.trajectories) > 1:
        runs = counted(len(plan.trajectories), "trajectory", "trajectories")
        st.warning(
            f"This takes {counted(len(plan.units), 'unit')} and {runs}. To withdraw a unit or a "
            "skill and keep its runs, reject or delete it."
        )
    with st.container(height=220):
        st.text("\n".join(plan.lines()))
    st.caption(f"{md(plan.out_of_reach())} Importing your logs again brings none of it back.")
    if current_bank().upkeep.is_remote:
        st.warning(STOP_OTHERS)
    agreed = st.checkbox("I understand that there is no undo")
    if st.button("Purge", type="primary", disabled=not agreed):
        bank = current_bank()
        try:
            with st.spinner("Rewriting the bank's files…"):
                bank.upkeep.purge(plan, author())
        except LegomemError as error:
            st.error(md(error))
            return
        forget_ended_jobs()
        then()
        st.rerun()
