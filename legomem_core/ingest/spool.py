"""Where the pieces of runs wait: in memory while they are few, then in a temporary file."""

import marshal
import tempfile
from dataclasses import dataclass, field
from typing import IO

from legomem_core.ingest.messages.loose_values import Json

_IN_MEMORY = 16 * 2**20
"""Characters of JSON."""
_Place = tuple[int, int]


@dataclass(slots=True)
class Pile:
    """The pieces of one run that one file holds."""

    file: str
    where: str
    kept: list[Json] = field(default_factory=list)
    size: int = 0
    """Of those that are kept in memory, which come first."""
    last: _Place | None = None
    """On disk each piece names the one before it, so that a pile is small however long its run."""


class Spool:
    def __init__(self) -> None:
        self._held = 0
        self._file: IO[bytes] | None = None
        self._end = 0
        self._too_deep: list[Json] = []

    def keep(self, pile: Pile, piece: Json, size: int) -> None:
        if not pile.last and self._held + size <= _IN_MEMORY:
            self._held += size
            pile.size += size
            pile.kept.append(piece)
            return
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        try:
            data = marshal.dumps((piece, pile.last))
        except ValueError:  # from Python 3.12, JSON may be nested more deeply than marshal writes
            data = marshal.dumps((len(self._too_deep), pile.last))
            self._too_deep.append(piece)
        pile.last = self._end, self._file.write(data)
        self._end += len(data)

    def pieces(self, pile: Pile) -> list[Json]:
        later, place = [], pile.last
        while place and self._file:
            self._file.seek(place[0])
            piece, place = marshal.loads(self._file.read(place[1]))
            later.append(self._too_deep[piece] if isinstance(piece, int) else piece)
        if later and self._file:
            self._file.seek(self._end)
        return pile.kept + later[::-1]

    def take(self, pile: Pile) -> list[Json]:
        """The pieces, for the last time. Their room goes to others."""
        pieces, pile.kept = self.pieces(pile), []
        self._held -= pile.size
        pile.size = 0
        return pieces

    def close(self) -> None:
        if self._file:
            self._file.close()
