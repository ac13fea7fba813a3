"""How all runs ended, by columns and without making a summary of each."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from legomem_core.records.stored.trajectory_summary import Summaries
from legomem_core.store.summarising import standing_of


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
        ids, words = stored.sort_by("added")["key"], _standing(judgements)
        places = pc.index_in(ids, words["trajectory"])
        outcomes = pc.fill_null(words["outcome"].take(places), "unknown")
        counts = Counter({c["values"]: c["counts"] for c in pc.value_counts(outcomes).to_pylist()})
        passed = ids.filter(pc.equal(outcomes, "success")).combine_chunks()
        return cls(passed, counts, counts, pc.sum(stored["tool_calls"], min_count=0).as_py())


def _standing(judgements: pa.Table) -> pa.Table:
    """The word that stands on each run. Most runs have only one."""
    runs, times = pc.value_counts(judgements["trajectory"]).flatten()
    disputed = pc.is_in(judgements["trajectory"], runs.filter(pc.greater(times, 1)))
    rows = judgements.filter(disputed).sort_by("trajectory").to_pylist()
    settled = [standing_of(list(said)) for _, said in groupby(rows, lambda j: j["trajectory"])]
    lone = judgements.filter(pc.invert(disputed))
    return pa.concat_tables([lone, pa.Table.from_pylist(settled, judgements.schema)])
