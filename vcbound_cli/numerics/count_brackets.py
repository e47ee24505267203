"""Brackets for the inverse of a hypergeometric tail, at a fraction of the inverse's cost.

Newton's method on a smooth stand-in for the tail proposes a bracket, and bounds on the tail at its
two ends confirm it. Where they do not, the bracket is all of 0..m.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array
from .stirling import log_choose
from .tail_bounds import log_mass_bounds, log_tail_bounds
from .tails import rough_series

# The stand-in is good only well out in the tail.
_MIN_NATS = 5
_NEWTON_STEPS, _DEPTH = 3, 12
_NUMBERS_IN_CACHE = 1 << 14


def _rough_tail(a: Array, b: Array, c: Array, d: Array, ways: Array) -> tuple[Array, Array, Array]:
    """The rough tail's logarithm from below, that bound's error, and the rise as c falls by 1."""
    low, width = log_mass_bounds(a, b, c, d, ways)
    b1, c1 = b + 1, c + 1
    curvature = 1 / c1 + 1 / (d + 1) + (1 / (a + 1) + 1 / b1)
    ratio = 1 + rough_series(a * d / (b1 * c1), curvature)
    return low + np.log(ratio), width, np.log1p(c * b / ((a + c) * (d + 1) * ratio))


def _guess(j: Array, n: Array, m: Array, log_level: Array) -> Array:
    """The count by a normal tail, with a correction for skewness."""
    r, kappa = j / n, 1 + n / m
    budget = (-log_level - 0.5 * np.log(-4 * np.pi * log_level)) / n
    skew = budget * (1 - 2 * r) * (kappa + 1) / 3
    return m * (r + skew + np.sqrt(2 * budget * kappa * r * (1 - r) + skew * skew / 4))


def _root(a: Array, b: Array, m: Array, level: Array, ways: Array, rough: bool) -> list[Array]:
    """The whole parts of two numbers close on either side of where the tail meets the level."""
    first = np.minimum(np.floor((a + 0.5) * m / (a + b) + 1.5), m)  # Here a is below the mean.
    c = np.minimum(np.maximum(_guess(a, a + b, m, level), first), m)
    for _ in range(_NEWTON_STEPS):
        tail, error, rise = _rough_tail(a, b, c, m - c, ways)
        if not rough:
            tail = log_tail_bounds(a, b, c, m - c, ways, 4)[0]
        free = c + (np.maximum(tail, 4 * level) - level) / rise
        c, before = np.minimum(np.maximum(free, first), m), c
        if (step := np.abs(c - before)).max() < 0.1:
            break
    doubt = 0.03 * step + 2 * error / rise + 1e-3 if rough else 0
    return [np.minimum(np.maximum(np.floor(x), first), m) for x in (free - doubt, free + doubt)]


def _confirmed(a: Array, n: Array, m: Array, level: Array, rough: bool) -> tuple[Array, Array]:
    b, ways = n - a, log_choose(n, a)
    low, high = _root(a, b, m, level, ways, rough)
    if rough:
        # The rough inverse also accepts a count on the strength of the rise from the next one.
        ends = np.minimum([low, high + 1, high + 2], m)
        below, error, rise = _rough_tail(a, b, ends, m - ends, ways)
        above = below + error
        above[1] = np.maximum(above[1], np.where(high + 2 <= m, above[2] + rise[2], -np.inf))
    else:
        ends = np.minimum([low, high + 1], m)
        below, above = log_tail_bounds(a, b, ends, m - ends, ways, _DEPTH)
    confirmed = (below[0] > level) & ((above[1] < level) | (high == m))
    return np.where(confirmed, low, 0), np.where(confirmed, high, m)


def count_bracket(
    j: Array, n: Array, m: Array, log_level: Array, *, rough: bool
) -> tuple[Array, Array]:
    """Whole numbers between which `largest_count` lies, with the same `rough`."""
    least, most = np.zeros(j.size), m.copy()
    rows = np.flatnonzero((log_level < -_MIN_NATS) & (j < n))
    block = _NUMBERS_IN_CACHE // (3 if rough else _DEPTH)
    for start in range(0, rows.size, block):
        at = rows[start : start + block]
        least[at], most[at] = _confirmed(j[at], n[at], m[at], log_level[at], rough)
    return least, most
