"""What retrieval gives each role."""

from typing import Literal

from legomem_core.records.base import Record

Variant = Literal["vanilla", "dynamic", "query-rewrite"]
Moment = Literal["plan", "delegation", "stall", "error"]


class Ask(Record):
    """A running team's request for memory."""

    moment: Moment
    task: str
    role: str
    subtask: str = ""
    tool: str = ""
    error: str = ""


class Given(Record):
    """A unit that went into a role's prompt, as it was then."""

    role: str
    unit: str
    subtask: str = ""
    revision: str
    content_digest: str
    text: str
    """The unit's task, or the subtask's description."""
    score: float


class Memory(Record):
    """The answer to an `Ask`: the block for the prompt, and the units in it."""

    text: str = ""
    given: list[Given] = []
