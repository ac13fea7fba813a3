"""A trajectory without its events."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from legomem_core.records.runs.episodes import whole_id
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


class Summaries(dict[str, TrajectorySummary]):
    """Lists every stored trajectory, oldest first. Episodes are found by id, but not listed."""

    def __init__(self) -> None:
        super().__init__()
        self.episodes: dict[str, TrajectorySummary] = {}
        self.runs: dict[str, TrajectorySummary] = self
        """What units are made from: each request once, as an episode or as an uncut trajectory."""
        self.parts: dict[str, list[str]] = {}
        """The runs of each trajectory that is not simply its own."""
        self.later: dict[str, str] = {}
        """For an earlier form of a log that grew, its longest form."""
        self.same_as: dict[str, str] = {}
        """For a run that several forms of a log hold, the id that it had first."""
        self.readings: dict[str, str] = {}
        """For a trajectory that was read again, something that changes with each reading."""

    def __missing__(self, run_id: str) -> TrajectorySummary:
        return self.episodes[run_id]

    def __contains__(self, run_id: object) -> bool:
        return super().__contains__(run_id) or run_id in self.episodes

    def get(self, run_id: str, default: Any = None, /) -> Any:
        return self[run_id] if run_id in self else default  # noqa: SIM401

    def current(self) -> list[TrajectorySummary]:
        """Without the earlier forms of logs that grew."""
        return [summary for summary in self.values() if summary.id not in self.later]

    def runs_of(self, run_id: str) -> list[str]:
        return self.parts.get(run_id) or [self.same_as.get(run_id, run_id)]

    def reading(self, run_id: str) -> str:
        return self.readings.get(whole_id(run_id), "")

    def family(self, run_id: str) -> set[str]:
        """All that hold text of the same log: its forms, and their episodes."""
        return self._families.get(run_id) or {run_id}

    @cached_property
    def _families(self) -> dict[str, set[str]]:
        families: dict[str, set[str]] = {}
        for member in (*self.later, *self.episodes):
            whole = member if member in self.later else whole_id(member)
            longest = self.later.get(whole, whole)
            families[member] = family = families.setdefault(longest, {longest})
            family.add(member)
        return families
