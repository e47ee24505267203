"""The chance that a weighted sum of independent standard exponentials is positive.

The sum S has n[i] terms of weight w[i]. No weight is 0, and both signs occur. Each way of computing
returns a lower and an upper limit on ln P(S > 0), which allow for its rounding error.
"""

from __future__ import annotations

import math

import numpy as np

from .arrays import Array
from .newton import increasing_root

# The recursion takes a matrix with a row for each term of one sign, and raises it to a power for
# each distinct weight of the other sign.
_MAX_MATRIX_TERMS = 32
_MAX_MATRIX_POWERS = 64
_RECURSION_ERROR = 2e-11
_UNDERFLOW_ERROR = 1e-310
_MAX_RECURSION_NATS = 698  # Beyond this, the allowance for underflow would show.

_INTEGRAL_TOLERANCE = 1e-13
_MAX_NODES = 1 << 16  # Reached with tiny losses; enough to keep a bound within 1e-9.
_SERIES_RADIUS, _SERIES_TERMS = 0.25, 28
_ROUNDING = 2e-15
_TERMS_IN_CACHE = 1 << 15


def log_chance_positive(w: Array, n: Array, nats: float) -> tuple[float, float]:
    """Enclose ln P(S > 0), in the way that suits these weights and a chance near e^-nats."""
    positive = w > 0
    fewer = positive if n[positive].sum() <= n[~positive].sum() else ~positive
    small = n[fewer].sum() <= _MAX_MATRIX_TERMS and np.sum(~fewer) <= _MAX_MATRIX_POWERS
    if small and nats <= _MAX_RECURSION_NATS:
        return by_recursion(w, n)
    return by_integral(w, n)


def by_recursion(w: Array, n: Array) -> tuple[float, float]:
    """Enclose ln P(S > 0) by a recursion in which nothing is subtracted.

    The positive terms and the negative terms are two queues of jobs that run side by side, and
    S > 0 if the negative queue ends first. Exponentials have no memory, so of two running jobs with
    means a and b, the second ends first with chance a/(a + b).
    """
    positive = w > 0
    positive_is_shorter = n[positive].sum() <= n[~positive].sum()
    shorter = positive if positive_is_shorter else ~positive
    means = np.abs(w[shorter]).repeat(n[shorter].astype(np.intp))
    # progress[k] is the chance that exactly k jobs of the shorter queue have ended.
    progress = np.zeros(means.size + 1)
    progress[0] = 1
    for mean, count in zip(np.abs(w[~shorter]).tolist(), n[~shorter].tolist(), strict=True):
        progress = _advance(progress, means, mean, int(count))
    chance = float(progress[:-1].sum() if positive_is_shorter else progress[-1])
    error = chance * _RECURSION_ERROR + _UNDERFLOW_ERROR
    return _log(chance - error), _log(chance + error)


def _advance(progress: Array, a: Array, b: float, count: int) -> Array:
    """Return the progress of a queue with means `a`, after `count` rival jobs of mean `b`."""
    state = np.arange(progress.size)
    log_stays = np.append(-np.log1p(b / a), 0)
    arrives = np.append(1, b / (a + b))
    step = np.cumprod(np.where(state > state[:, None], arrives, 1), axis=1)
    step *= (state >= state[:, None]) * np.append(a / (a + b), 1)
    while True:
        if count % 2:
            progress = progress @ step
        count //= 2
        if not count:
            return progress
        # Squaring would double the error of the diagonal each time, so compute the diagonal anew.
        step, log_stays = step @ step, 2 * log_stays
        step[state, state] = np.exp(log_stays)


def by_integral(w: Array, n: Array) -> tuple[float, float]:
    """Enclose ln P(S > 0) by inverting the moment generating function M(s) = prod (1 - sw)^-n.

    The chance is the integral of M(s)/(2 pi i s) along the line Re s = c, for any c between 0 and
    the first pole. The trapezoid rule computes it, in units of M(c). Each of the three errors, from
    the spacing of the nodes, from the nodes left out and from rounding, has its own allowance.
    """
    w = w / w.max()
    c = _saddle_point(w, n)
    log_factors = -n * np.log1p(-c * w)
    log_peak = float(log_factors.sum())
    u = w / (1 - c * w)  # M(c + iy)/M(c) = prod (1 - iyu)^-n
    variance = float(n @ (u * u))
    tolerance = _INTEGRAL_TOLERANCE / math.sqrt(2 * math.pi * (1 + c * c * variance))

    spacing = _node_spacing(u, n, c, log_peak, variance, -math.log(tolerance))
    nodes, left_out = _node_count(u, n, spacing, tolerance)
    y = spacing * np.arange(1, nodes + 1)
    s = c + 1j * y
    terms = np.exp(_log_transform(u, n, y)) / s * (spacing / math.pi)
    first_term = spacing / (2 * math.pi * c)
    integral = first_term + float(terms.real.sum())

    sensitivity = float(n @ np.abs(u))
    rounding = _ROUNDING * float(np.abs(terms) @ (sensitivity * np.abs(s) + 50) + 50 * first_term)
    peak_error = _ROUNDING * (float(np.abs(log_factors).sum()) + c * sensitivity)
    # The spacing only ever adds to the integral.
    least = integral - left_out - rounding - 4 * tolerance
    most = integral + left_out + rounding
    return log_peak - peak_error + _log(least), log_peak + peak_error + math.log(most)


def _saddle_point(w: Array, n: Array) -> float:
    """Return roughly the c in (0, 1) that minimises M(c)/c, where the largest weight is 1."""

    def scaled_slope(c: Array) -> tuple[Array, Array]:
        u = w / (1 - c * w)
        root_curvature = np.sqrt(n @ (u * u) + 1 / c**2)
        return (n @ u - 1 / c) / root_curvature, root_curvature

    mean, variance = float(n @ w), float(n @ (w * w))
    if_normal = (math.sqrt(mean * mean + 4 * variance) - mean) / (2 * variance)
    start = min(max(if_normal, 1e-30), 0.9)
    return float(increasing_root(scaled_slope, 0, 1 - 1e-15, start, 0.01, scale=0)[0])


def _node_spacing(
    u: Array, n: Array, c: float, log_peak: float, variance: float, nats: float
) -> float:
    """Return a spacing 2 pi/L at which the trapezoid rule adds less than 4 M(c) e^-nats.

    By Poisson's summation formula the rule adds e^(ckL) P(S > kL) for every whole k other than 0.
    For k < 0 the chance is at most 1. For k > 0 Chernoff's bound applies, at a point beyond c.
    """
    beyond = min(0.9 / float(u.max()), math.sqrt(2 * nats / variance))
    rise = -float(n @ np.log1p(-beyond * u))  # ln M(c + beyond) - ln M(c)
    return 2 * math.pi / max((nats - log_peak) / c, (nats + rise) / beyond)


def _node_count(u: Array, n: Array, spacing: float, tolerance: float) -> tuple[int, float]:
    """Return how many nodes to use, and a bound on what all the later nodes would contribute.

    ln |M(c + iy)| is concave in ln y, so past the last node |M| falls at least as fast as the power
    of y that it has reached there.
    """
    nodes = 24
    while True:
        squares = (nodes * spacing * u) ** 2
        power = float(n @ (squares / (1 + squares)))
        left_out = math.exp(-float(n @ np.log1p(squares)) / 2) / (math.pi * power)
        if left_out <= tolerance or nodes == _MAX_NODES:
            return nodes, left_out
        nodes = min(nodes * 3 // 2, _MAX_NODES)


def _log_transform(u: Array, n: Array, y: Array) -> Array:
    """Return -sum n ln(1 - iyu) at each of the ascending nodes y."""
    total = np.zeros(y.size, complex)
    near = np.abs(u) * y[-1] <= _SERIES_RADIUS
    if near.sum() > _SERIES_TERMS:
        # One power series stands for all the small weights, however many there are.
        x, powers, coefficients = u[near] * y[-1], n[near], [0.0]
        for k in range(1, _SERIES_TERMS + 1):
            powers = powers * x
            coefficients.append(float(powers.sum()) / k)
        total += np.polyval(coefficients[::-1], 1j * y / y[-1])
        u, n = u[~near], n[~near]
    block = max(1, _TERMS_IN_CACHE // max(u.size, 1))
    for start in range(0, y.size, block):
        yu = y[start : start + block, None] * u
        log_modulus, angle = -(np.log1p(yu * yu) @ n) / 2, (np.arctan(yu) * n).sum(axis=1)
        total[start : start + block] += log_modulus + 1j * angle
    return total


def _log(x: float) -> float:
    return math.log(x) if x > 0 else -math.inf
