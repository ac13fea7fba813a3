"""OfficeBench's nine checks. Unlike ours, they do not mind side effects."""

import ast
import difflib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from pydantic import BaseModel, ConfigDict

from legomem_core.office.checks import Ending
from legomem_core.office.formats.ics import read_meetings
from legomem_core.office.formats.unreadable import UnreadableError
from legomem_core.office.officebench.checked_documents import Documents
from legomem_core.office.workspace import Files


class Match(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    row: int
    col: int
    value: str = ""
    comparator: str = ""


class Arguments(BaseModel):
    """Of any check. Each uses a few."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    file: str | None = None
    doc_type: str = "txt"
    username: str = ""
    keywords: list[str] = []
    matches: list[Match] = []
    input_file: str = ""
    output_file: str = ""
    result_file: str = ""
    expected_file: str = ""

    @property
    def path(self) -> str:
        return self.file or ""

    @property
    def subject(self) -> str:
        return f"The mailbox of {self.username}" if self.doc_type == "email" else self.path


@dataclass(frozen=True)
class PublishedCheck:
    name: str
    arguments: Arguments
    references: Callable[[], Files]

    @classmethod
    def of(cls, function: str, arguments: object, references: Callable[[], Files]) -> Self:
        check = cls(
            function.removeprefix("evaluate_"), Arguments.model_validate(arguments), references
        )
        if check.name not in _CHECKS:
            raise ValueError(f"there is no check {function}")
        for match in check.arguments.matches:
            if check.name == "excel_cell_comparator":
                allowed_by(match.comparator)
        return check

    def covers(self, path: str) -> bool:
        return True

    def problems(self, ending: Ending) -> Iterator[str]:
        try:
            yield from _CHECKS[self.name](Documents(ending, self.references), self.arguments)
        except UnreadableError as error:
            yield str(error)


def allowed_by(comparator: str) -> list[object]:
    """The list in `lambda x: x in [...]`, which is parsed and never run."""
    listed = re.fullmatch(r"\s*lambda (\w+)\s*:\s*\1 in (\[[^\[\]]*\])\s*", comparator)
    try:
        return list(ast.literal_eval(listed[2] if listed else ""))
    except (ValueError, SyntaxError):
        raise ValueError("a comparator must read `lambda x: x in [...]`") from None


def _contain(documents: Documents, check: Arguments) -> Iterator[str]:
    mail = check.doc_type == "email"
    text = documents.mailbox(check.username) if mail else documents.text(check.path, check.doc_type)
    text = text.lower()
    for keyword in check.keywords:
        if _is_number(keyword):
            text = text.replace(",", "")
        if keyword.lower() not in text:
            yield f"{check.subject} does not contain '{keyword}'."


def _not_contain(documents: Documents, check: Arguments) -> Iterator[str]:
    absent = check.doc_type != "email" and not documents.exists(check.path)
    if not absent and not list(_contain(documents, check)):
        yield f"{check.subject} should not contain {', '.join(check.keywords)}."


def _file_exist(documents: Documents, check: Arguments) -> Iterator[str]:
    if not documents.exists(check.path):
        yield f"{check.path} is missing."


def _file_not_exist(documents: Documents, check: Arguments) -> Iterator[str]:
    if documents.exists(check.path):
        yield f"{check.path} should not exist."


def _cell_value(documents: Documents, check: Arguments) -> Iterator[str]:
    listing = documents.text(check.path, "xlsx")
    for match in check.matches:
        if f"({match.row}, {match.col}): {match.value}" not in listing:
            yield f"Row {match.row}, column {match.col} of {check.path} is not {match.value}."


def _cell_comparator(documents: Documents, check: Arguments) -> Iterator[str]:
    cells = documents.cells(check.path)
    for match in check.matches:
        allowed = allowed_by(match.comparator)
        if str(cells.get((match.row, match.col))) not in allowed:
            yield f"Row {match.row}, column {match.col} of {check.path} is not in {allowed}."


def _diff_contain_text(documents: Documents, check: Arguments) -> Iterator[str]:
    old, new = (documents.text(p, check.doc_type) for p in (check.input_file, check.output_file))
    changed = "\n".join(difflib.unified_diff(old.split("\n"), new.split("\n"), n=0))
    if not changed:
        yield f"{check.output_file} has not changed."
    elif missing := [keyword for keyword in check.keywords if keyword not in changed]:
        yield f"The changed lines of {check.output_file} lack {', '.join(missing)}."


def _exact_match(documents: Documents, check: Arguments) -> Iterator[str]:
    result, expected = (
        documents.cells(path) if check.doc_type == "xlsx" else documents.text(path, check.doc_type)
        for path in (check.result_file, check.expected_file)
    )
    if result != expected:
        yield f"{check.result_file} differs from the reference."


def _calendar_no_overlap(documents: Documents, check: Arguments) -> Iterator[str]:
    meetings = read_meetings(documents.content(f"calendar/{check.username}.ics"))
    for first, second in pairwise(meetings):
        if first.end > second.start:
            yield f"In the calendar of {check.username}, {first} overlaps {second}."


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


_CHECKS = {
    "contain": _contain,
    "not_contain": _not_contain,
    "file_exist": _file_exist,
    "file_not_exist": _file_not_exist,
    "excel_cell_value": _cell_value,
    "excel_cell_comparator": _cell_comparator,
    "diff_contain_text": _diff_contain_text,
    "exact_match": _exact_match,
    "calendar_no_overlap": _calendar_no_overlap,
}
