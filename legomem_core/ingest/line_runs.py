"""Runs that span many values of one file: a session, or a conversation with a message a line."""

from functools import partial
from types import ModuleType
from typing import NamedTuple

from legomem_core.ingest.accounting.ledger import BROKEN_LINE
from legomem_core.ingest.files.json_values import Value
from legomem_core.ingest.formats import plain
from legomem_core.ingest.formats.sessions import claude_stream, codex, codex_exec, gemini_cli
from legomem_core.ingest.gathering import Waiting
from legomem_core.ingest.identity import lines_id
from legomem_core.ingest.messages.loose_values import Json, first, label
from legomem_core.ingest.parsed_run import CONVERSATION_FIELDS, Run
from legomem_core.ingest.spool import Pile, Spool

SESSIONS = (codex, codex_exec, gemini_cli, claude_stream)
"""Each has `opens` for a line that starts a session, `continues` for a later one, and `read`."""


class _Session(NamedTuple):
    reader: ModuleType
    opening: Json
    pile: Pile


class LineRuns:
    def __init__(self, file: str, spool: Spool) -> None:
        self._file, self._spool = file, spool
        self.ended: list[Waiting] = []
        self._session: _Session | None = None
        self._chats: dict[str, Pile] = {}
        self._chats_in_array: dict[str, Pile] = {}
        self._array = self._broken_array = 0
        self._latest: Pile | None = None

    def takes_session_line(self, line: Json, item: Value) -> bool:
        session = self._session
        if not session or not session.reader.continues(session.opening, line):
            if "messages" in line and "projectHash" not in line:
                return False
            if not (reader := next((found for found in SESSIONS if found.opens(line)), None)):
                return False
            self._end_session()
            session = self._session = _Session(reader, line, Pile(self._file, item.where))
        self._keep(session.pile, line, item)
        return True

    def add_message(self, message: Json, item: Value) -> None:
        self._enter(item.array)
        # Pydantic AI gives each turn of one conversation a `run_id` of its own.
        own = message.get("conversation_id") if "kind" in message else None
        key = label(
            own
            if "kind" in message and "role" not in message
            else first(message, *CONVERSATION_FIELDS)
        )
        chats = self._chats_in_array if item.array else self._chats
        self._keep(chats.setdefault(key, Pile(self._file, item.where)), message, item)

    def takes_stray(self, value: Json, item: Value) -> bool:
        """A value of no known shape in the midst of a run is an item of that run."""
        self._enter(item.array)
        if self._latest:
            self._keep(self._latest, value, item)
        return bool(self._latest)

    def add_broken(self, item: Value) -> None:
        """A conversation whose array is broken is no run."""
        self._broken_array = item.array or self._broken_array
        if self._latest and not item.array:
            self._spool.keep(self._latest, BROKEN_LINE, 20)

    def end(self) -> None:
        self._end_session()
        self._end_array()
        self._end_chats(self._chats)

    def take_ended(self) -> list[Waiting]:
        ended, self.ended = self.ended, []
        return ended

    def _keep(self, pile: Pile, value: Json, item: Value) -> None:
        self._enter(item.array)
        self._latest = pile
        self._spool.keep(pile, value, item.size)

    def _enter(self, array: int) -> None:
        if array != self._array:
            self._end_array()
            self._array, self._latest = array, None

    def _end_array(self) -> None:
        if self._array == self._broken_array:
            self._chats_in_array.clear()
        self._end_chats(self._chats_in_array)

    def _end_chats(self, chats: dict[str, Pile]) -> None:
        self.ended += [Waiting(p.file, p.where, partial(self._chat, p)) for p in chats.values()]
        chats.clear()

    def _end_session(self) -> None:
        if session := self._session:
            read = session.reader.read
            waiting = Waiting(self._file, "", lambda: read(self._spool.take(session.pile)))
            self.ended.append(waiting)
        self._session = None

    def _chat(self, pile: Pile) -> Run:
        messages = self._spool.take(pile)
        named = {name: messages[0][name] for name in CONVERSATION_FIELDS if name in messages[0]}
        run = plain.conversation(named, messages)
        run.id = lines_id(messages) or run.id
        return run
