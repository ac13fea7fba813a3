"""What a bank knows of its tools, kept up with its trajectories and a curator's corrections."""

import threading
from collections.abc import Mapping
from contextlib import suppress

from legomem_core.extract.moves import Reading
from legomem_core.extract.tools.tool_table import Tally, ToolTable
from legomem_core.records.progress import Progress, unwatched
from legomem_core.records.stored.caches import CountedTools
from legomem_core.records.stored.code_digest import code_digest
from legomem_core.records.stored.trajectory_summary import Summaries
from legomem_core.records.strings import digest
from legomem_core.records.tools import RunNotes, ToolCorrection
from legomem_core.store.store import CANNOT_STORE, Store

_BATCH = 500
_WORTH_STORING = 100


class Tools:
    """Safe to share between threads."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._guard = threading.RLock()
        self._notes: dict[str, RunNotes] = {}
        self._tally = Tally()
        self._corrections: dict[str, ToolCorrection] = {}
        self._table: ToolTable | None = None
        self._stored: tuple[str, ToolTable] | None = None

    def table(self, progress: Progress = unwatched) -> ToolTable:
        """The same object until a run is added or purged, or a tool is corrected."""
        if self._notes or not self._store.heads().is_large:
            return self._counted(progress)
        basis, kept = self._basis(), self._stored
        if kept is None or kept[0] != basis:
            kept = self._stored = basis, self._shared(basis, progress)
        return kept[1]

    def _counted(self, progress: Progress) -> ToolTable:
        self.notes(progress)
        corrections = dict(self._store.documents.tool_corrections.all())
        with self._guard:
            if self._table is None or corrections != self._corrections:
                self._table, self._corrections = self._tally.table(corrections), corrections
            return self._table

    def _shared(self, basis: str, progress: Progress) -> ToolTable:
        """The first process to count a large bank's tools leaves the table for the others."""
        file = self._store.tools
        if (stored := file.read()) and stored.basis == basis:
            return ToolTable(stored.rows, stored.constants)
        table = self._counted(progress)
        rows, constants = list(table.rows.values()), sorted(table.constants)
        with suppress(*CANNOT_STORE), self._store.readers_lock():
            if basis == self._basis():  # or it might quote a run that was purged meanwhile
                file.write(CountedTools(basis=basis, rows=rows, constants=constants))
        return table

    def _basis(self) -> str:
        runs, _, sessions = self._store.trajectories.stamps()
        corrections = [c.to_json() for c in self._store.documents.tool_corrections.all().values()]
        return digest(f"{reading_version()} {runs} {sessions} {corrections}")

    def notes(self, progress: Progress = unwatched) -> Mapping[str, RunNotes]:
        """Of each episode and each uncut trajectory. The mapping never changes afterwards."""
        summaries, held = self._store.trajectories.summaries(), self._notes
        runs, known = summaries.runs.keys(), held
        if summaries.readings:
            known = {r: n for r, n in held.items() if n.version == _version(summaries, r)}
        if runs == known.keys() and len(known) == len(held):
            return held
        # Not under the guard: storing takes the bank's lock, whose holder may ask for the table.
        found = self._taken([run for run in runs if run not in known], summaries, progress)
        with self._guard:
            if self._notes is not held or len(known) < len(held) or not known.keys() <= runs:
                self._tally = Tally(known[run] for run in runs if run in known)
            for notes in found.values():
                self._tally.add(notes)
            self._notes = {run: known[run] for run in runs if run in known} | found
            self._table = None
            return self._notes

    def _taken(
        self, runs: list[str], summaries: Summaries, progress: Progress
    ) -> dict[str, RunNotes]:
        """From the bank where they are stored, since reading a run costs ten times as much."""
        collection = self._store.documents.call_notes
        stored = collection.all() if len(runs) >= _WORTH_STORING else {}
        found = {
            r: stored[r]
            for r in runs
            if r in stored and stored[r].version == _version(summaries, r)
        }
        due = [run for run in runs if run not in found]
        fresh: dict[str, RunNotes] = {}
        for start in range(0, len(due), _BATCH):
            progress(start, len(due))
            for trajectory in self._store.trajectories.get_many(due[start : start + _BATCH]):
                notes = Reading(trajectory).notes
                version = _version(summaries, trajectory.id)
                fresh[trajectory.id] = notes.model_copy(update={"version": version})
        if len(fresh) >= _WORTH_STORING:
            with suppress(*CANNOT_STORE), self._store.readers_lock():
                purged = self._store.purged()
                collection.put_many({run: n for run, n in fresh.items() if run not in purged})
        every = found | fresh
        return {run: every[run] for run in runs if run in every}


def _version(summaries: Summaries, run: str) -> str:
    return reading_version() + summaries.reading(run)


def reading_version() -> str:
    return code_digest("checks/**/*.py", "extract/**/*.py", "text/*.py")
