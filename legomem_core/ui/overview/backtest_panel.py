"""The backtest of this bank: its button, its finding and its gaps."""

import streamlit as st

from legomem_core.records.read_only import is_read_only
from legomem_core.records.stored.backtest import NOT_KEPT, NOT_SUCCESS, Backtest
from legomem_core.records.strings import counted, one_line
from legomem_core.ui.jobs import find_job, start_job, watch_job
from legomem_core.ui.links import trajectory_link
from legomem_core.ui.overview.first_steps import against_chance
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank
from legomem_core.ui.views.table_view import table_html

_JOB = "backtest"
_ARMS = {"default": "This bank's memory", "random": "Random memory"}
_GAPS_A_PAGE = 10


def backtest_panel(*, button: bool) -> None:
    result = current_bank().backtests.latest()
    with st.container(key="overview-backtest"):
        if result:
            _finding(result)
        else:
            st.write(
                "A backtest asks whether memory from your other tasks names what each passed run "
                "did. It needs no chat model, and runs no tool."
            )
        if button and not is_read_only():
            backtest_button()
            backtest_status()
        if result and result.gaps:
            _gaps(result)


def backtest_button(*, primary: bool = False, possible: bool = True) -> None:
    bank, job = current_bank(), find_job(_JOB)

    def start() -> None:
        start_job(_JOB, "Backtesting", lambda job: bank.backtest(progress=job.progress))

    st.button(
        "Backtest again" if bank.backtests.latest() else "Backtest this bank",
        key=_JOB,
        type="primary" if primary else "secondary",
        icon=":material/history:",
        disabled=not possible or bool(job and job.running),
        on_click=start,
    )


def backtest_status() -> None:
    if (job := watch_job(_JOB)) and not (job.running or job.error or job.result):
        st.caption("The backtest was stopped, and nothing of it is kept.")
    elif job and job.result and job.result.notes[-1].startswith(NOT_KEPT):
        st.warning(md(f"{job.result} {NOT_SUCCESS} {job.result.notes[-1]}"))


def _finding(result: Backtest) -> None:
    if not current_bank().backtests.is_current(result):
        st.warning("The bank has changed since this backtest.", icon=":material/update:")
    covered = result.runs - len(result.gaps)
    st.markdown(
        f"**{covered:,} of {counted(result.runs, 'passed run')} are covered:** memory made from "
        f"the other tasks names every action that the run took. {against_chance(result)}"
    )
    rows = [
        [
            _ARMS.get(name, name),
            f"{arm.covered:.0%} ({arm.low:.0%} to {arm.high:.0%})",
            f"{arm.needless_actions:.1f}",
            f"{arm.tokens:,.0f}",
        ]
        for name, arm in result.arms.items()
    ]
    covers = f"Covered, of {counted(result.tasks, 'task')} (95% interval)"
    st.html(table_html(["", covers, "Needless actions named per run", "Tokens per run"], rows))
    notes = dict.fromkeys([NOT_SUCCESS, *result.notes, f"Run on {result.at:%Y-%m-%d, %H:%M} UTC."])
    trials = ["In the table, the runs of one task count as one."] * (result.tasks < result.runs)
    st.caption(md(" ".join([*trials, *notes])))


def _gaps(result: Backtest) -> None:
    runs = current_bank().trajectories.summaries()
    gaps = [gap for gap in result.gaps if gap.run in runs]
    pages = -(-len(gaps) // _GAPS_A_PAGE)
    with st.expander(f"Gaps: {counted(len(gaps), 'run')} that memory does not cover"):
        page = st.number_input(f"Page, of {pages:,}", 1, pages, width=140) if pages > 1 else 1
        for gap in gaps[(page - 1) * _GAPS_A_PAGE : page * _GAPS_A_PAGE]:
            with st.container(gap=None):
                trajectory_link(gap.run, one_line(runs[gap.run].task, 80))
                st.caption(md(one_line(f"Missing: {', '.join(gap.missing)}", 300)))
