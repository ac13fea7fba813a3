"""Near-duplicates and contradictions among many units, without comparing all pairs."""

from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import islice

from legomem_core.checks.conflicts import NEAR, conflict, nearness
from legomem_core.checks.signature import Signature, signature
from legomem_core.records.flag import Flag, flag_key
from legomem_core.records.strings import counted, one_line

__all__ = ["Signature", "SimilarityIndex", "signature"]

_READ_PER_KEY = 40
_CANDIDATES = 12
_MOST_CONTRADICTIONS = 3


class _Postings:
    """Unit ids by key. Only the first of a crowded key are read, which bounds each look-up."""

    def __init__(self) -> None:
        self._ids: dict[Hashable, dict[str, None]] = {}

    def add(self, keys: Iterable[Hashable], unit_id: str) -> None:
        for key in keys:
            self._ids.setdefault(key, {})[unit_id] = None

    def remove(self, keys: Iterable[Hashable], unit_id: str) -> None:
        for key in keys:
            self._ids.get(key, {}).pop(unit_id, None)
            if not self._ids.get(key):
                self._ids.pop(key, None)

    def sharing_most(self, keys: Iterable[Hashable]) -> list[str]:
        shared: Counter[str] = Counter()
        for key in keys:
            shared.update(islice(self._ids.get(key, ()), _READ_PER_KEY))
        return [unit_id for unit_id, _ in shared.most_common(_CANDIDATES)]


class SimilarityIndex:
    """A unit joins the group of the nearest leader, or leads a new one. It is never enough to be
    near another member, so a group cannot drift from one procedure to the next."""

    def __init__(self) -> None:
        self._signatures: dict[str, Signature] = {}
        self._leader_of: dict[str, str] = {}
        self._groups: dict[str, dict[str, None]] = {}
        self._leaders = _Postings()
        self._claims = _Postings()

    def put(self, new: Signature) -> None:
        old = self._signatures.get(new.unit_id)
        stays = old is not None and (old.procedure, old.rules) == (new.procedure, new.rules)
        if old and stays:
            self._claims.remove(_claim_keys(old), new.unit_id)
        else:
            self.remove(new.unit_id)
        self._signatures[new.unit_id] = new
        self._claims.add(_claim_keys(new), new.unit_id)
        if not stays:
            self._place(new)

    def remove(self, unit_id: str) -> None:
        old = self._signatures.pop(unit_id, None)
        if old is None:
            return
        self._claims.remove(_claim_keys(old), unit_id)
        del self._groups[self._leader_of.pop(unit_id)][unit_id]
        if unit_id in self._groups:
            self._leaders.remove(_group_keys(old), unit_id)
            self._regroup(list(self._groups.pop(unit_id)))

    def group(self, unit_id: str) -> list[str]:
        """The unit and its near-duplicates, the leader first."""
        leader = self._leader_of.get(unit_id)
        return [unit_id] if leader is None else list(self._groups[leader])

    def flags(self, unit_id: str) -> list[Flag]:
        own = self._signatures.get(unit_id)
        if own is None:
            return []
        flags = [*self._contradictions(own), *self._duplicates(own)]
        return [flag for flag in flags if flag.key not in own.dismissed]

    def _regroup(self, orphans: list[str]) -> None:
        """Most follow the first of them, which spares a large group a search for each."""
        heir: Signature | None = None
        for own in map(self._signatures.__getitem__, orphans):
            if heir and _joins(own, heir):
                self._join(own.unit_id, heir.unit_id)
            else:
                self._place(own)
                heir = heir or self._signatures[self._leader_of[own.unit_id]]

    def _place(self, own: Signature) -> None:
        keys = _group_keys(own)
        leaders = [self._signatures[i] for i in self._leaders.sharing_most(keys)]
        leaders.sort(key=lambda leader: -nearness(own.procedure, leader.procedure))
        leader = next((leader for leader in leaders if _joins(own, leader)), own)
        if leader is own:
            self._leaders.add(keys, own.unit_id)
        self._join(own.unit_id, leader.unit_id)

    def _join(self, unit_id: str, leader: str) -> None:
        self._leader_of[unit_id] = leader
        self._groups.setdefault(leader, {})[unit_id] = None

    def _duplicates(self, own: Signature) -> list[Flag]:
        group = self._groups[self._leader_of[own.unit_id]]
        other = next((self._signatures[i] for i in group if i != own.unit_id), None)
        if other is None:
            return []
        message = (
            f"It teaches the same procedure for the same kind of request as "
            f"{counted(len(group) - 1, 'other unit')}: “{one_line(other.task)}”"
        )
        kind = "near-duplicate"
        return [
            Flag(key=kind, kind=kind, severity="low", message=message, other_unit=other.unit_id)
        ]

    def _contradictions(self, own: Signature) -> list[Flag]:
        others = (self._signatures[i] for i in self._claims.sharing_most(_opposing_keys(own)))
        return [
            Flag(
                key=flag_key("contradiction", other.unit_id),
                kind="contradiction",
                severity="medium",
                message=found.reason,
                quotes=found.quotes,
                other_unit=other.unit_id,
            )
            for other in others
            if other is not own and (found := conflict(own, other))
        ][:_MOST_CONTRADICTIONS]


def _joins(own: Signature, leader: Signature) -> bool:
    return nearness(own.procedure, leader.procedure) >= NEAR and not conflict(own, leader)


def _group_keys(own: Signature) -> list[Hashable]:
    procedure = own.procedure
    kind = (procedure.stance, procedure.effects)
    words: list[Hashable] = [*sorted(procedure.request), procedure.request, procedure.method]
    return [(kind, word) for word in words]


def _claim_keys(own: Signature) -> list[Hashable]:
    return [own.task, *_sided_keys(own, own.procedure.stance == "refused", flip=False)]


def _opposing_keys(own: Signature) -> list[Hashable]:
    return [*_sided_keys(own, own.procedure.stance != "refused", flip=True), own.task]


def _sided_keys(own: Signature, refused: bool, flip: bool) -> list[Hashable]:
    keys: list[Hashable] = [(refused, own.task), (refused, own.facts)]
    for rule in own.rules:
        denies = rule.denies != flip
        keys += [(denies, rule.about), *((denies, "rule", word) for word in sorted(rule.about))]
    return keys
