"""One task, run without and with memory."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from legomem_core.office.catalog import typed_task
from legomem_core.records.base import Record
from legomem_core.records.errors import LegomemError
from legomem_core.records.recall import RetrievalOptions, Variant
from legomem_core.records.runs.run import Run
from legomem_core.records.strings import digest, storable
from legomem_core.study.attribution.blame import Blame
from legomem_core.study.suites import OFFICE, in_office, task_of
from legomem_core.study.trials import Trial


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

    def trial(self, officebench: Path | None = None) -> Trial:
        """The side with memory."""
        if self.task_id:
            task = task_of(self.suite, self.task_id, officebench)
        else:
            task = replace(in_office(typed_task(self.task)), id=self.task_key)
        return Trial(task, self.variant, self.variant, self.options, self.seed)

    @property
    def task_key(self) -> str:
        """Shared by all runs of this task, typed or not, so that it never meets its own memory."""
        return self.task_id or f"typed/{digest(' '.join(self.task.casefold().split()))}"


def setup_for(task: str, **choices: Any) -> Setup:
    """`task` is an id, as in move-meeting/100, or a request."""
    task = storable(task).strip()
    if not task:
        raise LegomemError("The task is empty: say what is to be done.")
    suite = choices.get("suite", OFFICE)
    if suite != OFFICE or is_task_id(task):
        return Setup(task=task_of(suite, task).text, task_id=task, **choices)
    return Setup(task=task, **choices)


def is_task_id(text: str) -> bool:
    return re.fullmatch(r"[a-z-]+/\d+", text) is not None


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
