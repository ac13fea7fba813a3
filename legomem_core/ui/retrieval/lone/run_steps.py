"""A logged run, stepped through: the conversation, what came next and the memory at each turn."""

from collections.abc import Mapping

import streamlit as st

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.browsing import Filters
from legomem_core.bank.queries.turns import (
    Kinship,
    Turn,
    calls_shown,
    made_from,
    turn_at,
    turn_starts,
    without_its_task,
)
from legomem_core.records.recall import Recall
from legomem_core.records.stored.trajectory_summary import TrajectorySummary
from legomem_core.records.strings import counted, one_line
from legomem_core.records.trajectory import Trajectory
from legomem_core.ui.colours import GOOD, GREY, chip
from legomem_core.ui.guards.freshness import result_of
from legomem_core.ui.links import trajectory_link
from legomem_core.ui.retrieval.legend import legend
from legomem_core.ui.retrieval.lone.lone_memory import recall_alone, show_memory
from legomem_core.ui.retrieval.retrieval_state import Lens, bound
from legomem_core.ui.retrieval.task_view import toolbar
from legomem_core.ui.retrieval.why_not_panel import OFFERED, why_not_alone_panel, why_not_toggle
from legomem_core.ui.safe import md
from legomem_core.ui.trajectories.trajectories_state import current_listing
from legomem_core.ui.views.timeline_view import timeline_html

_LATEST_EVENTS = 200


def pick_run(lens: Lens) -> None:
    listing = current_listing()
    words = st.text_input(
        "Find a run",
        placeholder="Find a run by its words",
        label_visibility="collapsed",
        icon=":material/search:",
        width=240,
        key="lens-find-run",
        on_change=lambda: _open_first_match(lens),
    )
    found = listing.matching(Filters(text=words))
    if not found and words:
        st.caption("No run holds all these words.", width="content")
    chosen = lens.query.run if lens.query.run in listing.summaries else None
    st.selectbox(
        "Run",
        list(dict.fromkeys([*filter(None, [chosen]), *found[:OFFERED]])),
        format_func=lambda run: _label(listing.summaries[run]),
        label_visibility="collapsed",
        placeholder="Choose a run",
        **bound("run", chosen, lambda run: lens.change(run=run or "", turn=1)),
    )


def step_through(bank: Bank, lens: Lens) -> None:
    query = lens.query
    if query.run not in bank.trajectories.summaries():
        st.warning(md(f"This bank has no run {one_line(query.run)}. Choose one from the list."))
        return
    run, state = bank.trajectories.get(query.run), bank.lookup.state()
    starts = turn_starts(run)
    number = min(query.turn, len(starts))
    _stepper(lens, run, number, len(starts))
    turn, kin = turn_at(run, starts[number - 1]), made_from(bank, run)
    options = without_its_task(query.options, run) if query.unseen else query.options
    recall = recall_alone(bank, turn.so_far, options) if turn.so_far.task.strip() else None
    with toolbar():
        result_of("For this run", state)
        if recall:
            legend(recall, recall.lone.units, lone=True)
        asking = why_not_toggle(lens)
    with st.container():
        if asking and recall:
            why_not_alone_panel(bank, lens, recall)
    left, right = st.columns(2, gap="medium")
    with left:
        _conversation(bank, turn, recall)
    with right:
        if recall is None:
            st.info("Nothing has been asked yet, so there is nothing to search with.")
            return
        with st.container():
            _own_memory(bank, recall, kin, left_out=query.unseen)
        show_memory(bank, lens, recall, kin, st.container(), st.container())


def _open_first_match(lens: Lens) -> None:
    found = current_listing().matching(Filters(text=st.session_state["lens-find-run"]))
    if found and lens.query.run not in found:
        lens.change(run=found[0], turn=1)


def _label(run: TrajectorySummary) -> str:
    scripted = ", scripted" * run.scripted
    return f"({run.outcome}{scripted}) {one_line(run.task, 80)} · {run.id}"


def _stepper(lens: Lens, run: Trajectory, number: int, turns: int) -> None:
    def move(by: int) -> None:
        lens.change(turn=max(1, min(min(lens.query.turn, turns) + by, turns)))

    with st.container(horizontal=True, vertical_alignment="center", key="repeatable-turns"):
        back, forth = ":material/arrow_back:", ":material/arrow_forward:"
        st.button("Back", icon=back, disabled=number == 1, on_click=move, args=(-1,))
        st.button("Next turn", icon=forth, disabled=number == turns, on_click=move, args=(1,))
        st.selectbox(
            "Turn",
            range(1, turns + 1),
            format_func=lambda n: f"Turn {n:,} of {turns:,}",
            label_visibility="collapsed",
            width=160,
            **bound(f"turn-{run.id}", number, lambda n: lens.change(turn=n or 1)),
        )
        st.toggle(
            "Leave out this run's task",
            help="Leaves out all that was made from this run, or from another trial of its task."
            " A skill or a pitfall is left out with any of its runs.",
            **bound("unseen", lens.query.unseen, lambda on: lens.change(unseen=on)),
        )
        trajectory_link(run.id, "The whole run")


def _conversation(bank: Bank, turn: Turn, recall: Recall | None) -> None:
    events = turn.so_far.events
    earlier = len(events) - _LATEST_EVENTS
    cut = f'<p class="lm-quiet">… {counted(earlier, "earlier event")}</p>' * (earlier > 0)
    given = recall.lone.units if recall else []
    verdicts = " ".join(
        chip(f"{action} is {'a' if shown else 'no'} step of the memory", GOOD if shown else GREY)
        for action, shown in calls_shown(bank, turn.next_events, given).items()
    )
    st.html(
        '<div class="lm-label">The conversation so far</div>'
        '<div class="lens-so-far cmp-following" tabindex="0">'
        f"<div>{cut}{timeline_html(events[-_LATEST_EVENTS:])}</div></div>"
        '<div class="lm-label">What the agent did next</div>'
        f'<div class="lens-next">{verdicts}{timeline_html(turn.next_events)}</div>'
    )


def _own_memory(bank: Bank, recall: Recall, kin: Mapping[str, Kinship], *, left_out: bool) -> None:
    """Memory that has seen the answer says little about a new task."""
    given = {kin[each.unit] for each in recall.memory().given if each.unit in kin}
    if given:
        source = "this very run" if "run" in given else "another trial of this run's task"
        st.warning(f"Some of this memory was made from {source}, so it may fit unusually well.")
    heads = bank.lookup.heads()
    own = [heads[i] for i in kin if left_out and i in heads]
    if skills := [head for head in own if head.kind == "skill" and head.status == "approved"]:
        titles = "; ".join(one_line(skill.task, 60) for skill in skills)
        st.info(
            md(
                f"A skill is left out with any of its runs. Left out here: {titles}. The units of"
                " its other runs stand in where they are approved, or with Preview pending units."
            )
        )
