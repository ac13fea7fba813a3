"""Records that can be computed again."""

from typing import NamedTuple

from legomem_core.records.base import Record
from legomem_core.records.flag import Flag
from legomem_core.records.tools import ToolRow


class CheckedUnit(Record):
    unit: str
    basis: str
    flags: list[Flag]


class CountedTools(Record):
    basis: str
    """A digest of the runs, the corrections and the code that the count rests on."""
    rows: list[ToolRow]
    constants: list[str]


class Spot(NamedTuple):
    x: float
    y: float
    cluster: int
    mark: str
    """Four hex digits of the text that was projected. Empty for a point placed later."""


class Layout(Record):
    """Stored in the bank. It holds no text of a unit."""

    space: str
    """The embedder whose vectors were projected."""
    spots: dict[str, Spot]
