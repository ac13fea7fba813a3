"""Rates and paired differences. The task is the unit: its seeds are averaged first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm, sqrt
from statistics import NormalDist

import numpy as np

_Z = NormalDist().inv_cdf(0.975)
_MOST_SUMS, _DRAWS = 2_000_000, 200_000


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval, from `n` tasks."""

    value: float
    low: float
    high: float
    n: int


def rate(shares: Sequence[Fraction]) -> Estimate:
    """Wilson's interval. With several seeds it is wider than it need be."""
    n = len(shares)
    mean, pull = float(sum(shares) / n), _Z**2 / n
    centre = (mean + pull / 2) / (1 + pull)
    reach = _Z * sqrt(mean * (1 - mean) / n + pull / (4 * n)) / (1 + pull)
    return Estimate(
        mean, max(0.0, min(mean, centre - reach)), min(1.0, max(mean, centre + reach)), n
    )


def difference(differences: Sequence[Fraction]) -> Estimate:
    """Agresti and Min's interval: half a pair is added to each of the four kinds of pair."""
    n = len(differences)
    mean, centre = float(sum(differences) / n), float(sum(differences)) / (n + 2)
    squares = float(sum(d * d for d in differences)) + 1
    reach = _Z * sqrt((squares / (n + 2) - centre**2) / (n + 2))
    low, high = min(mean, centre - reach), max(mean, centre + reach)
    return Estimate(mean, max(-1.0, low), min(1.0, high), n)


def sign_flip_test(differences: Sequence[Fraction]) -> float:
    """The two-sided p if each sign were a coin's. For one seed, McNemar's exact test."""
    scale = lcm(*(d.denominator for d in differences))
    sizes = [int(d * scale) for d in differences if d]
    if len(sizes) * min(2 ** len(sizes), sum(map(abs, sizes))) > _MOST_SUMS:
        return _sampled_sign_flips(differences)
    ways = Counter({0: 1})
    for size in sizes:
        up, down = ({total + s: n for total, n in ways.items()} for s in (size, -size))
        ways = Counter(up) + Counter(down)
    return sum(n for total, n in ways.items() if abs(total) >= abs(sum(sizes))) / ways.total()


def _sampled_sign_flips(differences: Sequence[Fraction]) -> float:
    """For when there are too many sums to count: thousands of tasks, or uneven numbers of seeds."""
    coins, totals = np.random.default_rng(0), np.zeros(_DRAWS)
    for size, tasks in sorted(Counter(map(abs, differences)).items()):
        totals += float(size) * (2 * coins.binomial(tasks, 0.5, _DRAWS) - tasks)
    as_far = np.count_nonzero(abs(totals) >= abs(float(sum(differences))) - 1e-9)
    return (int(as_far) + 1) / (_DRAWS + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted for having made all of these tests."""
    adjusted, floor = [0.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = adjusted[place] = max(floor, min(1.0, p_values[place] * (len(p_values) - rank)))
    return adjusted
