"""What a bank knows of its tools, and what it noted of each run's calls in order to know it."""

from typing import Literal

from legomem_core.records.base import Record
from legomem_core.records.trajectory import ToolDeclaration
from legomem_core.records.unit import Effect, ValueSource

KnownBy = Literal["curator", "declared", "command", "inferred", "guessed", "unknown"]
KNOWN_BY: dict[KnownBy, str] = {
    "curator": "said by a curator",
    "declared": "declared in the log",
    "command": "read from the command",
    "inferred": "inferred from its results",
    "guessed": "guessed from its words",
    "unknown": "nothing tells",
}
"""From the surest."""
Meaning = Literal["refusal", "nothing", "fine"]
ReplyForm = Literal["data", "empty", "sentence", "error", "none"]


class Reply(Record):
    """A sentence that a tool answers with. Gaps stand for the values in it."""

    text: str
    count: int
    meaning: Meaning
    known_by: KnownBy


class ToolRow(Record):
    action: str
    """A tool. For a general one, the tool and its command, as in `shell: git commit`."""
    effect: Effect
    known_by: KnownBy
    description: str = ""
    calls: int = 0
    arguments: dict[str, int] = {}
    """How many calls passed each. A declared argument that none passed has 0."""
    replies: list[Reply] = []
    """The commonest first."""

    @property
    def errors(self) -> list[Reply]:
        return [reply for reply in self.replies if reply.meaning == "refusal"]


class ToolCorrection(Record):
    """A curator's word on a tool, which holds for the whole bank."""

    action: str
    effect: Effect | None = None
    replies: dict[str, Meaning] = {}
    """By the digest of the reply's text, so that this record quotes no run."""
    author: str = ""


class Remedy(Record):
    """An argument that the next try changed, and where the new value came from."""

    source: ValueSource
    was: str = ""
    """The argument's earlier name, if that was the change."""
    dropped: bool = False


class CallNote(Record):
    """One call, as far as the table of tools and the pitfalls need it."""

    position: int
    action: str
    arguments: list[str] = []
    reply: ReplyForm = "data"
    sentence: str = ""
    retried: bool = False
    """The next call of this action was like this one, and got another reply."""
    remedies: list[Remedy] = []
    feeds: bool = False
    """A later call took a value from the result."""
    acknowledged: bool = False
    """The result is a bare new id, or has the action's own verb in the past tense."""
    last: bool = False
    """Nobody said or did anything after it."""
    fed_by: dict[str, str] = {}
    """By argument, the action whose result gave its id, address or path. Empty for one from
    nowhere."""
    unsourced: dict[str, str] = {}
    """By argument, the digest of an id, address or path that the run had not seen, and that
    may yet be a fixture of its world."""


class RunNotes(Record):
    trajectory: str
    task: str
    """A digest that is equal for the trials of one task."""
    calls: list[CallNote] = []
    declared: list[ToolDeclaration] = []
    version: str = ""
    """Of the code that took the notes."""
