"""Newton's method inside a bracket, for many equations at once."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .arrays import Array, Real, vectors

_MAX_STEPS = 200
_RESOLUTION = 2e-15


def increasing_root(
    function: Callable[[Array], tuple[Array, Array]],
    low: Real,
    high: Real,
    start: Real,
    tolerance: Real,
    scale: float = 1,
) -> Array:
    """Return a point just above the root of an increasing function, for each row.

    `function` gives its values and its slopes. The answer is either `high` or a point at which the
    value was found to be at least 0, so it is never below the root. The search ends when that value
    is within `tolerance`, or a step is lost in the rounding of |x| + `scale`.
    """
    low, high, x, tolerance = vectors(low, high, start, tolerance)
    x = np.clip(x, low, high)
    searching = np.ones(x.size, bool)
    earlier_move = last_move = np.full(x.size, np.inf)
    for _ in range(_MAX_STEPS):
        value, slope = function(x)
        if np.isnan(value).any():
            raise ArithmeticError("an equation could not be evaluated")
        above = value >= 0
        low, high = np.where(above, low, x), np.where(above, x, high)
        resolution = _RESOLUTION * (np.abs(x) + scale)
        with np.errstate(all="ignore"):  # A step that is not finite gives way to bisection.
            step = (tolerance / 2 - value) / slope
        found = above & ((value <= tolerance) | (np.abs(step) <= resolution))
        searching &= ~found & (high - low > 2 * resolution)
        if not searching.any():
            break
        newton = x + np.where(above, step, np.maximum(step, resolution))
        trusted = (low < newton) & (newton < high) & (np.abs(step) <= earlier_move / 2)
        following = np.where(searching, np.where(trusted, newton, (low + high) / 2), x)
        x, earlier_move, last_move = following, last_move, np.abs(following - x)
    return high


def from_logit(logit: Array) -> tuple[Array, Array]:
    """Return the probability p with ln(p/(1 - p)) = logit, and 1 - p, both in full accuracy."""
    return 1 / (1 + np.exp(-logit)), 1 / (1 + np.exp(logit))
