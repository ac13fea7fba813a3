"""Which unit a curator sees next."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from legomem_core.bank.bank import Bank
from legomem_core.bank.curation.inspection import NO_FLAG, Entry
from legomem_core.records.flag import KINDS, SEVERITY_RANK
from legomem_core.records.revision import Revision, covered_units
from legomem_core.records.unit import LIVE, UnitKind

GRAVE = "serious"
_BY_WORST_FLAG = {
    GRAVE: (SEVERITY_RANK["high"], SEVERITY_RANK["medium"]),
    "any": tuple(SEVERITY_RANK.values()),
    "none": (NO_FLAG,),
}
TURNS: dict[UnitKind, int] = {"skill": 0, "pitfall": 1, "rule": 1, "run": 2}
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

    def select(self, entries: Iterable[Entry], covered: Container[str] = ()) -> list[Entry]:
        """Without the units in `covered`, whose place an approved skill has taken."""
        found = [entry for entry in entries if self.status in ("", entry.head.status)]
        found = [
            e for e in found if self.kind in ("", e.head.kind) and e.head.unit_id not in covered
        ]
        if self.flag in _BY_WORST_FLAG:
            found = [entry for entry in found if entry.badness[0] in _BY_WORST_FLAG[self.flag]]
        elif self.flag:
            found = [entry for entry in found if self.flag in entry.kinds]
        if self.role:
            found = [entry for entry in found if self.role in entry.head.roles]
        for word in self.text.casefold().split():
            found = [entry for entry in found if word in entry.words]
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

    def current(self, entries: Mapping[str, Entry], selected: list[Entry]) -> Entry | None:
        if self.focus not in entries:
            promised = [entry for entry in selected if entry.head.unit_id == self._promised]
            first = min(promised or selected, key=self._place, default=None)
            self.focus = first.head.unit_id if first else ""
        self._promised = ""
        return entries.get(self.focus)

    def look_ahead(self, selected: Sequence[Entry]) -> Entry | None:
        """The unit after this one. It comes next even if the decision changes the order."""
        others = (entry for entry in selected if entry.head.unit_id != self.focus)
        upcoming = min(others, key=self._place, default=None)
        self._promised = upcoming.head.unit_id if upcoming else ""
        return upcoming

    def start_over(self) -> None:
        self.focus = self._promised = ""

    def move_on(self) -> None:
        self._turns += 1
        self._passed[self.focus] = self._turns
        self.focus = ""

    def _place(self, entry: Entry) -> tuple[int, int, tuple[int, int], int, str]:
        head = entry.head
        runs = 0 if head.kind == "run" else len(head.sources)
        return (
            self._passed.get(head.unit_id, 0),
            TURNS[head.kind],
            entry.badness,
            -runs,
            head.unit_id,
        )


def stood_for(skills: Iterable[Revision], heads: Mapping[str, Revision]) -> set[str]:
    """The pending and approved units whose place these skills take once they are approved."""
    approved = [replace(skill, status="approved") for skill in skills if skill.kind == "skill"]
    live = (head for head in (heads.values() if approved else ()) if head.status in LIVE)
    units = [head for head in live if head.kind == "run"]
    return set(covered_units([*approved, *units], {"approved"}))


def without_flags(selected: Iterable[Entry], heads: Mapping[str, Revision]) -> list[Entry]:
    """What can be approved together. The units of a skill among them stay as they are, so that
    none is given unread if the skill is withdrawn."""
    clean = [entry for entry in selected if not entry.flags and entry.head.status == "pending"]
    replaced = stood_for((entry.head for entry in clean), heads)
    return [entry for entry in clean if entry.head.unit_id not in replaced]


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


def units_by_flag(entries: Iterable[Entry]) -> Counter[str]:
    """For each kind of flag, how many of these units have it."""
    alike = Counter(entry.kinds for entry in entries)
    counts: Counter[str] = Counter()
    for kinds, units in alike.items():
        counts.update(dict.fromkeys(kinds, units))
    return counts
