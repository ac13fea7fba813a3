"""What a check found wrong with a unit."""

from typing import Literal

from legomem_core.records.base import Record
from legomem_core.records.unit import Origin

Severity = Literal["high", "medium", "low"]


class Flag(Record):
    key: str
    """Names this finding within its unit. It survives edits elsewhere in the unit, holds none of
    the unit's text, and goes into `Unit.dismissed`."""
    kind: str
    severity: Severity
    message: str
    """What is wrong and where, as a sentence. Plain text: it may quote the unit."""
    subtask: str = ""
    """The id of the subtask concerned."""
    step: int | None = None
    """The position of the step in that subtask."""
    origin: Origin | None = None
    """The other side: the event of the source that shows it."""
    quotes: list[str] = []
    """Pieces of text to highlight, on either side."""
    other_unit: str = ""
    fix: str = ""
    """What the automatic fix does, as a button would say it. Empty when there is none."""
