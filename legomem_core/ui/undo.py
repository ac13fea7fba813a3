"""The changes that this tab made, on any page, and the button that takes back the last."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from legomem_core.bank.curation.decisions import Change
from legomem_core.records.errors import LegomemError
from legomem_core.records.strings import counted
from legomem_core.ui.safe import md
from legomem_core.ui.session import curation, remembered


@dataclass(frozen=True)
class Done:
    label: str
    change: str
    units: list[str]


def attempt(label: str, act: Callable[[], Change]) -> Change | None:
    """Make a change that can be undone. A refusal is kept for `show_refusal`, and gives None.

    `label` says what was done, as in 'Approved'.
    """
    # Before the change: Streamlit may end this run wherever its state is touched.
    stack, refusals = _stack(), _refusals()
    try:
        change = act()
    except LegomemError as error:
        refusals.append(str(error))
        return None
    refusals += _skipped(change)
    if change.revisions:
        kinds = {revision.kind for revision in change.revisions}
        noun = kinds.pop() if len(kinds) == 1 and kinds != {"run"} else "unit"
        summary = f"{label} {counted(len(change.revisions), noun)}"
        stack.append(Done(summary, change.id, [r.unit_id for r in change.revisions]))
    return change


def attempting(label: str, act: Callable[[], Change]) -> Callable[[], None]:
    """A widget's callback that makes the attempt."""

    def callback() -> None:
        attempt(label, act)

    return callback


def show_refusal() -> None:
    """Call once on a page that uses `attempt`."""
    refusals = _refusals()
    while refusals:
        st.warning(md(refusals.pop(0)))


def last_done() -> Done | None:
    return _stack()[-1] if _stack() else None


def undo_button(*, shortcut: str | None = None, then: Callable[[Done], None] | None = None) -> None:
    done = last_done()
    st.button(
        "Undo",
        key="undo",
        icon=":material/undo:",
        shortcut=shortcut,
        disabled=done is None,
        help=f"Takes back: {md(done.label)}" if done else None,
        on_click=_undo,
        args=(then,),
    )


def _undo(then: Callable[[Done], None] | None) -> None:
    stack, refusals, curator = _stack(), _refusals(), curation()
    if not stack:
        return
    done = stack.pop()
    try:
        refusals += _skipped(curator.undo(done.change))
    except LegomemError as error:
        refusals.append(str(error))
        return
    if then:
        then(done)


def _skipped(change: Change) -> list[str]:
    units = counted(len(change.left_alone), "unit")
    return [f"Undo left {units} alone: changed again since."] if change.left_alone else []


def _stack() -> list[Done]:
    return remembered("undo-stack", list)


def _refusals() -> list[str]:
    return remembered("refusals", list)
