"""Today's reading of a log in place of the stored one. Ids, outcomes and curators' work stay."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from legomem_core.bank.curation.proposals import Proposals
from legomem_core.bank.intake.tool_knowledge import Tools
from legomem_core.records.revision import Revision
from legomem_core.records.runs.episodes import as_run, episode_id, whole_id
from legomem_core.records.strings import PURGED, counted
from legomem_core.records.trajectory import NO_TASK, Episode, Event, Trajectory
from legomem_core.records.unit import LIVE, Step, Unit
from legomem_core.store.sessions import lineage
from legomem_core.store.store import Store

_AUTHOR, _REREAD = "import", "reread"

Places = Mapping[str, Mapping[int, int]]
"""For each run, the new position of each event that it still has."""


def difference(stored: Trajectory, fresh: Trajectory) -> str:
    """In words. Empty for another spelling of the same run, and for one that a purge has cut."""
    same = (stored.events, stored.task, _cuts(stored)) == (fresh.events, fresh.task, _cuts(fresh))
    lost = [run.account.lost if run.account else 0 for run in (stored, fresh)]
    named = bool(lineage(fresh)) > bool(lineage(stored))
    if (same and lost[0] == lost[1] and not named) or fresh.task == NO_TASK != stored.task:
        return ""
    if stored.to_json().count(PURGED) > fresh.to_json().count(PURGED):
        return ""
    before, now = ([_gist(e) for e in run.events if e.kind != "system"] for run in (stored, fresh))
    counts = {
        "call": (stored.tool_calls, fresh.tool_calls),
        "episode": (len(_cuts(stored)) or 1, len(_cuts(fresh)) or 1),
        "event": (len(before), len(now)),
        "failed call": tuple(sum(e.error for e in run.events) for run in (stored, fresh)),
        "interruption": tuple(
            sum(e.mark == "interrupted" for e in r.events) for r in (stored, fresh)
        ),
        "unread item": lost,
    }
    said = [
        f"{counted(new, noun)}, not {old:,}" for noun, (old, new) in counts.items() if new != old
    ]
    said += ["another task"] * (_squeezed(stored.task) != _squeezed(fresh.task))
    said += ["its session's id"] * (named and not said)
    return "; ".join(said) or "other texts or arguments" * (before != now)


def take_readings(store: Store, pairs: Sequence[tuple[Trajectory, Trajectory]]) -> list[str]:
    """Each stored trajectory with its new reading. Steps go on pointing at their own events."""
    places: dict[str, dict[int, int]] = {}
    readings = []
    for stored, fresh in pairs:
        kept = {"source": stored.source, "episodes": _numbered_as_before(stored, fresh)}
        readings.append(
            new := fresh.model_copy(update=kept | {"tools": fresh.tools or stored.tools})
        )
        places[stored.id] = _places(stored, new)
        episodes = {episode.number: episode for episode in new.episodes}
        for old in stored.episodes:
            then, now = as_run(stored, old), as_run(new, episodes[old.number])
            places[episode_id(stored.id, old.number)] = _places(then, now)
    with store.lock():
        store.trajectories.replace(readings)
        _repoint(store, places)
    return [reading.id for reading in readings]


def withdraw_superseded(store: Store) -> None:
    """The units that no curator has touched, of runs that a longer or a cut one has replaced."""
    with store.lock():
        summaries = store.trajectories.summaries()
        binned = [
            head.unit.model_copy(update={"status": "deleted"})
            for head in store.heads().values()
            if _is_untouched(head)
            and head.sources
            and head.sources[0] in summaries
            and summaries.same_as.get(head.sources[0], head.sources[0]) not in summaries.runs
        ]
        if binned:
            reason = "Its log has grown, or was cut into episodes"
            store.revisions.commit(binned, action="supersede", author=_AUTHOR, reason=reason)


def offer_new_units(store: Store, reread: Sequence[str]) -> None:
    """A unit that only the rules have had a hand in is made anew. Any other gets a proposal."""
    proposals, wholes = Proposals(store, Tools(store)), set(reread)
    with store.lock():
        runs, waiting = store.trajectories.summaries().runs, set(proposals.waiting())
        live = (h for h in store.heads().values() if h.kind == "run" and h.status in LIVE)
        due = [h for h in live if h.sources and whole_id(h.sources[0]) in wholes]
        renewed, settled = [], []
        for head in (h for h in due if h.sources[0] in runs and h.unit_id not in waiting):
            proposals.extract_again(head.unit_id, "rules")
            fresh = proposals.of(head.unit) or head.unit
            if fresh == head.unit or (_is_untouched(head) and head.unit.made_by == "rules"):
                renewed += [fresh] * (fresh != head.unit)
                settled.append(head.unit_id)
        if renewed:
            store.revisions.commit(renewed, action="extract", author="rules", reason="Read again")
        proposals.discard(*settled)


def _is_untouched(head: Revision) -> bool:
    return (head.kind, head.action, head.status) == ("run", "extract", "pending")


def _cuts(run: Trajectory) -> list[tuple[int, int]]:
    return [(e.start, e.end) for e in run.episodes if e.start < e.end]


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _gist(event: Event) -> tuple[str, ...]:
    kind = "message" if event.kind in ("answer", "report", "thought") else event.kind
    return kind, event.tool, _squeezed(f"{sorted(event.arguments.items())} {event.text}")


def _places(old: Trajectory, new: Trajectory) -> dict[int, int]:
    """By equal events, and then by equal tools among those that are left between them."""
    before, now = ([_gist(event) for event in run.events] for run in (old, new))
    places: dict[int, int] = {}
    for _, i, i_end, j, j_end in SequenceMatcher(None, before, now, False).get_opcodes():
        for position in range(i, i_end):
            same = (k for k in range(j, j_end) if now[k][:2] == before[position][:2])
            if (found := next(same, None)) is not None:
                places[position], j = found, found + 1
    return places


def _numbered_as_before(stored: Trajectory, fresh: Trajectory) -> list[Episode]:
    """An episode keeps its number, and so its id. One that is no more stays, without events."""

    def request(run: Trajectory, episode: Episode) -> str:
        events = run.events[episode.start : episode.end]
        return next((_squeezed(event.text) for event in events if event.kind == "user"), "")

    earlier: dict[str, list[Episode]] = defaultdict(list)
    for episode in stored.episodes:
        earlier[request(stored, episode)].append(episode)
    last, episodes = max((episode.number for episode in stored.episodes), default=0), []
    for episode in fresh.episodes:
        same = earlier[request(fresh, episode)]
        number = same.pop(0).number if same else (last := last + 1)
        episodes.append(episode.model_copy(update={"number": number}))
    gone = {"start": 0, "end": 0, "known": []}
    return episodes + [old.model_copy(update=gone) for left in earlier.values() for old in left]


def _repoint(store: Store, places: Places) -> None:
    by_action: dict[tuple[str, str], list[Unit]] = defaultdict(list)
    for head in store.heads().values():
        if places.keys().isdisjoint(head.sources):
            continue
        if (unit := _repointed(head.unit, places)) != head.unit:
            # What no curator has touched must not look touched afterwards.
            made = head.action in ("extract", "distil")
            by_action[(head.action, head.author) if made else (_REREAD, _AUTHOR)].append(unit)
    for (action, author), units in by_action.items():
        store.revisions.commit(units, action=action, author=author, reason="Its log was read again")
    proposals = store.documents.proposals
    due = {i: u for i, u in proposals.all().items() if not places.keys().isdisjoint(u.sources)}
    proposals.put_many({unit_id: _repointed(unit, places) for unit_id, unit in due.items()})


def _repointed(unit: Unit, places: Places) -> Unit:
    def moved(step: Step) -> Step:
        origins = [
            origin.model_copy(update={"event": event})
            for origin in step.origins
            if (event := _now_at(places, origin.trajectory, origin.event)) is not None
        ]
        changes: dict[str, Any] = {"origins": origins}
        if unit.kind == "run" and step.origins:
            run = step.origins[0].trajectory
            changes["sources"] = [
                s.model_copy(update={"event": _now_at(places, run, s.event)}) for s in step.sources
            ]
        return step.model_copy(update=changes)

    subtasks = [s.model_copy(update={"steps": list(map(moved, s.steps))}) for s in unit.subtasks]
    return unit.model_copy(update={"subtasks": subtasks})


def _now_at(places: Places, run: str, position: int | None) -> int | None:
    return places[run].get(position) if run in places and position is not None else position
