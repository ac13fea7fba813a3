"""A study's results."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from legomem_core.records.strings import one_line
from legomem_core.study.experiment.results_folder import Folder
from legomem_core.study.report import result_export, result_tables
from legomem_core.study.report.results import Group, Pair, Results, unlike
from legomem_core.ui.links import page_link, url
from legomem_core.ui.safe import esc, md
from legomem_core.ui.studies.charts import show_charts
from legomem_core.ui.views.table_view import table_html

_DOWNLOADS = {"CSV": ("csv", "csv"), "Markdown": ("markdown", "md"), "LaTeX": ("latex", "tex")}
_MOST_PAIRS = 30


def show_report(name: str, results: Results, others: Mapping[str, Folder]) -> None:
    st.html(
        f'<div class="lm-task">{esc(results.title)}</div>'
        f'<div class="lm-quiet">{esc(" ".join(results.facts()))}</div>'
    )
    for warning in results.warnings():
        st.warning(md(warning))
    if not results.lines:
        st.info("No test task has been run yet. Results show here as they come.")
        return
    groups = {group.label: group for group in results.groups}
    group = results.groups[0]
    if len(groups) > 1:
        group = groups[st.selectbox("Results for", list(groups), key=f"group-{name}")]
    if group.contrasts:
        st.markdown(f"**{md(result_tables.finding(group.contrasts[0]))}**")
    show_charts(group)
    figures, changed, runs, beside, exports = st.tabs(
        ["Tables", "Fixed and broken", "All runs", "Beside others", "Export"],
        key="study-tab",
        on_change="rerun",
    )
    with figures:
        for kind in (
            result_tables.success_table,
            result_tables.paired_table,
            result_tables.cost_table,
        ):
            _show_table(kind(group))
    if changed.open:
        with changed:
            _fixed_and_broken(name, results.folder, group)
    if runs.open:
        with runs:
            _all_runs(name, group)
    with beside:
        _show_table(result_tables.published_table(results))
        _beside(results, {other: folder for other, folder in others.items() if other != name})
    with exports, st.container(horizontal=True):
        for label, (form, suffix) in _DOWNLOADS.items():
            content, file = partial(result_export.FORMATS[form], results), results.folder.path.name
            st.download_button(label, content, f"{file}.{suffix}", on_click="ignore")


def _show_table(table: result_tables.Table) -> None:
    if not table.rows:
        return
    note = f'<div class="lm-quiet">{esc(table.note)}</div>'
    st.html(table_html(table.header, table.rows, table.title) + note)


def _fixed_and_broken(name: str, folder: Folder, group: Group) -> None:
    baseline = group.manifest.study.baseline
    contrasts = {c.arm: c for c in group.contrasts if c.against == baseline}
    if not contrasts:
        st.caption("No task has been run by two arms yet.")
        return
    contrast = contrasts[st.selectbox(md(f"Against {baseline}"), list(contrasts), width=260)]
    kinds = {"Fixed": contrast.fixed, "Broke": contrast.broke}
    for column, (kind, pairs) in zip(st.columns(2), kinds.items(), strict=True):
        with column, st.container(gap=None):
            st.markdown(f"**{kind}: {len(pairs)}**")
            for pair in pairs[:_MOST_PAIRS]:
                _pair_link(name, folder, pair)
            if len(pairs) > _MOST_PAIRS:
                st.caption("The others are under All runs.")


def _pair_link(name: str, folder: Folder, pair: Pair) -> None:
    line = pair[1]
    label = line.task + (f", seed {line.seed}" if line.seed else "")
    if folder.has_run(line):
        label = one_line(f"{label}: {folder.run(line).task}", 75)
        page_link("studies", label, ":material/compare:", study=name, run=line.run)
    else:
        st.text(f"{label} (its runs are not kept here)")


def _all_runs(name: str, group: Group) -> None:
    shown = {"task", "arm", "seed", "outcome", "ending", "steps", "failed_steps"}
    rows = [
        {"run": url("studies", study=name, run=line.run), **line.model_dump(include=shown)}
        for line in group.lines
    ]
    st.dataframe(rows, column_config={"run": st.column_config.LinkColumn(display_text="Open")})


def _beside(results: Results, others: Mapping[str, Folder]) -> None:
    chosen = st.selectbox("Another study", list(others), index=None, width=360)
    if chosen is None:
        return
    other = Results.of(others[chosen])
    for warning in filter(None, [unlike(results.manifest, other.manifest), *other.warnings()]):
        st.warning(md(warning))
    for each in (results, other):
        st.markdown(f"**{md(each.title)}**")
        for group in each.groups:
            _show_table(result_tables.success_table(group))
