"""This request's own value for a slot. A wrong value does more harm than none, so a slot is filled
only when the request leaves no doubt."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property

from legomem_core.extract.values.provenance import cue_at
from legomem_core.extract.values.value_kinds import CAPITALS, EMAIL, id_form, kind_of_value
from legomem_core.records.unit import ValueSource
from legomem_core.text.dates import dates_in, day_named, days_counted
from legomem_core.text.names import names_in
from legomem_core.text.outline import has_alternative
from legomem_core.text.particulars import quotations
from legomem_core.text.sentences import SMALL_WORDS

_READ_LIMIT = 6000
_DAY = "YYYY-MM-DD"
_OPENS = re.compile(r"\s['‘]\w")
_WORD = re.compile(r"#?[\w-]*\w")
_FILE = re.compile(r"(?<![\w~./\\-])[\w~./\\-]{0,260}[\w-]\.[a-z][a-z\d]{1,4}\b(?!\.\w|@)")
_NUMBER = re.compile(r"(?<![\w.:#/-])\d+(?:\.\d+)?(?![\w:/]|[.,-]\d)")


class Told:
    """What the user has said so far."""

    def __init__(self, text: str, today: date | None = None) -> None:
        self._text, self._today = text[-_READ_LIMIT:], today

    def day_for(self, slot: ValueSource) -> date | None:
        """For a date whose runs took its day from the same place."""
        if slot.day in ("days ago", "days ahead"):
            days = days_counted(self._text)
            sign = 1 if slot.day == "days ahead" else -1
            return self._today + sign * days if self._today and days else None
        return {"today": self._today, "request": self._day_named}.get(slot.day)

    @cached_property
    def _day_named(self) -> date | None:
        """In a dialogue a day may be named only to be turned down."""
        return None if "\n" in self._text else day_named(self._text, self._today)

    def value_for(self, slot: ValueSource, rivals: Iterable[ValueSource] = ()) -> str:
        """Empty unless there is just one. `rivals` are the procedure's other slots."""
        if not (slot.choices or slot.day or slot.kind in ("request", "user")):
            return ""
        others = [rival for rival in rivals if rival.argument != slot.argument]
        if slot.choices:
            shared = any(set(rival.choices) & set(slot.choices) for rival in others)
            if not shared and (chosen := _only(filter(self._mentions, slot.choices))):
                return chosen
        if "HH" not in slot.form and slot.form.startswith(_DAY) and (day := self.day_for(slot)):
            return slot.form.replace(_DAY, str(day))
        if slot.kind not in ("request", "user"):
            return ""
        spans = self._spans(slot)
        if slot.form == CAPITALS:
            spans = [(a, b) for a, b in spans if self._text[a:b].isupper()]
        cued = _only(self._text[a:b] for a, b in spans if self._is_cued(a, b, slot.cues))
        alike = (r for r in others if (r.holds, r.form) == (slot.holds, slot.form))
        contested = any(rival.kind in ("request", "user") for rival in alike)
        if cued or contested or slot.holds in ("number", "text", "date"):
            return cued
        if slot.holds == "name" and not any(self._half_cued(a, b, slot.cues) for a, b in spans):
            return ""
        return _only(self._text[a:b] for a, b in spans)

    def _half_cued(self, start: int, end: int, cues: Sequence[str]) -> bool:
        """A request's only name need not be the slot's: it may be the sender, not the payee."""
        before = cue_at(self._text, start, end).partition("|")[0]
        return bool(before) and any(cue.startswith(f"{before}|") for cue in cues)

    def _mentions(self, choice: str) -> bool:
        """In a dialogue a choice may be named only to be turned down."""
        if "\n" in self._text or len(choice) < 4:
            return False
        pattern = r"[\s_-]?".join(map(re.escape, re.split(r"[\s_-]+", choice)))
        return bool(re.search(rf"(?<!\w){pattern}(?!\w)", self._text, re.IGNORECASE))

    def _spans(self, slot: ValueSource) -> Sequence[tuple[int, int]]:
        """Where the request has a value of the slot's kind."""
        text = self._text
        if slot.holds == "id":
            found = (m for m in _WORD.finditer(text) if id_form(m[0]) == slot.form)
            # `ABCDEF` may be a code, but `Please` is a word, and `14` is any number.
            return [m.span() for m in found if _looks_like_an_id(m[0])]
        if slot.holds == "date":
            return [m.span() for m in re.finditer(r"\b\d{4}-\d\d-\d\d\b(?![T ]\d)", text)]
        if slot.holds == "name":
            return self._names
        if slot.holds == "text":
            quoted = [(a + 1, b - 1) for a, b in quotations(text)]
            # A mark that opens within a quotation shows that the quotation goes on.
            if any(_OPENS.search(text, a, b) for a, b in quoted):
                return []
            if len(quoted) > 1 and has_alternative(text):  # each branch has its own words
                return []
            return quoted or self._between(slot.cues)
        pattern = {"address": EMAIL, "path": _FILE, "number": _NUMBER}.get(slot.holds)
        searched = text if slot.holds == "address" else EMAIL.sub(lambda m: " " * len(m[0]), text)
        return [found.span() for found in pattern.finditer(searched)] if pattern else []

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self._text[start:end] for start, end in self._names))

    @cached_property
    def _names(self) -> list[tuple[int, int]]:
        return list(names_in(self._text))

    def _between(self, cues: Sequence[str]) -> list[tuple[int, int]]:
        """Unquoted words are a value only where the procedure's runs had one in the same place."""
        spans = set()
        for before, _, after in (cue.partition("|") for cue in cues):
            if before and after:
                end = r"\s*(?:[.,;?!](?!\w)|$)" if after == "." else rf"\s+{re.escape(after)}\b"
                pattern = rf"\b{re.escape(before)}\s+([^.,;?!\n]{{2,80}}?)(?={end})"
                spans |= {m.span(1) for m in re.finditer(pattern, self._text, re.IGNORECASE)}
        spans = {(a, b) for a, b in spans if _has_clear_edges(self._text[a:b])}
        dates = dates_in(self._text) if spans else []
        return [(a, b) for a, b in sorted(spans) if not any(a < e and s < b for s, e in dates)]

    def _is_cued(self, start: int, end: int, cues: Sequence[str]) -> bool:
        return cue_at(self._text, start, end) in cues


def _has_clear_edges(phrase: str) -> bool:
    """In `of order C-09` and `5 Park Row instead`, the sentence runs into the value."""
    words = phrase.split()
    trails = len(words) > 2 and words[-1].islower() and all(w.istitle() for w in words[-3:-1])
    return bool(words) and words[0] not in SMALL_WORDS and not trails


def _looks_like_an_id(word: str) -> bool:
    return (
        kind_of_value("id", word) == "id"
        and len(word) >= 5
        and (word.isupper() or any(map(str.isdigit, word)))
    )


def _only(values: Iterable[str]) -> str:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else ""
