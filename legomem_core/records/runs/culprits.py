"""A search for the memory that broke a run."""

from collections.abc import Collection
from typing import Literal

from legomem_core.records.base import Record
from legomem_core.records.runs.run import Run
from legomem_core.records.strings import counted

Finding = Literal["confirmed", "unconfirmed", "not reproduced", "unsteady", "no repair"]
_TIMES = 2
"""How often a verdict must be seen before a unit is blamed on its strength."""


class Probe(Record):
    without: list[str]
    """Empty for the control, which has all the memory of the failed run."""
    run: Run


class Blame(Record):
    failed: str
    """The id of the run."""
    probes: list[Probe] = []
    settled: bool = False
    """The search came to its end within the budget, and no run contradicted another."""

    def verdicts(self, without: Collection[str]) -> list[bool]:
        """Whether each run passed that lacked exactly these units."""
        runs = (probe.run for probe in self.probes if set(probe.without) == set(without))
        return [run.outcome == "success" for run in runs]

    @property
    def steady(self) -> bool:
        """The same memory always gave the same verdict. The failed run counts too."""
        mixed = any(len(set(self.verdicts(probe.without))) > 1 for probe in self.probes)
        return not mixed and not any(self.verdicts([]))

    @property
    def suspects(self) -> list[str]:
        """The fewest units without which the task passed."""
        passed = (probe.without for probe in self.probes if probe.run.outcome == "success")
        return min(passed, key=len, default=[]) if self.steady else []

    @property
    def still_to_run(self) -> list[list[str]]:
        """What confirms the suspects: twice a failure with each put back, twice a pass without."""
        suspects = self.suspects
        put_back = [[other for other in suspects if other != unit] for unit in suspects]
        needed = [*put_back, suspects] if suspects else []
        return [without for without in needed if len(self.verdicts(without)) < _TIMES]

    @property
    def culprits(self) -> list[str]:
        return [] if self.still_to_run else self.suspects

    @property
    def finding(self) -> Finding:
        if not self.steady:
            return "not reproduced" if any(self.verdicts([])) else "unsteady"
        if not self.suspects:
            return "no repair"
        return "confirmed" if self.culprits else "unconfirmed"

    def with_probe(self, new: Probe) -> "Blame":
        """A run that was stopped says nothing."""
        probes = [*self.probes, new] if new.run.verdict else self.probes
        return self.model_copy(update={"probes": probes})

    def __str__(self) -> str:
        runs, units = counted(len(self.probes), "run"), counted(len(self.suspects), "unit")
        fewer = " Fewer might do." * (len(self.suspects) > 1 and not self.settled)
        return {
            "confirmed": f"It fails with {units} and passes without, twice each, in {runs}.",
            "unconfirmed": f"It passed without {units}, found in {runs} and not confirmed.{fewer}",
            "not reproduced": "Run again with the same memory, the task passed. No unit is blamed.",
            "unsteady": "With the same memory the task both passed and failed. No unit is blamed.",
            "no repair": f"No removal repaired the task in {runs}.",
        }[self.finding]
