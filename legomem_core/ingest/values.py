"""The JSON values of a text, whether it holds lines, an array or one indented object."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from legomem_core.ingest.decoding import UNDECODED

MAX_BREAKS = 200

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff\x1e\x1a\x00]*")
_LINE_THAT_OPENS = re.compile(r"[\r\n]\ufeff?([ \t]*)(?=\{|\[\s*\{)")


@dataclass(frozen=True, slots=True)
class Value:
    where: str
    value: Any = None
    broken: str = ""
    """Why there is no value."""


def json_values(text: str) -> Iterator[Value]:
    """Each top-level value or item of a top-level array. A broken one costs only itself."""
    return _Scanner(text).values()


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._newline = "\n" if "\n" in text else "\r"
        self._position = 0
        self._line = 1
        self._item: int | None = None
        """Counts the items while inside an array."""

    def values(self) -> Iterator[Value]:
        breaks = 0
        while character := self._next_character():
            if character == "[" and self._item is None:
                self._item = 0
                self._position += 1
            elif character == "]" and self._item is not None:
                self._item = None
                self._position += 1
            elif breaks == MAX_BREAKS:
                yield Value(self._where(), broken=f"Reading stops after {breaks} broken places.")
                return
            else:
                value = self._read()
                breaks += bool(value.broken)
                yield value
        if self._item is not None and not breaks:
            yield Value(
                f"line {self._line}", broken="The array is not closed: the file is cut off."
            )

    def _next_character(self) -> str:
        gap = _BETWEEN_VALUES.match(self._text, self._position)
        assert gap
        self._move_to(gap.end())
        return self._text[self._position : self._position + 1]

    def _move_to(self, position: int) -> None:
        self._line += self._text.count(self._newline, self._position, position)
        self._position = position

    def _where(self) -> str:
        return f"line {self._line}" + (f", item {self._item}" if self._item else "")

    def _read(self) -> Value:
        if self._item is not None:
            self._item += 1
        start, where = self._position, self._where()
        try:
            value, end = _DECODER.raw_decode(self._text, start)
        except json.JSONDecodeError as error:
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            return self._skip(where, f"It is not JSON, or is cut off ({cause}).")
        except RecursionError:
            return self._skip(where, "It is nested too deeply.")
        except ValueError:
            return self._skip(where, "It holds a number with too many digits.")
        if not isinstance(value, dict | list) and self._item is None:
            return self._skip(where, "It is not a JSON object.")
        self._move_to(end)
        if self._text.find(UNDECODED, start, end) >= 0:
            return Value(where, broken="It holds bytes that are not UTF-8. Save the file as UTF-8.")
        return Value(where, value)

    def _skip(self, where: str, cause: str) -> Value:
        """Go on at the next line that opens an object, or an array of them, no deeper
        than the broken one."""
        start, first_line = self._position, self._line
        indent = start - self._text.rfind(self._newline, 0, start) - 1
        openings = _LINE_THAT_OPENS.finditer(self._text, start)
        end = next((m.end() for m in openings if len(m[1]) <= indent), len(self._text))
        last_line = first_line + self._text[start:end].rstrip().count(self._newline)
        self._move_to(end)
        if self._item and end == len(self._text):
            cause += " Nothing after it could be read."
        elif last_line > first_line:
            cause += f" Lines {first_line} to {last_line} were left out."
        return Value(where, broken=cause)
