"""The flags of every pending and approved unit, kept up with the bank.

A large bank stores them. A process then holds only the entries that have changed since. Many units
are checked in rounds, each of which is stored, so memory stays bounded and a kill loses one round.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeVar

import numpy as np
import pyarrow.compute as pc

from legomem_core.bank.bank import Bank
from legomem_core.bank.review.entries import Entries, Entry, new_entry
from legomem_core.bank.review.grounds import Grounds
from legomem_core.bank.review.source_checks import Known, basis, check_units
from legomem_core.bank.review.stored_checks import (
    Header,
    StoredChecks,
    code_version,
    header_in,
    row_of,
)
from legomem_core.bank.review.summary import Summary
from legomem_core.checks.similarity import Signature, SimilarityIndex, signature
from legomem_core.records.base import new_id
from legomem_core.records.flag import SEVERITY_RANK, Flag
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.revision import Cursor, Revision
from legomem_core.records.runs.episodes import whole_id
from legomem_core.records.unit import LIVE, Unit
from legomem_core.store.heads.census import Chosen
from legomem_core.store.heads.heads import Heads
from legomem_core.store.lance_table import release_memory, writing
from legomem_core.store.store import CANNOT_STORE

Answer = TypeVar("Answer")
_BATCH, _MOST_BATCHES = 500, 500
_ROUND = 25_000
_MOST_UNSTORED = 100


class Inspection:
    """Safe to share between threads."""

    def __init__(self, bank: Bank) -> None:
        self._bank, self._store = bank, bank.store
        self._guard = threading.RLock()
        self._cursor, self._stamp, self._purges = Cursor(), "", 0
        self._heads = self._store.heads()
        self._stored: StoredChecks | None = None
        self._waiting: dict[str, None] = {}
        self._unsettled: set[str] = set()

    def _start_over(self, stored: StoredChecks | None) -> None:
        self._grounds = stored.header.grounds if stored else Grounds()
        self._waiting = dict.fromkeys(self._rest_on(stored))
        self._lapsed: set[str] = set()
        """Those that are checked against their sources again, even if they have not changed."""

    def _rest_on(self, stored: StoredChecks | None) -> list[str]:
        """Returns the units whose latest revision is not among the stored."""
        self._stored, self._similar = stored, SimilarityIndex(stored)
        self._changed: dict[str, Entry] = {}
        self._ungrouped: dict[str, Signature | None] = {}
        self._unsettled = set()
        self._entries: Entries | None = None
        census = self._heads.census
        self._summary, checked = stored.summary_of(census) if stored else (Summary(), None)
        return list(self._heads) if checked is None else census.ids_of(~checked)

    @property
    def known(self) -> Known:
        return self._bank.trajectories.known_tools()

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
        done = 0
        while True:
            self._look_for_changes()
            renewed = self._follow_runs(progress)
            if renewed or self._waiting or self._unsettled:
                done = self._check_a_round(done, progress)
                if self._heads.is_large and (renewed or self._is_worth_storing()):
                    with suppress(*CANNOT_STORE):  # they stay in memory
                        self._store_changes()
            if not self._waiting:
                break
        if self._entries is None:
            self._entries = self._listed()
        return self._entries

    def _check_a_round(self, done: int, progress: Progress) -> int:
        """Returns how many are done then. A batch scans some tables, so it grows with the bank."""
        self._changed, self._entries = dict(self._changed), None
        batch = max(_BATCH, len(self._heads) // _MOST_BATCHES)
        due = list(islice(self._waiting, _ROUND))
        total, revisions = done + len(self._waiting), self._heads.many(due)
        for start in range(0, len(revisions), batch):
            progress(done + start, total)
            self._take_in(revisions[start : start + batch])
        for unit_id in due:  # also one that has just been purged
            self._waiting.pop(unit_id, None)
        self._settle()
        return done + len(due)

    def _is_worth_storing(self) -> bool:
        return len(self._changed) >= _MOST_UNSTORED or not self._stored

    def _look_for_changes(self) -> None:
        table, purges = self._store.checks, self._store.revisions.purges()
        self._cursor, self._heads, changed = self._store.revisions.changed_since(self._cursor)
        header = ours = self._stored.header if self._stored else None
        if (stamp := table.stamp()) != self._stamp:
            self._stamp, header = stamp, header_in(table)
        if changed is None or header != ours:
            self._purges = purges
            self._start_over(StoredChecks(table, header) if header else None)
        else:
            self._waiting |= dict.fromkeys(changed)

    def _follow_runs(self, progress: Progress) -> bool:
        """An outcome may have changed, a new run may know a role or a tool that was unknown, and
        what counts as a refusal or a change may be another thing now. True if the runs have
        changed: finding out how takes reading them all, which the next process is to be spared."""
        before, after = self._grounds, self._grounds.renewed(self._bank, progress)
        if after is not before and before.stamps:  # without stamps, nothing has been checked yet
            self._lapse(before, after)
        self._grounds = after
        return after is not before

    def _lapse(self, before: Grounds, after: Grounds) -> None:
        runs, census = self._store.trajectories.summaries(), self._heads.census
        every = (*runs, *runs.episodes) if (reread := after.reread_since(before)) else ()
        lapsed = census.citing(run for run in every if whole_id(run) in reread)
        lapsed |= before.tools != after.tools
        if before.known != after.known:
            listed = self._entries or self._listed()
            unknown = listed.with_flag("unknown-role") | listed.with_flag("unknown-tool")
            self._lapsed.update(listed.census.ids_of(unknown))
        self._lapsed.update(census.ids_of(lapsed))
        self._waiting |= dict.fromkeys(sorted(self._lapsed))
        rejudged = census.citing(after.rejudged_since(before))
        self._unsettled.update(census.ids_of(rejudged))

    def _take_in(self, revisions: Sequence[Revision]) -> None:
        units = {revision.unit_id: revision.unit for revision in revisions}
        bases = {i: basis(unit) if unit.status in LIVE else "" for i, unit in units.items()}
        earlier = _entries_of(revisions, self._changed, self._stored)
        same = {
            i for i, e in earlier.items() if e.basis == bases[i] != "" and i not in self._lapsed
        }
        due = [unit for i, unit in units.items() if bases[i] and i not in same]
        table = self._bank.tools.table
        found = check_units(self._store, due, bases, self.known, table()) if due else {}
        for revision in revisions:
            unit = units[revision.unit_id]
            if unit.id in same:
                self._changed[unit.id] = replace(earlier[unit.id], head=revision)
            else:
                self._replace(revision, unit, bases[unit.id], found.get(unit.id, ()))
            self._lapsed.discard(unit.id)
            del self._waiting[unit.id]

    def _replace(self, head: Revision, unit: Unit, checked: str, flags: Sequence[Flag]) -> None:
        is_compared = unit.status in LIVE and unit.kind == "run"
        self._ungrouped[unit.id] = signature(unit) if is_compared else None
        self._changed[unit.id] = new_entry(head, unit, checked, flags)
        self._unsettled.add(unit.id)

    def _settle(self) -> None:
        """Renew the flags of what changed, and of the units that it resembled or now resembles."""
        similar, ungrouped = self._similar, self._ungrouped
        similar.read_ahead(ungrouped, list(filter(None, ungrouped.values())))
        for unit_id, new in ungrouped.items():
            self._unsettled.update(similar.related(unit_id))
            self._unsettled.update(similar.remove(unit_id))
            if new:
                similar.put(new)
        self._ungrouped, due = {}, set(self._unsettled)
        if len(due) < len(self._heads):
            similar.read_ahead(due)
            due.update(*map(similar.related, self._unsettled))
        similar.read_ahead(due)
        for entry in self._read(sorted(due)):
            self._changed[entry.head.unit_id] = self._flagged(entry)
        self._unsettled = set()

    def _flagged(self, entry: Entry) -> Entry:
        if entry.head.status not in LIVE:
            return entry
        doubts = self._grounds.outcome_flags(entry.head)
        outcomes = [flag for flag in doubts if flag.key not in entry.dismissed]
        flags = [*outcomes, *entry.own_flags, *self._similar.flags(entry.head.unit_id)]
        flags.sort(key=lambda flag: SEVERITY_RANK[flag.severity])
        common = [flag for flag in flags if flag.is_common]
        return replace(entry, flags=[f for f in flags if not f.is_common], common_flags=common)

    def _read(self, unit_ids: Sequence[str]) -> list[Entry]:
        return _read(self._heads, self._changed, self._stored, unit_ids)

    def _listed(self) -> Entries:
        heads, changed, stored = self._heads, self._changed, self._stored
        self._summary = self._summary.after(heads, changed)
        read = partial(_read, heads, changed, stored)
        saying = partial(_saying, heads, changed, stored)
        return Entries(heads, self._summary.table, read, saying)

    def _store_changes(self) -> None:
        """With the members of groups that have another leader now."""
        due = list(dict.fromkeys([*self._changed, *self._similar.moved]))
        table, entries = self._store.checks, self._read(due)
        self._similar.load(due)
        rows = [row_of(entry, self._similar.place_of(entry.head.unit_id)) for entry in entries]
        # One that is due in a later round may be here as a member of a group.
        rows = [{**row, "revision": ""} if row["key"] in self._waiting else row for row in rows]
        grounds = self._grounds.in_doubt() if self._lapsed else self._grounds
        header = Header(id=new_id("checks"), code=code_version(), grounds=grounds)
        with writing(self._store.place, derived=True):
            if self._purges != self._store.revisions.purges() or table.stamp() != self._stamp:
                return
            if not self._stored:
                table.remove()
            table.save(rows, header.to_json(), more_follow=bool(self._waiting))
            self._stamp = table.stamp()
            self._rest_on(StoredChecks(table, header))
        release_memory()


def _read(
    heads: Heads, changed: Mapping[str, Entry], stored: StoredChecks | None, unit_ids: Sequence[str]
) -> list[Entry]:
    rest = heads.many(i for i in unit_ids if i not in changed) if stored else []
    found = _entries_of(rest, changed, stored)
    return [entry for i in unit_ids if (entry := changed.get(i) or found.get(i))]


def _entries_of(
    heads: Sequence[Revision], changed: Mapping[str, Entry], stored: StoredChecks | None
) -> dict[str, Entry]:
    found = {head.unit_id: changed[head.unit_id] for head in heads if head.unit_id in changed}
    rest = [head for head in heads if head.unit_id not in found]
    return found | {e.head.unit_id: e for e in (stored.entries(rest) if stored and rest else ())}


def _saying(
    heads: Heads, changed: Mapping[str, Entry], stored: StoredChecks | None, word: str
) -> Chosen:
    chosen = np.zeros(len(heads), bool)
    if stored:
        chosen |= pc.is_in(heads.census.ids, stored.saying(word)).to_numpy(zero_copy_only=False)
    chosen[list(map(heads.row_of, changed))] = [word in entry.words for entry in changed.values()]
    return chosen
