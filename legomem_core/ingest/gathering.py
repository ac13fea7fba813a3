"""Runs whose pieces may lie in several files, and which wait for the last file."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from legomem_core.ingest.accounting.ledger import BROKEN_LINE
from legomem_core.ingest.formats import atif
from legomem_core.ingest.formats.otel import trace
from legomem_core.ingest.formats.otel.spans import span_id
from legomem_core.ingest.formats.sessions import claude_code, qwen_code
from legomem_core.ingest.formats.sessions.session_tree import is_turn
from legomem_core.ingest.messages.loose_values import Json, is_true, label
from legomem_core.ingest.parsed_run import Run
from legomem_core.ingest.spool import Pile, Spool

_RECENT_LINES = 25_000
"""A resumed session goes on from a line at most this far back."""


class Waiting(NamedTuple):
    file: str
    where: str
    read: Callable[[], Run | None]


class Gathering:
    def __init__(self, spool: Spool) -> None:
        self.spool = spool
        self._traces: dict[str, dict[str, Pile]] = defaultdict(dict)
        self._sessions: dict[tuple[str, str], Pile] = {}
        self._subagents: dict[str, Pile] = {}
        self._session_of: dict[tuple[str, str], str] = {}
        self._earlier: dict[tuple[str, str], str] = {}
        self._latest: Pile | None = None
        self._unplaced = Pile("", "")
        """Lines without an id that came before their file's first turn."""
        self._documents: dict[str, list[Pile]] = defaultdict(list)
        self._references: dict[str, set[str]] = defaultdict(set)
        self._places: set[str] = set()
        self._nearby: dict[str, Path] = {}

    def add_span(self, file: str, trace_id: str, span: Json, size: int) -> None:
        piles = self._traces[trace_id]
        self.spool.keep(piles.setdefault(file, Pile(file, f"trace {trace_id[:40]}")), span, size)

    def add_line(self, file: str, line: Json, size: int, at: Path | None) -> None:
        """Of a session of Claude Code or Qwen Code."""
        if speaks := is_turn(line):
            pile = self._pile_of(file, line, at, leads=not is_true(line.get("isSidechain")))
        elif "uuid" in line:
            pile = self._pile_of(file, line, at, leads=False)
        else:
            pile = (
                self._latest if self._latest and self._latest.file == file else self._before(file)
            )
        if not speaks and (essence := claude_code.essence(line)) is not line:
            line, size = essence, size if "relayed" in essence else 200
        self.spool.keep(pile, line, size)

    def add_broken_line(self, file: str) -> None:
        if self._latest and self._latest.file == file:
            self.spool.keep(self._latest, BROKEN_LINE, 20)

    def _before(self, file: str) -> Pile:
        if self._unplaced.file != file:
            self.spool.take(self._unplaced)
            self._unplaced = Pile(file, "")
        return self._unplaced

    def _pile_of(self, file: str, line: Json, at: Path | None, *, leads: bool) -> Pile:
        """A resumed session has another id, and goes on from a line of the first."""
        parent = file, label(line.get("parentUuid")) or "none"
        session = self._session_of.get(parent) or self._earlier.get(parent)
        session = session or label(line.get("sessionId"))
        if len(self._session_of) == _RECENT_LINES:
            self._earlier, self._session_of = self._session_of, {}
        self._session_of[file, label(line.get("uuid"))] = session
        pile = self._sessions.get((file, session))
        if not pile and not leads:
            self._places.add(_place(file))
            return self._subagents.setdefault(session, Pile(file, ""))
        if not pile:
            pile, self._unplaced = self._before(file), Pile("", "")
            self._sessions[file, session] = pile
            for path in (at.parent / at.stem / "subagents").glob("agent-*.jsonl") if at else ():
                self._nearby[_place(str(path))] = path
        self._latest = pile
        return pile

    def add_document(self, file: str, where: str, fields: Json, size: int, at: Path | None) -> None:
        self._places.add(place := _place(file))
        self._documents[place].append(pile := Pile(file, where))
        self.spool.keep(pile, fields, size)
        for path in (path.replace("\\", "/") for path in atif.referenced_paths(fields)):
            self._references[place].add(_beside(file, path))
            if at and not posixpath.isabs(path) and ".." not in path and ":" not in path:
                self._nearby[_beside(file, path)] = at.parent / path

    def files_to_fetch(self) -> Iterator[Path]:
        """Parts of a run that lie beside or below its file, and were not named."""
        while self._nearby:
            place, path = self._nearby.popitem()
            if place not in self._places and os.path.isfile(path) and not path.is_symlink():  # noqa: PTH113
                self._places.add(place)
                yield path

    def runs(self) -> Iterator[Waiting]:
        for (_, session), pile in self._sessions.items():
            yield Waiting(pile.file, "", partial(self._session, pile, self._subagents.get(session)))
        led = {session for _, session in self._sessions}
        for pile in (pile for session, pile in self._subagents.items() if session not in led):
            yield Waiting(pile.file, "", partial(self._session, pile, None))
        for trace_id, piles in self._traces.items():
            yield from self._trace(trace_id, list(piles.values()))
        yield from self._atif_runs()

    def _session(self, main: Pile, subagents: Pile | None) -> Run | None:
        lines = self.spool.take(main) + (self.spool.pieces(subagents) if subagents else [])
        return qwen_code.read(lines) if qwen_code.wrote(lines) else claude_code.read(lines)

    def _trace(self, trace_id: str, piles: list[Pile]) -> Iterator[Waiting]:
        """Files hold parts of one trace, unless they have a span in common."""
        parts = [{span_id(s) or id(s): s for s in self.spool.take(pile)} for pile in piles]
        whole = {key: span for part in parts for key, span in part.items()}
        joined = [whole] if len(whole) == sum(map(len, parts)) else parts
        for pile, spans in zip(piles, joined, strict=False):
            yield Waiting(pile.file, pile.where, partial(trace.read, trace_id, [*spans.values()]))

    def _atif_runs(self) -> Iterator[Waiting]:
        """A document that another leads to is a part of that one's run."""
        referenced = {place for places in self._references.values() for place in places}
        reached: set[str] = set()
        for root in sorted(self._documents, key=referenced.__contains__):
            if root in reached:
                continue
            for pile in self._documents[root]:
                document = atif.Document(self.spool.pieces(pile)[0], root)
                yield Waiting(pile.file, pile.where, partial(atif.read, document, self._find))
            new = {root}
            while new:
                reached |= new
                new = {place for known in new for place in self._references[known]} - reached

    def _find(self, referrer: atif.Document, path: str) -> atif.Document | None:
        piles = self._documents.get(place := _beside(referrer.file, path))
        return atif.Document(self.spool.pieces(piles[0])[0], place) if piles else None


def _place(file: str) -> str:
    return posixpath.normpath(file.replace("\\", "/")).removesuffix(".gz")


def _beside(file: str, path: str) -> str:
    """An absolute path or a URL is of the machine that wrote the log, so only its name counts."""
    path = path.replace("\\", "/")
    relative = posixpath.basename(path) if posixpath.isabs(path) or ":" in path else path
    return _place(posixpath.join(posixpath.dirname(_place(file)), relative))
