"""Any file of a workspace as lines of text."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from legomem_core.office.formats import eml, ics, pdf, word, xlsx

_READERS: dict[str, Callable[[bytes], list[str]]] = {
    ".ics": lambda content: [str(meeting) for meeting in ics.read_meetings(content)],
    ".eml": lambda content: str(eml.read_mail(content)).splitlines(),
    ".xlsx": lambda content: [row_text(row) for row in xlsx.Sheet(content).rows],
    ".docx": word.read_paragraphs,
    ".pdf": pdf.read_lines,
}


def row_text(row: Sequence[str]) -> str:
    return " | ".join(row)


@lru_cache(maxsize=256)
def lines_of(path: str, content: bytes) -> tuple[str, ...]:
    reader = _READERS.get(PurePosixPath(path).suffix.lower())
    return tuple(reader(content) if reader else content.decode(errors="replace").splitlines())
