"""The one operation that destroys: units, their sources, and all else that holds their text."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from legomem_core.bank.queries.search import Search
from legomem_core.bank.upkeep.study_records import destroy_records, studies_holding
from legomem_core.extract.skills.support import revision_without
from legomem_core.records.base import now
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.stored.bookkeeping import Tombstone
from legomem_core.records.strings import counted, one_line, storable
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import kind_of
from legomem_core.store.store import Store

STOP_OTHERS = (
    "This bank is on S3. Stop every other process that writes to it before you purge. Old "
    "versions in a versioned bucket, and studies on other machines, are not reached."
)


@dataclass(frozen=True)
class PurgePlan:
    asked: list[str]
    units: dict[str, str]
    """Their tasks, by id. So too for `trajectories`."""
    trajectories: dict[str, str]
    documents: dict[str, list[str]]
    """By kind, the names of the runs, proposals and the like that refer to any of them."""
    redacted: list[str]
    """Runs that were given a purged unit and are another unit's source: they lose the memory."""
    studies: list[str]
    thinned: list[str] = field(default_factory=list)
    """Skills and pitfalls that lose a run, in their history too, and stay."""

    def lines(self) -> list[str]:
        kinds = {kind: len(names) for kind, names in sorted(self.documents.items()) if names}
        return [
            *(f"unit {i}, with its history: {one_line(t, 70)}" for i, t in self.units.items()),
            *(f"trajectory {i}: {one_line(t, 70)}" for i, t in self.trajectories.items()),
            *(counted(count, f"stored {kind} record") for kind, count in kinds.items()),
            *(f"what {i} has from these runs, in its history too" for i in self.thinned),
            *(f"the memory shown in trajectory {i}" for i in self.redacted),
            *(f"the memory, prompts and cached replies of study {name}" for name in self.studies),
        ]


def plan_purge(store: Store, ids: Iterable[str]) -> PurgePlan:
    """What purging these units or trajectories would destroy."""
    asked = list(ids)
    heads, summaries, buried = store.heads(), store.trajectories.summaries(), store.purged()
    for given in asked:
        if given not in heads and given not in summaries and given not in buried:
            raise NotFoundError(f"This bank has no unit or trajectory {storable(given)}.")
    links, distilled = _links(store)
    skills_runs = [run for i in asked if kind_of(i) == "skill" for run in distilled.get(i, ())]
    doomed = _reachable([*asked, *skills_runs], links)
    doomed |= {i for i, sources in distilled.items() if sources <= doomed}
    documents = _documents_about(store, doomed)
    runs = (summaries.keys() & documents[store.documents.runs.kind]) - doomed
    redacted = {run for run in runs if run in links}
    gone = doomed | runs - redacted
    thinned = sorted(i for i, sources in distilled.items() if i not in doomed and sources & gone)
    return PurgePlan(
        asked=asked,
        units={i: heads[i].task for i in sorted(doomed) if i in heads},
        trajectories={i: summaries[i].task for i in sorted(gone) if i in summaries},
        documents=documents,
        redacted=sorted(redacted),
        studies=studies_holding(store, doomed | set(thinned)),
        thinned=thinned,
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
        stone = Tombstone(at=now(), author=author)
        store.documents.tombstones.put_many(dict.fromkeys([*plan.units, *plan.trajectories], stone))
        history = store.revisions.history([*plan.units, *current.thinned])
        gone = store.purged().keys()
        thinned = [revision_without(r, gone) for r in history if r.unit_id not in plan.units]
        store.vectors.destroy({h for revision in history for h in search.hashes_of(revision.unit)})
        rewritten = [without_memory(t) for t in store.trajectories.get_many(current.redacted)]
        store.trajectories.destroy(plan.trajectories, rewritten=rewritten)
        for kind, names in current.documents.items():
            store.documents.kinds[kind].delete(names)
        store.documents.shred()
        for name in current.studies:
            destroy_records(store, name)
        store.revisions.destroy(plan.units, rewritten=thinned)


def _documents_about(store: Store, ids: set[str]) -> dict[str, list[str]]:
    """A record that cannot be read may hold their text, so it goes too."""
    if unknown := store.documents.unknown_kinds():
        raise LegomemError(
            f"This bank holds records of a later release ({one_line(', '.join(unknown))}), and "
            "this one cannot tell what they refer to. Upgrade legomem to purge."
        )
    return {
        kind: [name for name, to in collection.all_references().items() if to is None or to & ids]
        for kind, collection in store.documents.kinds.items()
        if collection is not store.documents.tombstones
    }


def _links(store: Store) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """Units to the trajectories that were ever their sources, and back. Skills and pitfalls stand
    apart, or purging one run would take all the others of its skill."""
    links: dict[str, set[str]] = defaultdict(set)
    distilled: dict[str, set[str]] = defaultdict(set)
    for row in store.revisions.columns(["unit_id", "sources"]).to_pylist():
        for source in row["sources"]:
            if kind_of(row["unit_id"]) == "run":
                links[row["unit_id"]].add(source)
                links[source].add(row["unit_id"])
            else:
                distilled[row["unit_id"]].add(source)
    return dict(links), dict(distilled)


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
