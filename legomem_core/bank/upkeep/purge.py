"""The one operation that destroys: units, their sources, and all else that holds their text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace
from itertools import groupby

from legomem_core.bank.exchange.paper import paper_id
from legomem_core.bank.queries.search import Search
from legomem_core.bank.upkeep.purged_documents import PurgedDocuments
from legomem_core.bank.upkeep.recalled_copies import Copies, recalled_copies
from legomem_core.bank.upkeep.study_records import destroy_records, studies_holding, study_folders
from legomem_core.bank.upkeep.thinning import thinned
from legomem_core.bank.upkeep.traces import without_traces
from legomem_core.records.base import now
from legomem_core.records.errors import LegomemError, NotFoundError
from legomem_core.records.revision import Revision
from legomem_core.records.runs.episodes import whole_id
from legomem_core.records.stored.bookkeeping import Tombstone
from legomem_core.records.strings import PURGED, counted, one_line, storable
from legomem_core.records.trajectory import Trajectory
from legomem_core.records.unit import Unit, kind_of
from legomem_core.store.store import OWN_FILES, Store

STOP_OTHERS = (
    "This bank is on S3. Stop every other process that writes to it before you purge. Old "
    "versions in a versioned bucket, and studies on other machines, are not reached."
)
OUT_OF_REACH = "your logs, exports, copies of the bank, and studies outside its folder"


@dataclass(frozen=True)
class PurgePlan:
    asked: list[str]
    units: dict[str, str]
    """Their tasks, by id. So too for `trajectories`."""
    trajectories: dict[str, str]
    documents: dict[str, list[str]]
    """By kind, the names of the runs, proposals and the like that refer to or quote any of them."""
    redacted: list[Trajectory]
    """Other runs, as they will be without the memory that they were shown and what they quoted."""
    rewritten: list[Revision]
    """Of the units that stay, but lose a purged run or a quotation."""
    studies: list[str]
    strangers: list[str]
    """What else is in the bank's folder. The bank did not write it, and does not touch it."""

    def lines(self) -> list[str]:
        kinds = {kind: len(names) for kind, names in sorted(self.documents.items()) if names}
        changed = dict.fromkeys(revision.unit_id for revision in self.rewritten)
        return [
            *(f"unit {i}, with its history: {one_line(t, 70)}" for i, t in self.units.items()),
            *(f"trajectory {i}: {one_line(t, 70)}" for i, t in self.trajectories.items()),
            *(counted(count, f"stored {kind} record") for kind, count in kinds.items()),
            *(f"what {i} has from these, in its history too" for i in changed),
            *(f"the memory shown or quoted in trajectory {run.id}" for run in self.redacted),
            *(f"the memory, prompts and cached replies of study {s}" for s in self.studies),
        ]

    def out_of_reach(self) -> str:
        also = f" Nor are these, in the bank's folder: {one_line(', '.join(self.strangers), 300)}"
        return f"Not touched: {OUT_OF_REACH}.{also * bool(self.strangers)}"


def plan_purge(store: Store, ids: Iterable[str]) -> PurgePlan:
    """What purging these units or trajectories would destroy."""
    asked = list(ids)
    heads, summaries, buried = store.heads(), store.trajectories.summaries(), store.purged()
    if unknown := [i for i in asked if i not in heads and i not in summaries and i not in buried]:
        raise NotFoundError(f"This bank has no unit or trajectory {storable(unknown[0])}.")
    links, distilled = _links(store)
    documents, stored = PurgedDocuments(store), store.documents
    doomed = _doomed(store, asked, links, distilled, documents)
    runs = documents.names[stored.runs.kind] - doomed
    given = {i for i in runs | documents.names[stored.given.kind] if i in summaries} - doomed
    versions = _versions(store, doomed)
    had_one = stored.runs.readable(documents.names[stored.runs.kind]).values()
    losing = {i for i, sources in distilled.items() if i not in doomed and sources & doomed}
    thin = list(_thinned(store, losing, doomed))
    latest = {**heads, **{revision.unit_id: revision for revision in thin}}
    staying = (head for i, head in latest.items() if i not in doomed)
    copies = recalled_copies(store, versions, staying, doomed, given, list(had_one))
    rewritten = _rewritten(store, thin, copies)
    changed = {revision.unit_id for revision in rewritten}
    trajectories = {i: summaries[i].task for i in sorted(doomed) if i in summaries}
    documents.add_quoting(
        changed.union(*map(summaries.family, copies.trajectories)), copies.private
    )
    documents.add_queries({*trajectories.values(), *(u.task for u in versions)}, copies.private)
    documents.add_what_rests_on_runs()
    return PurgePlan(
        asked=asked,
        units={i: heads[i].task for i in sorted(doomed) if i in heads},
        trajectories=trajectories,
        documents={kind: sorted(names) for kind, names in documents.names.items()},
        redacted=[run for _, run in sorted(copies.trajectories.items())],
        rewritten=rewritten,
        studies=studies_holding(store, doomed | changed),
        strangers=_strangers(store),
    )


def purge(store: Store, search: Search, plan: PurgePlan, author: str) -> None:
    """Carry out a plan that the user has seen.

    What ties the pieces together goes last, so that an interrupted purge can be run again.
    """
    with store.lock():
        seen, plan, documents = plan, plan_purge(store, plan.asked), store.documents
        if (seen.units.keys(), seen.trajectories.keys()) != (
            plan.units.keys(),
            plan.trajectories.keys(),
        ):
            raise LegomemError("The bank changed after the preview, so nothing was purged.")
        versions = _versions(store, plan.units.keys())
        # An export would bring these back under ids that follow from their text.
        by_text = [*_paper_ids(versions), *plan.documents[documents.queries.kind]]
        by_text += plan.documents[documents.amendments.kind]
        by_text += store.trajectories.purge_marks(plan.trajectories)  # or by a log that grew
        stone = Tombstone(at=now(), author=author)
        documents.tombstones.put_many(
            dict.fromkeys([*plan.units, *plan.trajectories, *by_text], stone)
        )
        versions += _versions(store, {revision.unit_id for revision in plan.rewritten})
        store.remove_index()
        store.vectors.destroy({found for unit in versions for found in search.hashes_of(unit)})
        for name in plan.studies:
            destroy_records(store, name)
        ties = (documents.runs.kind, documents.given.kind)
        for kind in plan.documents.keys() - ties:
            documents.kinds[kind].delete(plan.documents[kind])
        if plan.rewritten:
            store.revisions.destroy([], rewritten=plan.rewritten)
        store.trajectories.destroy(plan.trajectories, rewritten=plan.redacted)
        for kind in ties:
            documents.kinds[kind].delete(plan.documents[kind])
        documents.shred()
        store.revisions.destroy(plan.units)


def _doomed(
    store: Store,
    asked: list[str],
    links: dict[str, set[str]],
    distilled: dict[str, set[str]],
    documents: PurgedDocuments,
) -> set[str]:
    """The units and trajectories that go whole. Adds the documents that refer to them."""
    skills_runs = [run for i in asked if kind_of(i) == "skill" for run in distilled.get(i, ())]
    doomed = _reachable([*asked, *skills_runs], links)
    twins = _paper_ids(_versions(store, doomed)) & store.heads().keys()
    doomed, summaries = _reachable(doomed | twins, links), store.trajectories.summaries()
    while True:
        doomed |= {i for i, sources in distilled.items() if sources <= doomed}
        documents.add_about(doomed)
        runs = documents.names[store.documents.runs.kind] - doomed
        if not (unused := {run for run in runs if run in summaries and run not in links}):
            return doomed
        doomed |= unused


def _versions(store: Store, ids: Set[str]) -> list[Unit]:
    bodies = {r.body: r for r in store.revisions.history(store.heads().keys() & ids)}
    return [revision.unit for revision in bodies.values()]


def _paper_ids(units: Iterable[Unit]) -> set[str]:
    """The ids that these units get when they come back in the paper's shape."""
    return {paper_id(unit) for unit in units if unit.kind == "run"}


def _thinned(store: Store, losing: Set[str], doomed: Set[str]) -> Iterator[Revision]:
    for _, group in groupby(store.revisions.history(losing), lambda revision: revision.unit_id):
        history = list(group)
        units = thinned(store, [revision.unit for revision in history], doomed, PURGED)
        yield from map(_holding, history, units)


def _rewritten(store: Store, thin: list[Revision], copies: Copies) -> list[Revision]:
    revisions = {revision.id: revision for revision in thin}
    for stored in store.revisions.history(copies.quoted):
        unit = revisions.get(stored.id, stored).unit
        if (clean := without_traces(unit, copies.quoted[unit.id], PURGED)) != unit:
            revisions[stored.id] = _holding(stored, clean)
    return list(revisions.values())


def _holding(revision: Revision, unit: Unit) -> Revision:
    return replace(revision, task=unit.task, sources=unit.sources, body=unit.to_json())


def _strangers(store: Store) -> list[str]:
    studies = {above for folder in study_folders(store) for above in (folder, *folder.parents)}
    others = (path for path in store.folder.iterdir() if path.name not in (*OWN_FILES, "studies"))
    return sorted(storable(path.name) for path in others if path not in studies)


def _links(store: Store) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """Units to the trajectories that were ever their sources, and back, and a session to its
    episodes and its earlier forms. Skills and pitfalls stand apart, or purging one run would take
    all the others of its skill."""
    links: dict[str, set[str]] = defaultdict(set)
    distilled: dict[str, set[str]] = defaultdict(set)
    for row in store.revisions.columns(["unit_id", "sources"]).to_pylist():
        for source in row["sources"]:
            if kind_of(row["unit_id"]) == "run":
                links[row["unit_id"]].add(source)
                links[source].add(row["unit_id"])
            else:
                distilled[row["unit_id"]].add(source)
    summaries = store.trajectories.summaries()
    for member in (*summaries.later, *summaries.episodes):
        whole = summaries.later.get(whole_id(member), whole_id(member))
        links[member].add(whole)
        links[whole].add(member)
    return dict(links), dict(distilled)


def _reachable(start: Iterable[str], links: dict[str, set[str]]) -> set[str]:
    reached, frontier = set(start), set(start)
    while frontier:
        frontier = {other for i in frontier for other in links.get(i, ())} - reached
        reached |= frontier
    return reached
