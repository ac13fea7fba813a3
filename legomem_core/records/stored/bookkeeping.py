"""Small records of what was done to a bank."""

from datetime import datetime

from pydantic import RootModel

from legomem_core.records.base import Record


class Snapshot(Record):
    name: str
    author: str
    at: datetime
    revisions: list[str]


class Tombstone(Record):
    at: datetime
    author: str


class Terms(Record):
    """How a run's unit is to be made, whenever its success is reported."""

    trajectory: str
    scope: str = ""
    mask: bool = False


class GivenTo(Record):
    """The units that a recorded run had in its prompts."""

    trajectory: str
    given: list[tuple[str, str]]
    """Each role and unit."""


class Offered(RootModel[str], Record):
    """The id of a unit. Stored under a revision that a merge has proposed, to do that once."""
