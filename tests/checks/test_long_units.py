"""The work on one unit grows in proportion to its length. It is counted in calls, not timed."""

import cProfile
import json
import pstats

import pytest

from benchmarks.long_runs import SHAPES, log_of
from legomem_core.bank.curation.linking import Linking
from legomem_core.checks.flags.plan_mismatch import plan_flags
from legomem_core.extract.by_rules import extract_by_rules
from legomem_core.records.revision import next_revision
from legomem_core.retrieve.index.unit_index import Index
from tests.ingest.logs import only


def unit_of(shape, size):
    return extract_by_rules(only(json.loads(log_of(SHAPES[shape][0], size, size))).trajectory)


def calls(work, unit):
    work(unit)  # fills the caches of words, for both sizes alike
    profile = cProfile.Profile()
    profile.runcall(work, unit)
    return pstats.Stats(profile).total_calls


def each_subtask_as_a_prompt_needs_it(unit):
    index = Index(["pending"])
    index.apply([next_revision(unit, None, action="extract", author="")])
    for entry in index.subtasks.entries:
        assert entry.content_digest and len(entry.supported[entry.id]) <= len(entry.steps)


@pytest.mark.parametrize("shape", ["delegations", "tools"])
def test_ten_times_the_steps_take_under_twenty_times_the_calls(shape):
    short, long = unit_of(shape, 9), unit_of(shape, 90)
    works = {
        "plan": lambda unit: list(plan_flags(unit, ())),
        "links": lambda unit: Linking([unit]),
        "index": each_subtask_as_a_prompt_needs_it,
    }
    ratios = {name: calls(work, long) / calls(work, short) for name, work in works.items()}
    assert {name: ratio for name, ratio in ratios.items() if ratio >= 20} == {}
