"""Proposed corrections, links and merges. Each adds to its unit as that is when it is accepted."""

from collections.abc import Iterable, Sequence

from legomem_core.bank.curation.decisions import Change, Curation, Seen
from legomem_core.bank.intake.recording_terms import Limits
from legomem_core.records.errors import NotFoundError
from legomem_core.records.stored.amendment import Amendment, AmendmentKind
from legomem_core.records.unit import LIVE, Subtask, Unit
from legomem_core.store.store import Store


class Amendments:
    """Those that wait for a curator, and those that were discarded."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def propose(
        self, amendments: Sequence[Amendment], replacing: Sequence[AmendmentKind] = ()
    ) -> list[Amendment]:
        """Gives those that now wait: none that was discarded before, or would change nothing.

        Waiting amendments of the kinds in `replacing` lapse.
        """
        with self._store.lock():
            heads, known = self._store.heads(), self._store.documents.amendments.all()
            due = {
                a.id: a
                for a in amendments
                if a.unit in heads
                and not known.get(a.id, a).discarded
                and self.applied(a) != [heads[a.unit].unit]
            }
            lapsed = [i for i, a in known.items() if a.kind in replacing and not a.discarded]
            if gone := [i for i in lapsed if i not in due]:
                self._store.documents.amendments.delete(gone)
            if new := {i: a for i, a in due.items() if i not in known}:
                self._store.documents.amendments.put_many(new)
        return list(due.values())

    def waiting(self, unit_id: str = "") -> list[Amendment]:
        """Of one unit or of all that are pending or approved: corrections, merges, then links."""
        heads = self._store.heads()
        stored = self._store.documents.amendments.all().values()
        found = (a for a in stored if not a.discarded and unit_id in ("", a.unit))
        live = [a for a in found if a.unit in heads and heads[a.unit].status in LIVE]
        return sorted(live, key=lambda a: (a.kind == "links", a.kind, a.unit))

    def applied(self, amendment: Amendment) -> list[Unit]:
        """The unit as it would be, then those that it absorbs. What a curator wrote stays."""
        heads, unit = self._store.heads(), self._store.head(amendment.unit).unit
        live = [heads[i].unit for i in amendment.absorbs if i in heads and heads[i].status in LIVE]
        # An approved unit never gives way to one that no agent may have.
        absorbed = [
            other
            for other in live
            if other.standing == unit.standing and unit.status in ("approved", other.status)
        ]
        lesson = "" if amendment.lesson in unit.reflections else amendment.lesson
        fields = {
            # First, since a prompt has room for only the start of the reflections.
            "reflections": f"{lesson} {unit.reflections}".strip() if lesson else unit.reflections,
            "subtasks": [_with_names(amendment, subtask) for subtask in unit.subtasks],
            "keywords": unit.keywords or amendment.keywords,
            "context": unit.context or amendment.context,
            "tags": _distinct(unit.tags or amendment.tags, *(other.tags for other in absorbed)),
            "sources": _distinct(unit.sources, *(other.sources for other in absorbed)),
            "links": list(dict.fromkeys([*unit.links, *amendment.links])),
        }
        if unit.authority == "checker" and amendment.kind == "correction":
            fields |= {"authority": "none", "vouched_by": ""}
        binned = [other.model_copy(update={"status": "deleted"}) for other in absorbed]
        return [Limits(self._store).hold(unit.model_copy(update=fields), unit), *binned]

    def accept(self, curation: Curation, ids: Sequence[str], seen: Seen | None = None) -> Change:
        """As one change, which one undo takes back. Of two for one unit, the second waits on."""
        with self._store.lock():
            units: dict[str, Unit] = {}
            accepted = []
            for amendment in self._by_id(ids):
                changed = {unit.id: unit for unit in self.applied(amendment)}
                if units.keys().isdisjoint(changed):
                    units |= changed
                    accepted.append(amendment)
            reason = accepted[0].kind if len({a.kind for a in accepted}) == 1 else ""
            change = curation.save(
                list(units.values()), "accept proposal", reason=reason, seen=seen
            )
            self._store.documents.amendments.delete([amendment.id for amendment in accepted])
        return change

    def discard(self, ids: Sequence[str]) -> None:
        with self._store.lock():
            marked = (a.model_copy(update={"discarded": True}) for a in self._by_id(ids))
            self._store.documents.amendments.put_many({a.id: a for a in marked})

    def _by_id(self, ids: Sequence[str]) -> list[Amendment]:
        known = {amendment.id: amendment for amendment in self.waiting()}
        if missing := [i for i in ids if i not in known]:
            raise NotFoundError(f"No proposal {missing[0][:40]!r} is waiting in this bank.")
        return [known[i] for i in dict.fromkeys(ids)]


def _with_names(amendment: Amendment, subtask: Subtask) -> Subtask:
    names = {(tool, old): new for tool, old, new in amendment.renamed}
    steps = [
        step.model_copy(
            update={
                "arguments": {names.get((step.tool, n), n): v for n, v in step.arguments.items()}
            }
        )
        for step in subtask.steps
    ]
    return subtask.model_copy(update={"steps": steps})


def _distinct(*lists: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(item for listed in lists for item in listed))
