"""Scope and masking only get stricter, unless a curator says otherwise.

Whatever a machine makes or brings in passes through here: an extraction, a proposal, a skill, a
unit of another bank.
"""

from collections.abc import Collection, Container, Iterable, Mapping
from functools import cached_property
from typing import get_args

from legomem_core.bank.upkeep.thinning import thinned
from legomem_core.checks.masking import mask, masked_kinds, own_texts
from legomem_core.checks.privacy.detail import Kind
from legomem_core.extract.skills.alignment import MADE_BY
from legomem_core.extract.values.value_kinds import GAP
from legomem_core.records.revision import Revision
from legomem_core.records.runs.episodes import whole_id
from legomem_core.records.stored.bookkeeping import Terms
from legomem_core.records.stored.trajectory_summary import Summaries
from legomem_core.records.unit import Unit, unit_id_for
from legomem_core.store.store import Store

RESTRICT = "restrict"
"""The action of a revision that only makes a unit's scope or masking stricter."""
_AND = " + "


def strictest(scopes: Iterable[str]) -> str:
    """Of several scopes, none is open to all the others' callers. Together they are a scope that
    nobody has, until a curator chooses."""
    return _AND.join(sorted(_parts(scopes)))


class Limits:
    """The scopes and the masking of a bank's runs, as they were when this was made."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._heads, self._terms = store.heads(), store.documents.terms.all()

    def hold(self, unit: Unit, earlier: Unit | None = None) -> Unit:
        """`unit`, no less strict than its `earlier` version or its runs.

        What the earlier version shows, and a scope that a curator took from it, stay open.
        """
        known = set(earlier.sources if earlier else ())
        due = _parts(self.scope_of(run) for run in unit.sources if run not in known)
        if earlier and due - _parts([earlier.scope]):
            due -= _parts(r.unit.scope for r in self._store.revisions.history([unit.id]))
        unit = _scoped(unit, [*due, earlier.scope if earlier else ""])
        kinds = masked_kinds(earlier.to_json()) if earlier else set()
        kinds.update(*map(self._masked_in, unit.sources))
        shown = own_texts(earlier) if earlier and kinds else []
        if not kinds or set(shown).issuperset(own_texts(unit)):
            return unit
        if unit.kind == "run":
            return mask(unit, self._store.trajectories.get_many(unit.sources), kinds, shown=shown)
        units = (head.unit for run in unit.sources for head in self._units_of([run]))
        shown += [text for source in units for text in own_texts(source)]
        return mask(unit, [], kinds, shown=shown, identifying=True)

    @cached_property
    def _kinship(self) -> Summaries:
        return self._store.trajectories.kinship()

    def _units_of(self, runs: Iterable[str]) -> list[Revision]:
        return list(filter(None, map(self._heads.get, map(unit_id_for, runs))))

    def _forerunners(self, run: str) -> list[Revision]:
        """The units of the same session's runs that a longer log or a new reading superseded."""
        return self._units_of(i for i in self._kinship.family(run) if i not in self._kinship.runs)

    def _recorded(self, run: str) -> Terms:
        """A session's terms hold for its episodes, and for its log when that has grown."""
        family = self._kinship.family(run)
        kin = (i for i in family if i in self._terms and i in (run, whole_id(i)))
        found = [self._terms[i] for i in kin]
        scope = strictest(terms.scope for terms in found)
        return Terms(trajectory=run, scope=scope, mask=any(terms.mask for terms in found))

    def scope_of(self, run: str) -> str:
        """Once a run has a unit, that has the last word: a curator may have moved it."""
        own = self._units_of([run])
        scopes = [Unit.standing_in(head.body).scope for head in own or self._forerunners(run)]
        return strictest(scopes if own else [*scopes, self._recorded(run).scope])

    def _masked_in(self, run: str) -> Collection[Kind]:
        if self._recorded(run).mask:
            return get_args(Kind)
        heads = self._units_of([run]) or self._forerunners(run)
        return masked_kinds("".join(head.body for head in heads))


def tighten(store: Store, asked: Iterable[Terms], *, but: Container[str] = ()) -> None:
    """Add to the terms of runs, and apply what is new in them to the units made so far.

    A skill or a pitfall that has other runs loses these. The next distillation sorts them anew.
    """
    with store.lock():
        stored, family = store.documents.terms.all(), store.trajectories.kinship().family
        joined: dict[str, Terms] = {}
        new: dict[str, Terms] = {}
        for terms in asked:
            run, old = terms.trajectory, stored.get(terms.trajectory) or Terms(trajectory="")
            scope = strictest(_parts([terms.scope]) - _parts([old.scope]))
            if scope or terms.mask > old.mask:
                added = Terms(trajectory=run, scope=scope, mask=terms.mask > old.mask)
                new |= dict.fromkeys(family(run) if run == whole_id(run) else [run], added)
                both = strictest([old.scope, scope])
                joined[run] = Terms(trajectory=run, scope=both, mask=old.mask or terms.mask)
        heads = store.heads()
        ids = heads.census.ids_of(heads.census.citing(new)) if new else []
        citing = heads.many(unit_id for unit_id in ids if unit_id not in but)
        for head in citing:
            if (unit := _restricted(store, head.unit, new)) != head.unit:
                # A skill that no curator has touched stays the distillation's to make anew.
                action = MADE_BY if head.action == MADE_BY else RESTRICT
                reason = "Its run was recorded with a scope or masking"
                store.revisions.commit([unit], action=action, author="record", reason=reason)
        if stale := [head.unit_id for head in citing if head.kind != "run"]:
            store.documents.proposals.delete(stale)
        store.documents.terms.put_many(joined)  # last, so that a call cut short can be repeated


def _restricted(store: Store, unit: Unit, new: Mapping[str, Terms]) -> Unit:
    own = {run: new[run] for run in unit.sources if run in new}
    if unit.kind != "run" and len(own) < len(unit.sources):
        leaving = {run for run, t in own.items() if t.mask or _scoped(unit, [t.scope]) != unit}
        return thinned(store, [unit], leaving, GAP)[0]
    if any(terms.mask for terms in own.values()):
        unit = mask(unit, store.trajectories.get_many(unit.sources))
    return _scoped(unit, [terms.scope for terms in own.values()])


def _scoped(unit: Unit, scopes: list[str]) -> Unit:
    if _parts(scopes) <= _parts([unit.scope]):
        return unit
    return unit.model_copy(update={"scope": strictest([unit.scope, *scopes])})


def _parts(scopes: Iterable[str]) -> set[str]:
    return {part for scope in scopes for part in scope.split(_AND)} - {""}
