"""The history of a unit."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from legomem_core.records.base import new_id, now
from legomem_core.records.strings import storable
from legomem_core.records.unit import Status, Unit, UnitKind, kind_of

UNDO = "undo"
"""The action of a revision that takes back another."""


@dataclass(frozen=True, slots=True)
class Revision:
    """One state of a unit, with who made it, when and why.

    The unit stays JSON until it is asked for, and what lists and filters need stands beside it.
    """

    id: str
    parent: str
    """The id of the revision before, or empty for the first."""
    unit_id: str
    n: int
    """Counts from 1 within the unit."""
    change: str
    """Shared by the revisions that one action wrote. Undo takes back a whole change."""
    action: str
    author: str
    reason: str
    at: datetime
    status: Status
    task: str
    sources: list[str]
    roles: list[str]
    body: str

    @property
    def kind(self) -> UnitKind:
        return kind_of(self.unit_id)

    @property
    def unit(self) -> Unit:
        """Parsed anew on each access."""
        return Unit.model_validate_json(self.body)


class Cursor(NamedTuple):
    """How far a reader has followed the changes. Start with `Cursor()`."""

    load: int = -1
    position: int = 0


class Changes(NamedTuple):
    cursor: Cursor
    revisions: list[Revision]
    afresh: bool
    """Forget what you knew: `revisions` is the whole bank. So at first, and after a purge."""


def covered_units(heads: Collection[Revision], statuses: Collection[Status]) -> dict[str, str]:
    """For each unit of runs that are all sources of skills of these statuses, one such skill."""
    skills = (head for head in heads if head.kind == "skill" and head.status in statuses)
    return covered_by(skill_of_runs(skills), heads)


def skill_of_runs(skills: Iterable[Revision]) -> dict[str, str]:
    """For each source of these skills, one of them: an approved one, if there is any."""
    ordered = sorted(skills, key=lambda skill: (skill.status == "approved", skill.unit_id))
    return {source: skill.unit_id for skill in ordered for source in skill.sources}


def covered_by(skill_of: Mapping[str, str], heads: Iterable[Revision]) -> dict[str, str]:
    return {
        head.unit_id: skill_of[head.sources[0]]
        for head in (heads if skill_of else ())
        if head.sources and all(s in skill_of for s in head.sources) and head.kind == "run"
    }


def undone_unit(revision: Revision, parent: Revision | None) -> Unit:
    """What undoing a revision makes of its unit. One that it created goes to the bin."""
    return parent.unit if parent else revision.unit.model_copy(update={"status": "deleted"})


def in_force(history: Sequence[Revision]) -> dict[str, Revision | None]:
    """For the id of each of a unit's revisions, oldest first, the change that then stood.

    That is the revision itself, unless it is an undo. Then it is the one that the undo went back
    to, or None if it took back the unit's creation.
    """
    standing: dict[str, Revision | None] = {}
    by_id = {revision.id: revision for revision in history}
    for place, revision in enumerate(history):
        standing[revision.id] = revision
        for undone in history[:place] if revision.action == UNDO else ():
            latest = standing[undone.id] is standing.get(revision.parent)
            if latest and undone_unit(undone, by_id.get(undone.parent)) == revision.unit:
                standing[revision.id] = standing.get(undone.parent)
                break
    return standing


def next_revision(
    unit: Unit,
    head: Revision | None,
    *,
    action: str,
    author: str,
    reason: str = "",
    change: str = "",
    at: datetime | None = None,
) -> Revision:
    return Revision(
        id=new_id("r"),
        parent=head.id if head else "",
        unit_id=unit.id,
        n=head.n + 1 if head else 1,
        change=change or new_id("c"),
        action=action,
        author=storable(author),
        reason=storable(reason),
        at=at or now(),
        status=unit.status,
        task=storable(unit.task),
        sources=unit.sources,
        roles=list(dict.fromkeys(storable(s.agent) for s in unit.kept_subtasks)),
        body=unit.to_json(),
    )
