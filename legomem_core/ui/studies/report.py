"""A study's results."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

import streamlit as st

from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import one_line
from legomem_core.study.experiment.results_folder import Folder
from legomem_core.study.report import result_export, result_tables
from legomem_core.study.report.findings import finding, headline, strength
from legomem_core.study.report.results import Group, Pair, Results, unlike
from legomem_core.study.run_labels import outcome_word
from legomem_core.ui.links import page_link, url
from legomem_core.ui.safe import esc, md
from legomem_core.ui.studies.charts import show_charts
from legomem_core.ui.studies.studies_state import View
from legomem_core.ui.views.table_view import table_html
from legomem_core.ui.widgets import bind

_TABS = {
    "tables": "Tables",
    "changed": "Fixed and broken",
    "runs": "All runs",
    "beside": "Beside others",
    "export": "Export",
}
_DOWNLOADS = {"CSV": ("csv", "csv"), "Markdown": ("markdown", "md"), "LaTeX": ("latex", "tex")}
_MOST_PAIRS = 30


def show_report(view: View, results: Results, others: Mapping[str, Folder]) -> None:
    st.caption(md(" ".join(results.facts() + results.warnings() * results.shipped)))
    for warning in results.warnings() * (not results.shipped):
        st.warning(md(warning))
    if not results.lines:
        st.info("No test task has been run yet. Results show here as they come.")
        return
    groups = {group.label: group for group in results.groups}
    group = results.groups[0]
    if len(groups) > 1:
        group = groups[_choice("Results for", view, "group", {label: label for label in groups})]
    if contrast := headline(group):
        st.markdown(f"**{md(finding(group, contrast))}** {md(strength(contrast))}")
    show_charts(group)
    contents: dict[str, Callable[[], None]] = {
        "tables": lambda: _tables(group),
        "changed": lambda: _fixed_and_broken(view, results.folder, group),
        "runs": lambda: _all_runs(view.study, results.folder, group),
        "beside": lambda: _beside(view, results, others),
        "export": lambda: _downloads(results),
    }
    shown, names = view.tab if view.tab in _TABS else "tables", {v: k for k, v in _TABS.items()}
    tabs = st.tabs(
        list(names),
        **bind("study-tab", _TABS[shown], lambda label: setattr(view, "tab", names[label])),
    )
    with tabs[list(_TABS).index(shown)]:
        contents[shown]()


def _choice(label: str, view: View, field: str, names: Mapping[str, str]) -> str:
    """The first, where the address names none of them."""
    chosen: str = getattr(view, field) if getattr(view, field) in names else next(iter(names))
    st.selectbox(
        label,
        list(names),
        format_func=names.__getitem__,
        width=560,
        **bind(f"study-{field}-{view.study}", chosen, partial(setattr, view, field)),
    )
    return chosen


def _tables(group: Group) -> None:
    for kind in result_tables.OF_A_GROUP:
        _show_table(kind(group))


def _downloads(results: Results) -> None:
    with st.container(horizontal=True):
        for label, (form, suffix) in _DOWNLOADS.items():
            content, file = partial(result_export.FORMATS[form], results), results.folder.path.name
            st.download_button(label, content, f"{file}.{suffix}", on_click="ignore")


def _show_table(table: result_tables.Table) -> None:
    if not table.rows:
        return
    note = f'<div class="lm-quiet">{esc(table.note)}</div>'
    st.html(table_html(table.header, table.rows, table.title) + note)


def _fixed_and_broken(view: View, folder: Folder, group: Group) -> None:
    baseline = group.manifest.study.baseline
    contrasts = {c.arm: c for c in group.contrasts if c.against == baseline}
    if not contrasts:
        st.caption("No task has been run by two arms yet.")
        return
    label, names = md(f"Against “{group.name(baseline)}”"), {a: group.name(a) for a in contrasts}
    contrast = contrasts[_choice(label, view, "arm", names)]
    if not any(folder.has_run(line) for _, line in contrast.pairs):
        st.caption("Only the verdicts of this study are kept here, so its runs cannot be opened.")
    kinds = {
        ("Fixed", "passed only in this arm"): contrast.fixed,
        ("Broke", "passed only in the other"): contrast.broke,
    }
    for column, ((kind, meaning), pairs) in zip(st.columns(2), kinds.items(), strict=True):
        with column, st.container(gap=None):
            st.markdown(f"**{kind}: {len(pairs)}** :small[({meaning})]")
            for pair in pairs[:_MOST_PAIRS]:
                _pair_link(view.study, folder, pair)
            if len(pairs) > _MOST_PAIRS:
                st.caption("The others are under All runs.")


def _pair_link(name: str, folder: Folder, pair: Pair) -> None:
    line = pair[1]
    label = line.task + (f", seed {line.seed}" if line.seed else "")
    if folder.has_run(line):
        label = one_line(f"{label}: {folder.run(line).task}", 75)
        page_link("studies", label, ":material/compare:", study=name, run=line.run)
    else:
        st.text(label)


def _all_runs(name: str, folder: Folder, group: Group) -> None:
    rows = [
        {
            **({"Run": url("studies", study=name, run=line.run)} if folder.has_run(line) else {}),
            "Task": line.task,
            "Arm": group.name(line.arm),
            "Seed": line.seed,
            "Verdict": outcome_word(line.outcome),
            "How it ended": line.ending,
            "Steps": line.steps,
            "Failed steps": line.failed_steps,
        }
        for line in group.lines
    ]
    links = {"Run": st.column_config.LinkColumn(display_text="Open")}
    st.dataframe(rows, column_config=links, hide_index=True)


def _beside(view: View, results: Results, others: Mapping[str, Folder]) -> None:
    titles = {"": "None"}
    for name in others.keys() - {view.study}:
        with suppress(LegomemError):  # the summary says what is wrong with it
            titles[name] = f"{others[name].manifest().study.title} ({name})".strip()
    if chosen := _choice("Another study", view, "beside", dict(sorted(titles.items()))):
        other = Results.of(others[chosen])
        for warning in filter(None, [unlike(results.manifest, other.manifest), *other.warnings()]):
            st.warning(md(warning))
        for each in (results, other):
            st.markdown(f"**{md(each.title)}**")
            for group in each.groups:
                _show_table(result_tables.success_table(group))
    _show_table(result_tables.published_table(results))
