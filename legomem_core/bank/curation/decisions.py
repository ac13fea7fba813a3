"""A curator's decisions and edits. Each is one change: written whole, and undone whole."""

import getpass
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby

from legomem_core.bank.curation.judging import Judged, Verdicts, judge, undo_judgement
from legomem_core.bank.editing.editing import with_plan_in_step
from legomem_core.records.base import new_id
from legomem_core.records.diff import diff_text
from legomem_core.records.errors import LegomemError, NotFoundError, StaleEditError
from legomem_core.records.revision import UNDO, Revision, in_force, undone_unit
from legomem_core.records.strings import digest, storable
from legomem_core.records.trajectory import Outcome
from legomem_core.records.unit import LIVE, Pin, Status, Unit
from legomem_core.store.store import Store

ACTIONS: dict[Status, str] = {
    "approved": "approve",
    "rejected": "reject",
    "deleted": "delete",
    "pending": "restore",
}

RULE_LIMIT = 1000

Seen = Mapping[str, str]
"""For each unit, the id of the revision that the curator was looking at."""


@dataclass(frozen=True)
class Change:
    revisions: list[Revision] = field(default_factory=list)
    """Empty when there was nothing to change."""
    left_alone: list[str] = field(default_factory=list)
    """Units that an undo skipped, because they have changed again since."""

    @property
    def id(self) -> str:
        return self.revisions[0].change if self.revisions else ""


def default_author() -> str:
    try:
        return os.environ.get("LEGOMEM_AUTHOR") or getpass.getuser()
    except (KeyError, OSError):
        return "curator"


class Curation:
    def __init__(self, store: Store, author: str = "") -> None:
        self._store = store
        self.author = author or default_author()

    def by(self, author: str) -> "Curation":
        return Curation(self._store, author)

    def decide(
        self, ids: Iterable[str], status: Status, *, reason: str = "", seen: Seen | None = None
    ) -> Change:
        """Set the status of units. Given a subtask's id, reject it alone or take it back."""
        with self._store.lock():
            decided: dict[str, Unit] = {}
            for given in ids:
                unit_id = self.unit_id_of(given)
                unit = decided.get(unit_id) or self._store.head(unit_id).unit
                if given == unit_id:
                    decided[unit_id] = unit.model_copy(update={"status": status})
                else:
                    decided[unit_id] = _mark_subtask(unit, given, status in ("rejected", "deleted"))
            return self.save(list(decided.values()), ACTIONS[status], reason=reason, seen=seen)

    def decide_pending(self, status: Status, *, reason: str = "") -> Change:
        with self._store.lock():
            census = self._store.heads().census
            pending = census.ids_of(census.having(statuses=["pending"]))
            return self.decide(pending, status, reason=reason)

    def edit(self, unit: Unit, base: str | None, *, reason: str = "") -> Change:
        """Save an edit that started from the revision with the id `base`, or a new unit."""
        require_complete(unit)
        if base is None:
            return self.save([self._signed(None, unit)], "write", reason=reason)
        before = self._store.head(unit.id).unit
        unit = self._signed(before, with_plan_in_step(before, unit))
        return self.save([unit], "edit", reason=reason, seen={unit.id: base})

    def write_rule(self, text: str, pin: Pin, scope: str = "") -> str:
        """Its id comes from what it says, so writing it twice makes one rule."""
        _require_rule_text(text)
        text = " ".join(storable(text).split())
        pin = Pin(role=storable(pin.role).strip(), tool=storable(pin.tool).strip())
        rule_id = f"rule-{digest(repr([text, pin.role, pin.tool, storable(scope).strip()]))[:12]}"
        with self._store.lock():
            head = self._store.heads().get(rule_id)
            if rule_id in self._store.purged() or (
                head and (head.task, head.unit.pin) != (text, pin)
            ):
                rule_id, head = new_id("rule"), None
            if head is None or head.status not in LIVE:
                rule = Unit(
                    id=rule_id, task=text, pin=pin, scope=scope, type="policy", made_by="curator"
                )
                self.edit(rule, None)
        return rule_id

    def label(
        self, ids: Iterable[str], standing: Mapping[str, str], *, seen: Seen | None = None
    ) -> Change:
        """Set the scope, type or authority of units."""
        with self._store.lock():
            units = [self._store.head(unit_id).unit for unit_id in dict.fromkeys(ids)]
            labelled = [self._signed(u, u.model_copy(update=standing)) for u in units]
            return self.save(labelled, "label", seen=seen)

    def save(
        self, units: Sequence[Unit], action: str, *, reason: str = "", seen: Seen | None = None
    ) -> Change:
        """Write those of `units` that differ from what is stored."""
        with self._store.lock():
            heads = self._store.heads()
            for unit in units:
                if seen and unit.id in seen:
                    self._require_current(self._store.head(unit.id), seen[unit.id])
            changed = [u for u in units if u.id not in heads or heads[u.id].unit != u]
            if not changed:
                return Change()
            return Change(
                self._store.revisions.commit(
                    changed, action=action, author=self.author, reason=reason
                )
            )

    def keep_one(
        self, kept: str, others: Sequence[str], *, merge: bool = False, seen: Seen | None = None
    ) -> Change:
        """Approve one of a group of duplicates and reject the others.

        With `merge` the kept unit takes over their sources and tags, and they go to the bin.
        """
        with self._store.lock():
            rest = [self._store.head(i).unit for i in others if i != kept]
            units = kept_alone(self._store.head(kept).unit, rest, merge=merge)
            action = "merge" if merge else "keep one"
            return self.save(units, action, reason=f"Duplicates: kept {kept}", seen=seen)

    def undo(self, change: str) -> Change:
        """Put each unit of a change back as it was before. One that it created goes to the bin.

        A unit is left alone if it has a later change that is not undone, even to the same effect.
        """
        with self._store.lock():
            written = self._store.revisions.of_change(change)
            if not written:
                raise NotFoundError("That change is not in this bank's history.")
            moved_on = self._overtaken(written)
            standing = [r for r in written if r.unit_id not in moved_on]
            parents = {r.id: r for r in self._store.revisions.by_id(r.parent for r in standing)}
            earlier = [undone_unit(r, parents.get(r.parent)) for r in standing]
            undone = self.save(earlier, UNDO, reason=f"Undoes: {written[0].action}")
            return Change(undone.revisions, sorted(moved_on))

    def revert(self, unit_id: str, n: int, *, seen: Seen | None = None) -> Change:
        """Make a unit what it was at revision `n`, status included."""
        with self._store.lock():
            for revision in self._store.revisions.history([unit_id]):
                if revision.n == n:
                    return self.save(
                        [revision.unit], "revert", reason=f"To revision {n}", seen=seen
                    )
        raise NotFoundError(f"Unit {unit_id} has no revision {n}.")

    def set_outcome(self, ids: Iterable[str], outcome: Outcome, *, reason: str = "") -> None:
        self.judge(dict.fromkeys(ids, (outcome, reason)))

    def judge(self, verdicts: Verdicts, *, seen: Mapping[str, Outcome] | None = None) -> Judged:
        """A curator's word outweighs the log's and a checker's. `seen` has the outcomes that they
        were looking at, and nothing is saved if one is no longer so."""
        return judge(self._store, self.author, verdicts, seen)

    def undo_judgement(self, judged: Judged, cancelled: Collection[datetime] = ()) -> Judged:
        """Put back the outcomes that nobody has judged since. `cancelled` has the times of later
        judgements that are undone already, and of their undoing."""
        return undo_judgement(self._store, self.author, judged, cancelled)

    def unit_id_of(self, given: str) -> str:
        """`given` itself for a unit; for a subtask, the id of its unit."""
        heads = self._store.heads()
        if given in heads:
            return given
        parent = heads.get(given.rpartition(".")[0])
        if parent and any(subtask.id == given for subtask in parent.unit.subtasks):
            return parent.unit_id
        raise NotFoundError(f"This bank has no unit {storable(given)}.")

    def _overtaken(self, written: Sequence[Revision]) -> set[str]:
        heads = self._store.heads()
        followed = {r.unit_id: r for r in written if heads[r.unit_id].id != r.id}
        overtaken = set()
        histories = self._store.revisions.history(followed) if followed else []
        for unit_id, history in groupby(histories, lambda revision: revision.unit_id):
            standing = in_force(list(history))
            if standing[followed[unit_id].id] is not standing[heads[unit_id].id]:
                overtaken.add(unit_id)
        return overtaken

    def _signed(self, before: Unit | None, unit: Unit) -> Unit:
        """Whoever raises a unit's authority is named. A checker's word does not outlast an edit."""
        scope, authority = unit.scope.strip(), unit.authority
        if "," in scope:
            raise LegomemError("A unit has one scope, without a comma, such as team:sales.")
        if before is None or before.authority != authority:
            if authority == "checker":
                raise LegomemError("Only a run that a checker passed has the checker's authority.")
            voucher = self.author if authority == "curator" else ""
        elif authority == "checker" and before.content_digest() != unit.content_digest():
            authority, voucher = "none", ""
        else:
            voucher = before.vouched_by
        return unit.model_copy(
            update={"scope": scope, "authority": authority, "vouched_by": voucher}
        )

    def _require_current(self, head: Revision, base: str) -> None:
        if head.id == base:
            return
        difference = "".join(
            diff_text(revision.unit, head.unit) for revision in self._store.revisions.by_id([base])
        )
        raise StaleEditError(
            f"{head.author} changed unit {head.unit_id} meanwhile ({head.action}), "
            f"so nothing was saved.\n{difference}".rstrip()
        )


def kept_alone(kept: Unit, rest: Sequence[Unit], *, merge: bool) -> list[Unit]:
    """What `keep_one` makes of the kept unit, and then of the rest."""
    if any(other.kind != kept.kind for other in rest):
        raise LegomemError("Only units of one kind can be duplicates of each other.")
    if merge and any(other.scope != kept.scope for other in rest):
        raise LegomemError("Units of different scopes cannot be merged: runs would leak.")
    if merge:
        sources = dict.fromkeys(source for u in (kept, *rest) for source in u.sources)
        tags = dict.fromkeys(tag for u in (kept, *rest) for tag in u.tags)
        kept = kept.model_copy(update={"sources": list(sources), "tags": list(tags)})
    dropped = (u.model_copy(update={"status": "deleted" if merge else "rejected"}) for u in rest)
    return [kept.model_copy(update={"status": "approved"}), *dropped]


def require_complete(unit: Unit) -> None:
    """Refuse a unit that could not be read again, or that retrieval could not index."""
    if unit.kind == "rule":
        _require_rule_text(unit.task)
    if unit.kind == "pitfall" and not (unit.task.strip() and unit.pin and unit.pin.tool):
        raise LegomemError("A pitfall needs a tool, and a text that says what goes wrong.")
    if not unit.task.strip():
        raise LegomemError("A unit needs a task: it is found by it.")
    for number, subtask in enumerate(unit.subtasks, 1):
        if not subtask.agent.strip() or not subtask.description.strip():
            raise LegomemError(f"Subtask {number} needs a role and a description.")
        for place, step in enumerate(subtask.steps, 1):
            if not (step.tool if step.kind == "call" else step.text).strip():
                missing = "a tool" if step.kind == "call" else "a text"
                raise LegomemError(f"Step {place} of subtask {number} needs {missing}.")
    try:
        Unit.model_validate_json(unit.to_json())
    except (ValueError, RecursionError):
        raise LegomemError("A call's arguments are nested too deeply, or are not JSON.") from None
    if len({subtask.id for subtask in unit.subtasks}) < len(unit.subtasks):
        raise LegomemError("Two subtasks have the same id.")


def _require_rule_text(text: str) -> None:
    if not text.strip():
        raise LegomemError("A rule needs a text.")
    if len(text) > RULE_LIMIT:
        raise LegomemError(
            f"A rule is given in full every time, so it has at most {RULE_LIMIT:,} characters."
        )


def _mark_subtask(unit: Unit, subtask_id: str, rejected: bool) -> Unit:
    subtasks = [
        s.model_copy(update={"rejected": rejected}) if s.id == subtask_id else s
        for s in unit.subtasks
    ]
    return unit.model_copy(update={"subtasks": subtasks})
