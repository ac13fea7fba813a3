"""One task, run without and with memory."""

from datetime import datetime

from legomem_core.records.base import Record
from legomem_core.records.recall import RetrievalOptions, Variant
from legomem_core.records.runs.culprits import Blame
from legomem_core.records.runs.run import TEAM, AgentName, Run, RunOutcome
from legomem_core.records.runs.suite import OFFICE
from legomem_core.records.strings import digest


class Setup(Record):
    """What is compared."""

    task: str
    task_id: str = ""
    """Empty for a typed task."""
    variant: Variant = "vanilla"
    options: RetrievalOptions = RetrievalOptions()
    snapshot: str = ""
    """Empty for the bank as it is."""
    seed: int = 0
    suite: str = OFFICE
    agent: AgentName = TEAM

    @property
    def task_key(self) -> str:
        """Shared by all runs of this task, typed or not, so that it never meets its own memory."""
        return self.task_id or f"typed/{digest(' '.join(self.task.casefold().split()))}"


class Comparison(Record):
    """A side is None until it starts."""

    id: str
    setup: Setup
    without_memory: Run | None = None
    with_memory: Run | None = None
    memory_source: str = ""
    notes: list[str] = []
    recorded_on: str = ""
    """The machine. Only a replay has one."""
    blame: Blame | None = None
    """A recorded search for the culprit. Only a replay has one."""

    @property
    def runs(self) -> list[Run]:
        return [run for run in (self.without_memory, self.with_memory) if run]

    @property
    def is_regression(self) -> bool:
        outcomes = [run.outcome for run in self.runs]
        return outcomes == ["success", "failure"] and bool(self.runs[1].given)

    @property
    def effect(self) -> str:
        """How the two verdicts relate. Empty unless both sides have one."""
        outcomes = tuple(run.outcome for run in self.runs)
        return _EFFECTS.get(outcomes, "")


_EFFECTS: dict[tuple[str, ...], str] = {
    ("failure", "success"): "passed only with memory",
    ("success", "failure"): "passed only without memory",
    ("success", "success"): "both passed",
    ("failure", "failure"): "both failed",
}


class Side(Record):
    run: str
    arm: str
    models: tuple[str, str]
    scripted: bool
    outcome: RunOutcome
    started: datetime
    seconds: float
    given: list[str]
    """Ids of units and of subtasks."""
    roles: dict[str, list[str]] = {}
    """Those that got each unit, or a subtask of it."""


class Entry(Record):
    comparison: Comparison
    """Without its runs."""
    sides: list[Side]
