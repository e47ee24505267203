"""Vapnik's bounds, and the four that courses compare.

Each returns its margin, the bound on the risk less r. `T` is the growth function in logarithms and
`nats` is ln(1/epsilon).
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..numerics.arrays import Real
from ..numerics.inverses import larger_root

Growth = Callable[[Real], Real]


def vapnik(N: Real, r: Real, T: Growth, nats: Real) -> Real:
    """Vapnik 1998, as Corollary 1.2 of Catoni 2004."""
    x = T(2 * N) + np.log(4) + nats
    return 2 * x / N * (1 + np.sqrt(1 + N * r / x))


def vapnik_pessimistic(N: Real, r: Real, T: Growth, nats: Real) -> Real:
    """Vapnik 1998, the additive form."""
    return 1 / N + np.sqrt((T(2 * N) + np.log(4) + nats) / N)


def vc_original(N: Real, r: Real, T: Growth, nats: Real) -> Real:
    """Learning From Data, Problem 2.20 (a)."""
    return np.sqrt(8 * (T(2 * N) + np.log(4) + nats) / N)


def rademacher(N: Real, r: Real, T: Growth, nats: Real) -> Real:
    """Learning From Data, Problem 2.20 (b)."""
    return np.sqrt(2 * (np.log(2 * N) + T(N)) / N) + np.sqrt(2 * nats / N) + 1 / N


def parrondo(N: Real, r: Real, T: Growth, nats: Real) -> Real:
    """Learning From Data, Problem 2.20 (c): N x^2 = 2x + T(2N) + ln(6/epsilon)."""
    return larger_root(N, 2, T(2 * N) + np.log(6) + nats)


def devroye(N: Real, r: Real, T: Growth, nats: Real) -> Real:
    """Learning From Data, Problem 2.20 (d): 2N x^2 = 4x(1 + x) + T(N^2) + ln(4/epsilon)."""
    return larger_root(2 * N - 4, 4, T(N * N) + np.log(4) + nats)
