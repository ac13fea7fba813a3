"""A trajectory without its events."""

from dataclasses import dataclass
from datetime import datetime

from legomem_core.records.trajectory import Outcome


@dataclass(frozen=True, slots=True)
class TrajectorySummary:
    """What lists and filters need of a trajectory."""

    id: str
    task: str
    source: str
    task_id: str
    trial: str
    roles: list[str]
    tools: list[tuple[str, str]]
    """Each role and tool that made a call that did not fail."""
    tool_calls: int
    errors: int
    scripted: bool
    added: datetime
    outcome: Outcome
    judge: str
