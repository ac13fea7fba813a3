"""A run's texts without that run's particulars."""

import re
from collections.abc import Iterator
from functools import cached_property

from legomem_core.extract.values.unit_sources import MASKED
from legomem_core.extract.values.value_kinds import EMAIL, GAP, by_argument, is_plain, named_after
from legomem_core.records.unit import Unit, ValueKind
from legomem_core.text.dates import RELATIVE_DAYS, TIME, dates_in
from legomem_core.text.dictionary import is_english, is_word
from legomem_core.text.names import PERSON, TITLE, names_in
from legomem_core.text.particulars import mask, quotations

Span = tuple[int, int, ValueKind]

_READ_LIMIT = 2000
_SAID_AS: dict[ValueKind, str] = {
    "id": "a certain id",
    "address": "a certain address",
    "path": "a certain file",
    "date": "a certain date",
    "number": "N",
    "name": PERSON,
    "text": TITLE,
    "command": TITLE,
}
"""Words, and not marks such as <date>, which a model would copy into a call."""
_TOKEN = re.compile(
    rf"(?P<address>{EMAIL.pattern}|https?://[^\s'\"]+)|(?P<masked>{MASKED.pattern})"
    r"|(?P<path>(?<![\w/~.-])[\w~.-]*+(?:/[\w.-]*\w){2,}|(?<![\w/-])[\w/-]{1,260}+\.[a-z]{2,4}\b(?!\.\w))"
    r"|(?P<number>(?<![\w#-])[$€£]?\d+(?:[.,]\d+)*(?![\w@]|-\d))"
    r"|(?P<id>#?(?<![\w-])(?=[\w-]{0,60}\d)[\w-]{2,80}|\b[A-Z]{3,}\b)"
    r"|(?P<capitals>(?<=[\w,] )[A-ZÀ-ÞА-Я][^\W\d_]+(?: [A-ZÀ-ÞА-Я][^\W\d_]+)*)",
)
_DOUBLED = re.compile(
    r"\b(?:(?:[Tt]he|[Aa]n?|my|your|ID|id|number) )+(?=a certain |some(?:one|thing)\b)"
    r"|(a certain \w+|some(?:one|thing))(?:,? (?:at |and |or )?(?=\1))|(?<=a certain file) file\b"
    r"|(?:(?<=someone)|(?<=something)) \(some(?:one|thing)\)"
    r"|\b(?:next|last|this) (?=a certain date)"
)
_GOES_TO, _COMES_FROM = re.compile(r"(?: \(\w+\))? to [A-Z]"), re.compile(r"[A-Z]\w+\)? to $")
_PIECE = re.compile(r"[^\W_]+")
_GAPS = re.compile(rf"{GAP}(?:[\s,:-]*{GAP})+")


class Generaliser:
    """Goes by the run: what its calls took from the user or from results is its own, and so is any
    name, id, address or date. A constant of the procedure stays.

    The unit has its current sources.
    """

    def __init__(self, unit: Unit, but: str = "") -> None:
        self._unit = unit
        self._prose: dict[str, str] = {}
        self._own: dict[str, ValueKind] = {}
        self._constants: set[str] = set()
        for step in unit.steps:
            values = by_argument(step.arguments)
            for source in step.sources:
                written = {str(value).strip().lower() for value in values.get(source.argument, ())}
                if source.kind == "constant":
                    self._constants |= written
                elif source.holds != "command":
                    self._own |= dict.fromkeys(written - {but.strip().lower()}, source.holds)

    def prose(self, text: str) -> str:
        """For reading: 'Move the meeting with someone to a certain time'."""
        if text not in self._prose:
            general = self._replaced(text, _SAID_AS)
            self._prose[text] = general if general == text else _DOUBLED.sub("", general)
        return self._prose[text]

    def editable(self, text: str) -> str:
        """The same, for a text that a curator may have added to. Outside quotation marks, what the
        run never had is the curator's, and stays."""
        parts = re.split(r"(“[^”]*”)", text[:_READ_LIMIT])
        general = "".join(
            self._replaced(part, _SAID_AS, only_own=not place % 2)
            for place, part in enumerate(parts)
        )
        return general if general == text else _DOUBLED.sub("", general)

    def gaps(self, value: str) -> str:
        """For the form of a value that the run wrote: 'Invoice … is paid'."""
        others = Generaliser(self._unit, but=value)
        return _GAPS.sub(GAP, others._replaced(value, dict.fromkeys(_SAID_AS, GAP)))

    def path_with_gaps(self, path: str) -> str:
        """'invoices/….pdf' for a file that is named after someone or something in the request."""
        named = named_after(path, self._unit.task)
        named |= self._names
        return _PIECE.sub(lambda piece: GAP if piece[0].lower() in named else piece[0], path)

    def holds_own(self, value: object) -> bool:
        """Whether a part of it is a name of the request, or a value that the run was given."""
        if not isinstance(value, str):
            return False
        spaced = f" {' '.join(_PIECE.findall(value.lower()))} "
        given = (own for own in self._own if len(own) > 3 and (" " in own or not is_plain(own)))
        parts = (" ".join(_PIECE.findall(own)) for own in given)
        within = any(f" {part} " in spaced != f" {part} " for part in parts)
        return within or bool(self._names & set(spaced.split()))

    @cached_property
    def _names(self) -> set[str]:
        """The request's words that open with a capital within a sentence."""
        found = (m[0] for m in _TOKEN.finditer(self._unit.task) if m.lastgroup == "capitals")
        own = (name for name in found if name.lower() not in self._constants)
        return {piece for name in own for piece in _PIECE.findall(name.lower())}

    def was_observed(self, word: str) -> bool:
        results = (step.observation for step in self._unit.steps)
        return len(word) > 3 and any(word.lower() in result.lower() for result in results)

    def for_search(self, text: str) -> str:
        """As the search masks a request, and without what it would have missed."""
        masked = mask(text)
        suspects = {word for word in re.findall(r"\w{3,}", masked) if _is_suspect(word)}
        if is_english(masked):
            gone = suspects
        else:
            gone = {word for word in suspects if word.lower() in self._passed}
            gone |= {masked[start:end] for start, end in names_in(masked, guess=False)}
            gone |= {value for value in self._own if len(value) > 1 and not value.isascii()}
        for word in sorted(gone, key=lambda word: (-len(word), word)):
            edge = r"\b" if word.isascii() else ""
            opens = is_word(word) and not names_in(word, guess=False)
            where = r"(?<=[\w,'\"(] )|(?<=['\"(])" if opens else edge
            masked = re.sub(rf"(?:{where}){re.escape(word)}{edge}", PERSON, masked)
        return masked

    @cached_property
    def _passed(self) -> str:
        return "\n".join([*self._own, *(step.observation for step in self._unit.steps)]).lower()

    @cached_property
    def _seen(self) -> str:
        errors = re.findall(r"failed with “([^”]*)", self._unit.reflections)
        return "\n".join([self._unit.task, *errors, self._passed]).lower()

    def _replaced(self, text: str, words: dict[ValueKind, str], only_own: bool = False) -> str:
        text = text[:_READ_LIMIT]
        pieces, position = [], 0
        for start, end, kind in sorted(self._spans(text), key=lambda s: (s[0], -s[1])):
            if only_own and text[start:end].strip("'\"‘’“”$€£#").lower() not in self._seen:
                continue
            if start >= position:
                kept = text[start:end].strip("'\"‘’“”").lower() in self._constants
                pieces += [
                    text[position:start],
                    text[start:end] if kept else _word(text, start, end, kind, words),
                ]
            position = max(position, end)
        return "".join([*pieces, text[position:]])

    def _spans(self, text: str) -> Iterator[Span]:
        lowered = text.lower()
        for value, kind in self._own.items():
            # One ordinary word, such as 'economy', is vocabulary wherever it came from.
            if len(value) > 1 and value in lowered and (" " in value or not is_plain(value)):
                edges = (r"(?<!\w)", r"(?!\w)") if value.isascii() else ("", "")
                pattern = f"(['\"‘“])?{edges[0]}{re.escape(value)}{edges[1]}(?(1)['\"’”]?)"
                yield from ((*m.span(), kind) for m in re.finditer(pattern, text, re.IGNORECASE))
        for start, end in quotations(text):
            quoted = lowered[start + 1 : end - 1]
            whole_request = 2 * len(quoted) > len(self._unit.task) and text[start] == "“"
            if not whole_request and quoted in f"{self._unit.task.lower()}\n{self._passed}":
                yield start, end, "text"
        for start, end in dates_in(text):
            # 'Today' in a plan is the procedure's own word, unless the request had it.
            if lowered[start:end] not in RELATIVE_DAYS or lowered[start:end] in self._seen:
                yield start, end, "date"
        for start, end in names_in(text):
            if lowered[start:end] in self._seen or names_in(text[start:end], guess=False):
                yield start, end, "name"
        yield from self._tokens(text)

    def _has_number(self, number: str) -> bool:
        """By itself, and not as a part of a date or a time."""
        return bool(re.search(rf"(?<![\w:./-]){re.escape(number)}(?![\w/]|[:.-]\d)", self._seen))

    def _is_own_id(self, token: str) -> bool:
        """Three capitals may be an airport of this run's, or just PDF."""
        if token.isalpha() and len(token) < 5:
            observed = (step.observation for step in self._unit.steps if step.kind == "call")
            return token.lower() in self._own or any(f'"{token}"' in text for text in observed)
        return token.lower() in self._passed or sum(map(str.isdigit, token)) > 2

    def _is_vocabulary(self, word: str) -> bool:
        """'Economy' or 'ID', but not a surname that is a word too, which some record would hold."""
        if " " in word or not is_plain(word):
            return False
        held = (f"{step.arguments} {step.observation}" for step in self._unit.steps if step.tool)
        return word.isupper() or not any(re.search(rf"\b{word}\b", text) for text in held)

    def _tokens(self, text: str) -> Iterator[Span]:
        for found in _TOKEN.finditer(text):
            group, written = found.lastgroup, found[0].lower().lstrip("$€£")
            if group in ("address", "masked"):
                yield *found.span(), "address" if group == "address" else "text"
            elif group == "id" and self._is_own_id(found[0]):
                yield *found.span(), "id"
            elif group == "number" and self._has_number(written):
                yield *found.span(), "number"
            elif group == "capitals" and self._is_vocabulary(found[0]):
                continue
            elif group in ("path", "capitals") and written in self._seen:
                yield *found.span(), "path" if group == "path" else "text"


def _word(text: str, start: int, end: int, kind: ValueKind, words: dict[ValueKind, str]) -> str:
    if words is _SAID_AS:
        if kind == "date" and re.fullmatch(TIME, text[start:end], re.IGNORECASE):
            return "a certain time"
        # In 'from Boston to Denver', unknown names are likelier to be places.
        before, after = text[max(0, start - 60) : start], text[end : end + 12]
        between = _GOES_TO.match(after) or _COMES_FROM.search(before) or before.endswith("(")
        unknown = text[start].isupper() and not names_in(text[start:end], guess=False)
        if kind == "name" and between and unknown:
            return TITLE
    return words[kind]


def _is_suspect(word: str) -> bool:
    if word in (PERSON, TITLE, "Monday"):
        return False
    return not word.islower() or not is_word(word)
