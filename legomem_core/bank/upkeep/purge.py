"""The one operation that destroys: units, their sources, and all else that holds their text."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from legomem_core.bank.queries.search import Search
from legomem_core.bank.upkeep.study_records import destroy_records, studies_holding
from legomem_core.records.base import Record, now
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.strings import counted, one_line, storable
from legomem_core.records.trajectory import Trajectory
from legomem_core.store.store import TOMBSTONE, Store

_RUN = "run"
STOP_OTHERS = (
    "This bank is on S3. Stop every other process that writes to it before you purge. Old "
    "versions in a versioned bucket, and studies on other machines, are not reached."
)


class Tombstone(Record):
    at: datetime
    author: str


@dataclass(frozen=True)
class PurgePlan:
    asked: list[str]
    units: dict[str, str]
    """Their tasks, by id. So too for `trajectories`."""
    trajectories: dict[str, str]
    documents: list[tuple[str, str]]
    """The kind and name of each recorded run, proposal or the like that mentions any of them."""
    redacted: list[str]
    """Runs that were given a purged unit and are another unit's source: they lose the memory."""
    studies: list[str]

    def lines(self) -> list[str]:
        kinds = Counter(kind for kind, _ in self.documents)
        return [
            *(f"unit {i}, with its history: {one_line(t, 70)}" for i, t in self.units.items()),
            *(f"trajectory {i}: {one_line(t, 70)}" for i, t in self.trajectories.items()),
            *(counted(count, f"stored {kind} record") for kind, count in kinds.items()),
            *(f"the memory shown in trajectory {i}" for i in self.redacted),
            *(f"the memory, prompts and cached replies of study {name}" for name in self.studies),
        ]


def tombstones(store: Store) -> dict[str, Tombstone]:
    return {i: Tombstone.model_validate_json(body) for i, body in store.purged().items()}


def plan_purge(store: Store, ids: Iterable[str]) -> PurgePlan:
    """What purging these units or trajectories would destroy."""
    asked = list(ids)
    heads, summaries, buried = store.heads(), store.trajectories.summaries(), store.purged()
    for given in asked:
        if given not in heads and given not in summaries and given not in buried:
            raise NotFoundError(f"This bank has no unit or trajectory {storable(given)}.")
    links = _links(store)
    doomed = _reachable(asked, links)
    documents = sorted({found for i in doomed for found in store.documents.mentioning(i)})
    runs = {name for kind, name in documents if kind == _RUN and name in summaries} - doomed
    redacted = {run for run in runs if run in links}
    return PurgePlan(
        asked=asked,
        units={i: heads[i].task for i in sorted(doomed) if i in heads},
        trajectories={
            i: summaries[i].task for i in sorted(doomed | runs - redacted) if i in summaries
        },
        documents=documents,
        redacted=sorted(redacted),
        studies=studies_holding(store, doomed),
    )


def purge(store: Store, search: Search, plan: PurgePlan, author: str) -> None:
    """Carry out a plan that the user has seen.

    What ties the pieces together goes last, so that an interrupted purge can be run again.
    """
    with store.lock():
        current = plan_purge(store, plan.asked)
        if (current.units.keys(), current.trajectories.keys()) != (
            plan.units.keys(),
            plan.trajectories.keys(),
        ):
            raise LegomemError("The bank changed after the preview, so nothing was purged.")
        stone = Tombstone(at=now(), author=author).to_json()
        store.documents.put_many(TOMBSTONE, dict.fromkeys([*plan.units, *plan.trajectories], stone))
        history = store.revisions.history(plan.units)
        store.vectors.destroy({h for revision in history for h in search.hashes_of(revision.unit)})
        rewritten = [without_memory(t) for t in store.trajectories.get_many(current.redacted)]
        store.trajectories.destroy(plan.trajectories, rewritten=rewritten)
        for kind, name in current.documents:
            store.documents.delete(kind, [name])
        store.documents.shred()
        for name in current.studies:
            destroy_records(store, name)
        store.revisions.destroy(plan.units)


def _links(store: Store) -> dict[str, set[str]]:
    """Units to the trajectories that were ever their sources, and back."""
    links: dict[str, set[str]] = defaultdict(set)
    for row in store.revisions.columns(["unit_id", "sources"]).to_pylist():
        for source in row["sources"]:
            links[row["unit_id"]].add(source)
            links[source].add(row["unit_id"])
    return dict(links)


def _reachable(start: Iterable[str], links: dict[str, set[str]]) -> set[str]:
    reached, frontier = set(start), set(start)
    while frontier:
        frontier = {other for i in frontier for other in links.get(i, ())} - reached
        reached |= frontier
    return reached


def without_memory(trajectory: Trajectory) -> Trajectory:
    events = [
        event.model_copy(update={"text": "[purged]"}) if event.kind == "memory" else event
        for event in trajectory.events
    ]
    return trajectory.model_copy(update={"events": events})
