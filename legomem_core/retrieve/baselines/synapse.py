"""The Synapse baseline: whole raw trajectories of similar tasks, for every role."""

from collections.abc import Callable, Iterable
from functools import partial

from legomem_core.records.strings import as_reply, one_line
from legomem_core.records.trajectory import Event, Trajectory
from legomem_core.retrieve.prompts.offers import Offer
from legomem_core.retrieve.prompts.render import DETAILS, ends
from legomem_core.retrieve.ranking.finder import Finder

Trajectories = Callable[[Iterable[str]], list[Trajectory]]

HEADER = (
    "Records of similar tasks solved before. Their names, dates and values are only examples:"
    " use those of your own task."
)
_EVENTS_PER_LINE = 3
"""A step of a unit is several events of its run: the delegation, the call and its result."""


def raw_runs(finder: Finder, load: Trajectories) -> Offer:
    """Units without a stored source have no run to show, and are passed over."""
    units = finder.units
    runs = {run.id: run for run in load(s for c in units for s in c.entry.revision.sources)}
    shown = [
        (found, sources[0])
        for found in units
        if (sources := [runs[s] for s in found.entry.revision.sources if s in runs])
    ]
    renderings = [partial(_render, run, finder.options.thoughts) for _, run in shown]
    return Offer(HEADER, [found for found, _ in shown], renderings)


def _render(run: Trajectory, thoughts: bool, level: int) -> str:
    detail = DETAILS[level]
    hidden = {"system", "memory"} if thoughts else {"system", "memory", "thought"}
    lines = [
        one_line(_line(event), detail.line + 30) for event in run.events if event.kind not in hidden
    ]
    events = ends(lines, detail.lines * _EVENTS_PER_LINE)
    return "\n".join([f"Past task: {one_line(run.task, detail.task)}", *events])


def _line(event: Event) -> str:
    if event.kind == "call":
        return f"{event.role}: {as_reply({'tool': event.tool, 'arguments': event.arguments})}"
    if event.kind == "result":
        return f"-> {event.text}"
    if event.kind == "user":
        return f"user: {event.text}"
    return f"{event.role} {f'to {event.to}' if event.to else event.kind}: {event.text}"
