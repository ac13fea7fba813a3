"""The flags of every pending and approved unit, kept up with the bank."""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from legomem_core.bank.bank import Bank
from legomem_core.bank.curation.source_checks import (
    Known,
    basis,
    check_units,
    stored_checks,
)
from legomem_core.checks.similarity import SimilarityIndex, signature
from legomem_core.extract.tools.tool_table import ToolTable
from legomem_core.records.flag import SEVERITY_RANK, Flag
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.revision import Cursor, Revision
from legomem_core.records.stored.caches import CheckedUnit
from legomem_core.records.stored.trajectory_summary import Summaries
from legomem_core.records.unit import LIVE, Unit

NO_FLAG = len(SEVERITY_RANK)
_BATCH = 500


@dataclass(frozen=True, slots=True)
class Entry:
    """A unit as the queue and the table list it. One that is withdrawn has no flags."""

    head: Revision
    basis: str
    words: str
    tags: list[str]
    dismissed: list[str]
    tools: frozenset[tuple[str, str]]
    """Each role and tool of its calls."""
    own_flags: Sequence[Flag] = ()
    """Those that rest on the unit and its sources' events alone."""
    flags: Sequence[Flag] = ()
    """All that are about this unit alone, worst first."""
    common_flags: Sequence[Flag] = ()
    """Those that most units of a real log have, and that are settled once for the bank."""
    kinds: frozenset[str] = frozenset()
    """Of both."""
    badness: tuple[int, int] = (NO_FLAG, 0)
    """Sorts the worst first."""


def as_seen(entries: Iterable[Entry]) -> dict[str, str]:
    """Which revision of each unit the curator had before them."""
    return {entry.head.unit_id: entry.head.id for entry in entries}


class Inspection:
    """Safe to share between threads."""

    def __init__(self, bank: Bank) -> None:
        self._store, self._trajectories, self._tools = bank.store, bank.trajectories, bank.tools
        self._table = ToolTable()
        self._guard = threading.RLock()
        self._cursor = Cursor()
        self._entries: dict[str, Entry] = {}
        self._waiting: dict[str, Revision] = {}
        self._similar = SimilarityIndex()
        self._summaries = Summaries()
        self._known: Known = {}
        self._unsettled: set[str] = set()

    @property
    def known(self) -> Known:
        return self._known

    def backlog(self) -> int:
        """How many units `entries` would have to check first. Does not wait for a long check."""
        if not self._guard.acquire(timeout=0.5):
            return len(self._waiting) + len(self._unsettled)
        try:
            self._look_for_changes()
            return len(self._waiting) + len(self._unsettled)
        finally:
            self._guard.release()

    def entries(self, progress: Progress = unwatched) -> Mapping[str, Entry]:
        """Every unit. The mapping returned never changes afterwards."""
        with self._guard:
            self._look_for_changes()
            self._follow_tools(progress)
            if self._waiting or self._unsettled:
                self._entries = dict(self._entries)
                total = len(self._waiting)
                stored = stored_checks(self._store, total)
                waiting = list(self._waiting.values())
                for start in range(0, total, _BATCH):
                    progress(start, total)
                    self._take_in(waiting[start : start + _BATCH], stored)
                self._settle()
            return self._entries

    def flags(self, unit_id: str) -> Sequence[Flag]:
        """Exact, where an entry's may lag behind a change to a unit that resembles it."""
        with self._guard:
            entry = self.entries().get(unit_id)
            return self._flagged(entry).flags if entry else ()

    def common_flags(self, unit_id: str) -> Sequence[Flag]:
        with self._guard:
            entry = self.entries().get(unit_id)
            return self._flagged(entry).common_flags if entry else ()

    def duplicates(self, unit_id: str) -> list[str]:
        """The other units of its group of near-duplicates."""
        with self._guard:
            if not any(flag.kind == "near-duplicate" for flag in self.common_flags(unit_id)):
                return []
            return [other for other in self._similar.group(unit_id) if other != unit_id]

    def _look_for_changes(self) -> None:
        self._cursor, revisions, afresh = self._store.changes_since(self._cursor)
        if afresh:
            self._entries, self._waiting, self._unsettled = {}, {}, set()
            self._similar = SimilarityIndex()
        self._waiting.update((revision.unit_id, revision) for revision in revisions)
        summaries = self._store.trajectories.summaries()
        if summaries is not self._summaries:
            before, self._summaries = self._summaries, summaries
            self._known = self._trajectories.known_tools()
            self._follow_trajectories(before)

    def _follow_trajectories(self, before: Summaries) -> None:
        """An outcome may have changed, and a new run may know a role or tool that was unknown."""
        after = self._summaries
        rejudged = {i for i in (*after, *after.episodes) if before.get(i) != after[i]}
        self._entries = dict(self._entries)
        for unit_id, entry in self._entries.items():
            if not rejudged.isdisjoint(entry.head.sources):
                self._unsettled.add(unit_id)
            reread = after.readings and any(
                after.reading(run) != before.reading(run) for run in entry.head.sources
            )
            if reread or any(kind.startswith("unknown-") for kind in entry.kinds):
                self._entries[unit_id] = replace(entry, basis="")
                self._waiting.setdefault(unit_id, entry.head)

    def _follow_tools(self, progress: Progress) -> None:
        """What counts as a refusal or a change may have changed, for any unit."""
        before, self._table = self._table, self._tools.table(progress)
        if before.fingerprint != self._table.fingerprint:
            self._entries = {i: replace(entry, basis="") for i, entry in self._entries.items()}
            self._waiting = {i: entry.head for i, entry in self._entries.items()} | self._waiting

    def _take_in(self, revisions: Sequence[Revision], stored: Mapping[str, CheckedUnit]) -> None:
        units = {revision.unit_id: revision.unit for revision in revisions}
        bases = {i: basis(unit) if unit.status in LIVE else "" for i, unit in units.items()}
        same = {i for i in units if i in self._entries and self._entries[i].basis == bases[i] != ""}
        due = [unit for i, unit in units.items() if bases[i] and i not in same]
        found = check_units(self._store, due, self._known, self._table, stored) if due else {}
        for revision in revisions:
            unit = units[revision.unit_id]
            if unit.id in same:
                self._entries[unit.id] = replace(self._entries[unit.id], head=revision)
            else:
                self._replace(revision, unit, bases[unit.id], found.get(unit.id, ()))
            del self._waiting[unit.id]

    def _replace(self, head: Revision, unit: Unit, checked: str, flags: Sequence[Flag]) -> None:
        earlier = self._entries.get(unit.id)
        if earlier and earlier.head.status in LIVE:
            self._unsettled.update(self._neighbours(unit.id))
            self._similar.remove(unit.id)
        if unit.status in LIVE and unit.kind == "run":
            self._similar.put(signature(unit))
        tools = _shared(frozenset((s.agent, t.tool) for s in unit.kept_subtasks for t in s.steps))
        self._entries[unit.id] = Entry(
            head, checked, _words(unit), unit.tags, unit.dismissed, tools, flags
        )
        self._unsettled.add(unit.id)

    def _settle(self) -> None:
        """Renew the flags of what changed, and of the units that it now resembles."""
        due = set(self._unsettled)
        if len(due) < len(self._entries):
            for unit_id in self._unsettled:
                if self._entries[unit_id].head.status in LIVE:
                    due.update(self._neighbours(unit_id))
        for unit_id in due:
            self._entries[unit_id] = self._flagged(self._entries[unit_id])
        self._unsettled = set()

    def _neighbours(self, unit_id: str) -> list[str]:
        related = [flag.other_unit for flag in self._similar.flags(unit_id)]
        return [*self._similar.group(unit_id), *related]

    def _flagged(self, entry: Entry) -> Entry:
        if entry.head.status not in LIVE:
            return entry
        outcomes = [f for f in self._outcome_flags(entry.head) if f.key not in entry.dismissed]
        flags = [*outcomes, *entry.own_flags, *self._similar.flags(entry.head.unit_id)]
        flags.sort(key=lambda flag: SEVERITY_RANK[flag.severity])
        kinds = _shared(frozenset(flag.kind for flag in flags))
        common = [flag for flag in flags if flag.is_common]
        flags = [flag for flag in flags if not flag.is_common]
        badness = (SEVERITY_RANK[flags[0].severity] if flags else NO_FLAG, -len(flags))
        return replace(entry, flags=flags, common_flags=common, kinds=kinds, badness=badness)

    def _outcome_flags(self, head: Revision) -> Iterable[Flag]:
        for source in () if head.kind == "pitfall" else head.sources:
            summary = self._summaries.get(source)
            if summary and summary.outcome != "success":
                yield Flag(
                    key=f"source-outcome:{source}:{summary.outcome}",
                    kind="source-outcome",
                    severity="high" if summary.outcome == "failure" else "medium",
                    message=f"The outcome of its source {source} is now {summary.outcome}, "
                    f"by the {summary.judge}'s word. Only a success should be remembered.",
                )


@lru_cache(maxsize=4096)
def _shared(members: frozenset[Any]) -> frozenset[Any]:
    """One object for equal sets, of which a large bank has many."""
    return members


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
