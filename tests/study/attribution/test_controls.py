"""The search for a culprit, on a bench whose verdicts follow a rule except where luck flips one."""

from dataclasses import dataclass, field

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from legomem_core.models.cache import ReplyCache
from legomem_core.records.errors import LegomemError
from legomem_core.records.recall import Given
from legomem_core.records.runs.environment import Verdict
from legomem_core.records.runs.run import Run
from legomem_core.study.attribution.blame import find_culprits
from legomem_core.study.trials import Trial

UNITS = ["a", "b", "c", "d", "e"]


def run_with(units, passed):
    had = [Given(role="", unit=u, revision="", content_digest="", text="", score=1) for u in units]
    fields = {"id": "r", "task": "", "model": "", "agent_model": "", "ending": "answered"}
    return Run(**fields, recalls={0: had}, verdict=Verdict(passed=passed))


@dataclass
class FlakyBench:
    """`harmful` is None for a task that fails whatever its memory."""

    harmful: set | None
    flipped: int = -1
    cache: ReplyCache | None = field(default_factory=ReplyCache)
    cached: list = field(default_factory=list)

    def stop(self):
        return False

    def run(self, trial):
        units = [unit for unit in UNITS if unit not in trial.options.without]
        passes = self.harmful is not None and self.harmful.isdisjoint(units)
        lucky = len(self.cached) == self.flipped
        self.cached.append(self.cache is not None)
        return run_with(units, passes != lucky)


def searched(bench, budget=60, units=UNITS):
    return find_culprits(bench, Trial(task=None), run_with(units, False), budget)


@settings(max_examples=150)
@given(
    st.none() | st.sets(st.sampled_from(UNITS), max_size=2), st.integers(-1, 12), st.integers(1, 30)
)
def test_one_wrong_verdict_never_blames_a_harmless_unit(harmful, flipped, budget):
    blame = searched(FlakyBench(harmful, flipped), budget)
    assert set(blame.culprits) in (set(), harmful) and len(blame.probes) <= budget


@given(st.sets(st.sampled_from(UNITS), min_size=1, max_size=3))
def test_with_steady_verdicts_the_harmful_units_are_confirmed(harmful):
    blame = searched(FlakyBench(harmful))
    assert (set(blame.culprits), blame.finding, blame.settled) == (harmful, "confirmed", True)


@pytest.mark.parametrize(
    ("harmful", "flipped", "finding", "settled"),
    [
        (set(), -1, "not reproduced", False),
        (None, 2, "unsteady", False),
        (None, -1, "no repair", True),
    ],
)
def test_a_flaky_failure_and_a_lucky_pass_are_named_as_such(harmful, flipped, finding, settled):
    blame = searched(FlakyBench(harmful, flipped))
    assert (blame.finding, blame.suspects, blame.settled) == (finding, [], settled)


def test_the_control_and_the_second_pair_take_no_reply_from_a_cache():
    bench = FlakyBench({"a"})
    assert [each.without for each in searched(bench).probes][-2:] == [[], ["a"]]
    assert bench.cached == [False, True, True, True, False, False]


def test_a_control_that_is_given_other_units_is_no_control():
    with pytest.raises(LegomemError, match="now retrieves other units"):
        searched(FlakyBench({"a"}), units=["a", "z"])
