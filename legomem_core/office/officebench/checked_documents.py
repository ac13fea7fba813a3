"""A run's files as OfficeBench's checks see them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from posixpath import normpath
from typing import Any

from legomem_core.office.checks import Ending
from legomem_core.office.formats import eml, pdf, word, xlsx
from legomem_core.office.formats.unreadable import UnreadableError
from legomem_core.office.workspace import Files

ANSWER = "data/answer.txt"
_REFERENCE = re.compile(r"(?:\.\./)+reference/")
_BEFORE = re.compile(r"(?:\.\./)+cache/\d+/testbed/")


@dataclass(frozen=True)
class Documents:
    ending: Ending
    references: Callable[[], Files]

    @property
    def after(self) -> Files:
        answer = self.ending.answer
        return {**self.ending.after, **({ANSWER: answer.encode()} if answer else {})}

    def exists(self, path: str) -> bool:
        """A file or a folder."""
        return any(f"{found}/".startswith(f"{normpath(path)}/") for found in self.after)

    def content(self, path: str) -> bytes:
        files, name = self.after, path
        if start := _REFERENCE.match(path):
            files, name = self.references(), path[start.end() :]
        elif start := _BEFORE.match(path):
            files, name = self.ending.before, path[start.end() :]
        if normpath(name) not in files:
            raise UnreadableError(f"{normpath(name)} is missing.")
        return files[normpath(name)]

    def text(self, path: str, kind: str) -> str:
        content = self.content(path)
        if kind == "xlsx":
            return _listing(content)
        if kind in ("doc", "docx"):
            return "\n".join(word.read_paragraphs(content))
        if kind == "pdf":
            return "\n".join(pdf.read_lines(content))
        return content.decode(errors="replace").replace("\r\n", "\n")

    def cells(self, path: str) -> dict[tuple[int, int], Any]:
        """Those that hold a value."""
        found = (cell for row in _rows(self.content(path)) for cell in row)
        return {(cell.row, cell.column): cell.value for cell in found if cell.value is not None}

    def mailbox(self, person: str) -> str:
        for folder in (f"emails/{person}/", f"emails/{person.lower()}/"):
            mails = {path: mail for path, mail in self.after.items() if path.startswith(folder)}
            if mails:
                return "\n".join(
                    f"{path.removeprefix(folder)}\n{eml.read_mail(mail)}"
                    for path, mail in mails.items()
                )
        return ""


def _rows(content: bytes) -> list[Any]:
    return list(xlsx.load_workbook(content).active.iter_rows())


def _listing(content: bytes) -> str:
    def shown(cell: Any) -> str:
        value = "[Empty Cell]" if cell.value is None else cell.value
        return f"({cell.row}, {cell.column}): {value}\t"

    return "".join("".join(map(shown, row)) + "\n" for row in _rows(content))
