"""Where the pieces of runs wait: in memory while they are few, then in a temporary file."""

import marshal
import tempfile
from dataclasses import dataclass, field
from typing import IO

from legomem_core.ingest.messages.loose_values import Json

_IN_MEMORY = 32 * 2**20
"""Characters of JSON."""


@dataclass(slots=True)
class Pile:
    """The pieces of one run that one file holds."""

    file: str
    where: str
    kept: list[Json | tuple[int, int]] = field(default_factory=list)


class Spool:
    def __init__(self) -> None:
        self._held = 0
        self._file: IO[bytes] | None = None

    def keep(self, pile: Pile, piece: Json, size: int) -> None:
        self._held += size
        if self._held <= _IN_MEMORY:
            pile.kept.append(piece)
            return
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        try:
            pile.kept.append((self._file.tell(), self._file.write(marshal.dumps(piece))))
        except ValueError:  # from Python 3.12, JSON may be nested more deeply than marshal writes
            pile.kept.append(piece)

    def pieces(self, pile: Pile) -> list[Json]:
        """Only once all are kept."""
        return [self._load(*kept) if isinstance(kept, tuple) else kept for kept in pile.kept]

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _load(self, offset: int, size: int) -> Json:
        assert self._file
        self._file.seek(offset)
        piece: Json = marshal.loads(self._file.read(size))
        return piece
