"""Which unit a curator sees next."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from legomem_core.bank.bank import Bank
from legomem_core.bank.review.entries import NO_FLAG, Entries, Entry, Selection
from legomem_core.records.flag import KINDS, SEVERITY_RANK
from legomem_core.records.strings import storable
from legomem_core.records.unit import LIVE

GRAVE = "serious"
_BY_WORST_FLAG = {
    GRAVE: (SEVERITY_RANK["high"], SEVERITY_RANK["medium"]),
    "any": tuple(SEVERITY_RANK.values()),
    "none": (NO_FLAG,),
}
FLAG_FILTERS = {GRAVE: "Serious flag", "any": "Any flag", "none": "No flag", **KINDS}


@dataclass
class UnitFilter:
    """An empty field lets everything through."""

    status: str = ""
    flag: str = ""
    """One of `FLAG_FILTERS`. A serious flag is one of high or medium severity."""
    role: str = ""
    text: str = ""
    kind: str = ""
    """A `UnitKind`."""

    def select(self, entries: Entries, *, hide_covered: bool = True) -> Selection:
        """A unit is covered when an approved skill has taken its place."""
        census, found = entries.census, entries.all
        if self.status:
            found = found.only(census.having(statuses=[self.status]))
        if self.kind:
            found = found.only(census.having([self.kind]))
        if hide_covered:
            found = found.only(~census.covered)
        if self.flag in _BY_WORST_FLAG:
            found = found.only(np.isin(entries.worst, _BY_WORST_FLAG[self.flag]))
        elif self.flag:
            found = found.only(entries.with_flag(self.flag))
        if self.role:
            found = found.only(census.with_role(storable(self.role)))
        for word in storable(self.text).casefold().split():
            found = found.only(entries.saying(word))
        return found


@dataclass
class Queue:
    """Skills first, since one stands for many units; then pitfalls and rules; then the worst.

    A unit that was skipped or decided comes again only after all the others.
    """

    filter: UnitFilter = field(default_factory=lambda: UnitFilter(status="pending"))
    focus: str = ""
    """The unit on show. It stays there, whatever its flags become, until the curator moves on."""
    _passed: dict[str, int] = field(default_factory=dict)
    _turns: int = 0
    _promised: str = ""

    def current(self, selected: Selection) -> Entry | None:
        if self.focus not in selected.entries:
            self.focus = self._promised if selected.has(self._promised) else self._first(selected)
        self._promised = ""
        return selected.entries.get(self.focus)

    def look_ahead(self, selected: Selection) -> Entry | None:
        """The unit after this one. It comes next even if the decision changes the order."""
        self._promised = self._first(selected.without(self.focus))
        return selected.entries.get(self._promised)

    def start_over(self) -> None:
        self.focus = self._promised = ""

    def move_on(self) -> None:
        self._turns += 1
        self._passed[self.focus] = self._turns
        self.focus = ""

    def _first(self, selected: Selection) -> str:
        return next(iter(selected.first(1, self._passed, by_runs=True).ids), "")


def stood_for(entries: Entries, unit_ids: Iterable[str]) -> set[str]:
    """The pending and approved units whose place the skills among these take, once approved."""
    census = entries.census
    skills = entries.named(unit_ids).only(census.having(["skill"]))
    return set(census.ids_of(census.stood_for(skills.rows) & census.having(statuses=LIVE)))


def without_flags(selected: Selection) -> Selection:
    """What can be approved together. The units of a skill among them stay as they are, so that
    none is given unread if the skill is withdrawn."""
    census = selected.census
    clean = selected.only((selected.entries.flags == 0) & census.having(statuses=["pending"]))
    return clean.only(~census.stood_for(clean.only(census.having(["skill"])).rows))


def proposed_for_callers(bank: Bank, action: str) -> list[str]:
    """The units that have a proposal, and whose run took this action."""
    heads, notes = bank.lookup.heads(), bank.tools.notes()
    return [
        unit_id
        for unit_id in bank.proposals.waiting()
        for run in heads[unit_id].sources[:1]
        if heads[unit_id].kind == "run" and run in notes
        if any(call.action == action for call in notes[run].calls)
    ]
