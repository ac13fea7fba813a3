"""The lines of an export into a bank. Nothing that a curator did here is ever overwritten.

- A new unit arrives with its status. A unit whose history goes on from ours gets the later
  revisions, and one that is still as it was extracted gets their curated history.
- A unit that went another way stays. Their text becomes a proposal, once. If only the status, scope
  or tags differ, the import says so.
- Our scopes and masking stay, and hold for the new units of those runs.
- An outcome that our curator set stays, unless their curator had seen it.
- What we have purged is left out. A skill or a pitfall comes without that run.
- What they have purged stays, and the import names it, for the user to purge.
- A snapshot is left out if its name is taken, or if it holds revisions that were not taken.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from dataclasses import replace
from itertools import pairwise

from legomem_core.bank.curation.proposals import EXTRACTED
from legomem_core.bank.exchange.export_lines import (
    DocumentLine,
    Line,
    PurgeLine,
    TrajectoryLine,
    UnitLine,
)
from legomem_core.bank.intake.recording_terms import RESTRICT, Limits, tighten
from legomem_core.bank.upkeep.recalled_copies import without_memory
from legomem_core.extract.skills.support import revision_without
from legomem_core.records.revision import Revision, next_revision
from legomem_core.records.stored.bookkeeping import Offered, Snapshot, Terms, Tombstone
from legomem_core.records.trajectory import Judgement
from legomem_core.store.documents import Document
from legomem_core.store.store import Store

_BY_MACHINE = ("extract", "import")
_MAY_LOOSEN = ("edit", "label", "undo", "revert")


class Merge:
    def __init__(self, store: Store) -> None:
        self.counts: Counter[str] = Counter()
        self.notes: list[str] = []
        self._store = store
        self._barred: set[str] = set()
        """Units left out for a purged source."""
        self._tainted: set[str] = set()
        """Runs that were given something purged."""
        self._not_taken: set[str] = set()
        """Revisions of units that went another way here."""
        self._in_step: set[str] = set()
        """Units that are here as they are there."""
        self._limits = Limits(store)

    def take(self, lines: Sequence[Line]) -> None:
        """Each step reads all that the bank has of some kind, so none is taken for nothing."""
        with self._store.lock():
            if purges := [line for line in lines if isinstance(line, PurgeLine)]:
                self._purges(purges)
            if units := [line for line in lines if isinstance(line, UnitLine)]:
                self._units(units)
            if documents := [line for line in lines if isinstance(line, DocumentLine)]:
                self._documents(documents)
            if trajectories := [line for line in lines if isinstance(line, TrajectoryLine)]:
                self._trajectories(trajectories)

    def _purges(self, lines: list[PurgeLine]) -> None:
        """Only `purge` destroys, so what this bank holds stays."""
        stones, tombstones = [], self._store.documents.tombstones
        heads, runs = self._store.heads(), self._store.trajectories.summaries()
        for line in lines:
            if held := [i for i in line.ids if i in heads or i in runs]:
                self.notes.append(f"Purged in the other bank, and still here: {', '.join(held)}.")
            else:
                stone = Tombstone(at=line.at, author=line.author)
                stones += [tombstones.document(i, stone, line.at) for i in line.ids]
        self._store.documents.adopt(stones)

    def _units(self, lines: list[UnitLine]) -> None:
        purged = self._store.purged()
        incoming = [_thinned(line.revisions(), purged.keys()) for line in lines]
        here: dict[str, list[Revision]] = {theirs[0].unit_id: [] for theirs in incoming}
        for revision in self._store.revisions.history(here.keys() & self._store.heads().keys()):
            here[revision.unit_id].append(revision)
        adopted: list[Revision] = []
        offers: list[Document] = []
        for theirs in incoming:
            unit_id, ours = theirs[0].unit_id, here[theirs[0].unit_id]
            if unit_id in purged or any(i in purged for r in theirs for i in r.sources):
                self._barred.add(unit_id)
                self.counts["purged"] += 1
            elif later := self._within_limits(ours, theirs):
                self.counts["updated" if ours else "units"] += 1
                adopted += later
                ours += later
            else:
                offers += self._set_aside(ours, theirs)
            if ours and ours[-1].id == theirs[-1].id:
                self._in_step.add(unit_id)
        self._store.revisions.adopt(adopted)
        self._store.documents.adopt(offers)

    def _within_limits(self, ours: list[Revision], theirs: list[Revision]) -> list[Revision]:
        """Their revisions to add. They lift a scope or a masking of this bank only if their unit
        had it too, and a curator took it away."""
        if not (later := _continuation(ours, theirs)):
            return []
        mine, unit = ours[-1].unit if ours else None, theirs[-1].unit
        if (held := self._limits.hold(unit, mine)) == unit:
            return later
        for before, after in reversed(list(pairwise(theirs))):
            if self._limits.hold(before.unit, mine) == before.unit:
                if after.action in _MAY_LOOSEN and after in later:
                    return later
                break
        self.notes.append(f"Unit {unit.id} keeps the scope and masking that its runs have here.")
        if ours:
            return []
        return [*later, next_revision(held, None, action=RESTRICT, author="import")]

    def _set_aside(self, ours: list[Revision], theirs: list[Revision]) -> list[Document]:
        """The unit stays as it is. Returns the proposal, if the other version says anything new."""
        known, documents = {revision.id for revision in ours}, self._store.documents
        self._not_taken.update(r.id for r in theirs if r.id not in known)
        mine, other, unit_id = ours[-1], theirs[-1], ours[-1].unit_id
        if other.id in known or other.unit == mine.unit or other.id in documents.offered.all():
            self.counts["already"] += 1
            return []
        other = replace(other, body=self._limits.hold(other.unit, mine.unit).to_json())
        stays = f"Unit {unit_id} stays as it is here ({mine.status})"
        if any(_taught(other) == _taught(revision) for revision in ours):
            self.counts["already" if _untouched(theirs) else "kept"] += 1
            if not _untouched(theirs):
                self.notes.append(f"{stays}. {other.author} left it {other.status} in the other.")
            return []
        self.counts["kept"] += 1
        if unit_id in documents.proposals.all():
            self.notes.append(f"{stays}. Settle its proposal in Review, then import again.")
            return []
        self.notes.append(f"{stays}. The other bank's version is a proposal beside it in Review.")
        self.counts["proposals"] += 1
        return [
            documents.proposals.document(unit_id, other.unit),
            documents.offered.document(other.id, Offered(unit_id)),
        ]

    def _documents(self, lines: list[DocumentLine]) -> None:
        purged, documents = self._store.purged(), self._store.documents
        welcome, terms = [], []
        for line in lines:
            refers_to = documents.kinds[line.kind].references(line.body)
            if any(i in purged or i in self._barred for i in refers_to):
                self._tainted.add(line.name)
                self.counts["purged"] += 1
            elif line.name in purged and line.at <= purged[line.name].at:
                self.counts["purged"] += 1
            elif line.kind == documents.snapshots.kind and (why := self._unfit_snapshot(line)):
                self.notes.append(f"The snapshot {line.name} was left out: {why}.")
            else:
                welcome.append(Document(line.kind, line.name, line.at, line.body))
                if line.kind == documents.terms.kind:
                    terms.append(Terms.model_validate_json(line.body))
        tighten(self._store, terms, but=self._in_step)
        documents.adopt(welcome)

    def _unfit_snapshot(self, line: DocumentLine) -> str:
        theirs = Snapshot.model_validate_json(line.body)
        if held := self._store.documents.snapshots.all().get(line.name):
            return "" if held == theirs else "this bank has another of that name"
        if self._not_taken.intersection(theirs.revisions):
            return "it holds versions of units that this bank did not take"
        return ""

    def _trajectories(self, lines: list[TrajectoryLine]) -> None:
        purged, table = self._store.purged(), self._store.trajectories
        welcome = {line.trajectory.id: line for line in lines if line.trajectory.id not in purged}
        first: list[Judgement] = []
        repeated: list[Judgement] = []
        theirs: dict[str, list[Judgement]] = defaultdict(list)  # of episodes too
        for judgement in (j for line in welcome.values() for j in line.judgements):
            theirs[judgement.trajectory].append(judgement)
        for run_id, ours in table.judgements_of(theirs).items():
            said = set()
            for judgement in self._welcome(ours, theirs[run_id]):
                word = judgement.judge, judgement.outcome
                if judgement not in ours:
                    (repeated if word in said else first).append(judgement)
                said.add(word)
        table.judge(first)
        table.judge(repeated, again=True)
        added = table.adopt(
            [
                (
                    without_memory(line.trajectory) if i in self._tainted else line.trajectory,
                    line.added,
                )
                for i, line in welcome.items()
            ]
        )
        self.counts["trajectories"] += added
        self.counts["already"] += len(welcome) - added
        self.counts["purged"] += sum(line.trajectory.id in purged for line in lines)

    def _welcome(self, ours: list[Judgement], theirs: list[Judgement]) -> list[Judgement]:
        """Without their curators' judgements, if ours has said a thing that they have not seen."""
        mine, other = ([j for j in side if j.judge == "curator"] for side in (ours, theirs))
        if not mine or not other or mine[-1] in other:
            return theirs
        if other[-1] not in mine and other[-1].outcome != mine[-1].outcome:
            self.notes.append(
                f"Trajectory {mine[-1].trajectory} stays {mine[-1].outcome}, as a curator judged "
                f"it here. {other[-1].author} judged it {other[-1].outcome} in the other bank."
            )
        return [judgement for judgement in theirs if judgement.judge != "curator"]


def _thinned(history: list[Revision], purged: Set[str]) -> list[Revision]:
    """A skill or a pitfall comes in without the runs that were purged here, if it has others."""
    if history[0].kind == "run" or all(run in purged for run in history[-1].sources):
        return history
    return [revision_without(revision, purged) for revision in history]


def _continuation(ours: list[Revision], theirs: list[Revision]) -> list[Revision]:
    """Their revisions that can follow ours without undoing any curator's work."""
    if not ours:
        return theirs
    known, ids = {revision.id for revision in ours}, [revision.id for revision in theirs]
    if ids[-1] in known:
        return []
    if ours[-1].id in ids:
        return [r for r in theirs[ids.index(ours[-1].id) + 1 :] if r.id not in known]
    return theirs if _untouched(ours) and not _untouched(theirs) else []


def _untouched(history: list[Revision]) -> bool:
    return len(history) == 1 and history[0].action in _BY_MACHINE


def _taught(revision: Revision) -> dict[str, object]:
    """What accepting it as a proposal would change."""
    return revision.unit.model_dump(include=set(EXTRACTED))
