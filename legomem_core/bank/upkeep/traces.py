"""Finding and cutting out one text where another quotes it, in part or with other values.

A text's traces are its phrases of four words, and its single words that are in no dictionary:
names, addresses, ids. Case, spacing and punctuation do not count.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from typing import Any, TypeVar

from legomem_core.records.base import Record
from legomem_core.text.dictionary import is_word

R = TypeVar("R", bound=Record)

_PHRASE, _SHORTEST_WORD, _SHORTEST_NUMBER = 4, 3, 5
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTERS = rf"[^\W{_UNSPACED}]+"
_WORD = re.compile(rf"(?!(?<=\\)[nrt])(?:[{_UNSPACED}]|{_LETTERS}(?:[@.'’-]{_LETTERS})*)")
"""The `n` of a line break in quoted JSON begins no word."""
_TEXT_FIELDS = {
    *("task", "plan", "answer", "reflections", "notes", "keywords", "context", "when"),
    *("description", "observations", "thought", "text", "observation", "arguments"),
    *("choices", "form", "cues", "note", "delegations", "subtask", "lesson", "reason", "known"),
}
"""Of any record. The names of tools, roles and arguments are not among them."""


def traces_of(texts: Iterable[str]) -> set[str]:
    words, phrases = set[str](), set[str]()
    for text in set(texts):
        own = _words(text)
        words.update(own)
        phrases.update(" ".join(own[at : at + _PHRASE]) for at in range(len(own) - _PHRASE + 1))
    return phrases | set(filter(_is_particular, words))


def whole_traces(texts: Iterable[str]) -> set[str]:
    """Texts of two or three words, which have no phrase, each as one trace."""
    return {" ".join(words) for words in map(_words, texts) if 1 < len(words) < _PHRASE}


def words_among(traces: Set[str]) -> set[str]:
    return {trace for trace in traces if " " not in trace}


def found_in(texts: Iterable[str], traces: Set[str]) -> set[str]:
    found: set[str] = set()
    for words in map(_words, texts if traces else ()):
        for size in range(1, _PHRASE + 1):
            stretches = zip(*(words[at:] for at in range(size)), strict=False)
            found.update(filter(traces.__contains__, map(" ".join, stretches)))
    return found


def holds(text: str, part: str) -> bool:
    """Word for word."""
    return bool(words := _words(part)) and f" {' '.join(words)} " in f" {' '.join(_words(text))} "


def texts_of(record: Record) -> list[str]:
    texts: list[str] = []

    def noted(text: str) -> str:
        texts.append(text)
        return text

    _changed(record.model_dump(), noted)
    return texts


def without_traces(record: R, traces: Set[str], mark: str) -> R:
    """With `mark` in place of each stretch of traces."""
    if not (held := found_in(texts_of(record), traces)):
        return record
    return record.model_validate(_changed(record.model_dump(), lambda text: _cut(text, held, mark)))


def _cut(text: str, traces: Set[str], mark: str) -> str:
    pieces, position = [], 0
    for start, end in _stretches(text, traces):
        pieces += [text[position:start], mark]
        position = end
    return "".join([*pieces, text[position:]])


def _stretches(text: str, traces: Set[str]) -> Iterator[tuple[int, int]]:
    places = list(_WORD.finditer(text))
    words = [place[0].casefold() for place in places]
    covered = {
        inside
        for at in range(len(words))
        for size in range(1, min(_PHRASE, len(words) - at) + 1)
        if " ".join(words[at : at + size]) in traces
        for inside in range(at, at + size)
    }
    firsts = sorted(at for at in covered if at - 1 not in covered)
    lasts = sorted(at for at in covered if at + 1 not in covered)
    for first, last in zip(firsts, lasts, strict=True):
        yield places[first].start(), places[last].end()


def _changed(value: Any, change: Callable[[str], str], field: str = "") -> Any:
    if isinstance(value, dict):
        free = field in ("arguments", "delegations")  # whose keys are the user's
        return {key: _changed(item, change, field if free else key) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_changed(item, change, field) for item in value]
    if field not in _TEXT_FIELDS or isinstance(value, bool) or not isinstance(value, str | int):
        return value
    text = change(str(value))
    return value if text == str(value) else text


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(text)]


def _is_particular(word: str) -> bool:
    if word.isdigit():
        return len(word) >= _SHORTEST_NUMBER
    return len(word) >= _SHORTEST_WORD and not is_word(word)
