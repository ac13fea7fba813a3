"""How all runs ended, by columns and without making a summary of each."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from legomem_core.records.stored.trajectory_summary import Summaries
from legomem_core.store.summarising import judged, standing_words


@dataclass(frozen=True)
class RunCensus:
    passed: pa.Array
    """The ids of the runs that passed, oldest first. A run is an episode or an uncut trajectory."""
    runs: Counter[str]
    """By outcome."""
    trajectories: Counter[str]
    """By outcome, without the earlier forms of logs that grew."""
    tool_calls: int

    @classmethod
    def of_summaries(cls, summaries: Summaries) -> Self:
        runs, current = summaries.runs.values(), summaries.current()
        return cls(
            pa.array([run.id for run in runs if run.outcome == "success"], pa.string()),
            Counter(run.outcome for run in runs),
            Counter(each.outcome for each in current),
            sum(each.tool_calls for each in current),
        )

    @classmethod
    def of_columns(cls, stored: pa.Table, judgements: pa.Table) -> Self:
        """For a bank without sessions, in which each trajectory is one run."""
        rows = judged(stored, standing_words(judgements))
        counted = pc.value_counts(rows["outcome"]).to_pylist()
        counts = Counter({each["values"]: each["counts"] for each in counted})
        passed = rows["key"].filter(pc.equal(rows["outcome"], "success")).combine_chunks()
        return cls(passed, counts, counts, pc.sum(stored["tool_calls"], min_count=0).as_py())
