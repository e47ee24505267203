"""Gaffke's bound on the mean of a loss between 0 and 1. `nats` is ln(1/epsilon).

Gaffke (2005) proposed it. Its proof, by Vlassis and Thomas (2026), is a preprint. Add one loss of 1
to the N observed, and average all N + 1 with weights drawn uniformly from the simplex. The bound is
the value that this random average exceeds with probability epsilon.
"""

from __future__ import annotations

import math

import numpy as np

from ..numerics.arrays import Array, Real, vectors
from ..numerics.exponential_sums import log_chance_positive
from ..numerics.loss_grid import losses_on_grid
from ..numerics.rounding import SLACK
from ..numerics.search import crossing
from .occam import holdout

_SEARCH_POINTS = 2**36


def gaffke_upper(values: Real, counts: Real, nats: float) -> float:
    """Return an upper limit on the mean of a loss that took each of `values` `counts` times.

    The limit is at most 1e-9 above the exact one, apart from the rounding of `losses_on_grid`.
    """
    values, counts = losses_on_grid(values, counts)
    if np.all((values == 0) | (values == 1)):  # There the bound is Clopper and Pearson's.
        return float(holdout(counts.sum(), counts @ values, nats)[0])
    return _upper_quantile(values, counts, nats)


def gaffke_difference_upper(N: Real, b: Real, c: Real, nats: Real) -> Array:
    """Return an upper limit on A's error rate minus B's, for each case.

    Of the N examples, A alone errs on b and B alone on c.
    """
    differences, (N, b, c, nats) = np.array([-1.0, 0, 1]), vectors(N, b, c, nats)
    cases = zip(np.stack([c, N - b - c, b], axis=1), nats.tolist(), strict=True)
    return np.array([_upper_quantile(differences, counts, level) for counts, level in cases])


def gaffke_log_p(values: Array, counts: Array, mean: float) -> float:
    """Return, from above, ln of the p-value against a true mean of `mean` or more.

    No value can exceed 1, and `mean` is below 1. The upper limit on the mean is at most `mean`
    just where this p-value is at most epsilon.
    """
    weights, counts = np.append(values, 1) - mean, np.append(counts, 1)
    matter = (weights != 0) & (counts > 0)
    if weights[matter].min() > 0:
        return 0.0
    return log_chance_positive(weights[matter], counts[matter], 0)[1]


def _upper_quantile(values: Array, counts: Array, nats: float) -> float:
    """Return the least m with P((1 - m) E + sum (x - m) E_x > 0) <= e^-nats, from above.

    x runs over the sample, and each E is a standard exponential of its own.
    """
    values, counts = np.append(values[counts > 0], 1), np.append(counts[counts > 0], 1)
    if values.min() == 1:
        return 1.0
    low, high = _bracket(values, counts, nats)
    step = max((high - low) / _SEARCH_POINTS, 1e-14 * max(abs(low), abs(high)))

    def excess(_rows: Array, steps_down: Array) -> Array:
        return np.array([_excess(values - (high - step * steps_down[0]), counts, nats)])

    last = math.ceil((high - low) / step)
    steps_down = float(crossing(excess, np.zeros(1), np.array([last]), 10 * last + 1)[0])
    m = high - step * steps_down
    m = float(min(m + SLACK * abs(m), 1))
    # The search has checked every point that it can return, except `high` itself.
    if steps_down == 0 and _excess(values - m, counts, nats) > 0:
        raise ArithmeticError("Gaffke's bound could not be bracketed")
    return m


def _bracket(values: Array, counts: Array, nats: float) -> tuple[float, float]:
    """Return a value below the quantile and a value above it.

    The random average has a log-concave law, so it lies more than t standard deviations from its
    mean with probability below e^(1 - t).
    """
    least, most, total = float(values.min()), float(values.max()), float(counts.sum())
    mean = float((counts * values).sum()) / total
    span = most - least
    deviation = span * math.sqrt(counts @ ((values - mean) / span) ** 2 / (total * (total + 1)))
    below, above = 1 + _complement_nats(nats), 1 + nats
    return max(mean - below * deviation, least), min(mean + above * deviation, most)


def _excess(weights: Array, counts: Array, nats: float) -> float:
    """Return a number that is at most 0 only if P(sum of weighted exponentials > 0) <= e^-nats.

    The square roots make the number nearly linear in m, which speeds up the search.
    """
    if weights.max() <= 0 or weights.min() >= 0:
        return math.inf if weights.max() > 0 else -math.inf
    weights, counts = weights[weights != 0], counts[weights != 0]
    if nats >= math.log(2):
        log_chance = log_chance_positive(weights, counts, nats)[1]
        return math.sqrt(nats * (1 + 1e-14)) - math.sqrt(max(-log_chance, 0))
    # With epsilon above a half, the opposite event is the one that can be computed accurately.
    opposite_nats = _complement_nats(nats)
    log_chance = log_chance_positive(-weights, counts, opposite_nats)[0]
    return math.sqrt(max(-log_chance, 0)) - math.sqrt(opposite_nats * (1 - 1e-14))


def _complement_nats(nats: float) -> float:
    """Return ln(1/(1 - epsilon))."""
    return -math.log(-math.expm1(-nats))
