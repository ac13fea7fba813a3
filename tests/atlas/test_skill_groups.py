import numpy as np

from legomem_core.atlas.points import points_of
from legomem_core.atlas.skill_groups import CELL, OTHER_ACTIONS, group_by_skill
from legomem_core.records.revision import next_revision
from tests.samples import unit


def points(*units):
    revisions = (next_revision(each, None, action="write", author="a") for each in units)
    return [point for revision in revisions for point in points_of(revision, "task")]


def runs(count):
    return [unit(f"u-{n}", f"Job {n}", sources=[f"t-{n}"]) for n in range(count)]


def test_a_skill_is_the_centre_of_its_runs_and_the_others_stand_apart():
    skill = unit("skill-1", "Refund", sources=[f"t-{n}" for n in range(500)])
    found = group_by_skill(points(*runs(502), skill), lambda point: "restart")
    assert found.labels == {0: "(pending) Refund", 1: "restart"}
    assert np.flatnonzero(found.uncovered).tolist() == [500, 501]
    assert np.allclose(found.places[:500].mean(axis=0), found.places[-1], atol=0.5)
    distances = np.linalg.norm(found.places - found.places[-1], axis=1)
    assert distances[:500].max() < CELL / 3 < distances[500:502].min()
    assert len(np.unique(found.places.round(2), axis=0)) == 503


def test_a_rejected_skill_covers_nothing_and_rare_actions_share_a_group():
    skill = unit("skill-1", "Refund", "rejected", sources=["t-0", "t-1"])
    found = group_by_skill(points(*runs(30), skill), lambda point: point.text)
    assert found.uncovered.all()
    assert (len(found.labels), found.labels[11]) == (12, OTHER_ACTIONS)


def test_pitfalls_and_rules_have_no_point():
    assert points(unit("pitfall-1"), unit("rule-1")) == []
    assert group_by_skill([], str).labels == {}
