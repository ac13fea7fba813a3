"""The changes that this tab made, on any page, and the button that takes back the last."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime

import streamlit as st

from legomem_core.bank.curation.decisions import Change
from legomem_core.bank.curation.judging import Judged, Verdicts
from legomem_core.records.base import new_id
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import counted, one_line
from legomem_core.records.trajectory import Outcome
from legomem_core.ui.guards.presses import about
from legomem_core.ui.safe import md
from legomem_core.ui.session import curation, current_bank, remembered


@dataclass(frozen=True)
class Done:
    label: str
    take_back: Callable[[], str]
    """Says what it left alone, if anything. Raises `LegomemError` when it undoes nothing."""
    units: list[str] = field(default_factory=list)
    trajectories: list[str] = field(default_factory=list)
    id: str = field(default_factory=lambda: new_id("done"))


def attempt(label: str, act: Callable[[], Change], *, counts: bool = True) -> Change | None:
    """Make a change that can be undone. A refusal is kept for `show_refusal`, and gives None.

    `label` says what was done, as in 'Approved'. Unless `counts` is off, the number of units
    follows it, or takes the place of its `{}`.
    """
    # Before the change: Streamlit may end this run wherever its state is touched.
    stack, refusals = done_here(), _refusals()
    try:
        change = act()
    except LegomemError as error:
        refusals.append(str(error))
        return None
    if change.left_alone:
        refusals.append(_units_left_alone(change))
    if change.revisions:
        kinds = {revision.kind for revision in change.revisions}
        noun = kinds.pop() if len(kinds) == 1 and kinds != {"run"} else "unit"
        many, change_id = counted(len(change.revisions), noun), change.id
        summary = label.replace("{}", many) if "{}" in label else label + f" {many}" * counts
        units = [revision.unit_id for revision in change.revisions]
        stack.append(Done(summary, lambda: _undo_change(change_id), units))
    return change


def attempting(label: str, act: Callable[[], Change]) -> Callable[[], None]:
    """A widget's callback that makes the attempt."""

    def callback() -> None:
        attempt(label, act)

    return callback


def attempt_judging(verdicts: Verdicts, seen: Mapping[str, Outcome]) -> Judged | None:
    """The same for outcomes. `seen` has those that the page showed."""
    stack, refusals = done_here(), _refusals()
    try:
        judged = curation().judge(verdicts, seen=seen)
    except LegomemError as error:
        refusals.append(str(error))
        return None
    outcomes = " or ".join(sorted({outcome for outcome, _ in verdicts.values()}))
    label = f"Set {counted(len(verdicts), 'trajectory', 'trajectories')} to {outcomes}"
    stack.append(Done(label, lambda: _undo_judgement(judged), trajectories=list(verdicts)))
    return judged


def show_refusal() -> None:
    """Call once on a page that uses `attempt`."""
    refusals = _refusals()
    while refusals:
        st.warning(md(refusals.pop(0)))


def done_here() -> list[Done]:
    """What this tab can undo, the latest last."""
    return remembered("undo-stack", list)


def last_done() -> Done | None:
    return done_here()[-1] if done_here() else None


def last_report() -> str:
    """What this tab did last, which may be an undo. Plain text, and empty at first."""
    done = last_done()
    return _undone_above().get(done.id if done else "") or (done.label if done else "")


def undo_button(*, shortcut: str | None = None, then: Callable[[Done], None] | None = None) -> None:
    done = last_done()
    st.button(
        "Undo",
        key=about("undo", done and done.id),
        icon=":material/undo:",
        shortcut=shortcut,
        disabled=done is None,
        help=f"Takes back: {md(done.label)}" if done else None,
        on_click=_undo,
        args=(done, then),
    )


def _undo(done: Done, then: Callable[[Done], None] | None) -> None:
    stack, refusals = done_here(), _refusals()
    if stack[-1:] != [done]:
        return
    stack.pop()
    reports, below = _undone_above(), stack[-1].id if stack else ""
    reports[below] = f"Not undone: {done.label}"
    try:
        left_alone = done.take_back()
    except LegomemError as error:
        refusals.append(f"“{done.label}” was not undone. {error}")
        return
    reports[below] = f"Undone{' in part' * bool(left_alone)}: {done.label}"
    if left_alone:
        refusals.append(f"“{done.label}” was undone in part. {left_alone}")
    else:
        head = current_bank().lookup.heads().get(done.units[0]) if len(done.units) == 1 else None
        which = f" ({one_line(head.task, 60)})" if head else ""
        st.toast(md(f"Undone: {done.label}{which}"), icon=":material/undo:")
    if then:
        then(done)


def _undo_change(change: str) -> str:
    undone = curation().undo(change)
    said = _units_left_alone(undone) if undone.left_alone else ""
    if said and not undone.revisions:
        raise LegomemError(said)
    return said


def _undo_judgement(judged: Judged) -> str:
    cancelled: set[datetime] = remembered("undone-judgements", set)
    undone = curation().undo_judgement(judged, cancelled)
    cancelled.update((judged.at, undone.at))
    runs = counted(len(undone.left_alone), "trajectory", "trajectories")
    said = f"Undo left {runs} alone: judged since by {_names(undone.left_alone.values())}."
    if not undone.earlier:
        raise LegomemError(said if undone.left_alone else "Those trajectories are purged.")
    return said if undone.left_alone else ""


def _units_left_alone(change: Change) -> str:
    heads = current_bank().lookup.heads()
    authors = [heads[unit_id].author for unit_id in change.left_alone if unit_id in heads]
    units = counted(len(change.left_alone), "unit")
    return f"Undo left {units} alone: changed since by {_names(authors)}."


def _names(authors: Collection[str]) -> str:
    return ", ".join(sorted(set(authors)))


def _undone_above() -> dict[str, str]:
    """By the id of the change that is the latest again, what became of the one after it."""
    return remembered("undone", dict)


def _refusals() -> list[str]:
    return remembered("refusals", list)
