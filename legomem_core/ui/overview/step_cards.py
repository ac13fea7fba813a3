"""The first steps as five cards, each with its state and its one button."""

import streamlit as st

from legomem_core.ui.address import go_to
from legomem_core.ui.distil_button import distil_status, has_distilled, start_button
from legomem_core.ui.overview.backtest_panel import backtest_button, backtest_status
from legomem_core.ui.overview.first_steps import Step, first_steps
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank


def step_cards() -> None:
    bank = current_bank()
    steps = first_steps(bank, distilled=has_distilled())
    due = next((step for step in steps if step.possible and not step.done), None)
    with st.container(key="overview-steps"):
        columns = st.columns(len(steps), border=True)
    for number, (column, step) in enumerate(zip(columns, steps, strict=True), 1):
        mark = ":green[:material/check_circle:]" if step.done else f":material/counter_{number}:"
        column.markdown(f"{mark} **{step.title}**  \n:small[{md(step.state)}]")
    importing, distilling, reviewing, backtesting, connecting = columns
    with importing:
        if not steps.importing.done and bank.trajectories.listing().unjudged:
            _leads_to(steps.importing, due, "Set outcomes", "trajectories", suggestions="1")
        else:
            _leads_to(steps.importing, due, "Import logs", "trajectories", upload="1")
    with distilling:
        step = steps.distilling
        start_button("overview-distil", primary=step is due, possible=step.possible)
    with reviewing:
        _leads_to(steps.reviewing, due, "Review", "review", status="pending")
    with backtesting:
        backtest_button(primary=steps.backtesting is due, possible=steps.backtesting.possible)
    with connecting:
        _leads_to(steps.connecting, due, "Connect", "connect")
    distil_status("overview-distil")
    backtest_status()


def _leads_to(step: Step, due: Step | None, label: str, page: str, **params: str) -> None:
    if st.button(label, type="primary" if step is due else "secondary", disabled=not step.possible):
        go_to(page, **params)
