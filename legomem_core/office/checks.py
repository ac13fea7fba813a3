"""Checkers of the final state. A change that no check accounts for is a side effect, and fails."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Protocol

from legomem_core.office.changes import changes_between
from legomem_core.office.formats.eml import read_mail
from legomem_core.office.formats.ics import Meeting, read_meetings
from legomem_core.office.formats.listing import lines_of, row_text
from legomem_core.office.formats.xlsx import Row, Sheet
from legomem_core.office.mentions import Fact, mentions, says_only, shown
from legomem_core.office.workspace import Files
from legomem_core.records.runs.environment import Verdict


@dataclass(frozen=True)
class Ending:
    before: Files
    after: Files
    answer: str


class Check(Protocol):
    def covers(self, path: str) -> bool:
        """Whether this check judges changes to the file."""

    def problems(self, ending: Ending) -> Iterator[str]: ...


def judge(checks: Sequence[Check], ending: Ending) -> Verdict:
    reasons = [problem for check in checks for problem in check.problems(ending)]
    reasons += [
        f"Side effect: {change.path} was {change.kind}."
        for change in changes_between(ending.before, ending.after)
        if not any(check.covers(change.path) for check in checks)
    ]
    return Verdict(passed=not reasons, reasons=reasons)


@dataclass(frozen=True)
class _OfFile:
    path: str

    def covers(self, path: str) -> bool:
        return path.casefold() == self.path.casefold()

    def content(self, files: Files) -> bytes | None:
        return next((files[path] for path in files if self.covers(path)), None)


@dataclass(frozen=True)
class CalendarChanged(_OfFile):
    """One event came, or went, or both. A new event's title may say more than the one expected."""

    added: Meeting | None = None
    removed: Meeting | None = None

    def problems(self, ending: Ending) -> Iterator[str]:
        old = Counter(read_meetings(ending.before[self.path]))
        new = Counter(read_meetings(ending.after[self.path]))
        came, went = list((new - old).elements()), list((old - new).elements())
        if found := next(filter(self._is_expected, came), None):
            came.remove(found)
        elif self.added:
            yield f"The calendar lacks {self.added}."
        if self.removed and self.removed not in went:
            yield f"The calendar still has {self.removed}."
        yield from (f"The calendar should not have {meeting}." for meeting in came)
        yield from (f"The calendar lost {meeting}." for meeting in went if meeting != self.removed)

    def _is_expected(self, meeting: Meeting) -> bool:
        return (
            self.added is not None
            and (meeting.start, meeting.end) == (self.added.start, self.added.end)
            and mentions(meeting.title, self.added.title)
        )


@dataclass(frozen=True)
class MailSent:
    """The person got exactly one email, which mentions these facts."""

    to: str
    facts: Sequence[Fact]

    def covers(self, path: str) -> bool:
        return path.startswith(f"emails/{self.to}/")

    def problems(self, ending: Ending) -> Iterator[str]:
        new = [path for path in ending.after if self.covers(path) and path not in ending.before]
        if len(new) != 1:
            yield f"{self.to} should get one email, and got {len(new)}."
            return
        mail = read_mail(ending.after[new[0]])
        yield from _unmentioned(
            f"The email to {self.to}", f"{mail.subject}\n{mail.body}", self.facts
        )


@dataclass(frozen=True)
class SheetHolds(_OfFile):
    """The sheet has exactly these rows, in any case and any form of a number or day."""

    rows: Sequence[Sequence[Fact]]

    def problems(self, ending: Ending) -> Iterator[str]:
        content = self.content(ending.after)
        if content is None:
            yield f"{self.path} is missing."
            return
        for number, (wanted, found) in enumerate(zip_longest(self.rows, Sheet(content).rows), 1):
            if not _same_row(found or (), wanted or ()):
                should = row_text([shown(fact) for fact in wanted]) if wanted else "absent"
                actual = row_text(found) if found else "absent"
                yield f"Row {number} of {self.path} should be {should}, and is {actual}."
                return


@dataclass(frozen=True)
class TextAdded(_OfFile):
    """The document keeps the lines that it had, and its new text mentions these facts once."""

    facts: Sequence[Fact]

    def problems(self, ending: Ending) -> Iterator[str]:
        content, original = self.content(ending.after), self.content(ending.before)
        if content is None:
            yield f"{self.path} is missing."
            return
        old = Counter(lines_of(self.path, original) if original else ())
        new = Counter(lines_of(self.path, content))
        yield from (f"{self.path} lost the line '{line}'." for line in old - new)
        added = new - old
        if any(line.strip() and times > 1 for line, times in added.items()):
            yield f"The same text was added to {self.path} more than once."
        yield from _unmentioned(f"The new text of {self.path}", " ".join(added), self.facts)


@dataclass(frozen=True)
class FileMoved:
    source: str
    target: str

    def covers(self, path: str) -> bool:
        return path.casefold() in (self.source.casefold(), self.target.casefold())

    def problems(self, ending: Ending) -> Iterator[str]:
        if _OfFile(self.target).content(ending.after) != ending.before[self.source]:
            yield f"{self.source} was not moved to {self.target}."
        elif self.source in ending.after:
            yield f"{self.source} is still there."


@dataclass(frozen=True)
class AnswerGives:
    facts: Sequence[Fact]

    def covers(self, path: str) -> bool:
        return False

    def problems(self, ending: Ending) -> Iterator[str]:
        return _unmentioned("The answer", ending.answer, self.facts)


def _unmentioned(where: str, text: str, facts: Sequence[Fact]) -> Iterator[str]:
    return (f"{where} does not mention {shown(f)}." for f in facts if not mentions(text, f))


def _same_row(found: Row, wanted: Sequence[Fact]) -> bool:
    return all(says_only(cell or "", fact or "") for cell, fact in zip_longest(found, wanted))
