"""What the Compare page is showing, and its address."""

from dataclasses import dataclass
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
from legomem_core.study.compare.replays import moments, replays
from legomem_core.study.compare.stored_comparisons import comparison_of
from legomem_core.ui.address import followed_link, show_in_address
from legomem_core.ui.jobs import find_job
from legomem_core.ui.safe import md
from legomem_core.ui.session import current_bank, remembered
from legomem_core.ui.widgets import hides_orchestrator

REPLAYS, LIVE, LOGS, PAST = "replays", "live", "logs", "past"
JOB = "compare"
FIRST_TASK = "update-stock/100"
_OF_A_SETUP = {"task", "variant", "options", "snapshot", "seed", "suite", "agent"}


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

    def show(self, **params: str) -> None:
        """Put the mode into the address, with what it shows."""
        show_in_address({"view": self.mode, **params}, steps=("view", "run", "logged"))


def current_view() -> View:
    view = remembered("compare-view", _first_view)
    if (link := followed_link()) is not None:
        try:
            _follow(view, link)
        except LegomemError as error:
            st.error(md(error))
    return view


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


def _first_mode() -> str:
    if (job := find_job(JOB)) and job.running:
        return LIVE
    return LOGS if hides_orchestrator() else REPLAYS if replays() else LIVE


def _first_view() -> View:
    return View(_first_mode(), setup_for(FIRST_TASK, agent=LONE))


def _follow(view: View, link: dict[str, str]) -> None:
    """What a link names decides the mode. `view` is needed only where it names nothing."""
    view.replay, view.step, view.playing = 0, None, False
    view.past_run, view.logged, view.turn = "", "", _number(link.get("turn", "")) or 0
    if "logged" in link:
        view.mode, view.logged = LOGS, current_bank().trajectories.get(link["logged"]).id
    elif "run" in link:
        _open_run(view, link["run"], _number(link.get("step", "")))
    elif _OF_A_SETUP & link.keys():
        view.mode, view.setup = LIVE, _setup(view, link)
    else:
        mode = link.get("view", "")
        view.mode = mode if mode in (REPLAYS, LIVE, LOGS, PAST) else _first_mode()


def _open_run(view: View, run_id: str, step: int | None) -> None:
    for place, replay in enumerate(replays()):
        if any(run.id == run_id for run in replay.runs):
            within = step is not None and step < len(moments(replay)) - 1
            view.mode, view.replay, view.step = REPLAYS, place, step if within else None
            return
    comparison_of(current_bank(), run_id)
    view.mode, view.past_run = PAST, run_id


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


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
