"""One trajectory: its outcome, what was made from it, and its events by role."""

import streamlit as st

from legomem_core.bank.intake.import_findings import account_in_words
from legomem_core.bank.queries.browsing import Listing
from legomem_core.records.runs.episodes import whole_id
from legomem_core.records.stored.trajectory_summary import TrajectorySummary
from legomem_core.records.strings import counted, one_line, shorten
from legomem_core.records.trajectory import Judgement, Trajectory
from legomem_core.study.compare.stored_comparisons import is_kept
from legomem_core.ui.colours import WARNING, chip, state_chip
from legomem_core.ui.guards.presses import about
from legomem_core.ui.links import page_link, run_link, trajectory_link, unit_link
from legomem_core.ui.safe import esc
from legomem_core.ui.session import current_bank
from legomem_core.ui.trajectories.trajectories_state import current_view
from legomem_core.ui.trajectories.trajectory_actions import actions
from legomem_core.ui.views.timeline_view import MOST_EVENTS, folded, timeline_html
from legomem_core.ui.widgets import bind

_TASK_SHOWN = 300
_JUDGES = {"log": "The log", "checker": "The checker"}


def trajectory_detail(trajectory_id: str, listing: Listing) -> None:
    bank = current_bank()
    trajectory, summary = bank.trajectories.get(trajectory_id), listing.summaries[trajectory_id]
    is_cut = _episode_choice(trajectory_id, listing) and trajectory_id in listing.summaries.parts
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        actions([trajectory_id], listing, "opened")
        for head in listing.units_of(trajectory_id):
            if is_cut and trajectory_id not in head.sources:
                continue
            unit_link(head.unit_id, f"Its unit ({head.status})")
        if is_kept(bank, trajectory_id):
            run_link(trajectory_id, "Its comparison")
        page_link("retrieval", "Its memory, turn by turn", ":material/search:", run=trajectory_id)
    with st.container(horizontal=True, gap="xxsmall", key="distilled-from"):
        for head in sorted(listing.distilled_from(trajectory_id), key=lambda h: h.kind != "skill"):
            pin = head.unit.pin if head.kind == "pitfall" else None
            tool = f" of {pin.tool}" if pin else ""
            title = f"{head.kind.title()}{tool} ({head.status}): {head.task}"
            unit_link(head.unit_id, one_line(title, 100))
    first = _first_event(trajectory)
    # A key for each trajectory, so that another one is read from its top.
    with st.container(height=450, key=f"timeline-{trajectory_id}"):
        speaking = dict.fromkeys([whole_id(trajectory_id), trajectory_id])
        judgements = [j for run in speaking for j in bank.trajectories.judgements(run)]
        st.html(
            _task_html(trajectory.task)
            + _facts_html(trajectory, summary)
            + _judgements_html(judgements, summary)
            + _account_html(trajectory)
            + timeline_html(trajectory.events[first : first + MOST_EVENTS])
        )


def _episode_choice(shown: str, listing: Listing) -> bool:
    """Whether its session has episodes to choose from."""
    summaries, whole = listing.summaries, whole_id(shown)
    longest = summaries.later.get(whole, whole)
    runs = summaries.runs_of(longest)
    if whole != longest and shown not in runs:
        st.caption("This log has grown since, and its longest form counts in its place.")
        trajectory_link(longest, "The longest form")
    if len(runs) < 2 or shown not in (longest, *runs):
        return False
    names = {longest: f"The whole session, with {len(runs):,} episodes, one for each request"} | {
        run: f"{number}. {one_line(summaries[run].task, 70)} ({summaries[run].outcome})"
        for number, run in enumerate(runs, 1)
    }
    st.selectbox(
        "Episode",
        list(names),
        format_func=names.__getitem__,
        label_visibility="collapsed",
        **bind(about("episode", names), shown, current_view().open),
    )
    return True


def _account_html(trajectory: Trajectory) -> str:
    account = trajectory.account
    if not account or not (account.passed_over or account.not_understood):
        return ""
    lost = chip("not all understood", WARNING) if account.lost else ""
    return f'<div class="lm-quiet lm-text">{lost} {esc(account_in_words(account))}</div>'


def _first_event(trajectory: Trajectory) -> int:
    total = len(trajectory.events)
    if total <= MOST_EVENTS:
        return 0
    first: int = st.selectbox(
        "Part of this long run",
        range(0, total, MOST_EVENTS),
        format_func=lambda n: f"Events {n + 1:,} to {min(n + MOST_EVENTS, total):,} of {total:,}",
        key=f"part-{trajectory.id}",
    )
    return first


def _task_html(task: str) -> str:
    if len(task) > _TASK_SHOWN:
        return folded("<b>Task</b>", task)
    return f'<div class="lm-task lm-text">{esc(task)}</div>'


def _facts_html(trajectory: Trajectory, summary: TrajectorySummary) -> str:
    facts = [
        counted(summary.tool_calls, "call")
        + (f", {summary.errors:,} failed" * bool(summary.errors)),
        trajectory.source,
        trajectory.task_id and f"task {trajectory.task_id}",
        "" if trajectory.scripted or not trajectory.trial else f"trial {trajectory.trial}",
        "" if trajectory.scripted else trajectory.model,
        trajectory.id,
    ]
    scripted = chip("scripted: no model made this run", WARNING) if trajectory.scripted else ""
    line = esc(" · ".join(shorten(fact, 80) for fact in facts if fact))
    return (
        f'<div>{state_chip(summary.outcome)} {scripted} <span class="lm-quiet">{line}</span></div>'
    )


def _judgements_html(judgements: list[Judgement], summary: TrajectorySummary) -> str:
    lines = [
        f"{_JUDGES.get(j.judge) or f'{j.author} ({j.at:%Y-%m-%d %H:%M} UTC)'} says {j.outcome}"
        + (f": {j.reason}" if j.reason else ".")
        for j in judgements
    ]
    if summary.outcome == "unknown":
        lines.append("If it went well, set its outcome to success and extract it.")
    return "".join(f'<div class="lm-quiet lm-text">{esc(line)}</div>' for line in lines)
