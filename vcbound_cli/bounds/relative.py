"""Theorem 5.4 of Catoni 2004: one step of chaining through a covering net of radius xi."""

from __future__ import annotations

import math

import numpy as np

from ..numerics.arrays import Real
from ..numerics.inverses import larger_root


def bernstein(x: Real) -> Real:
    """g(x) = (e^x - 1 - x) / x^2. Past x = 200 any bound is far above 1, and x is held there."""
    x = np.minimum(x, 200)
    series = np.polyval([1 / math.factorial(i) for i in range(10, 1, -1)], x)
    return np.where(x < 0.1, series, (np.expm1(x) - x) / (x * x))


def net_radius(M: Real, level: Real) -> Real:
    return np.floor(M * np.exp(-level)) / M


def theorem_5_4(N: Real, r: Real, h: Real, growth: Real, nats: Real, k: Real, xi: Real) -> Real:
    """The margin at one level. `growth` is T((k+1)N), and `nats` is ln(1/epsilon)."""
    kappa = 1 + 1 / k
    # The theorem fails with twice its own epsilon, hence the 2.
    net = h * np.log(2 * np.e / xi) + np.log(2 * np.e * (h + 1) * np.log(N)) + nats
    D = net + growth
    u = (bernstein(np.sqrt(8 * D / (xi * N))) + 0.5) * kappa * np.sqrt(2 * xi * D / N)
    v = kappa * np.sqrt(2 * net / N)
    # The margin is u + z, where z = v sqrt(Phi(q + z/kappa)).
    q = np.minimum(r + u / kappa + xi, 0.5)
    z = larger_root(1 + (v / kappa) ** 2, v * v * (1 - 2 * q) / kappa, v * v * q * (1 - q))
    return u + np.where(q + v / (2 * kappa) >= 0.5, v / 2, z)
