"""Two edits of one unit made one, down to a step's field, an argument and a line of the plan."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from legomem_core.bank.editing.argument_rows import shown
from legomem_core.bank.editing.counterparts import line_ids, step_ids
from legomem_core.records.base import Record
from legomem_core.records.unit import Step, Subtask, Unit, ValueSource

Value = TypeVar("Value")
Other = TypeVar("Other")

_ABSENT: Any = object()
_UNORDERED: dict[type[Record], tuple[str, ...]] = {
    Unit: ("sources", "tags", "keywords", "links", "dismissed", "wordings"),
    Step: ("origins",),
}


@dataclass(frozen=True)
class Conflict:
    """Both changed the same thing, each in their own way."""

    place: str
    mine: str
    theirs: str


KeepsMine = Callable[[Conflict], bool]


class Sides(NamedTuple, Generic[Value]):
    base: Value
    mine: Value
    theirs: Value

    def map(self, change: Callable[[Value], Other]) -> "Sides[Other]":
        return Sides(change(self.base), change(self.mine), change(self.theirs))

    def part(self, name: str) -> "Sides[Any]":
        return self.map(lambda record: getattr(record, name))


class ThreeWay:
    def __init__(self, keeps_mine: KeepsMine) -> None:
        self._keeps_mine = keeps_mine

    def unit(self, units: Sides[Unit]) -> Unit:
        flat = units.map(lambda unit: unit.model_copy(update={"plan": [], "subtasks": []}))
        merged: Unit = self._value(flat, "")
        parts = {"plan": self._plan(units.part("plan")), "subtasks": self._subtasks(units)}
        return merged.model_copy(update=parts)

    def _plan(self, plans: Sides[list[str]]) -> list[str]:
        lines = plans.map(lambda plan: dict(zip(line_ids(plans.base, plan), plan, strict=True)))
        kept = self._entries(lines, lambda i: f"plan, line {i + 1}" if i in lines.base else "plan")
        return [kept[i] for i in self._order(lines, kept, "the plan")]

    def _subtasks(self, units: Sides[Unit]) -> list[Subtask]:
        """Steps are merged across the unit, so one that a split has moved still gets its edit."""
        subtasks = units.map(lambda unit: {subtask.id: subtask for subtask in unit.subtasks})
        placed = units.map(lambda u: [(s.id, step) for s in u.subtasks for step in s.steps])
        found = placed.map(lambda own: dict(zip(step_ids(placed.base, own), own, strict=True)))
        names = {i: f"subtask {n}" for side in subtasks[::-1] for n, i in enumerate(side, 1)}
        steps = self._steps(found, subtasks, names)
        by_id = found.map(lambda side: {i: step for i, (_, step) in side.items()})
        kept: dict[Hashable, Subtask] = {}
        for subtask_id, name in names.items():
            own = steps.get(subtask_id, {})
            reworked = any(found.base.get(i) != (subtask_id, step) for i, step in own.items())
            if subtask := self._subtask(_entry(subtasks, subtask_id), reworked, name):
                order = self._order(by_id, own, f"the steps of {name}")
                kept[subtask_id] = subtask.model_copy(update={"steps": [own[i] for i in order]})
        return [kept[i] for i in self._order(subtasks, kept, "the subtasks")]

    def _steps(
        self,
        found: Sides[dict[Hashable, tuple[str, Step]]],
        subtasks: Sides[dict[str, Subtask]],
        names: Mapping[str, str],
    ) -> dict[str, dict[Hashable, Step]]:
        """By the id of their subtask."""
        merged: dict[str, dict[Hashable, Step]] = {}
        numbers: Counter[str] = Counter()
        for i in dict.fromkeys(i for side in found for i in side):
            pairs = _entry(found, i)
            homes = pairs.map(lambda pair: pair if pair is _ABSENT else pair[0])
            steps = pairs.map(lambda pair: pair if pair is _ABSENT else pair[1])
            home = next(home for home in homes if home is not _ABSENT)
            numbers[home] += 1
            place = f"{names[home]}, step {numbers[home]}"
            left = [pair for pair in pairs[1:] if pair is not _ABSENT]
            # Whether the steps of a removed subtask stay is asked once, of that subtask.
            orphaned = len(left) == 1 and any(left[0][0] not in side for side in subtasks[1:])
            step = left[0][1] if orphaned and left[0][0] == home else self._value(steps, place)
            if step is not _ABSENT:
                home = self._home(homes, names, place) if len(left) == 2 else left[0][0]
                merged.setdefault(home, {})[i] = step
        return merged

    def _home(self, homes: Sides[str], names: Mapping[str, str], place: str) -> str:
        if len(set(homes)) < len(homes):
            return homes.theirs if homes.mine == homes.base else homes.mine
        moved = Conflict(place, f"moved to {names[homes.mine]}", f"moved to {names[homes.theirs]}")
        return homes.mine if self._keeps_mine(moved) else homes.theirs

    def _subtask(self, sides: Sides[Any], reworked: bool, place: str) -> Subtask | None:
        bare = sides.map(lambda s: s if s is _ABSENT else s.model_copy(update={"steps": []}))
        left = [side for side in bare[1:] if side is not _ABSENT]
        if bare.base is not _ABSENT and len(left) == 1 and (reworked or left != [bare.base]):
            merged = self._chosen(sides, place)
        else:
            merged = self._value(bare, place)
        return merged if isinstance(merged, Subtask) else None

    def _value(self, sides: Sides[Any], place: str) -> Any:
        base, mine, theirs = sides
        if mine == base:
            return theirs
        if theirs in (base, mine):
            return mine
        if all(isinstance(side, Record) for side in sides):
            fields = {name: self._field(sides, name, place) for name in type(base).model_fields}
            return theirs.model_copy(update=fields)
        if all(isinstance(side, dict) for side in sides):
            return self._entries(sides, lambda name: f"{place} › {name}")
        if all(isinstance(side, list) and len(side) == len(base) for side in sides):
            items = enumerate(zip(*sides, strict=True), 1)
            return [self._value(Sides(*item), f"{place} › {n}") for n, item in items]
        return self._chosen(sides, place)

    def _field(self, records: Sides[Any], name: str, place: str) -> Any:
        sides = records.part(name)
        if sides.mine != sides.base and name in _UNORDERED.get(type(records.base), ()):
            base, mine, theirs = sides
            kept = [item for item in theirs if item in mine or item not in base]
            return kept + [item for item in mine if item not in base and item not in theirs]
        if name == "sources" and isinstance(records.base, Step):
            slots = self._entries(sides.map(_by_argument), lambda key: f"{place} › {key[0]}")
            return list(slots.values())
        return self._value(sides, f"{place}, {name}".removeprefix(", "))

    def _entries(self, sides: Sides[Any], place: Callable[[Any], str]) -> dict[Any, Any]:
        merged = {}
        for key in dict.fromkeys([*sides.theirs, *sides.mine]):
            merged[key] = self._value(_entry(sides, key), place(key))
        return {key: value for key, value in merged.items() if value is not _ABSENT}

    def _order(self, sides: Sides[Any], kept: Mapping[Hashable, Any], what: str) -> list[Hashable]:
        """The order of whoever changed it. What only the other has follows its neighbour there."""
        orders = sides.map(lambda side: [i for i in side if i in kept])
        shared = set(orders.base).intersection(*orders)
        base, mine, theirs = orders.map(lambda order: [i for i in order if i in shared])
        follow_mine = mine != base
        if follow_mine and theirs not in (base, mine):
            listed = ("\n".join(_said(kept[i]) for i in order) for order in (mine, theirs))
            follow_mine = self._keeps_mine(Conflict(f"the order of {what}", *listed))
        first, second = orders[1:] if follow_mine else orders[:0:-1]
        merged, after = list(first), 0
        for i in second:
            if i not in merged:
                while after < len(merged) and merged[after] not in second:
                    after += 1
                merged.insert(after, i)
            after = merged.index(i) + 1
        return merged

    def _chosen(self, sides: Sides[Any], place: str) -> Any:
        conflict = Conflict(place, _said(sides.mine), _said(sides.theirs))
        return sides.mine if self._keeps_mine(conflict) else sides.theirs


def _entry(sides: Sides[Any], key: Hashable) -> Sides[Any]:
    return sides.map(lambda side: side.get(key, _ABSENT))


def _by_argument(sources: Sequence[ValueSource]) -> dict[tuple[str, int], ValueSource]:
    """An argument of a skill may have two sources."""
    seen: Counter[str] = Counter()
    keyed = {}
    for source in sources:
        seen[source.argument] += 1
        keyed[source.argument, seen[source.argument]] = source
    return keyed


def _said(value: Any) -> str:
    if value is _ABSENT:
        return "(removed)"
    if isinstance(value, Step):
        return " · ".join(filter(None, (value.thought, value.action, value.observation)))
    if isinstance(value, Subtask):
        return "\n".join([f"{value.agent}: {value.description}", *map(_said, value.steps)])
    if isinstance(value, ValueSource):
        return value.note or str(value)
    return (str(value) if isinstance(value, Record) else shown(value)) or "(empty)"
