"""What a bank's stored search index says of itself."""

from datetime import UTC, datetime
from typing import Literal

from legomem_core.records.base import Record
from legomem_core.records.unit import Status

Level = Literal["units", "subtasks"]


class Mark(Record):
    """A point in the history of a bank's units."""

    stamp: str
    count: int
    at: datetime = datetime(1970, 1, 1, tzinfo=UTC)
    last: str = ""
    """The id of a revision of that time. A history without it has gone another way."""


class TableFacts(Record):
    version: str
    """Of the table, when it was complete."""
    trained_on: int
    """The rows that it had when its vectors were last partitioned."""
    values: dict[str, list[str]]
    """For each column that filters, the values that occur."""


class IndexHeader(Record):
    """Written last, so that an index whose update was cut short is known as such."""

    id: str
    recipe: str
    """Stands for the embedder, and for the code that masks a text and finds its terms."""
    mark: Mark
    held: list[str]
    """The keys of the latest revisions of skills, pitfalls and rules, which stay in memory."""
    skill_sources: str
    """A digest of which runs each skill stands for."""
    roles: dict[Status, dict[str, int]]
    """How many of the stored units have each role."""
    tables: dict[Level, TableFacts]
