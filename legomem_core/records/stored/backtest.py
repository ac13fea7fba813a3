"""The result of a backtest."""

from datetime import datetime

from legomem_core.records.base import Record
from legomem_core.records.runs.statistics import Estimate

NOT_SUCCESS = (
    "This is coverage, not success: it says that memory names the right actions, and not that an "
    "agent would take them."
)
NOT_KEPT = "This result is not kept."
"""How the last note begins where the bank could not store the result."""


class Coverage(Record):
    """Of one kind of memory."""

    covered: float
    """The share of tasks, each with its trials averaged. `low` and `high` are its 95% interval."""
    low: float
    high: float
    needless_actions: float
    """Named in the memory and not taken by the run: a mean over the runs, as is `tokens`."""
    tokens: float


class Gap(Record):
    run: str
    missing: list[str]
    """The actions on its path that its memory did not name."""


class Backtest(Record):
    runs: int
    tasks: int
    arms: dict[str, Coverage]
    """`default`, and `random` with as many procedures for each run."""
    gain: Estimate
    """Of the default over random memory, paired by task."""
    gaps: list[Gap]
    notes: list[str]
    at: datetime
    basis: str
    """A digest of the memory and the runs that were tested."""

    def __str__(self) -> str:
        ours, lots, gain = self.arms["default"], self.arms["random"], self.gain
        return (
            f"Memory from other tasks names every action of a passed run for {ours.covered:.0%} of "
            f"{self.tasks:,} tasks (95% interval {ours.low:.0%} to {ours.high:.0%}). Random memory "
            f"of the same size does so for {lots.covered:.0%}. The difference is "
            f"{100 * gain.value:+.0f} points ({100 * gain.low:+.0f} to {100 * gain.high:+.0f})."
        )
