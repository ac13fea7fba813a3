"""Proposed corrections, links and merges. Each adds to its unit as that is when it is accepted."""

from collections.abc import Iterable, Sequence
from typing import Literal

from legomem_core.bank.curation.decisions import Change, Curation, Seen
from legomem_core.records.base import Record
from legomem_core.records.errors import NotFoundError
from legomem_core.records.strings import digest
from legomem_core.records.unit import LIVE, Link, Subtask, Unit
from legomem_core.store.store import Store

AmendmentKind = Literal["correction", "merge", "links"]
_KIND = "amendment"


class Amendment(Record):
    kind: AmendmentKind
    unit: str
    reason: str
    """For the curator. Never part of a prompt."""
    lesson: str = ""
    renamed: list[tuple[str, str, str]] = []
    """A tool, the name of an argument as the unit has it, and the name that worked."""
    keywords: list[str] = []
    context: str = ""
    tags: list[str] = []
    links: list[Link] = []
    absorbs: list[str] = []
    """Units that give it their sources and go to the bin."""
    discarded: bool = False
    """Kept, so that the same is not proposed again."""

    @property
    def id(self) -> str:
        return f"p-{digest(self.model_copy(update={'discarded': False}).to_json())[:12]}"

    def applied(self, store: Store) -> list[Unit]:
        """The unit as it would be, then those that it absorbs. What a curator wrote stays."""
        heads, unit = store.heads(), store.head(self.unit).unit
        live = [heads[i].unit for i in self.absorbs if i in heads and heads[i].status in LIVE]
        # An approved unit never gives way to one that no agent may have.
        absorbed = [
            other
            for other in live
            if other.standing == unit.standing and unit.status in ("approved", other.status)
        ]
        lesson = "" if self.lesson in unit.reflections else self.lesson
        fields = {
            # First, since a prompt has room for only the start of the reflections.
            "reflections": f"{lesson} {unit.reflections}".strip() if lesson else unit.reflections,
            "subtasks": list(map(self._with_names, unit.subtasks)),
            "keywords": unit.keywords or self.keywords,
            "context": unit.context or self.context,
            "tags": _distinct(unit.tags or self.tags, *(other.tags for other in absorbed)),
            "sources": _distinct(unit.sources, *(other.sources for other in absorbed)),
            "links": list(dict.fromkeys([*unit.links, *self.links])),
        }
        if unit.authority == "checker" and self.kind == "correction":
            fields |= {"authority": "none", "vouched_by": ""}
        binned = [other.model_copy(update={"status": "deleted"}) for other in absorbed]
        return [unit.model_copy(update=fields), *binned]

    def _with_names(self, subtask: Subtask) -> Subtask:
        names = {(tool, old): new for tool, old, new in self.renamed}
        steps = [
            step.model_copy(
                update={
                    "arguments": {
                        names.get((step.tool, n), n): v for n, v in step.arguments.items()
                    }
                }
            )
            for step in subtask.steps
        ]
        return subtask.model_copy(update={"steps": steps})


def propose(
    store: Store, amendments: Sequence[Amendment], replacing: Sequence[AmendmentKind] = ()
) -> list[Amendment]:
    """Gives those that now wait: not one that was discarded before, or that would change nothing.

    Waiting amendments of the kinds in `replacing` lapse.
    """
    with store.lock():
        heads, known = store.heads(), {a.id: a for a in _stored(store)}
        due = {
            a.id: a
            for a in amendments
            if a.unit in heads
            and not known.get(a.id, a).discarded
            and a.applied(store) != [heads[a.unit].unit]
        }
        lapsed = [i for i, a in known.items() if a.kind in replacing and not a.discarded]
        if gone := [i for i in lapsed if i not in due]:
            store.documents.delete(_KIND, gone)
        if new := {i: a.to_json() for i, a in due.items() if i not in known}:
            store.documents.put_many(_KIND, new)
    return list(due.values())


def waiting(store: Store, unit_id: str = "") -> list[Amendment]:
    """Of one unit or of all that are pending or approved: corrections, merges, then links."""
    heads = store.heads()
    found = (a for a in _stored(store, unit_id) if not a.discarded and unit_id in ("", a.unit))
    live = [a for a in found if a.unit in heads and heads[a.unit].status in LIVE]
    return sorted(live, key=lambda a: (a.kind == "links", a.kind, a.unit))


def accept(
    store: Store, curation: Curation, ids: Sequence[str], seen: Seen | None = None
) -> Change:
    """As one change, which one undo takes back. Of two for one unit, the second goes on waiting."""
    with store.lock():
        units: dict[str, Unit] = {}
        accepted = []
        for amendment in _by_id(store, ids):
            changed = {unit.id: unit for unit in amendment.applied(store)}
            if units.keys().isdisjoint(changed):
                units |= changed
                accepted.append(amendment)
        reason = accepted[0].kind if len({a.kind for a in accepted}) == 1 else ""
        change = curation.save(list(units.values()), "accept proposal", reason=reason, seen=seen)
        store.documents.delete(_KIND, [amendment.id for amendment in accepted])
    return change


def discard(store: Store, ids: Sequence[str]) -> None:
    with store.lock():
        marked = (a.model_copy(update={"discarded": True}) for a in _by_id(store, ids))
        store.documents.put_many(_KIND, {a.id: a.to_json() for a in marked})


def _stored(store: Store, mentioning: str = "") -> list[Amendment]:
    bodies = store.documents.all(_KIND).values()
    return [Amendment.model_validate_json(body) for body in bodies if mentioning in body]


def _by_id(store: Store, ids: Sequence[str]) -> list[Amendment]:
    known = {amendment.id: amendment for amendment in waiting(store)}
    if missing := [i for i in ids if i not in known]:
        raise NotFoundError(f"No proposal {missing[0][:40]!r} is waiting in this bank.")
    return [known[i] for i in dict.fromkeys(ids)]


def _distinct(*lists: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(item for listed in lists for item in listed))
