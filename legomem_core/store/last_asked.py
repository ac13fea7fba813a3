"""When an agent last asked for memory: the time of an empty file in the bank's folder.

It takes no lock and holds no text. For a bank on S3 the folder, and so the time, is this machine's.
"""

import math
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from legomem_core.records.read_only import is_read_only

LAST_ASKED = "last-asked"
_SECONDS_APART = 5


class LastAsked:
    def __init__(self, folder: Path) -> None:
        self._file = folder / LAST_ASKED
        self._noted = -math.inf

    def note(self) -> None:
        """Never fails: an agent may have no right to write where the bank is."""
        if time.monotonic() - self._noted >= _SECONDS_APART and not is_read_only():
            self._noted = time.monotonic()
            with suppress(OSError):
                self._file.touch()

    def when(self) -> datetime | None:
        try:
            return datetime.fromtimestamp(self._file.stat().st_mtime, UTC)
        except OSError:
            return None
