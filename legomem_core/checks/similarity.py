"""Near-duplicates and contradictions among many units, without comparing all pairs."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import islice
from typing import Literal, Protocol

from legomem_core.checks.conflicts import NEAR, conflict, nearness
from legomem_core.checks.signature import Signature, signature
from legomem_core.records.flag import Flag, flag_key
from legomem_core.records.strings import counted, one_line

__all__ = ["Signature", "SimilarityIndex", "claim_keys", "group_keys", "signature"]

_READ_PER_KEY = 40
_CANDIDATES = 12
_MOST_CONTRADICTIONS = 3
_WORTH_READING_AHEAD = 100

Purpose = Literal["leads", "claims"]


class StoredGroups(Protocol):
    """An earlier state of the index, of which only what is asked for is read."""

    def signatures(self, unit_ids: Iterable[str]) -> dict[str, tuple[Signature, str]]:
        """Each with the leader of its group."""

    def members(self, leaders: Collection[str]) -> dict[str, list[str]]:
        """Of each group, the leader first."""

    def sharing_most(self, name: Purpose, keys: Iterable[Hashable], count: int) -> list[str]: ...

    def postings(
        self, name: Purpose, keys: Iterable[Hashable], most: int
    ) -> dict[Hashable, list[str]]: ...


class _Postings:
    """Unit ids by key. Only the first of a crowded key are read, which bounds each look-up."""

    def __init__(self) -> None:
        self._ids: dict[Hashable, dict[str, None]] = {}
        self.read_ahead: set[Hashable] = set()
        """The keys whose stored units are here too."""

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

    def __init__(self, stored: StoredGroups | None = None) -> None:
        self._stored = stored
        self._asked_for: set[str] = set()
        self._signatures: dict[str, Signature] = {}
        self._leader_of: dict[str, str] = {}
        self._groups: dict[str, dict[str, None]] = {}
        self._disbanded: set[str] = set()
        self._leaders = _Postings()
        self._claims = _Postings()
        self.moved: set[str] = set()
        """The units that have joined a group or left one. What is stored of them is outdated."""

    def load(self, unit_ids: Iterable[str]) -> None:
        """Read these in one go, if they are stored."""
        if self._stored and (due := set(unit_ids) - self._asked_for):
            self._asked_for |= due
            for unit_id, (own, leader) in self._stored.signatures(due).items():
                self._signatures[unit_id], self._leader_of[unit_id] = own, leader

    def read_ahead(self, unit_ids: Collection[str], new: Sequence[Signature] = ()) -> None:
        """Before these units are replaced or flagged: a few scans, for many searches each."""
        self.load(unit_ids)
        if not self._stored or len(unit_ids) < _WORTH_READING_AHEAD:
            return
        known = [self._signatures[i] for i in unit_ids if i in self._signatures]
        lookups: dict[Purpose, list[list[Hashable]]] = {
            "leads": list(map(group_keys, new)),
            "claims": list(map(_opposing_keys, [*known, *new])),
        }
        for name, each in lookups.items():
            postings = self._postings(name)
            if due := {key for keys in each for key in keys} - postings.read_ahead:
                postings.read_ahead |= due
                for key, holders in self._stored.postings(name, due, _READ_PER_KEY).items():
                    for unit_id in holders:
                        postings.add([key], unit_id)
                self.load(i for keys in each for i in postings.sharing_most(keys))
        self._read_groups(set(self._leader_of.values()))
        self.load(i for group in self._groups.values() for i in islice(group, 2))

    def put(self, new: Signature) -> None:
        self.remove(new.unit_id)
        self._signatures[new.unit_id] = new
        self._claims.add(claim_keys(new), new.unit_id)
        self._place(new)

    def remove(self, unit_id: str) -> list[str]:
        """Returns the units of its group that may have no near-duplicate now, or their first."""
        self.load([unit_id])
        old = self._signatures.pop(unit_id, None)
        if old is None:
            return []
        self.moved.add(unit_id)
        self._claims.remove(claim_keys(old), unit_id)
        others = self._members(leader := self._leader_of.pop(unit_id))
        del others[unit_id]
        if leader != unit_id:
            return list(others) if len(others) == 1 else []
        self._leaders.remove(group_keys(old), unit_id)
        self._disbanded.add(unit_id)
        self._regroup(list(self._groups.pop(unit_id)))
        groups = map(self._members, dict.fromkeys(map(self._leader_of.__getitem__, others)))
        return [member for group in groups for member in islice(group, 2)]

    def place_of(self, unit_id: str) -> tuple[Signature, str] | None:
        """Its signature, and the leader of its group."""
        self.load([unit_id])
        own = self._signatures.get(unit_id)
        return (own, self._leader_of[unit_id]) if own else None

    def group(self, unit_id: str) -> list[str]:
        """The unit and its near-duplicates, the leader first."""
        place = self.place_of(unit_id)
        return list(self._members(place[1])) if place else [unit_id]

    def related(self, unit_id: str) -> list[str]:
        """The units that may have a flag only because of this one."""
        if not (place := self.place_of(unit_id)):
            return []
        opposed = (flag.other_unit for flag in self._contradictions(place[0]))
        return [*islice(self._members(place[1]), 2), *opposed]

    def flags(self, unit_id: str) -> list[Flag]:
        if not (place := self.place_of(unit_id)):
            return []
        flags = [*self._contradictions(own := place[0]), *self._duplicates(own)]
        return [flag for flag in flags if flag.key not in own.dismissed]

    def _members(self, leader: str) -> dict[str, None]:
        if leader not in self._groups:
            self._read_groups({leader})
        return self._groups[leader]

    def _read_groups(self, leaders: set[str]) -> None:
        due = {leader for leader in leaders if leader not in self._groups}
        intact = due - self._disbanded
        stored = self._stored.members(intact) if self._stored and intact else {}
        self._groups |= {leader: dict.fromkeys(stored.get(leader, ())) for leader in due}

    def _postings(self, name: Purpose) -> _Postings:
        return self._leaders if name == "leads" else self._claims

    def _sharing_most(self, name: Purpose, keys: list[Hashable]) -> list[Signature]:
        found = (postings := self._postings(name)).sharing_most(keys)
        if self._stored and not postings.read_ahead.issuperset(keys):
            found += self._stored.sharing_most(name, keys, _CANDIDATES)
        self.load(found)
        return [self._signatures[i] for i in dict.fromkeys(found) if i in self._signatures]

    def _regroup(self, orphans: list[str]) -> None:
        """Most follow the first of them, which spares a large group a search for each."""
        heir: Signature | None = None
        self.load(orphans)
        for own in map(self._signatures.__getitem__, orphans):
            if heir and _joins(own, heir):
                self._join(own.unit_id, heir.unit_id)
            else:
                self._place(own)
                heir = heir or self._signatures[self._leader_of[own.unit_id]]

    def _place(self, own: Signature) -> None:
        keys = group_keys(own)
        found = (other for other in self._sharing_most("leads", keys) if other is not own)
        leaders = [other for other in found if self._leader_of[other.unit_id] == other.unit_id]
        leaders.sort(key=lambda leader: -nearness(own.procedure, leader.procedure))
        leader = next((leader for leader in leaders if _joins(own, leader)), own)
        if leader is own:
            self._leaders.add(keys, own.unit_id)
            self._groups[own.unit_id] = {}
        self._join(own.unit_id, leader.unit_id)

    def _join(self, unit_id: str, leader: str) -> None:
        self.moved.add(unit_id)
        self._leader_of[unit_id] = leader
        self._members(leader)[unit_id] = None

    def _duplicates(self, own: Signature) -> list[Flag]:
        group = self._members(self._leader_of[own.unit_id])
        self.load(islice(group, 2))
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
        others = self._sharing_most("claims", _opposing_keys(own))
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


def group_keys(own: Signature) -> list[Hashable]:
    procedure = own.procedure
    kind = (procedure.stance, procedure.effects)
    words: list[Hashable] = [*sorted(procedure.request), procedure.request, procedure.method]
    return [(kind, word) for word in words]


def claim_keys(own: Signature) -> list[Hashable]:
    return [own.task, *_sided_keys(own, own.procedure.stance == "refused", flip=False)]


def _opposing_keys(own: Signature) -> list[Hashable]:
    return [*_sided_keys(own, own.procedure.stance != "refused", flip=True), own.task]


def _sided_keys(own: Signature, refused: bool, flip: bool) -> list[Hashable]:
    keys: list[Hashable] = [(refused, own.task), (refused, own.facts)]
    for rule in own.rules:
        denies = rule.denies != flip
        keys += [(denies, rule.about), *((denies, "rule", word) for word in sorted(rule.about))]
    return keys
