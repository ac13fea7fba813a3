"""The flags of every pending and approved unit, kept up with the bank.

A large bank stores them. A process then holds only the entries that have changed since.
"""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from legomem_core.bank.bank import Bank
from legomem_core.bank.review.entries import NO_FLAG, Entries, Entry, tools_as_text
from legomem_core.bank.review.source_checks import Known, basis, check_units, stored_checks
from legomem_core.bank.review.stored_checks import (
    Grounds,
    Header,
    StoredChecks,
    code_version,
    header_in,
    row_of,
)
from legomem_core.checks.similarity import SimilarityIndex, signature
from legomem_core.records.base import new_id
from legomem_core.records.flag import SEVERITY_RANK, Flag
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.revision import Cursor, Revision
from legomem_core.records.runs.episodes import whole_id
from legomem_core.records.stored.caches import CheckedUnit
from legomem_core.records.strings import digest
from legomem_core.records.unit import LIVE, Unit
from legomem_core.store.heads.census import Chosen
from legomem_core.store.heads.heads import Heads
from legomem_core.store.index.check_table import SUMMARY
from legomem_core.store.lance_table import UnwritableError, release_memory
from legomem_core.store.lock import BankBusyError

Answer = TypeVar("Answer")
_BATCH = 500
_MOST_UNSTORED = 100


class Inspection:
    """Safe to share between threads."""

    def __init__(self, bank: Bank) -> None:
        self._store, self._trajectories, self._tools = bank.store, bank.trajectories, bank.tools
        self._guard = threading.RLock()
        self._cursor, self._stamp, self._purges = Cursor(), "", 0
        self._heads = self._store.heads()
        self._begin(None)

    def _begin(self, stored: StoredChecks | None) -> None:
        self._stored, self._similar = stored, SimilarityIndex(stored)
        self._grounds = stored.header.grounds if stored else Grounds()
        self._changed: dict[str, Entry] = {}
        self._waiting: dict[str, None] = {}
        self._lapsed: set[str] = set()
        """Those that are checked against their sources again, even if they have not changed."""
        self._unsettled: set[str] = set()
        self._entries: Entries | None = None

    @property
    def known(self) -> Known:
        return self._trajectories.known_tools()

    def backlog(self) -> int:
        """How many units `entries` would have to check first. Does not wait for a long check."""
        if not self._guard.acquire(timeout=0.5):
            return len(self._waiting) + len(self._unsettled)
        try:
            self._look_for_changes()
            return len(self._waiting) + len(self._unsettled)
        finally:
            self._guard.release()

    def entries(self, progress: Progress = unwatched) -> Entries:
        return self._asking(lambda entries: entries, progress)

    def flags(self, unit_id: str) -> Sequence[Flag]:
        """Exact, where an entry's may lag behind a change to a unit that resembles it."""
        return self._asking(lambda e: self._flagged(e[unit_id]).flags if unit_id in e else ())

    def duplicates(self, unit_id: str) -> list[str]:
        """The other units of its group of near-duplicates."""

        def others(entries: Entries) -> list[str]:
            if unit_id not in entries or "near-duplicate" in entries[unit_id].dismissed:
                return []
            return [other for other in self._similar.group(unit_id) if other != unit_id]

        return self._asking(others)

    def _asking(self, ask: Callable[[Entries], Answer], progress: Progress = unwatched) -> Answer:
        """Again, if another process has stored its checks in the middle of it."""
        with self._guard:
            while True:
                try:
                    return ask(self._caught_up(progress))
                except KeyError:
                    if self._store.checks.stamp() == self._stamp:
                        raise

    def _caught_up(self, progress: Progress) -> Entries:
        self._look_for_changes()
        self._follow_runs(progress)
        if self._waiting or self._unsettled:
            self._changed, self._entries = dict(self._changed), None
            waiting = list(self._waiting)
            stored = stored_checks(self._store, len(waiting))
            for start in range(0, len(waiting), _BATCH):
                progress(start, len(waiting))
                self._take_in(self._heads.many(waiting[start : start + _BATCH]), stored)
            self._waiting = {}
            self._settle()
            if self._heads.is_large and (len(self._changed) >= _MOST_UNSTORED or not self._stored):
                with suppress(UnwritableError, BankBusyError):  # they stay in memory
                    self._store_changes()
        if self._entries is None:
            self._entries = self._listed()
        return self._entries

    def _look_for_changes(self) -> None:
        table, purges = self._store.checks, self._store.revisions.purges()
        self._cursor, self._heads, changed = self._store.revisions.changed_since(self._cursor)
        header = self._stored.header if self._stored else None
        if (stamp := table.stamp()) != self._stamp:
            self._stamp, header = stamp, header_in(table)
        if changed is None or header != (self._stored.header if self._stored else None):
            self._purges = purges
            self._begin(StoredChecks(table, header) if header else None)
            census, checked = self._heads.census, self._stored and self._stored.listed["revision"]
            ids = census.ids
            if checked:
                ids = ids.filter(pc.invert(pc.is_in(census.revision_ids, checked.cast("string"))))
            changed = ids.to_pylist()
        self._waiting |= dict.fromkeys(changed)

    def _follow_runs(self, progress: Progress) -> None:
        """An outcome may have changed, a new run may know a role or a tool that was unknown, and
        what counts as a refusal or a change may be another thing now."""
        store, before = self._store, self._grounds
        corrections = [each.to_json() for each in store.documents.tool_corrections.all().values()]
        stamps = digest(f"{store.trajectories.stamps()} {corrections}")
        if stamps == before.stamps:
            return
        runs, census = store.trajectories.summaries(), self._heads.census
        every = (*runs.values(), *runs.episodes.values())
        after = Grounds(
            stamps=stamps,
            tools=self._tools.table(progress).fingerprint,
            known=digest(repr(sorted((role, sorted(own)) for role, own in self.known.items()))),
            doubted={r.id: f"{r.outcome} {r.judge}" for r in every if r.outcome != "success"},
            readings=runs.readings,
        )
        reread = _differing(before.readings, after.readings)
        lapsed = census.citing(run.id for run in every if reread and whole_id(run.id) in reread)
        lapsed |= before.tools != after.tools
        if before.known != after.known and before.stamps:
            listed = self._entries or self._listed()
            unknown = listed.with_flag("unknown-role") | listed.with_flag("unknown-tool")
            self._lapsed.update(listed.census.ids_of(unknown))
        self._lapsed.update(census.ids_of(lapsed))
        self._waiting |= dict.fromkeys(sorted(self._lapsed))
        rejudged = census.citing(_differing(before.doubted, after.doubted))
        self._unsettled.update(census.ids_of(rejudged))
        self._grounds = after

    def _take_in(self, revisions: Sequence[Revision], stored: Mapping[str, CheckedUnit]) -> None:
        units = {revision.unit_id: revision.unit for revision in revisions}
        bases = {i: basis(unit) if unit.status in LIVE else "" for i, unit in units.items()}
        earlier = {entry.head.unit_id: entry for entry in self._read(list(units))}
        same = {i for i in earlier.keys() - self._lapsed if earlier[i].basis == bases[i] != ""}
        due = [unit for i, unit in units.items() if bases[i] and i not in same]
        found = (
            check_units(self._store, due, self.known, self._tools.table(), stored) if due else {}
        )
        self._similar.load(units.keys() - same)
        for revision in revisions:
            unit = units[revision.unit_id]
            if unit.id in same:
                self._changed[unit.id] = replace(earlier[unit.id], head=revision)
            else:
                self._replace(revision, unit, bases[unit.id], found.get(unit.id, ()))
            self._lapsed.discard(unit.id)
            del self._waiting[unit.id]

    def _replace(self, head: Revision, unit: Unit, checked: str, flags: Sequence[Flag]) -> None:
        self._unsettled.update(self._similar.related(unit.id))
        self._unsettled.update(self._similar.remove(unit.id))
        if unit.status in LIVE and unit.kind == "run":
            self._similar.put(signature(unit))
        tools = tools_as_text((s.agent, t.tool) for s in unit.kept_subtasks for t in s.steps)
        self._changed[unit.id] = Entry(
            head, checked, _words(unit), unit.tags, unit.dismissed, tools, flags
        )
        self._unsettled.add(unit.id)

    def _settle(self) -> None:
        """Renew the flags of what changed, and of the units that it now resembles."""
        due = set(self._unsettled)
        if len(due) < len(self._heads):
            due.update(*map(self._similar.related, self._unsettled))
        for entry in self._read(sorted(due)):
            self._changed[entry.head.unit_id] = self._flagged(entry)
        self._unsettled = set()

    def _flagged(self, entry: Entry) -> Entry:
        if entry.head.status not in LIVE:
            return entry
        outcomes = [f for f in self._outcome_flags(entry.head) if f.key not in entry.dismissed]
        flags = [*outcomes, *entry.own_flags, *self._similar.flags(entry.head.unit_id)]
        flags.sort(key=lambda flag: SEVERITY_RANK[flag.severity])
        common = [flag for flag in flags if flag.is_common]
        return replace(entry, flags=[f for f in flags if not f.is_common], common_flags=common)

    def _outcome_flags(self, head: Revision) -> Iterable[Flag]:
        for source in () if head.kind == "pitfall" else head.sources:
            if doubt := self._grounds.doubted.get(source):
                outcome, judge = doubt.split()
                yield Flag(
                    key=f"source-outcome:{source}:{outcome}",
                    kind="source-outcome",
                    severity="high" if outcome == "failure" else "medium",
                    message=f"The outcome of its source {source} is now {outcome}, "
                    f"by the {judge}'s word. Only a success should be remembered.",
                )

    def _read(self, unit_ids: Sequence[str]) -> list[Entry]:
        return _read(self._heads, self._changed, self._stored, unit_ids)

    def _listed(self) -> Entries:
        heads, changed, stored = self._heads, self._changed, self._stored
        own = pa.Table.from_pylist([entry.summary() for entry in changed.values()], SUMMARY)
        unchecked = {
            "worst": NO_FLAG,
            "flags": 0,
            "kinds": 0,
            "common": 0,
            "tools": "[]",
        }
        parts, rows = [pa.Table.from_pylist([unchecked], SUMMARY), own], np.zeros(len(heads), int)
        if stored:
            parts.append(stored.listed.select(SUMMARY.names))
            places = pc.index_in(heads.census.ids, stored.listed["key"])
            rows = pc.fill_null(pc.add(places, 1 + len(own)), 0).to_numpy().copy()
        rows[list(map(heads.row_of, changed))] = 1 + np.arange(len(own))
        read = partial(_read, heads, changed, stored)
        saying = partial(_saying, heads, changed, stored)
        return Entries(heads, pa.concat_tables(parts).take(rows), read, saying)

    def _store_changes(self) -> None:
        """With the members of groups that have another leader now."""
        due = list(dict.fromkeys([*self._changed, *self._similar.moved]))
        table, entries = self._store.checks, self._read(due)
        self._similar.load(due)
        rows = [row_of(entry, self._similar.place_of(entry.head.unit_id)) for entry in entries]
        header = Header(id=new_id("checks"), code=code_version(), grounds=self._grounds)
        with self._store.lock():
            if self._purges != self._store.revisions.purges() or table.stamp() != self._stamp:
                return
            if not self._stored:
                table.remove()
            table.save(rows, header.to_json())
            self._stamp = table.stamp()
            self._begin(StoredChecks(table, header))
        release_memory()


def _read(
    heads: Heads, changed: Mapping[str, Entry], stored: StoredChecks | None, unit_ids: Sequence[str]
) -> list[Entry]:
    rest = heads.many(i for i in unit_ids if i not in changed) if stored else []
    found = {entry.head.unit_id: entry for entry in stored.entries(rest)} if stored and rest else {}
    return [entry for i in unit_ids if (entry := changed.get(i) or found.get(i))]


def _saying(
    heads: Heads, changed: Mapping[str, Entry], stored: StoredChecks | None, word: str
) -> Chosen:
    chosen = np.zeros(len(heads), bool)
    if stored:
        chosen |= pc.is_in(heads.census.ids, stored.saying(word)).to_numpy(zero_copy_only=False)
    chosen[list(map(heads.row_of, changed))] = [word in entry.words for entry in changed.values()]
    return chosen


def _differing(before: Mapping[str, str], after: Mapping[str, str]) -> set[str]:
    return {key for key, _ in before.items() ^ after.items()}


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
