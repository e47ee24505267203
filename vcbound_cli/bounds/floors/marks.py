"""The designs for finite classes, stumps and intervals: rules that err independently, or nearly.

Throughout, x is the risk on trial and `rest` is 1 - x.
"""

from __future__ import annotations

import numpy as np

from ...numerics.arrays import Array, Real
from ...numerics.quick_tails import binomial_cdf
from ...numerics.tails import binomial_log_mass
from .search import SAFETY, Cases, highest_passing

_BINS = 24


def _any_of(count: Real, chance: Array) -> Array:
    """Return the chance that at least one of so many independent events happens."""
    return -np.expm1(count * np.log1p(-np.minimum(chance, 1)))


def _log_far_tail(cases: Cases, x: Array, rest: Array) -> Array:
    """Return a lower bound on ln Bin(j; N, x), from a geometric series under its last terms."""
    N, j = cases.N, cases.j
    terms = np.minimum(j, np.floor(np.sqrt(j)) + 30)
    ratio = (j - terms + 1) * rest / ((N - j + terms) * x)
    return binomial_log_mass(j, N, x, rest) + np.log((1 - ratio ** (terms + 1)) / (1 - ratio))


def finite(cases: Cases, log_size: Array) -> Array:
    """Return the floor of e^log_size independent rules."""
    # A size such as 2^2.5 is rounded down. Above e^27, the factor 1 - 1e-12 does that.
    whole = np.floor(np.exp(np.minimum(log_size, 27)) * (1 + 1e-14))
    log_size = np.where(log_size < 27, np.log(whole), log_size) * (1 - 1e-12)
    level = SAFETY * cases.epsilon

    def passes(x: Array, rest: Array) -> Array:
        tail = binomial_cdf(cases.j, cases.N, x, rest)
        log_rate = np.log(-np.log1p(-tail))  # -ln(1 - F), which is at least F.
        if (is_tiny := tail < 1e-280).any():
            their_cases = cases.take(np.nonzero(is_tiny)[1])
            log_rate[is_tiny] = _log_far_tail(their_cases, x[is_tiny], rest[is_tiny])
        return log_size + log_rate > np.log(-np.log1p(-np.minimum(level, 1)))

    return highest_passing(passes, len(cases))


def _zone_chance(cases: Cases, features: float, tail: Array, x: Array, rest: Array) -> Array:
    """Each feature decides the label except in its own zone, of mass 2x. `tail` is Bin(j; N, x)."""
    N, j = cases.N, cases.j
    mass = np.exp(binomial_log_mass(j, N, x, rest))
    in_one = tail * (2 - tail) + mass * np.maximum(0, (N - j) * x / rest - j - 1)
    count = np.clip(np.floor(1 / (2 * x)), 1, features)
    return np.where(x < 0.5, _any_of(count, in_one), 0)


def _coin_chance(cases: Cases, features: float, x: Array, rest: Array) -> Array:
    """The zones overlap, independently. Each row is one bin of the commoner label's count."""
    N, j = cases.N, cases.j
    width = np.floor(np.sqrt(N) / 16) + 1
    start = np.ceil(N / 2) + width * np.arange(_BINS)[:, None]
    low, high = np.minimum(start, N), np.minimum(start + width - 1, N)
    n, v = high + N - low, (rest - x) / (2 * rest)
    first, second = (binomial_cdf(count - j - 1, n - j, v, 1 - v) for count in (high, N - low))
    both_below = first + second - 1 - 1e-6
    log_ratio = binomial_log_mass(j, n, x, rest) - binomial_log_mass(high, n, 0.5, 0.5)
    in_one = np.exp(log_ratio) * np.maximum(both_below, 0)
    counts = np.where(start <= N, 2 * (high - low + 1) - (2 * low == N), 0)
    weight = counts * np.exp(binomial_log_mass(high, N, 0.5, 0.5))
    return (weight * _any_of(features, in_one)).sum(axis=0)


def marks(cases: Cases, features: int) -> Array:
    """Return the floor of stumps, from the best of three designs."""

    def passes(x: Array, rest: Array) -> Array:
        tail = binomial_cdf(cases.j, cases.N, x, rest)
        chance = np.maximum(_any_of(features, tail), _zone_chance(cases, features, tail, x, rest))
        crowded = (x < rest) & (2 * features * x > 1) & (chance <= SAFETY * cases.epsilon)
        their_cases = cases.take(np.nonzero(crowded)[1])
        chance[crowded] = _coin_chance(their_cases, features, x[crowded], rest[crowded])
        return chance > SAFETY * cases.epsilon

    return highest_passing(passes, len(cases))


def zones(cases: Cases) -> Array:
    """Return the floor of as many zones as fit on a line, each with an interval sliding in it."""

    def passes(x: Array, rest: Array) -> Array:
        tail = binomial_cdf(cases.j, cases.N, x, rest)
        return _zone_chance(cases, np.inf, tail, x, rest) > SAFETY * cases.epsilon

    return highest_passing(passes, len(cases))
