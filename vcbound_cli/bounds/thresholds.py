"""Choose a threshold that keeps one error rate within a goal. `nats` is ln(1/epsilon).

The positive label is predicted from the threshold upward. The goal must be fixed before the scores
are seen. docs/mathematics/metrics.md has the proofs.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array, Real
from ..numerics.rounding import pad_down
from ..numerics.search import first_true
from ..numerics.tails import binomial_tail
from .occam import holdout
from .ranked_scores import ByClass, confusion

GRID_STEPS = 100
# The places in the grid, counted from its top, that each receive an equal share of epsilon.
FUNDED_PLACES = (0, 1, 2, 4, 8, 16, 32, 64)


class NoThreshold(NamedTuple):
    """Why no threshold is proven."""

    reason: str
    needed: int | None = None  # The examples of the class that it would take, where that is known.


def fnr_threshold(scores: ByClass, goal: float, nats: float) -> float | NoThreshold:
    """Choose a threshold with a false negative rate of at most `goal` (Tong, Feng and Li 2018)."""
    positives, _ = scores
    if (j := allowed_errors(positives.size, goal, nats)) is None:
        return _too_few("positive", positives.size, goal, nats)
    if (value := positives.smallest(j + 1)) == -math.inf:
        return NoThreshold(f"too many positive examples have no finite score (at most {j:,} may)")
    return value


def fpr_threshold(scores: ByClass, goal: float, nats: float) -> float | NoThreshold:
    """Choose a threshold with a false positive rate of at most `goal` (Tong, Feng and Li 2018)."""
    positives, negatives = scores
    if (j := allowed_errors(negatives.size, goal, nats)) is None:
        return _too_few("negative", negatives.size, goal, nats)
    if (excluded := negatives.smallest(negatives.size - j)) == math.inf:
        return NoThreshold(f"too many negative examples have no finite score (at most {j:,} may)")
    seen = np.concatenate([positives.scores, negatives.scores])
    higher = seen[(seen > excluded) & (seen < math.inf)]
    return float(higher.min()) if higher.size else math.nextafter(excluded, math.inf)


def fdr_threshold(
    scores: ByClass, goal: float, nats: float, score_range: tuple[float, float] = (0, 1)
) -> float | NoThreshold:
    """Choose a threshold at which at most `goal` of the alarms are false.

    This is Wiens' (2003) fallback procedure, going down `threshold_grid`. `score_range` must be
    stated before the scores are seen, and they may lie outside it.
    """
    grid = threshold_grid(*score_range)
    hits, false_alarms, _, _ = confusion(*scores, grid)
    alarms, lowest, shares = hits + false_alarms, None, 0
    for place, log_p_value in enumerate(_log_p_value(false_alarms, alarms, goal).tolist()):
        shares += place in FUNDED_PLACES
        if shares and log_p_value <= math.log(shares / len(FUNDED_PLACES)) - nats:
            lowest = place
        else:
            shares = 0
    if lowest is not None:
        return float(grid[lowest])
    fewest = min_examples(goal, nats + math.log(len(FUNDED_PLACES)))
    return NoThreshold(
        "no threshold tested has few enough false alarms among enough alarms; "
        f"it takes {fewest:,} alarms even if none is false"
    )


def threshold_grid(low: float, high: float) -> Array:
    """Return the thresholds at 0.99, 0.98, ..., 0 of the way from `low` to `high`.

    Each is the double nearest to the exact decimal, so it prints as 0.57 and reads back unchanged.
    """
    if not -math.inf < low < high < math.inf:
        raise InputError("the range of the scores must be finite, with its lower end first")
    start, end = Fraction(repr(float(low))), Fraction(repr(float(high)))
    places = reversed(range(GRID_STEPS))
    return np.array([float(start + (end - start) * k / GRID_STEPS) for k in places])


def allowed_errors(n: int, goal: float, nats: float) -> int | None:
    """Return the largest j with Bin(j; n, goal) <= e^-nats, or None if even j = 0 is too many."""
    if n < min_examples(goal, nats):
        return None
    guess = n * goal - math.sqrt(2 * nats * n * goal * (1 - goal))
    return int(first_true(lambda _, j: _log_p_value(j, n, goal) > -nats, 1, n, guess)[0]) - 1


def order_statistic_bound(n: int, errors: int, goal: float, nats: float) -> float:
    """Return the bound on the rate of a chosen threshold that errs so often on n examples.

    Ties may leave fewer than the allowed errors in the sample, and that does not lower the bound.
    """
    j = allowed_errors(n, goal, nats)
    return 1.0 if j is None or errors > j else min(float(holdout(n, j, nats)[0]), goal)


def min_examples(goal: float, nats: float) -> int:
    """Return the fewest examples that prove a rate of at most `goal`, if none is an error."""
    return math.ceil(Fraction(nats) / Fraction(-math.log1p(-_cautious_goal(goal))))


def _cautious_goal(goal: float) -> float:
    """Return the goal, lowered by enough to cover the rounding error of a binomial tail."""
    if not 0 < goal < 1:
        raise InputError("the goal must be a rate above 0 and below 1")
    return float(pad_down(goal))


def _log_p_value(errors: Real, n: Real, goal: float) -> Array:
    """Return ln Bin(errors; n, goal), from above."""
    rate = _cautious_goal(goal)
    return binomial_tail(errors, n, rate, 1 - rate)[0]


def _too_few(kind: str, size: int, goal: float, nats: float) -> NoThreshold:
    needed = min_examples(goal, nats)
    return NoThreshold(f"it takes {needed:,} {kind} examples, and the data have {size:,}", needed)
