"""What an import has to tell the user about a file."""

from collections.abc import Iterable
from dataclasses import dataclass

from legomem_core.records.strings import one_line, storable

NESTED_TOO_DEEPLY = "It is nested too deeply."
NOT_UTF8 = "It holds bytes that are not UTF-8. Save the file as UTF-8."
OUT_OF_MEMORY = "It does not fit in this machine's memory."


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    where: str
    """As in 'line 3'. Empty when it concerns the whole file."""
    message: str
    refused: bool = True
    """False for a note: the run was read all the same."""
    unjudged: str = ""
    """The trajectory, if the note says only that its outcome is unknown."""

    def __str__(self) -> str:
        place = f"{self.file}, {self.where}" if self.where else self.file
        return f"{place}: {self.message}"


def listed(names: Iterable[str]) -> str:
    """The fields or columns that were found, short enough for a message."""
    return one_line(storable(", ".join(names)), 120)
