"""A logged run, turn by turn, as a lone agent would have asked for memory."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from legomem_core.bank.bank import Bank
from legomem_core.bank.queries.conversations import run_until
from legomem_core.extract.tools.general_tools import action_of, action_of_step
from legomem_core.records.recall import Hit, Recall, RetrievalOptions, WhyNot
from legomem_core.records.runs.episodes import episode_id
from legomem_core.records.trajectory import Event, Trajectory
from legomem_core.records.unit import ADVICE, kind_of

_HEARD = ("system", "user", "memory", "result", "report")
Kinship = Literal["run", "task"]


class Turn(NamedTuple):
    so_far: Trajectory
    next_events: list[Event]
    """What the agent did next, until it heard from the user or a tool."""


def turn_starts(run: Trajectory) -> list[int]:
    """The positions at which the agent takes over. A greeting before any request is no turn."""
    events = run.events
    asked = next((place for place, event in enumerate(events) if event.kind == "user"), 0)
    starts = [
        place
        for place in range(asked, len(events))
        if events[place].kind not in _HEARD and (not place or events[place - 1].kind in _HEARD)
    ]
    return starts or [len(events)]


def turn_at(run: Trajectory, start: int) -> Turn:
    later = range(start, len(run.events))
    end = next((place for place in later if run.events[place].kind in _HEARD), len(run.events))
    return Turn(run_until(run, start), run.events[start:end])


def without_its_task(options: RetrievalOptions, run: Trajectory) -> RetrievalOptions:
    """Leaves out whatever was made from this run, or from another trial of its task."""
    tasks = [*options.without_tasks, *filter(None, [run.task_id])]
    episodes = (episode_id(run.id, episode.number) for episode in run.episodes)
    return options.model_copy(
        update={"without": [*options.without, run.id, *episodes], "without_tasks": tasks}
    )


def made_from(bank: Bank, run: Trajectory) -> dict[str, Kinship]:
    """Whatever rests on this very run, or else on another trial of its task, by id."""
    summaries = bank.trajectories.summaries()
    own = {run.id, *summaries.runs_of(run.id)}
    trials = own | {s.id for s in summaries.values() if run.task_id and s.task_id == run.task_id}
    census = bank.lookup.census()
    found: dict[str, Kinship] = dict.fromkeys(census.ids_of(census.citing(trials)), "task")
    return found | dict.fromkeys(census.ids_of(census.citing(own)), "run")


def calls_shown(bank: Bank, events: Iterable[Event], given: Iterable[Hit]) -> dict[str, bool]:
    """For each action among `events`, whether a given unit has it, and kept it when shortened."""
    heads = bank.lookup.heads()
    taught = {
        action_of_step(step)
        for hit in given
        for step in (heads[hit.unit].unit.steps if hit.unit in heads else ())
        if step.kind == "call" and step.tool in hit.text
    }
    called = (action_of(event.tool, event.arguments) for event in events if event.kind == "call")
    return {action: action in taught for action in called}


def why_not_alone(recall: Recall, unit_id: str) -> WhyNot:
    """`Recall.why_not` speaks of the search, of whose results a lone agent is given a few."""
    answer = recall.why_not(unit_id)
    if any(given.unit == unit_id for given in recall.memory().given):
        return answer.model_copy(update={"reason": "given", "message": "It was given."})
    if kind_of(unit_id) in ADVICE or answer.reason not in ("given", "budget", "rank"):
        return answer
    message = (
        f"It is at rank {answer.rank:,}. A lone agent is given only the first few that fit its"
        " tokens, score nearly as well as the best, and differ in what they do."
    )
    return answer.model_copy(update={"reason": "rank", "message": message})
