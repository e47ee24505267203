"""Bounds that charge only for the rules that compete.

All are derived for this project; docs/local.md has the proofs. Each is an iteration whose every
iterate is itself a valid bound, so stopping early is safe.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ..numerics.arrays import Array
from ..numerics.rounding import pad_up
from ..numerics.search import RowFunction, first_true
from . import ghost

RADII = 16
_MOST_STEPS = 500


def log_competition(N: int, errors: Array, counts: Array | int) -> float:
    """ln of the sum of e^(-j/sqrt(N)) over the candidates; `counts[i]` have `errors[i]`."""
    least = errors.min()
    return math.log(np.sum(counts * np.exp((least - errors) / math.sqrt(N)))) - least / math.sqrt(N)


def gibbs_nats(N: int, nats: float, competition: float, R: Array) -> Array:
    """ln(1/level(R)): what a rule of risk at most R pays, at total failure probability e^-nats."""
    estimate, union = nats + math.log(10), nats - math.log(0.9)
    gamma, t = 1 / math.sqrt(N), math.sqrt(8 * estimate / N)
    phi = N / t * np.log1p(R * math.expm1(t))
    return union + np.maximum(pad_up(gamma * phi) + competition + gamma / t * estimate, 0)


def descend(step: Callable[[Array], Array], start: Array) -> Array:
    """Repeat x <- min(x, step(x)) until it stops falling."""
    x = start
    for _ in range(_MOST_STEPS):
        x, previous = np.minimum(x, step(x)), x
        if np.all(x >= previous * (1 - 1e-14)):
            break
    return x


def mean_entropy(bits: Array, nats: float) -> Array:
    """U(z): the largest mu with mu - z - z ln(mu/z) <= nats. Newton's method, from above."""

    def newton(mu: Array) -> Array:
        excess = mu - bits - bits * np.log(mu / np.maximum(bits, 1e-300)) - nats
        return mu - excess / (1 - bits / mu)

    return pad_up(descend(newton, bits + 2 * nats + 2 * np.sqrt(bits * nats)))


def _entropy_growth(N: int, mu: Array) -> RowFunction:
    return lambda n, rows: mu[rows] * n / N


def global_entropy(N: int, j: int, nats: float, patterns: int) -> float:
    """The ghost-moment bound, with the growth estimated from the patterns on the sample."""
    nats += math.log(2)
    mu = mean_entropy(np.log2([float(patterns)]), nats)
    return float(ghost.upper(N, j, nats, _entropy_growth(N, mu))[0][0])


def local_entropy(N: int, j: int, nats: float, within: Array) -> float:
    """The same for each shell of risk. `within[t]` counts the patterns with at most t errors."""
    nats += math.log(3 * RADII)
    rho = (np.arange(RADII + 1) / RADII) ** 2
    bits = np.log2(np.maximum(within, 1))

    def shrink(mu: Array) -> Array:
        def excluded(rows: Array, errors: Array) -> Array:
            return ghost.lower(N, errors, nats, _entropy_growth(N, mu[rows])) > rho[1:][rows]

        most_errors = first_true(excluded, 0, N + 1, rho[1:] * N) - 1
        return mean_entropy(bits[most_errors.astype(np.intp)], nats)

    mu = descend(shrink, mean_entropy(np.full(RADII, bits[N]), nats))
    bounds = ghost.upper(N, np.full(RADII, j), nats, _entropy_growth(N, mu))[0]
    return float(np.minimum(rho[1:], bounds)[bounds > rho[:-1]].max())
