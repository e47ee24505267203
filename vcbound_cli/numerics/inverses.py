"""Inverses of the Bernoulli KL divergence, and of the binomial and hypergeometric tails.

For the divergence and the binomial tail, Newton's method runs on a convex or concave function from
above the root, so that every iterate overestimates the root. SciPy's inverses are not used, because
they take no level in logarithms and are slow to import.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array, Real, vectors
from .count_brackets import count_bracket
from .tails import binomial_tail, hypergeometric_tail

_MAX_STEPS = 200
_MAX_LOGIT = 690.0
_MIN_ROWS_TO_BRACKET = 48  # For fewer rows, starting from a good guess is faster.


def larger_root(a: Real, b: Real, c: Real) -> Real:
    """Return the larger root of a x^2 = b x + c, for a > 0 and c >= 0, free of cancellation."""
    large_sum = np.abs(b) + np.sqrt(b * b + 4 * a * c)
    if np.greater_equal(b, 0).all():
        return large_sum / (2 * a)
    return np.where(b >= 0, large_sum / (2 * a), 2 * c / np.where(large_sum > 0, large_sum, 1))


def _kl_root(r: Array, budget: Array) -> Array:
    """Return ln((1-r)/(1-p)) for the p > r with kl(r, p) = budget. Needs r < 1 and budget > 0."""
    rest, floor = 1 - r, np.maximum(r, 1e-300)
    share = (budget + np.sqrt(budget * (budget + 2 * r))) / rest  # kl >= (p - r)^2 / (2p)
    near = np.where(share < 0.99, -np.log1p(-np.minimum(share, 0.99)), np.inf)
    u = np.minimum(near, (budget - r * np.log(floor)) / rest)
    unfinished = np.ones(r.size, bool)
    for _ in range(_MAX_STEPS):
        gap = -rest * np.expm1(-u)
        step = (rest * u - r * np.log1p(gap / floor) - budget) * (r + gap) / gap
        u = np.where(unfinished, np.maximum(u - step, u / 16), u)
        unfinished &= step > 1e-9 * u
        if not unfinished.any():
            break
    return u


def kl_gap(r: Real, budget: Real) -> Array:
    """Return p - r for the largest p with kl(r, p) <= budget."""
    shape = np.broadcast(r, budget).shape
    r, budget = vectors(r, budget)
    return (-(1 - r) * np.expm1(-_kl_root(np.where(r < 1, r, 0), budget))).reshape(shape)


def largest_probability(j: Real, n: Real, log_level: Real) -> tuple[Array, Array]:
    """Return the largest p with ln P(Binomial(n, p) <= j) >= log_level, and 1 - p.

    Both have full relative accuracy, except that 1 - p is returned as 0 if it is below 1e-299.
    """
    j, n, log_level = vectors(j, n, log_level)
    logit = np.full(j.size, np.inf)
    rows = np.flatnonzero(j < n)
    r = j[rows] / n[rows]
    u = _kl_root(r, -log_level[rows] / n[rows])  # Chernoff's bound is the starting point.
    logit[rows] = np.minimum(np.log(r / (1 - r) - np.expm1(-u)) + u, _MAX_LOGIT)
    for _ in range(_MAX_STEPS):
        x = logit[rows]
        p, q = 1 / (1 + np.exp(-x)), 1 / (1 + np.exp(x))
        log_cdf, log_mass = binomial_tail(j[rows], n[rows], p, q)
        step = (log_cdf - log_level[rows]) * np.exp(log_cdf - log_mass) / ((n - j)[rows] * p)
        beyond = x + step > _MAX_LOGIT
        logit[rows] = np.where(beyond, np.inf, x + step)
        rows = rows[~beyond & (np.abs(step) > 1e-10)]
        if not rows.size:
            return 1 / (1 + np.exp(-logit)), 1 / (1 + np.exp(logit))
    raise ArithmeticError("the binomial tail could not be inverted")


def cautious_level(j: Array, n: Array, c: Array, m: Array, log_level: Array) -> Array:
    """Return the level, lowered by more than the rounding error of a hypergeometric tail."""
    surplus = np.abs(j * m - n * c) / (n + m)
    error = 4e-15 * (surplus + np.sqrt(np.minimum(j, n - j)) - log_level + 60)
    return log_level - error * np.minimum(1, -2 * log_level)


def _first_probe(j: Array, n: Array, m: Array, log_level: Array, rough: bool) -> Array:
    """Return the first count to test: Chernoff's bound, or a rough inverse for a long series."""
    kappa = 1 + n / m
    probe = np.ceil(m * (j / n + kappa * kl_gap(j / n, -log_level / (kappa * n))))
    if not rough and (is_long := np.minimum(j, n - j) > 1e4).any():
        probe[is_long] = (
            largest_count(j[is_long], n[is_long], m[is_long], log_level[is_long], rough=True) + 1
        )
    return probe


def largest_count(
    j: Real, n: Real, m: Real, log_level: Real, *, rough: bool = False, guess: Array | None = None
) -> Array:
    """Return the largest c in 0..m with ln Hyp(j; n, j + c, n + m) > log_level.

    Hyp is the chance of drawing at most j marked items in n draws from n + m items, of which j + c
    are marked. A comparison that is too close for floats counts as true, which can only raise c.
    `rough` gives a quick estimate instead. The best `guess` is the answer plus 1.
    """
    j, n, m, log_level = vectors(j, n, m, log_level)
    # The inequality is known to hold at the count `holds`, and to fail at the count `fails`.
    holds, fails = np.where(j == n, m, 0), m + 1
    if not rough and (guess is None or j.size >= _MIN_ROWS_TO_BRACKET):
        least, most = count_bracket(j, n, m, log_level, rough=False)
        holds, fails = np.maximum(holds, least), most + 1
    rows = np.flatnonzero(fails - holds > 1)
    probe = np.zeros(j.size) if guess is None else guess.copy()
    if guess is None and rows.size:
        probe[rows] = _first_probe(j[rows], n[rows], m[rows], log_level[rows], rough)
    steps = 0
    while rows.size:
        a, size, shadow = j[rows], n[rows], m[rows]
        c = np.minimum(np.maximum(probe[rows], holds[rows] + 1), fails[rows] - 1)
        log_cdf, log_mass = hypergeometric_tail(a, size - a, c, shadow - c, rough=rough)
        excess = log_cdf - cautious_level(a, size, c, shadow, log_level[rows])
        # The exact rise of the logarithm when c falls by one.
        rise = np.log1p(np.exp(log_mass - log_cdf) * c * (size - a) / ((a + c) * (shadow - c + 1)))
        holds[rows] = np.where(excess > 0, c, np.where(excess + rise > 0, c - 1, holds[rows]))
        fails[rows] = np.where(excess > 0, fails[rows], c)
        steps += 1
        newton = np.ceil(c + excess / np.maximum(rise, 1e-200))
        halfway = np.floor((holds[rows] + fails[rows]) / 2)
        probe[rows] = np.where((newton > fails[rows]) | (steps > 20), halfway, newton)
        rows = rows[fails[rows] - holds[rows] > 1]
    return holds
