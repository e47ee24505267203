"""Bounds that keep a moment generating function or a tail exact.

`nats` is ln(1/epsilon), and j is a whole number of training errors.
"""

from __future__ import annotations

import numpy as np

from ..numerics.arrays import Array, Real, vectors
from ..numerics.inverses import kl_gap, largest_count, largest_probability
from ..numerics.rounding import divide_up, pad_down, pad_up
from ..numerics.tails import LN2

# The series of an exact tail has about sqrt(N) terms; this keeps any one case quick.
MOST_EXACT_SAMPLES = 10**9


def chernoff(N: Real, r: Real, d: Real, k: Real) -> Real:
    """The margin of Catoni's Theorem 3.4 with the Bernoulli generating function kept exact."""
    return (1 + 1 / k) * kl_gap(r, d / N)


def chernoff_median(N: Real, r: Real, d: Real, k: Real) -> Real:
    """A margin for the risk: half of all shadow samples come within 1/m of it (docs/bounds.md)."""
    return chernoff(N, r, d + LN2, k) + 1 / (k * N)


def hypergeometric(N: Real, j: Real, m: Real, nats: Real, least: int = 0) -> Array:
    """max(least, K - j) / m, for the largest K with ln Hyp(j; N, K, N + m) > -nats."""
    N, j, m, nats = vectors(N, j, m, nats)
    return divide_up(np.maximum(largest_count(j, N, m, -nats), least), m)


def blum_langford(N: Real, j: Real, m: Real, d: Real) -> Array:
    """Blum and Langford 2003: the test error, with d = T(N + m) + nats."""
    return hypergeometric(N, j, m, d)


def leboeuf(N: Real, j: Real, m: Real, d: Real) -> Array:
    """Leboeuf, LeBlanc and Marchand 2021, Theorem 5: the risk, with d = T(N + m) + nats."""
    return hypergeometric(N, j, m, d + np.log(4), least=1)


def holdout(N: Real, j: Real, nats: Real) -> Array:
    """Clopper and Pearson 1934: the largest risk with Bin(j; N, R) >= e^-nats."""
    return np.minimum(pad_up(largest_probability(j, N, -nats)[0]), 1)


def holdout_lower(N: Real, j: Real, nats: Real) -> Array:
    """The same from below, by swapping errors and successes."""
    return pad_down(largest_probability(N - j, N, -nats)[1])
