"""A search for the memory that broke a run."""

from legomem_core.records.base import Record
from legomem_core.records.runs.run import Run
from legomem_core.records.strings import counted


class Probe(Record):
    without: list[str]
    run: Run


class Blame(Record):
    failed: str
    """The id of the run."""
    probes: list[Probe] = []
    settled: bool = False
    """The search came to its end within the budget."""

    @property
    def repair(self) -> Probe | None:
        """The run that passed with the fewest units taken away."""
        passed = [probe for probe in self.probes if probe.run.outcome == "success"]
        return min(passed, key=lambda probe: len(probe.without), default=None)

    def with_probe(self, new: Probe) -> "Blame":
        """A run that was stopped says nothing."""
        probes = [*self.probes, new] if new.run.verdict else self.probes
        return self.model_copy(update={"probes": probes})

    def __str__(self) -> str:
        runs = counted(len(self.probes), "run")
        if self.repair is None:
            return f"No removal repaired the task in {runs}."
        doubt = "" if self.settled or len(self.repair.without) == 1 else " Fewer might do."
        units = counted(len(self.repair.without), "unit")
        return f"It passes without {units}, found in {runs}.{doubt}"
