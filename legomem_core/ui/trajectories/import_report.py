"""How an import ended, and what to do next."""

from collections.abc import Callable

import streamlit as st

from legomem_core.bank.intake.import_findings import ImportReport
from legomem_core.bank.queries.browsing import Listing
from legomem_core.ingest.import_problem import Problem
from legomem_core.records.strings import counted
from legomem_core.ui.safe import md
from legomem_core.ui.session import bank_name, remembered
from legomem_core.ui.trajectories.trajectories_state import successes, trajectories

_PROBLEMS_SHOWN = 200


def keep_report(report: ImportReport | None, reread: Callable[[], None]) -> None:
    """None stands for an import that was stopped. `reread` holds on to the uploaded files."""
    offered = report and report.better_readings > report.reread
    _reports()[:] = [(report, reread if offered else None)]


def import_report(listing: Listing) -> None:
    for report, reread in _reports():
        with st.container(horizontal=True, vertical_alignment="center"):
            if report is None:
                st.info("The import was stopped. Import the same files again to get the rest.")
            elif report.outcomes or report.exports:
                st.success("  \n".join(_lines(report, listing)))
            else:
                st.error("No run could be read, so nothing was imported.")
            st.button("Dismiss", key="dismiss-import", type="tertiary", on_click=_reports().clear)
        if report and reread:
            with st.container(horizontal=True, vertical_alignment="center"):
                runs = trajectories(report.better_readings)
                st.info(f"{runs} in the bank can be read better now. Ids, outcomes and edits stay.")
                st.button("Take the better readings", type="primary", on_click=reread)
        if report:
            problem_lists(report)


def outcome_counts(report: ImportReport) -> str:
    outcomes = report.outcomes
    return (
        f"{successes(outcomes['success'])}, {counted(outcomes['failure'], 'failure')}, "
        f"{outcomes['unknown']:,} with no known outcome."
        + (f" From the file of outcomes: {report.verdicts}." if report.judged else "")
    )


def problem_lists(report: ImportReport) -> None:
    """Runs without an outcome are counted elsewhere, and not listed."""
    notes = [p for p in report.problems if not p.refused and not p.unjudged]
    _problems("Not read", ":material/warning:", report.refused, expanded=True)
    _problems("Notes", ":material/info:", notes, expanded=False)


def _lines(report: ImportReport, listing: Listing) -> list[str]:
    lines = [md(f"{name}: {summary}") for name, summary in report.exports.items()]
    if report.outcomes:
        lines += [
            _summary(report),
            *map(md, report.remarks()),
            f"**Next:** {_next_step(report, listing)}",
        ]
    return lines


def _summary(report: ImportReport) -> str:
    return (
        f"Read {trajectories(report.outcomes.total())} into the bank **{md(bank_name())}**: "
        + outcome_counts(report)
        + (f" Already there: {report.already_there:,}." if report.already_there else "")
        + (f" Left out because they were purged: {report.purged:,}." if report.purged else "")
    )


def _next_step(report: ImportReport, listing: Listing) -> str:
    if listing.awaiting:
        return f"press **Distil** to make skills of {successes(len(listing.awaiting))}."
    if report.suggested and listing.unjudged:
        return (
            f"the logs suggest {counted(report.suggested, 'outcome')}. Press **Suggest outcomes**."
        )
    if report.outcomes["success"]:
        return "every success has its unit. Check and approve what is pending on the Review page."
    return "only successes become units. Tick the runs that went well, and set their outcome."


def _problems(title: str, icon: str, problems: list[Problem], *, expanded: bool) -> None:
    if not problems:
        return
    with st.expander(f"{title}: {len(problems):,}", icon=icon, expanded=expanded):
        lines = [str(problem) for problem in problems[:_PROBLEMS_SHOWN]]
        if len(problems) > _PROBLEMS_SHOWN:
            lines.append(f"… and {len(problems) - _PROBLEMS_SHOWN:,} more")
        with st.container(height=150 if len(lines) > 3 else "content", border=False):
            st.text("\n".join(lines))


def _reports() -> list[tuple[ImportReport | None, Callable[[], None] | None]]:
    return remembered("import-report", list)
