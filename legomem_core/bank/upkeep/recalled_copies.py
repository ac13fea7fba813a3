"""The copies that retrieval made of units: in the prompts of other runs, in what those runs then
said and did, and in the units that were learnt from them.

A log does not say which units it was given, so the copies are found by their text. What another
unit says of its own accord is not the purged units' alone, and stays.
"""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field

from legomem_core.bank.upkeep.traces import (
    found_in,
    holds,
    texts_of,
    traces_of,
    whole_traces,
    without_traces,
)
from legomem_core.records.revision import Revision
from legomem_core.records.runs.episodes import whole_id
from legomem_core.records.runs.run import Run
from legomem_core.records.strings import PURGED, compact_json
from legomem_core.records.trajectory import Event, Trajectory
from legomem_core.records.unit import Unit
from legomem_core.store.store import Store
from legomem_core.text.particulars import generalised

_BATCH = 200
_HEARD = ("system", "user", "result")
_PART_BREAK = re.compile(r"((?:\r?\n|\\+n){2}|(?:\r?\n|\\+n)(?=Rule\b|Pitfall\b))")
"""Memory has a paragraph for each unit, and a line for each rule and pitfall."""


@dataclass
class Copies:
    private: set[str] = field(default_factory=set)
    """The traces that the purged units alone have."""
    trajectories: dict[str, Trajectory] = field(default_factory=dict)
    """Those that held a copy, as they are without it."""
    quoted: dict[str, set[str]] = field(default_factory=dict)
    """By a unit's id, the traces that it may have from a run that quoted them."""


def recalled_copies(
    store: Store,
    purged: Sequence[Unit],
    staying: Iterable[Revision],
    doomed: Set[str],
    given: Set[str],
    runs: Sequence[Run],
) -> Copies:
    """`purged` are all versions of the units, `staying` the latest of all the others, and `doomed`
    the ids of all that is destroyed.

    `given` are the trajectories, and `runs` the stored runs, that are known to have had one.
    """
    tasks = {form for unit in purged for form in (unit.task, generalised(unit.task))}
    tasks = {task for task in tasks if traces_of([task]) or whole_traces([task])}
    of_tasks = traces_of(tasks) | whole_traces(tasks)
    traces = of_tasks | traces_of(text for unit in purged for text in texts_of(unit))
    exposed = {run.id: run.judged("").trajectory for run in runs}
    stored = [
        run
        for run in _with_memory(store, tasks, doomed, given)
        if run.id in given or found_in((event.text for event in _shown(run, tasks)), traces)
    ]
    exposed |= {run.id: run for run in stored}
    corrected = {run.id: {each.unit for each in run.given} - doomed for run in runs}
    private = traces - found_in(_independent(staying, exposed.keys(), corrected), traces)

    copies, quotes, heard = Copies(private), {}, set()
    for run in exposed.values():
        shown = found_in((event.text for event in _shown(run, tasks)), private)
        if shown or run.id in given or run.id in corrected:
            quotes[run.id], own = _quotes(run, shown | (of_tasks & private), tasks)
            heard |= own
    quotes = {run: found - heard for run, found in quotes.items()}
    for run in stored:
        clean = without_memory(run) if run.id in given else _without_parts(run, private, tasks)
        if (clean := without_traces(clean, quotes.get(run.id, set()), PURGED)) != run:
            copies.trajectories[run.id] = clean
    for unit, run_id in _made_from(store, corrected):
        if quotes.get(run_id) and unit not in doomed:
            copies.quoted.setdefault(unit, set()).update(quotes[run_id])
    return copies


def without_memory(trajectory: Trajectory) -> Trajectory:
    events = [
        event.model_copy(update={"text": PURGED}) if event.kind == "memory" else event
        for event in trajectory.events
    ]
    return trajectory.model_copy(update={"events": events})


def _with_memory(
    store: Store, tasks: Set[str], doomed: Set[str], given: Set[str]
) -> Iterator[Trajectory]:
    stored = ['"memory"', *(compact_json(task)[1:-1] for task in tasks)]
    ids = sorted((store.trajectories.holding(stored) if tasks else set()).union(given) - doomed)
    for start in range(0, len(ids), _BATCH):
        yield from store.trajectories.get_many(ids[start : start + _BATCH])


def _shown(run: Trajectory, tasks: Set[str]) -> list[Event]:
    return [event for event in run.events if _is_shown(event, run, tasks)]


def _is_shown(event: Event, run: Trajectory, tasks: Set[str]) -> bool:
    """A user's own template may have put a unit into the system prompt, under its task."""
    if event.kind != "system":
        return event.kind == "memory"
    return any(task in event.text and not holds(run.task, task) for task in tasks)


def _independent(
    heads: Iterable[Revision], exposed: Set[str], corrected: dict[str, set[str]]
) -> Iterator[str]:
    """The texts of the units that cannot have copied. A correction goes into the reflections."""
    doubted = set[str]().union(*corrected.values())
    for head in heads:
        if exposed.isdisjoint(map(whole_id, head.sources)):
            left_out = {"reflections": ""} if head.unit_id in doubted else {}
            yield from texts_of(head.unit.model_copy(update=left_out))


def _quotes(run: Trajectory, traces: Set[str], tasks: Set[str]) -> tuple[set[str], set[str]]:
    """The traces that the agents said first, and those that they heard from the user or a tool."""
    said, heard = set[str](), found_in([run.task], traces)
    for event in run.events:
        if not _is_shown(event, run, tasks):
            found = found_in(texts_of(event), traces) - said - heard
            (heard if event.kind in _HEARD else said).update(found)
    return said, heard


def _without_parts(run: Trajectory, private: Set[str], tasks: Set[str]) -> Trajectory:
    def is_copy(part: str) -> bool:
        return bool(found_in([part], private)) or any(task in part for task in tasks)

    def cleaned(event: Event) -> Event:
        if event.kind == "system":
            return without_traces(event, private, PURGED)
        parts = (PURGED if is_copy(part) else part for part in _PART_BREAK.split(event.text))
        return event.model_copy(update={"text": "".join(parts)})

    events = [cleaned(event) if _is_shown(event, run, tasks) else event for event in run.events]
    return run.model_copy(update={"events": events})


def _made_from(store: Store, corrected: dict[str, set[str]]) -> Iterator[tuple[str, str]]:
    """Each unit with a run that it may have words from: as its source, or by a correction."""
    for row in store.revisions.columns(["unit_id", "sources"]).to_pylist():
        yield from ((row["unit_id"], whole_id(source)) for source in row["sources"])
    yield from ((unit, run) for run, units in corrected.items() for unit in units)
