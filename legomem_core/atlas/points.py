"""What a map has a point for."""

from dataclasses import dataclass
from typing import Literal

from legomem_core.records.revision import Revision
from legomem_core.records.unit import ADVICE, Status, Subtask

Level = Literal["task", "subtask"]


@dataclass(frozen=True, slots=True)
class Point:
    id: str
    text: str
    roles: list[str]
    means: str
    """Its roles and tools, and how it was resolved. Duplicates agree in these."""
    revision: Revision
    """Of the full-task unit: for a subtask, its parent."""

    @property
    def unit_id(self) -> str:
        return self.revision.unit_id

    @property
    def status(self) -> Status:
        return self.revision.status


def points_of(revision: Revision, level: Level) -> list[Point]:
    """None for a pitfall, a rule or a unit in the bin, and none for a withdrawn subtask."""
    if revision.status == "deleted" or revision.kind in ADVICE:
        return []
    unit = revision.unit
    if level == "task":
        means = f"{unit.resolution} {_means(unit.kept_subtasks)}"
        return [Point(unit.id, revision.task, revision.roles, means, revision)]
    if revision.status == "rejected":
        return []
    return [
        Point(s.id, s.description, [s.agent], _means([s]), revision) for s in unit.kept_subtasks
    ]


def _means(subtasks: list[Subtask]) -> str:
    tools = {(s.agent, step.tool) for s in subtasks for step in s.steps if step.kind == "call"}
    return repr(sorted(tools | {(s.agent, "") for s in subtasks}))
