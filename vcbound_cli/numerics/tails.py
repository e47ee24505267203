"""Binomial and hypergeometric tails, in logarithms.

A tail is one point mass times a series of term ratios. The series always runs away from the mean,
so that it is short and the smaller of the two tails keeps its relative accuracy.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .arrays import Array, Real, vectors
from .stirling import deviance, factorial_excess, log_choose

LN2 = float(np.log(2))
_TERMS_IN_CACHE = 1 << 15


def _sum_series(ratio: Callable[[Array, Array], Array], size: int) -> Array:
    """Return q0 + q0 q1 + q0 q1 q2 + ... for each row, where qi = ratio(row, i) falls with i."""
    total, last, rows = np.zeros(size), np.ones(size), np.arange(size)
    start, width = 0, 32
    while rows.size:
        width = max(8, min(2 * width, _TERMS_IN_CACHE // rows.size))
        ratios = np.maximum(ratio(rows[:, None], np.arange(start, start + width, 1.0)), 0)
        terms = np.cumprod(ratios, axis=1)
        total[rows] += last * terms.sum(axis=1)
        last = last * terms[:, -1]
        # The remaining terms sum to less than a geometric series with the latest ratio.
        unfinished = last > 1e-17 * total[rows] * np.maximum(1 - ratios[:, -1], 0)
        rows, last, start = rows[unfinished], last[unfinished], start + width
    return total


def _log_cdf(log_mass: Array, series: Array, upward: Array) -> Array:
    """Return ln P(X <= x) from ln P(X = x) and the series, which sums above x where `upward`."""
    beyond = np.minimum(np.exp(log_mass) * series, 0.99)  # Only a rough series reaches the cap.
    return np.where(upward, np.log1p(-beyond), log_mass + np.log1p(series))


def binomial_log_mass(j: Real, n: Real, p: Real, q: Real) -> Real:
    """Return ln P(Binomial(n, p) = j). q = 1 - p is passed too, so that either can be tiny."""
    surplus = j * q - (n - j) * p
    stirling = factorial_excess(n) - factorial_excess(j) - factorial_excess(n - j)
    return stirling - deviance(j, n * p, surplus) - deviance(n - j, n * q, -surplus)


def binomial_tail(j: Real, n: Real, p: Real, q: Real) -> tuple[Array, Array]:
    """Return ln P(X <= j) and ln P(X = j), for X binomial with n trials and 0 < p = 1 - q < 1."""
    j, n, p, q = vectors(j, n, p, q)
    upward = j * q - (n - j) * p > -0.5
    falling, rising = np.where(upward, n - j, j), np.where(upward, j, n - j) + 1
    odds = np.divide(np.where(upward, p, q), np.where(upward, q, p))
    series = _sum_series(lambda at, i: odds[at] * (falling[at] - i) / (rising[at] + i), j.size)
    log_mass = binomial_log_mass(j, n, p, q)
    return _log_cdf(log_mass, series, upward), log_mass


def rough_series(first: Array, curvature: Array) -> Array:
    """Estimate a series from its first ratio and the rate at which the ratios fall."""
    rest = 1 - first
    return 2 * first / (rest + np.sqrt(rest**2 + 3 * first * curvature))


def hypergeometric_tail(
    a: Array, b: Array, c: Array, d: Array, *, rough: bool = False
) -> tuple[Array, Array]:
    """Return ln P(X <= a) and ln P(X = a), for a hypergeometric X.

    X is the top left cell of a 2 x 2 table with fixed margins: of a + b items drawn, a are marked,
    and of the c + d left behind, c are marked. `rough` replaces the series by an estimate of Mills'
    ratio, which may steer a search but must never give an answer.
    """
    drawn, left, marked, unmarked = a + b, c + d, a + c, b + d
    total = drawn + left
    surplus = (a * d - b * c) / total
    cells = np.array([a, b, c, d])
    means = np.array([drawn * marked, drawn * unmarked, left * marked, left * unmarked]) / total
    excess = factorial_excess(np.array([drawn, left, marked, unmarked, total, a, b, c, d]))
    deviances = deviance(cells, means, np.array([surplus, -surplus, -surplus, surplus]))
    log_mass = excess[:4].sum(axis=0) - excess[4:].sum(axis=0) - deviances.sum(axis=0)

    upward = surplus > -0.5
    down1, up1, up2, down2 = np.where(upward, cells[[1, 0, 3, 2]], cells)
    up1, up2 = up1 + 1, up2 + 1
    if rough:
        series = rough_series(down1 * down2 / (up1 * up2), (1 / (cells + 1)).sum(axis=0))
    else:
        series = _sum_series(
            lambda at, i: (down1[at] - i) * (down2[at] - i) / ((up1[at] + i) * (up2[at] + i)),
            a.size,
        )
    return _log_cdf(log_mass, series, upward), log_mass


def log_binomial_sum(n: Real, h: Real) -> Array:
    """Return ln [C(n, 0) + ... + C(n, h)]."""
    shape = np.broadcast(n, h).shape
    n, h = vectors(n, h)
    result = n * LN2
    # For a large n and h near n/2, the series would need millions of terms. There the normal
    # approximation is within 1e-13 of the result, and errs upward.
    central = (n > 1e8) & (np.abs(n - 2 * h) < 1e-3 * n)
    if central.any():
        from scipy.special import log_ndtr

        result[central] += log_ndtr((2 * h + 1 - n)[central] / np.sqrt(n[central]))
    summed = (h < n) & ~central
    n, h = n[summed], h[summed]
    upward = 2 * h > n
    falling, rising = np.where(upward, n - h, h), np.where(upward, h, n - h) + 1
    series = _sum_series(lambda at, i: (falling[at] - i) / (rising[at] + i), n.size)
    last = log_choose(n, h)
    from_above = n * LN2 + _log_cdf(np.minimum(last - n * LN2, 0), series, upward)
    result[summed] = np.where(upward, from_above, last + np.log1p(series))
    return result.reshape(shape)
