"""The lock that every writer of a bank takes, in any thread or process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from legomem_core.records.errors import LegomemError

WAIT_SECONDS = 120


class BankBusyError(LegomemError):
    """Another writer did not let go in time."""


class UnwritableError(LegomemError):
    """The disk is full or read-only, or the server refuses. Its argument is the cause."""

    def __str__(self) -> str:
        return (
            f"The bank cannot be written ({self.args[0]}). All that was saved before is kept. "
            "`legomem doctor` checks the bank and its disk."
        )


class WriteLock:
    """Exclusive and re-entrant. The system releases it when its holder dies."""

    def __init__(self, folder: Path) -> None:
        self._lock = FileLock(folder / "write.lock")

    @contextmanager
    def __call__(self, wait: float = WAIT_SECONDS) -> Iterator[None]:
        try:
            self._lock.acquire(timeout=wait, poll_interval=0.005)
        except Timeout:
            raise BankBusyError(
                f"Another process has been writing to this bank for {wait:g} seconds. "
                "Nothing was changed; try again when it has finished."
            ) from None
        except OSError as error:
            raise UnwritableError(error.strerror) from error
        try:
            yield
        finally:
            self._lock.release()
