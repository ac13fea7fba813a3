"""Every unit with its flags at one moment, as the queue and the table list them.

Filters, counts and the order go by columns. An entry is read only when it is shown or acted on.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from legomem_core.records.flag import KINDS, SEVERITY_RANK, Flag
from legomem_core.records.revision import Revision
from legomem_core.records.strings import compact_json
from legomem_core.records.unit import Unit, UnitKind
from legomem_core.store.heads.census import KINDS as UNIT_KINDS
from legomem_core.store.heads.census import Chosen, Rows
from legomem_core.store.heads.heads import Heads

NO_FLAG = len(SEVERITY_RANK)
TURNS: dict[UnitKind, int] = {"skill": 0, "pitfall": 1, "rule": 1, "run": 2}
_BITS = {kind: 1 << place for place, kind in enumerate(KINDS)}
_READ_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class Entry:
    """A unit that is withdrawn has no flags."""

    head: Revision
    basis: str
    words: str
    tags: list[str]
    dismissed: list[str]
    tools: str
    """Each role and tool of its calls, as JSON."""
    own_flags: Sequence[Flag] = ()
    """Those that rest on the unit and its sources' events alone."""
    flags: Sequence[Flag] = ()
    """All that are about this unit alone, worst first."""
    common_flags: Sequence[Flag] = ()
    """Those that most units of a real log have, and that are settled once for the bank."""

    @property
    def kinds(self) -> set[str]:
        return {flag.kind for flag in (*self.flags, *self.common_flags)}

    def summary(self) -> dict[str, Any]:
        return {
            "worst": SEVERITY_RANK[self.flags[0].severity] if self.flags else NO_FLAG,
            "flags": len(self.flags),
            "kinds": _bits(self.kinds),
            "common": _bits({flag.kind for flag in self.common_flags}),
            "tools": self.tools,
        }


def new_entry(head: Revision, unit: Unit, basis: str, own_flags: Sequence[Flag]) -> Entry:
    uses = {(subtask.agent, step.tool) for subtask in unit.kept_subtasks for step in subtask.steps}
    tools = compact_json(sorted(uses))
    return Entry(head, basis, _words(unit), unit.tags, unit.dismissed, tools, own_flags)


def _words(unit: Unit) -> str:
    """What a search of the table reads."""
    parts = [unit.id, unit.task, *unit.plan, *unit.tags, unit.notes, unit.resolution]
    parts += [
        *unit.keywords,
        unit.context,
        unit.scope,
        unit.when,
        unit.pin.tool if unit.pin else "",
    ]
    for subtask in unit.subtasks:
        parts += [subtask.description, *(step.tool for step in subtask.steps)]
    return "\n".join(parts).casefold()


def as_seen(entries: Iterable[Entry]) -> dict[str, str]:
    """Which revision of each unit the curator had before them."""
    if isinstance(entries, Selection):
        revisions = entries.census.revision_ids.take(entries.rows).to_pylist()
        return dict(zip(entries.ids, revisions, strict=True))
    return {entry.head.unit_id: entry.head.id for entry in entries}


class Entries(Mapping[str, Entry]):
    """Never changes. `summary` has a row for each of the `heads`."""

    def __init__(
        self,
        heads: Heads,
        summary: pa.Table,
        read: Callable[[Sequence[str]], list[Entry]],
        saying: Callable[[str], Chosen],
    ) -> None:
        self.heads, self.census, self.many, self.saying = heads, heads.census, read, saying
        self.worst, self.flags, self.kinds, self.common = (
            summary[name].to_numpy() for name in ("worst", "flags", "kinds", "common")
        )
        self.tools = summary["tools"]

    def __getitem__(self, unit_id: str) -> Entry:
        for entry in self.many([unit_id]):
            return entry
        raise KeyError(unit_id)

    def __contains__(self, unit_id: object) -> bool:
        return unit_id in self.heads

    def __iter__(self) -> Iterator[str]:
        return iter(self.heads)

    def __len__(self) -> int:
        return len(self.heads)

    @property
    def all(self) -> "Selection":
        return Selection(self, np.arange(len(self)))

    def named(self, unit_ids: Iterable[str]) -> "Selection":
        rows = [self.heads.row_of(unit_id) for unit_id in unit_ids if unit_id in self]
        return Selection(self, np.array(rows, np.intp))

    def with_flag(self, kind: str, *, common: bool = False) -> Chosen:
        return np.asarray((self.common if common else self.kinds) & _BITS.get(kind, 0) > 0)


class Selection(Sequence[Entry]):
    """Some of the entries."""

    def __init__(self, entries: Entries, rows: Rows) -> None:
        self.entries, self.census, self.rows = entries, entries.census, rows

    def __len__(self) -> int:
        return len(self.rows)

    @overload
    def __getitem__(self, at: int) -> Entry: ...
    @overload
    def __getitem__(self, at: slice) -> "Selection": ...
    def __getitem__(self, at: int | slice) -> "Entry | Selection":
        if isinstance(at, slice):
            return Selection(self.entries, self.rows[at])
        return self.entries[self.census.ids[int(self.rows[at])].as_py()]

    def __iter__(self) -> Iterator[Entry]:
        """The first are read apart, since a reader often stops there."""
        ids, count = iter(self.ids), 8
        while some := list(islice(ids, count)):
            yield from self.entries.many(some)
            count = _READ_AT_ONCE

    @cached_property
    def ids(self) -> list[str]:
        return self.census.ids_of(self.rows)

    def has(self, unit_id: str) -> bool:
        return unit_id in self.entries and bool(self.entries.heads.row_of(unit_id) in self.rows)

    def only(self, chosen: Chosen) -> "Selection":
        return Selection(self.entries, self.rows[chosen[self.rows]])

    def without(self, unit_id: str) -> "Selection":
        row = self.entries.heads.row_of(unit_id) if unit_id in self.entries else -1
        return Selection(self.entries, self.rows[self.rows != row])

    def by_flag(self) -> Counter[str]:
        """For each kind of flag, how many of these units have it."""
        kinds = self.entries.kinds[self.rows]
        return +Counter({kind: int(np.count_nonzero(kinds & bit)) for kind, bit in _BITS.items()})

    def tools(self) -> set[tuple[str, str]]:
        texts = pc.unique(self.entries.tools.take(self.rows)).to_pylist()
        return {(role, tool) for text in texts for role, tool in json.loads(text)}

    def first(self, count: int, ranks: Mapping[str, int], *, by_runs: bool = False) -> "Selection":
        """The lowest of `ranks`, where most have 0. Then skills, since one stands for many units;
        then pitfalls and rules; then the worst."""
        entries, census, rank = self.entries, self.census, np.zeros(len(self.entries), np.int64)
        ranked = [unit_id for unit_id in ranks if unit_id in entries]
        rank[entries.named(ranked).rows] = [ranks[unit_id] for unit_id in ranked]
        turns = np.array([TURNS[kind] for kind in UNIT_KINDS])[census.kinds]
        runs = census.runs * (turns != TURNS["run"]) * by_runs
        keys: list[NDArray[Any]] = [rank, turns, entries.worst, -entries.flags, -runs]
        columns = {str(place): key[self.rows] for place, key in enumerate(keys)}
        table = pa.table(columns | {"id": census.ids.take(self.rows)})
        order = [(name, "ascending") for name in table.column_names]
        best = pc.select_k_unstable(table, count, order).to_numpy() if len(self) else self.rows
        return Selection(entries, self.rows[best])


def _bits(kinds: Iterable[str]) -> int:
    return sum(_BITS[kind] for kind in kinds)
