from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, multinomial

from legomem_core.records.runs.statistics import difference, holm, rate, sign_flip_test
from legomem_core.study.experiment.study_file import Study
from legomem_core.study.experiment.study_manifest import Line, Listed, Manifest, this_code
from legomem_core.study.report.findings import finding, strength
from legomem_core.study.report.result_tables import success_table
from legomem_core.study.report.results import Results, unlike

COUNTS = st.integers(0, 30)


def manifest(tasks="AB", **study):
    tasks = dict.fromkeys(tasks, Listed(level=1, family="f", seen=True))
    return Manifest(
        study=Study(**study), code=this_code(), models={"team": ("m",) * 3}, tasks=tasks
    )


def group_of(*runs):
    lines = [Line(task=t, arm=arm, seed=seed, outcome=outcome) for t, arm, seed, outcome in runs]
    return Results(None, manifest(seeds=[0, 1]), lines).groups[0]


def test_one_pass_in_two_tries_and_one_task_never_is_a_mean_of_a_quarter():
    tries = [("A", 0, "success"), ("A", 1, "failure"), ("B", 0, "failure"), ("B", 1, "failure")]
    for runs in (tries, tries[:3]):
        table = success_table(group_of(*((task, "none", seed, how) for task, seed, how in runs)))
        assert "mean over tasks" in table.note
        assert table.rows[0][1].startswith(f"1 of {len(runs)}: 25% (")


def test_studies_with_other_settings_warn_when_compared():
    assert unlike(manifest(), manifest(title="The same")) == ""
    assert "seeds, limits" in unlike(manifest(), manifest(seeds=[1], limits={"steps": 5}))


def test_only_pairs_with_two_verdicts_are_compared():
    group = group_of(
        ("A", "none", 0, "failure"),
        ("A", "default", 0, "success"),
        ("B", "none", 0, "error"),
        ("B", "default", 0, "failure"),
    )
    (contrast,) = group.contrasts
    assert (contrast.difference.value, contrast.difference.n, contrast.p) == (1, 1, 1)
    assert finding(group, contrast) == "Without memory 0 of 1 task passed; with it, 1."
    assert "could be chance" in strength(contrast)


@given(COUNTS, COUNTS.filter(bool))
def test_a_rate_has_scipys_wilson_interval(passed, failed):
    found = rate([Fraction(1)] * passed + [Fraction(0)] * failed)
    expected = binomtest(passed, passed + failed).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-9)


@given(COUNTS.filter(bool), COUNTS, COUNTS)
def test_with_one_seed_the_test_is_mcnemars(fixed, broke, same):
    p = sign_flip_test([Fraction(d) for d in [1] * fixed + [-1] * broke + [0] * same])
    assert p == pytest.approx(binomtest(fixed, fixed + broke).pvalue)


@given(st.lists(st.fractions(-1, 1, max_denominator=3), min_size=1, max_size=7))
def test_with_several_seeds_it_counts_every_flip_of_signs(differences):
    sums = [abs(sum(flipped)) for flipped in product(*((d, -d) for d in differences))]
    extreme = sum(total >= abs(sum(differences)) for total in sums)
    assert sign_flip_test(differences) == pytest.approx(extreme / len(sums))


@pytest.mark.parametrize(("fixes", "breaks"), [(0.1, 0.1), (0.35, 0.05), (0.6, 0.02)])
def test_the_paired_interval_covers_the_truth_at_the_size_of_our_studies(fixes, breaks):
    n, covered = 24, 0
    for fixed, broke in ((f, b) for f in range(n + 1) for b in range(n + 1 - f)):
        same = n - fixed - broke
        found = difference([Fraction(d) for d in [1] * fixed + [-1] * broke + [0] * same])
        if found.low <= fixes - breaks <= found.high:
            covered += multinomial.pmf([fixed, broke, same], n, [fixes, breaks, 1 - fixes - breaks])
    assert 0.93 < covered < 0.99


def test_holms_adjustment():
    assert holm([0.01, 0.04, 0.03, 0.5]) == pytest.approx([0.04, 0.09, 0.09, 0.5])
