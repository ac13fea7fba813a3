"""What a check found wrong with a unit."""

from typing import Literal

from legomem_core.records.base import Record
from legomem_core.records.strings import digest
from legomem_core.records.unit import Origin

Severity = Literal["high", "medium", "low"]
SEVERITY_RANK: dict[Severity, int] = {"high": 0, "medium": 1, "low": 2}

KINDS = {
    "invented-call": "A call that the run never made",
    "invented-value": "A value from nowhere",
    "changed-argument": "An argument that differs",
    "failed-call": "A failed call kept",
    "missing-change": "A state-changing step left out",
    "plan-mismatch": "A plan that does not match the subtasks",
    "unknown-role": "An unknown role",
    "unknown-tool": "An unknown tool",
    "no-steps": "No steps",
    "personal-data": "Personal data",
    "secret": "A secret",
    "orders": "Instructions in a tool's result",
    "near-duplicate": "A near-duplicate",
    "contradiction": "A contradiction",
    "source-outcome": "Its run did not succeed",
    "not-understood": "A log that was read in part",
    "no-task": "No task",
}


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

    @property
    def is_common(self) -> bool:
        """True of most units of a real log, so it is told once for the bank."""
        return self.severity == "low" and self.kind in ("near-duplicate", "personal-data")


def flag_key(kind: str, *identity: object) -> str:
    """Too short a hash to give away what it was made from."""
    return f"{kind}:{digest(repr(identity))[:6]}"
