"""Bounds from the counts of patterns on a sample, with no VC dimension.

Derived for this project; docs/mathematics/local.md has the proofs.
"""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from ..evidence.contest import SampleWinner
from ..numerics.arrays import Array
from ..numerics.rounding import pad_up
from ..numerics.search import RowFunction, descend, first_true
from ..problem import Problem
from . import ghost
from .gibbs import local_method
from .method import Outcome
from .shells import LOCAL_SOURCE
from .tuning import Formula

RADII = 16


def mean_entropy(bits: Array, nats: float) -> Array:
    """U(z): the largest mu with mu - z - z ln(mu/z) <= nats. Newton's method, from above."""

    def newton(mu: Array) -> Array:
        excess = mu - bits - bits * np.log(mu / np.maximum(bits, 1e-300)) - nats
        return mu - excess / (1 - bits / mu)

    return pad_up(descend(newton, bits + 2 * nats + 2 * np.sqrt(bits * nats)))


def _entropy_growth(N: int, mu: Array) -> RowFunction:
    return lambda n, rows: mu[rows] * n / N


def global_entropy(N: int, j: int, nats: float, within: Array) -> float:
    """The ghost-moment bound, with the growth estimated from the patterns on the sample."""
    nats += math.log(2)
    mu = mean_entropy(np.log2([float(within[-1])]), nats)
    return float(ghost.upper(N, j, nats, _entropy_growth(N, mu))[0])


def local_entropy(N: int, j: int, nats: float, within: Array) -> float:
    """`global_entropy` on each shell of risk. `within[t]` counts the patterns with <= t errors."""
    nats += math.log(3 * RADII)
    rho = (np.arange(RADII + 1) / RADII) ** 2
    bits = np.log2(np.maximum(within, 1))

    def shrink(mu: Array) -> Array:
        def excluded(rows: Array, errors: Array) -> Array:
            return ghost.lower(N, errors, nats, _entropy_growth(N, mu[rows])) > rho[1:][rows]

        most_errors = first_true(excluded, 0, N + 1, rho[1:] * N) - 1
        return mean_entropy(bits[most_errors.astype(np.intp)], nats)

    mu = descend(shrink, mean_entropy(np.full(RADII, bits[N]), nats))
    bounds = ghost.upper(N, np.full(RADII, j), nats, _entropy_growth(N, mu))
    return float(np.minimum(rho[1:], bounds)[bounds > rho[:-1]].max())


def _compute(bound: Formula, problem: Problem) -> Outcome:
    seen = problem.seen(SampleWinner)
    N, j, within = int(seen.N[0]), int(seen.up[0]), np.cumsum(seen.histogram[0])
    return Outcome(np.array([bound(N, j, float(problem.log_inverse_epsilon[0]), within)]))


LOCAL_ENTROPY = local_method(
    "local-entropy",
    partial(_compute, local_entropy),
    summary="from the counts of patterns with few errors, with no VC dimension",
    formula="ghost-moment on each of 16 shells of risk, with T(N+m) = mu (N+m)/N and mu estimated "
    "from the local VC entropy",
    source=LOCAL_SOURCE,
    caveat="Estimating 16 entropies costs many nats, so it can lose to global-entropy.",
    evidence=SampleWinner,
)
GLOBAL_ENTROPY = local_method(
    "global-entropy",
    partial(_compute, global_entropy),
    summary="from the count of all patterns on the sample",
    formula="ghost-moment at epsilon/2, with T(N+m) = mu (N+m)/N and mu estimated from the VC "
    "entropy",
    source=LOCAL_SOURCE,
    evidence=SampleWinner,
)
