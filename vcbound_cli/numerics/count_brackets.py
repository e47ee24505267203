"""Cheap lower and upper bounds on the inverse of a hypergeometric tail.

Newton's method on a smooth approximation of the tail proposes a bracket, and bounds on the tail at
the bracket's two ends confirm it. Where they do not, the bracket is all of 0..m.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array
from .stirling import log_choose
from .tail_bounds import log_mass_bounds, log_tail_bounds
from .tails import rough_series

# The approximation is good only far out in the tail, below a level of e^-5.
_MIN_NATS = 5
_NEWTON_STEPS, _DEPTH = 3, 12
_NUMBERS_IN_CACHE = 1 << 14


def _rough_tail(
    a: Array, b: Array, c: Array, d: Array, log_ways: Array
) -> tuple[Array, Array, Array]:
    """Return a lower bound on ln of the rough tail, its error, and its rise when c falls by 1."""
    low, width = log_mass_bounds(a, b, c, d, log_ways)
    b1, c1 = b + 1, c + 1
    curvature = 1 / c1 + 1 / (d + 1) + (1 / (a + 1) + 1 / b1)
    ratio = 1 + rough_series(a * d / (b1 * c1), curvature)
    return low + np.log(ratio), width, np.log1p(c * b / ((a + c) * (d + 1) * ratio))


def _normal_estimate(j: Array, n: Array, m: Array, log_level: Array) -> Array:
    """Estimate the count from a normal tail, with a correction for skewness."""
    r, kappa = j / n, 1 + n / m
    budget = (-log_level - 0.5 * np.log(-4 * np.pi * log_level)) / n
    skew = budget * (1 - 2 * r) * (kappa + 1) / 3
    return m * (r + skew + np.sqrt(2 * budget * kappa * r * (1 - r) + skew * skew / 4))


def _propose_bracket(
    a: Array, b: Array, m: Array, level: Array, log_ways: Array, rough: bool
) -> list[Array]:
    """Return two whole numbers that probably enclose the count where the tail meets the level."""
    min_count = np.minimum(np.floor((a + 0.5) * m / (a + b) + 1.5), m)  # Puts a below the mean.
    c = np.minimum(np.maximum(_normal_estimate(a, a + b, m, level), min_count), m)
    for _ in range(_NEWTON_STEPS):
        tail, error, rise = _rough_tail(a, b, c, m - c, log_ways)
        if not rough:
            tail = log_tail_bounds(a, b, c, m - c, log_ways, 4)[0]
        unclipped = c + (np.maximum(tail, 4 * level) - level) / rise
        c, previous = np.minimum(np.maximum(unclipped, min_count), m), c
        if (step := np.abs(c - previous)).max() < 0.1:
            break
    uncertainty = 0.03 * step + 2 * error / rise + 1e-3 if rough else 0
    return [
        np.minimum(np.maximum(np.floor(x), min_count), m)
        for x in (unclipped - uncertainty, unclipped + uncertainty)
    ]


def _checked_bracket(
    a: Array, n: Array, m: Array, level: Array, rough: bool
) -> tuple[Array, Array]:
    """Return the proposed bracket where bounds on the tail confirm it, and 0..m elsewhere."""
    b, log_ways = n - a, log_choose(n, a)
    low, high = _propose_bracket(a, b, m, level, log_ways, rough)
    if rough:
        # `largest_count` can accept a count from the tail at the next count plus its rise.
        ends = np.minimum([low, high + 1, high + 2], m)
        below, error, rise = _rough_tail(a, b, ends, m - ends, log_ways)
        above = below + error
        above[1] = np.maximum(above[1], np.where(high + 2 <= m, above[2] + rise[2], -np.inf))
    else:
        ends = np.minimum([low, high + 1], m)
        below, above = log_tail_bounds(a, b, ends, m - ends, log_ways, _DEPTH)
    confirmed = (below[0] > level) & ((above[1] < level) | (high == m))
    return np.where(confirmed, low, 0), np.where(confirmed, high, m)


def count_bracket(
    j: Array, n: Array, m: Array, log_level: Array, *, rough: bool
) -> tuple[Array, Array]:
    """Return whole numbers that enclose the result of `largest_count` with the same `rough`."""
    lower, upper = np.zeros(j.size), m.copy()
    rows = np.flatnonzero((log_level < -_MIN_NATS) & (j < n))
    block = _NUMBERS_IN_CACHE // (3 if rough else _DEPTH)
    for start in range(0, rows.size, block):
        at = rows[start : start + block]
        lower[at], upper[at] = _checked_bracket(j[at], n[at], m[at], log_level[at], rough)
    return lower, upper
