"""Where the personal details and secrets of one unit are."""

import re
from collections.abc import Iterable, Iterator, Sequence

from legomem_core.checks.privacy.detail import PLACEHOLDER, Detail, Kind
from legomem_core.checks.privacy.field_names import fields_in
from legomem_core.checks.privacy.keys import keys_in
from legomem_core.checks.privacy.patterns import forms_in
from legomem_core.records.strings import compact_json
from legomem_core.records.trajectory import Trajectory
from legomem_core.text.names import GIVEN_NAMES, names_in

_EVENT_LIMIT = 20_000
_JOINERS = ("_", ".", "/", "-")
_HANDLE = re.compile(r"(?<![\w.])([a-z]{2,20})[_.]([a-z]{2,20})(?:[_.]?\d{2,8})?(?![\w@])")
_FILE_ENDINGS = {"txt", "pdf", "doc", "docx", "xlsx", "csv", "ics", "eml", "json", "md", "png"}


class Finder:
    """Learns each detail where its context gives it away, and then finds it anywhere."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.known: dict[str, tuple[Kind, bool]] = {}
        """Each value in order of appearance, with its kind and whether it identifies someone."""
        self._evident: dict[str, list[Detail]] = {}
        self.learn(texts)

    def learn(self, texts: Iterable[str]) -> None:
        text = "\n".join(texts)
        self._evident[text] = sorted(_evident(text))
        for detail in self._evident[text]:
            value = text[detail.start : detail.end]
            kind, identifies = self.known.get(value, (detail.kind, False))
            self.known[value] = (kind, identifies or detail.identifies)

    def find(self, text: str, also: Iterable[Detail] = ()) -> list[Detail]:
        """In order, without overlaps: the longer wins, but a secret wins over an address that
        it seems to be part of, as in `user:password@host`."""
        taken = [Detail(*found.span(), "ID") for found in PLACEHOLDER.finditer(text)]
        evident = self._evident[text] if text in self._evident else _evident(text)
        candidates = [*also, *evident, *self._recurring(text), *taken]
        found: list[Detail] = []
        end = 0
        for detail in sorted(candidates, key=_precedence):
            if detail.start >= end:
                found.append(detail)
                end = detail.end
        return [
            detail for detail in found if not PLACEHOLDER.search(text, detail.start, detail.end)
        ]

    def _recurring(self, text: str) -> Iterator[Detail]:
        cuts = [at - 2 * (text[at - 2 : at] == " [") for at in _positions(text, "…")]
        for value, (kind, identifies) in self.known.items():
            if value.isdigit() and len(value) < 5:
                continue  # A card's last four digits are also a price or a year.
            for start, end in _spans(text, value, kind):
                yield Detail(start, end, kind, identifies)
            for cut in cuts:
                start = text.rfind(value[:4], max(0, cut - len(value)), cut)
                if start >= 0 and value.startswith(text[start:cut]) and _apart(text, start, cut):
                    yield Detail(start, cut, kind, identifies)


def source_texts(sources: Sequence[Trajectory]) -> Iterator[str]:
    for source in sources:
        yield source.task[:_EVENT_LIMIT]
        for event in source.events:
            if event.kind not in ("system", "memory"):
                yield event.text[:_EVENT_LIMIT] or compact_json(event.arguments)[:_EVENT_LIMIT]


def _precedence(detail: Detail) -> tuple[int, bool, int, bool]:
    return detail.start, detail.kind != "SECRET", -detail.end, not detail.identifies


def _evident(text: str) -> Iterator[Detail]:
    for detail in (*forms_in(text), *fields_in(text), *_people(text), *keys_in(text)):
        if not PLACEHOLDER.search(text, detail.start, detail.end + 1):
            yield detail


def _people(text: str) -> Iterator[Detail]:
    """Each word of a name by itself, so that 'Ana' and 'Ana Ruiz' share a placeholder."""
    for start, end in names_in(text, guess=False):
        identifies = text[start:end] not in GIVEN_NAMES
        for word in re.finditer("[^ ,]+", text[start:end]):
            yield Detail(start + word.start(), start + word.end(), "NAME", identifies)
    for handle in _HANDLE.finditer(text):
        if handle[1].title() in GIVEN_NAMES and handle[2] not in _FILE_ENDINGS:
            yield Detail(*handle.span(), "USER_ID")


def _spans(text: str, value: str, kind: Kind) -> Iterator[tuple[int, int]]:
    """A name also in capitals, and in small letters where it cannot be an ordinary word."""
    size = len(value)
    yield from ((at, at + size) for at in _positions(text, value) if _apart(text, at, at + size))
    if kind != "NAME" or size < 3:
        return
    for spelling in {value.upper(), value.lower()} - {value}:
        for at in _positions(text, spelling):
            end = at + len(spelling)
            before, after = text[max(0, at - 1) : at], text[end : end + 2]
            joined = before in _JOINERS or (after[:1] in _JOINERS and after[1:].isalnum())
            plain = value in GIVEN_NAMES or (spelling.isupper() and size > 3)
            if _apart(text, at, end) and (joined or plain):
                yield at, end


def _positions(text: str, value: str) -> Iterator[int]:
    at = text.find(value)
    while at >= 0:
        yield at
        at = text.find(value, at + len(value))


def _apart(text: str, start: int, end: int) -> bool:
    """Not a piece of a longer word or number."""
    escaped = text[max(0, start - 2) : start] in ("\\n", "\\t")
    opens = escaped or not _run_together(text[max(0, start - 1) : start], text[start])
    return opens and not _run_together(text[end - 1], text[end : end + 1])


def _run_together(left: str, right: str) -> bool:
    pair = left + right
    spaced_script = len(pair) == 2 and max(pair) < "\u0e00"
    return spaced_script and (pair.isalpha() or pair.isdigit())
