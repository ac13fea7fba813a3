"""What a batch found: overlap, tasks that find nothing, units retrieved most and never."""

from functools import partial
from typing import Any

import streamlit as st

from legomem_core.bank.queries.batch import BatchReport, TaskResult, Use
from legomem_core.bank.queries.batch_export import results_csv, units_csv
from legomem_core.records.strings import counted, one_line
from legomem_core.ui.links import url
from legomem_core.ui.retrieval.link import Query, to_params
from legomem_core.ui.retrieval.notes import show_notes
from legomem_core.ui.widgets import VARIANT_NAMES

_SHOWN = 500


def show_report(report: BatchReport, *, lone: bool) -> None:
    """With `lone`, the variants and the roles are not shown."""
    show_notes(report.notes)
    if not lone:
        _overlaps(report)
    uses, never, nothing = report.uses(), report.never_retrieved(), report.finding_nothing()
    tabs = st.tabs(
        [
            f"Retrieved most ({len(uses):,})",
            f"Never retrieved ({len(never):,})",
            f"Tasks that find nothing ({len(nothing):,})",
            f"All tasks ({len(report.results):,})",
        ]
    )
    most = [
        _unit_row(use.id, use.task) | {"Tasks": use.tasks} | ({} if lone else _by_role(use))
        for use in uses[:_SHOWN]
    ]
    weakest = sorted(report.results, key=_best_score)
    with tabs[0]:
        _table(most, len(uses), "No unit came up.")
    with tabs[1]:
        rows = [_unit_row(unit_id, report.units[unit_id]) for unit_id in never[:_SHOWN]]
        _table(rows, len(never), "Every unit came up at least once.")
    with tabs[2]:
        rows = [_task_row(report, result, lone) for result in nothing[:_SHOWN]]
        _table(rows, len(nothing), "Every task finds a unit. All tasks lists the weakest first.")
    with tabs[3]:
        rows = [_task_row(report, result, lone) for result in weakest[:_SHOWN]]
        _table(rows, len(weakest), "")
    with st.container(horizontal=True):
        download = partial(
            st.download_button, mime="text/csv", on_click="ignore", icon=":material/download:"
        )
        download("Results as CSV", partial(results_csv, report), "retrieval-results.csv")
        download("Units as CSV", partial(units_csv, report), "retrieval-units.csv")


def _overlaps(report: BatchReport) -> None:
    for column, overlap in zip(st.columns(3), report.overlaps(), strict=True):
        with column, st.container(border=True, gap=None):
            st.metric(
                " and ".join(VARIANT_NAMES[variant] for variant in overlap.variants),
                "no units" if overlap.shared is None else f"{overlap.shared:.0%} shared",
                help="Of the subtask units that either gives the agents, the share that both give,"
                " averaged over tasks. The orchestrator's units never differ. No chat model is"
                " asked: Dynamic searches with pieces of the task, and QueryRewrite with the"
                " nearest unit's subtasks.",
            )
            st.caption(
                f"Identical on {overlap.identical:,} of {counted(overlap.tasks, 'task')},"
                " with no chat model asked"
            )


def _by_role(use: Use) -> dict[str, int]:
    agents = {f"{VARIANT_NAMES[variant]} agents": count for variant, count in use.agents.items()}
    return {"Orchestrator": use.orchestrator} | agents


def _best_score(result: TaskResult) -> float:
    return max((found.score for found in result.for_orchestrator), default=0)


def _unit_row(unit_id: str, task: str) -> dict[str, Any]:
    return {"Unit": url("review", unit=unit_id), "Task": one_line(task, 300)}


def _task_row(report: BatchReport, result: TaskResult, lone: bool) -> dict[str, Any]:
    task = result.task
    query = Query(task=task.text, options=report.options_for(task))
    row = {
        "Retrieval": url("retrieval", **to_params(query)),
        "Task": one_line(task.text, 300),
        "Best score": _best_score(result),
    }
    if not lone:
        row["Variants"] = "agree" if result.variants_agree else "differ"
    source = {"Trajectory": url("trajectories", trajectory=task.trajectory)}
    return row | source if task.trajectory else row


def _table(rows: list[dict[str, Any]], total: int, if_empty: str) -> None:
    if not rows:
        st.caption(if_empty)
        return
    link = st.column_config.LinkColumn(display_text="open", width=75)
    st.dataframe(
        rows,
        hide_index=True,
        height=min(len(rows), 7) * 35 + 38,
        column_config={
            **dict.fromkeys(("Unit", "Retrieval", "Trajectory"), link),
            "Task": st.column_config.TextColumn(width=540),
            "Tasks": st.column_config.NumberColumn("Tasks that found it"),
            "Best score": st.column_config.NumberColumn(format="%.3f"),
        },
    )
    if total > len(rows):
        st.caption(f"The first {len(rows):,} of {total:,}. The CSV files have all.")
