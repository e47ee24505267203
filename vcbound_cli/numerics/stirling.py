"""Logarithms of factorial ratios, without ever subtracting two large log-gammas.

Each factorial is split into Stirling's formula and its small remainder, and the large parts are
cancelled by algebra before anything is rounded. Arguments are whole numbers held in floats.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array, Real

_TABLE_SIZE = 32


def _asymptotic_remainder(n: Real) -> Real:
    """Return the first four terms of Stirling's series for the remainder."""
    x = 1 / (n * n)
    return (1 / 12 - x * (1 / 360 - x * (1 / 1260 - x / 1680))) / n


def _small_remainders() -> Array:
    """Return the remainders s(n) for the n that are too small for Stirling's series.

    They follow from the recurrence s(n) - s(n+1) = sum over i >= 1 of (2n+1)^(-2i) / (2i+1).
    """
    n, i = np.arange(1.0, _TABLE_SIZE)[:, None], np.arange(1.0, 20)
    steps = ((2 * n + 1) ** (-2 * i) / (2 * i + 1)).sum(axis=1)
    remainders = np.cumsum(steps[::-1])[::-1] + _asymptotic_remainder(_TABLE_SIZE)
    return np.concatenate([[0.0], remainders])


_SMALL_REMAINDERS = _small_remainders()


def remainder(n: Real) -> Real:
    """Return ln n! - ln(sqrt(2 pi n) (n/e)^n), or 0 at n = 0."""
    small = _SMALL_REMAINDERS[np.minimum(n, _TABLE_SIZE - 1).astype(np.intp)]
    return np.where(n < _TABLE_SIZE, small, _asymptotic_remainder(np.maximum(n, _TABLE_SIZE)))


def factorial_excess(n: Real) -> Real:
    """Return ln n! - (n ln n - n)."""
    return 0.5 * np.log(np.maximum(2 * np.pi * n, 1)) + remainder(n)


def deviance(count: Real, mean: Real, surplus: Real) -> Real:
    """Return count ln(count/mean) - surplus, where the caller supplies surplus = count - mean."""
    smaller = np.minimum(count, mean)
    log_ratio = np.log1p(np.abs(surplus) / np.where(smaller > 0, smaller, 1))
    return count * np.copysign(log_ratio, surplus) - surplus


def log_choose(n: Real, k: Real) -> Real:
    """Return ln C(n, k), for 0 <= k <= n."""
    rest = n - k
    entropy = k * np.log1p(rest / np.maximum(k, 1)) + rest * np.log1p(k / np.maximum(rest, 1))
    return entropy + (factorial_excess(n) - factorial_excess(rest) - factorial_excess(k))


def log_choose_ratio(n: Real, j: Real, m: Real) -> Real:
    """Return ln [C(n+m, m) / C(j+m, m)] for 0 <= j <= n, to a few units in the last place."""
    from_zero = np.where(j == 0, np.log1p(m), 0)  # The step from j = 0 to j = 1.
    j = np.maximum(j, 1)
    gap = n - j
    main = (
        gap * np.log1p(m / n)
        + m * np.log1p(gap / (j + m))
        - (j + 0.5) * np.log1p(gap * m / (j * (n + m)))
    )
    return from_zero + main + (remainder(n + m) - remainder(j + m)) + (remainder(j) - remainder(n))
