"""Runs that come in pieces, on many lines or in several files, and wait for the last file."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from legomem_core.ingest.formats import atif, claude_code, plain
from legomem_core.ingest.formats.otel import trace
from legomem_core.ingest.formats.otel.spans import span_id
from legomem_core.ingest.messages.loose_values import Json, first, is_true, label
from legomem_core.ingest.parsed_run import CONVERSATION_FIELDS, Run
from legomem_core.ingest.spool import Pile, Spool


class Waiting(NamedTuple):
    file: str
    where: str
    read: Callable[[], Run | None]


class Gathering:
    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._chats: dict[tuple[str, int, str], Pile] = {}
        self._broken: set[tuple[str, int]] = set()
        self._traces: dict[str, dict[str, Pile]] = defaultdict(dict)
        self._sessions: dict[tuple[str, str], Pile] = {}
        self._subagents: dict[str, Pile] = {}
        self._session_of: dict[tuple[str, str], str] = {}
        self._documents: dict[str, list[Pile]] = defaultdict(list)
        self._references: dict[str, set[str]] = defaultdict(set)
        self._places: set[str] = set()
        self._nearby: dict[str, Path] = {}

    def add_message(self, file: str, where: str, message: Json, size: int, array: int) -> None:
        key = file, array, label(first(message, *CONVERSATION_FIELDS))
        self._spool.keep(self._chats.setdefault(key, Pile(file, where)), message, size)

    def drop_messages(self, file: str, array: int) -> None:
        """A conversation whose array is broken is no run."""
        self._broken.add((file, array))

    def add_span(self, file: str, trace_id: str, span: Json, size: int) -> None:
        piles = self._traces[trace_id]
        self._spool.keep(piles.setdefault(file, Pile(file, f"trace {trace_id[:40]}")), span, size)

    def add_line(self, file: str, line: Json, size: int, at: Path | None) -> None:
        """A resumed session has another id, and goes on from a line of the first."""
        is_turn = claude_code.is_turn(line)
        if not is_turn and "uuid" not in line:
            return
        parent = self._session_of.get((file, label(line.get("parentUuid")) or "none"))
        session = parent or label(line.get("sessionId"))
        self._session_of[file, label(line.get("uuid"))] = session
        pile = self._sessions.get((file, session))
        if not pile and (is_true(line.get("isSidechain")) or not is_turn):
            pile = self._subagents.setdefault(session, Pile(file, ""))
            self._places.add(_place(file))
        elif not pile:
            pile = self._sessions[file, session] = Pile(file, "")
            for path in (at.parent / at.stem / "subagents").glob("agent-*.jsonl") if at else ():
                self._nearby[_place(str(path))] = path
        if not is_turn:
            line, size = {name: line.get(name) for name in ("uuid", "parentUuid")}, 100
        self._spool.keep(pile, line, size)

    def add_document(self, file: str, where: str, fields: Json, size: int, at: Path | None) -> None:
        self._places.add(place := _place(file))
        self._documents[place].append(pile := Pile(file, where))
        self._spool.keep(pile, fields, size)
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
        for (file, array, _), pile in self._chats.items():
            if (file, array) not in self._broken:
                yield Waiting(pile.file, pile.where, partial(self._chat, pile))
        for (_, session), pile in self._sessions.items():
            yield Waiting(pile.file, "", partial(self._session, pile, self._subagents.get(session)))
        led = {session for _, session in self._sessions}
        for pile in (pile for session, pile in self._subagents.items() if session not in led):
            yield Waiting(pile.file, "", partial(self._session, pile, None))
        for trace_id, piles in self._traces.items():
            yield from self._trace(trace_id, list(piles.values()))
        yield from self._atif_runs()

    def _chat(self, pile: Pile) -> Run:
        messages = self._spool.pieces(pile)
        named = {name: messages[0][name] for name in CONVERSATION_FIELDS if name in messages[0]}
        return plain.conversation(named, messages)

    def _session(self, main: Pile, subagents: Pile | None) -> Run | None:
        return claude_code.read(
            self._spool.pieces(main) + (self._spool.pieces(subagents) if subagents else [])
        )

    def _trace(self, trace_id: str, piles: list[Pile]) -> Iterator[Waiting]:
        """Files hold parts of one trace, unless they have a span in common."""
        parts = [{span_id(s) or id(s): s for s in self._spool.pieces(pile)} for pile in piles]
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
                document = atif.Document(self._spool.pieces(pile)[0], root)
                yield Waiting(pile.file, pile.where, partial(atif.read, document, self._find))
            new = {root}
            while new:
                reached |= new
                new = {place for known in new for place in self._references[known]} - reached

    def _find(self, referrer: atif.Document, path: str) -> atif.Document | None:
        piles = self._documents.get(place := _beside(referrer.file, path))
        return atif.Document(self._spool.pieces(piles[0])[0], place) if piles else None


def _place(file: str) -> str:
    return posixpath.normpath(file.replace("\\", "/")).removesuffix(".gz")


def _beside(file: str, path: str) -> str:
    """An absolute path or a URL is of the machine that wrote the log, so only its name counts."""
    path = path.replace("\\", "/")
    relative = posixpath.basename(path) if posixpath.isabs(path) or ":" in path else path
    return _place(posixpath.join(posixpath.dirname(_place(file)), relative))
