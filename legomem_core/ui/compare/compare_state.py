"""What the Compare page is showing, and its address."""

from dataclasses import dataclass, field
from typing import get_args

import streamlit as st
from pydantic import ValidationError

from legomem_core.records.errors import LegomemError
from legomem_core.records.recall import RetrievalOptions, Variant
from legomem_core.records.runs.comparisons import Setup
from legomem_core.records.runs.run import LONE, TEAM
from legomem_core.records.runs.suite import OFFICE
from legomem_core.records.validation import first_problem
from legomem_core.study.compare.comparison import setup_for
from legomem_core.study.compare.replays import replays
from legomem_core.study.compare.stored_comparisons import comparison_of
from legomem_core.ui.jobs import find_job
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank, remembered
from legomem_core.ui.widgets import hides_orchestrator

REPLAYS, LIVE, LOGS, PAST = "Replays", "Run live", "Your logs", "Past runs"
JOB = "compare"
FIRST_TASK = "update-stock/100"
_PARAMETERS = (
    "run",
    "task",
    "variant",
    "options",
    "snapshot",
    "seed",
    "suite",
    "agent",
    "logged",
    "turn",
)


@dataclass
class View:
    mode: str
    setup: Setup
    replay: int = 0
    step: int | None = None
    """None shows the end."""
    playing: bool = False
    moved: float = 0.0
    """When the replay last took a step, on the monotonic clock."""
    past_run: str = ""
    logged: str = ""
    turn: int = 0
    """Of the logged run. 0 is that of its first change."""
    address: dict[str, str] = field(default_factory=dict)
    """As last seen or written. Any other address is a link to follow."""


def current_view() -> View:
    view = remembered("compare-view", _first_view)
    link = _address()
    if link and link != view.address:
        view.address = link
        try:
            _follow(view, link)
        except LegomemError as error:
            st.error(md(error))
    return view


def show_in_address(view: View, address: dict[str, str]) -> None:
    view.address = address
    if _address() != address:
        others = {name: text for name, text in st.query_params.items() if name not in _PARAMETERS}
        st.query_params.from_dict(address | others)


def address_of(setup: Setup) -> dict[str, str]:
    address = {
        "task": setup.task_id or setup.task,
        "agent": "" if setup.agent == TEAM else setup.agent,
        "variant": setup.variant if setup.agent == TEAM else "",
        "options": setup.options.model_dump_json(exclude_defaults=True).removeprefix("{}"),
        "snapshot": setup.snapshot,
        "seed": str(setup.seed or ""),
        "suite": "" if setup.suite == OFFICE else setup.suite,
    }
    return {name: text for name, text in address.items() if text}


def _first_view() -> View:
    job = find_job(JOB)
    idle = LOGS if hides_orchestrator() else REPLAYS if replays() else LIVE
    mode = LIVE if job and job.running else idle
    return View(mode, setup_for(FIRST_TASK, agent=LONE))


def _address() -> dict[str, str]:
    return {name: st.query_params[name] for name in _PARAMETERS if st.query_params.get(name)}


def _follow(view: View, link: dict[str, str]) -> None:
    if "logged" in link:
        turn = link.get("turn", "")
        view.mode, view.logged = LOGS, current_bank().trajectories.get(link["logged"]).id
        view.turn = int(turn) if turn.isdecimal() and len(turn) < 10 else 0
        return
    if "run" not in link:
        view.mode, view.setup = LIVE, _setup(view, link)
        return
    for place, replay in enumerate(replays()):
        if any(run.id == link["run"] for run in replay.runs):
            view.mode, view.replay, view.step, view.playing = REPLAYS, place, None, False
            return
    comparison_of(current_bank(), link["run"])
    view.mode, view.past_run = PAST, link["run"]


def _setup(view: View, link: dict[str, str]) -> Setup:
    if link.get("variant", "vanilla") not in get_args(Variant):
        raise LegomemError(f"The link names a variant, {link['variant']}, that does not exist.")
    try:
        options = RetrievalOptions.model_validate_json(link.get("options", "{}"))
        named = ("variant", "snapshot", "seed", "suite", "agent")
        choices = {name: link[name] for name in named if name in link}
        # Following a link must not import a module of its author's choice.
        if link.get("suite", OFFICE) not in (OFFICE, view.setup.suite):
            raise LegomemError(
                f"The link is for the suite {link['suite']}. Enter it under Options."
            )
        if link.get("agent", TEAM) not in (TEAM, LONE, view.setup.agent):
            raise LegomemError(
                f"The link is for the agent {link['agent']}. Enter it under Options of Run live."
            )
        if options.include_pending:
            st.toast("Pending units can be previewed, but a run is given approved ones only.")
        approved_only = options.model_copy(update={"include_pending": False})
        return setup_for(link.get("task", FIRST_TASK), options=approved_only, **choices)
    except ValidationError as error:
        raise LegomemError(f"The link cannot be followed. {first_problem(error)}") from None
