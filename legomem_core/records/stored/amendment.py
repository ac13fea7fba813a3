"""A proposed correction, link or merge."""

from typing import Literal

from legomem_core.records.base import Record
from legomem_core.records.strings import digest
from legomem_core.records.unit import Link

AmendmentKind = Literal["correction", "merge", "links"]


class Amendment(Record):
    kind: AmendmentKind
    unit: str
    reason: str
    """For the curator. Never part of a prompt."""
    lesson: str = ""
    renamed: list[tuple[str, str, str]] = []
    """A tool, the name of an argument as the unit has it, and the name that worked."""
    keywords: list[str] = []
    context: str = ""
    tags: list[str] = []
    links: list[Link] = []
    absorbs: list[str] = []
    """Units that give it their sources and go to the bin."""
    discarded: bool = False
    """Kept, so that the same is not proposed again."""

    @property
    def id(self) -> str:
        return f"p-{digest(self.model_copy(update={'discarded': False}).to_json())[:12]}"

    @property
    def failed_run(self) -> str:
        """The run that a correction was made from. Format 1 has it only in the reason."""
        named, found, _ = self.reason.partition(" was given it and failed.")
        return named.removeprefix("Run ") if found else ""
