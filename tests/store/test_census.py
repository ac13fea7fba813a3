"""Counting by columns gives what going through the records gives."""

from collections import Counter
from datetime import timedelta

import pyarrow as pa
from hypothesis import example, given
from hypothesis import strategies as st

from legomem_core.records.unit import kind_of
from legomem_core.store.heads.census import KINDS, Census
from legomem_core.store.heads.run_census import RunCensus
from legomem_core.store.lance_table import EPOCH, TIME
from legomem_core.store.summarising import standing_of

WORDS = st.tuples(
    st.sampled_from("abcdz"),
    st.sampled_from(["success", "failure", "unknown"]),
    st.sampled_from(["log", "checker", "curator"]),
    st.sampled_from(["", "Undo"]),
)
SAID = ("trajectory", "outcome", "judge", "reason")


@given(st.lists(st.sampled_from("abcde"), unique=True), st.lists(WORDS, max_size=12))
@example([], [])
def test_the_runs_are_counted_by_the_word_that_stands(ids, words):
    runs = [
        {"key": run, "added": EPOCH - timedelta(days=place // 2), "tool_calls": place}
        for place, run in enumerate(ids)
    ]
    judgements = [
        dict(zip(SAID, word, strict=True), at=EPOCH + timedelta(days=day))
        for day, word in enumerate(words)
    ]
    stored = pa.schema({"key": pa.string(), "added": TIME, "tool_calls": pa.int64()})
    judged = pa.schema({**dict.fromkeys(SAID, pa.string()), "at": TIME})
    counted = RunCensus.of_columns(
        pa.Table.from_pylist(runs, stored), pa.Table.from_pylist(judgements, judged)
    )
    said = {run: [j for j in judgements if j["trajectory"] == run] for run in ids}
    outcomes = {run: standing_of(own)["outcome"] if own else "unknown" for run, own in said.items()}
    oldest_first = [run["key"] for run in sorted(runs, key=lambda run: run["added"])]
    assert counted.passed.to_pylist() == [run for run in oldest_first if outcomes[run] == "success"]
    assert counted.runs == counted.trajectories == Counter(outcomes.values())
    assert counted.tool_calls == sum(range(len(ids)))


@given(st.lists(st.lists(st.sampled_from([*KINDS, "-", "s", "u"]), max_size=3).map("".join)))
def test_a_units_kind_is_the_one_that_its_id_opens_with(ids):
    column = pa.array(ids, pa.string())
    census = Census(pa.table({"unit_id": column, "id": column, "status": column}))
    assert [KINDS[place] for place in census.kinds] == list(map(kind_of, ids))
