"""The JSON values of a text, whether it holds lines, an array or one indented object.

Not ijson, which stops at the first broken value and refuses NaN and a raw tab in a string.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from legomem_core.ingest.files.decoding import MAX_BYTES, UNDECODED
from legomem_core.ingest.import_problem import NESTED_TOO_DEEPLY, NOT_UTF8, OUT_OF_MEMORY
from legomem_core.records.errors import LegomemError

MAX_BREAKS = 200

_AHEAD = 2**21
"""Characters kept ready, so that few values are parsed twice for want of their end."""
_BEHIND = 200
"""Characters kept of what is read: enough to tell how deep a line is indented."""
_NOT_CLOSED = "The array is not closed: the file is cut off."
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1e\x1a\x00]*")
_LINE_THAT_OPENS = re.compile(r"[\r\n]\ufeff?([ \t]*)(?=\{|\[\s*\{)")


class Value(NamedTuple):
    where: str
    value: Any = None
    broken: str = ""
    """Why there is no value."""
    array: int = 0
    """Which of the text's top-level arrays holds it, from 1."""
    size: int = 0


def json_values(text: str | Iterable[str]) -> Iterator[Value]:
    """Each top-level value or item of a top-level array. A broken one costs only itself.

    Given the text in pieces, it holds little more than one value at a time.
    """
    return _Scanner([text] if isinstance(text, str) else text).values()


class _Scanner:
    def __init__(self, chunks: Iterable[str]) -> None:
        self._chunks = iter(chunks)
        self._text = self._failure = ""
        self._ended = False
        self._position = self._arrays = self._opened_in = self._item_in = 0
        self._of_objects = False
        self._fill(_AHEAD)
        self._newline = "\r" if "\r" in self._text and "\n" not in self._text else "\n"
        self._line = 1
        self._item: int | None = None
        """Counts the items while inside an array."""

    def values(self) -> Iterator[Value]:
        try:
            yield from self._values()
        except MemoryError:
            self._text = ""
            yield self._broken(self._where(), f"{OUT_OF_MEMORY} Nothing after it was read.")

    def _values(self) -> Iterator[Value]:
        breaks, told = 0, False
        while character := self._next_character():
            if character == "[" and self._item is None:
                self._item = 0
                self._arrays += 1
                self._opened_in, self._item_in = self._line, 0
                self._position += 1
            elif character == "]" and self._item is not None:
                self._item = None
                self._position += 1
            elif character == "[" and self._opens_anew():
                if not told:
                    yield self._broken(f"line {self._opened_in}", _NOT_CLOSED)
                self._item = None
            elif breaks == MAX_BREAKS:
                yield Value(self._where(), broken=f"Reading stops after {breaks} broken places.")
                return
            else:
                value = self._read()
                breaks += (told := bool(value.broken))
                if not (self._failure and value.broken and self._position == len(self._text)):
                    yield value
        if self._failure:
            yield self._broken(f"line {self._line}", self._failure)
        elif self._item is not None and not breaks:
            yield self._broken(f"line {self._line}", _NOT_CLOSED)

    def _opens_anew(self) -> bool:
        """In a file with an array on each line, the line before was cut off between two items."""
        starts_line = self._text[self._position - 1 : self._position] == self._newline
        return starts_line and self._item_in == self._opened_in and self._of_objects

    def _fill(self, wanted: int) -> None:
        """Let go of what is read, and take in `wanted` more characters."""
        start = max(0, self._position - _BEHIND)
        pieces = [self._text[start:]]
        self._position -= start
        try:
            while wanted > 0:
                pieces.append(next(self._chunks))
                wanted -= len(pieces[-1])
        except StopIteration:
            self._ended = True
        except LegomemError as error:
            self._ended, self._failure = True, str(error)
        self._text = "".join(pieces)

    def _next_character(self) -> str:
        while True:
            gap = _BETWEEN_VALUES.match(self._text, self._position)
            assert gap
            self._move_to(gap.end())
            if self._ended or len(self._text) - self._position > _AHEAD // 4:
                return self._text[self._position : self._position + 1]
            self._fill(_AHEAD)

    def _move_to(self, position: int) -> None:
        first = self._text.find(self._newline, self._position, position)  # quicker than count
        if first >= 0:
            self._line += self._text.count(self._newline, first, position)
        self._position = position

    def _line_end(self) -> int:
        """Found far sooner than by a pattern, which counts in a line of many megabytes."""
        ends = (self._text.find(end, self._position) for end in "\r\n")
        return min((end for end in ends if end >= 0), default=len(self._text))

    def _where(self) -> str:
        return f"line {self._line}, item {self._item}" if self._item else f"line {self._line}"

    def _broken(self, where: str, cause: str) -> Value:
        return Value(where, None, cause, 0 if self._item is None else self._arrays)

    def _read(self) -> Value:
        if self._item is not None:
            self._item += 1
            self._item_in, self._of_objects = self._line, self._text[self._position] == "{"
        where = self._where()
        try:
            value, end = self._parse()
        except json.JSONDecodeError as error:
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            return self._skip(where, f"It is not JSON, or is cut off ({cause}).")
        except RecursionError:
            return self._skip(where, NESTED_TOO_DEEPLY)
        except ValueError:
            return self._skip(where, "It holds a number with too many digits.")
        except LegomemError as error:
            return self._skip(where, str(error))
        if self._item is None and not isinstance(value, dict):
            return self._skip(where, "It is not a JSON object.")
        start = self._position
        self._move_to(end)
        if self._text.find(UNDECODED, start, end) >= 0:
            return self._broken(where, NOT_UTF8)
        return Value(where, value, "", 0 if self._item is None else self._arrays, end - start)

    def _parse(self) -> tuple[Any, int]:
        while True:
            try:
                return _DECODER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                at_end = error.pos > len(self._text) - 16 or error.msg.startswith("Unterminated")
                if self._ended or not at_end:
                    raise
            held = len(self._text) - self._position
            if held >= MAX_BYTES:
                raise LegomemError(
                    f"It is one JSON value of more than {MAX_BYTES // 2**20} MB, the limit. "
                    "Write one run on each line."
                )
            self._fill(min(7 * held, MAX_BYTES - held))

    def _skip(self, where: str, cause: str) -> Value:
        """Go on at the next line that opens an object, or an array of them, no deeper
        than the broken one."""
        first_line = last_line = self._line
        indent = self._position - self._text.rfind(self._newline, 0, self._position) - 1
        while True:
            openings = _LINE_THAT_OPENS.finditer(self._text, self._line_end())
            found = next((m.end() for m in openings if len(m[1]) <= indent), None)
            spare = 0 if self._ended else _BEHIND  # an opening may lie across two pieces
            end = max(self._position, len(self._text) - spare) if found is None else found
            if skipped := self._text[self._position : end].rstrip():
                last_line = self._line + skipped.count(self._newline)
            self._move_to(end)
            if found is not None or self._ended:
                break
            self._fill(_AHEAD)
        if self._item and found is None:
            cause += " Nothing after it could be read."
        elif last_line > first_line:
            cause += f" Lines {first_line} to {last_line} were left out."
        return self._broken(where, cause)
