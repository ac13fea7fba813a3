"""Agreement with the next change of many passed runs."""

import streamlit as st

from legomem_core.records.protocols import ChatModel
from legomem_core.records.strings import counted, one_line
from legomem_core.study.next_step.step_comparison import ARMS
from legomem_core.study.next_step.step_study import TASKS, StepStudy, study_steps
from legomem_core.ui.compare.missing_model import needs_model
from legomem_core.ui.guards.freshness import result_of
from legomem_core.ui.jobs import find_job, start_job, watch_job
from legomem_core.ui.links import page_link
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank
from legomem_core.ui.views.table_view import table_html

_JOB = "next steps"
_MOST_POINTS = 30


def show_agreement(model: ChatModel | None) -> None:
    bank, job = current_bank(), find_job(_JOB)
    st.subheader("Over many runs", anchor=False)
    st.caption(
        "How often does the model propose the change that a passed run made next? It is asked "
        "without memory and with it, once for each task. You can stop, and go on later."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tasks = st.number_input("Tasks, at most", 1, 100_000, TASKS, width=160)
        busy = bool(job and job.running)
        if st.button("Measure agreement", disabled=model is None or busy) and model:
            state = bank.lookup.state()
            start_job(
                _JOB,
                "Tasks",
                lambda job: (study_steps(bank, model, tasks, progress=job.progress), tasks, state),
            )
            st.rerun()
        if model is None:
            st.caption(needs_model("Measuring"))
    if (job := watch_job(_JOB)) and job.result:
        study, most, found = job.result
        result_of(f"For at most {counted(most, 'task')}", found, renew="Measure again to renew it.")
        _show(study)


def _show(result: StepStudy) -> None:
    st.markdown(f"**{md(result)}**")
    header, *rows = result.table()
    st.html(table_html(header, rows))
    st.caption(md(" ".join(["Intervals are 95%.", *result.notes])))
    runs = current_bank().trajectories.summaries()
    parted = [p for p in result.points if len(set(p.arms.values())) > 1 and p.run in runs]
    with st.container(gap="xsmall"):
        for point in parted[:_MOST_POINTS]:
            grades = "; ".join(f"{ARMS[arm].lower()}: {it}" for arm, it in point.arms.items())
            label = f"{one_line(runs[point.run].task, 70)} ({grades})"
            page_link(
                "compare", label, ":material/compare:", logged=point.run, turn=str(point.turn)
            )
