"""Binomial and Poisson tails whose cost does not grow with the counts, to a relative 1e-8.

The series of `tails.py` has about sqrt(n) terms. Where that is long, the tail is taken as an
integral of the beta density, by one Gauss-Legendre rule.
"""

from __future__ import annotations

import numpy as np

from .arrays import Array, Real, vectors
from .tails import binomial_log_mass, binomial_tail

_LONGEST_SERIES = 200
_NEGLIGIBLE_NATS = 40
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(28)
_POISSON_TRIALS = 1e60  # With so many trials, no float tells the binomial law from Poisson's.


def _integrated_cdf(j: Array, n: Array, p: Array, q: Array) -> Array:
    """Integrate over the log-odds, from those of p away from the peak of the density."""
    a, b = j + 1, n - j
    slope, curvature = a * q - b * p, (a + b) * p * q
    # The distance at which a parabola with that slope and curvature has become negligible.
    reach = 2 * _NEGLIGIBLE_NATS
    reach /= np.abs(slope) + np.sqrt(slope**2 + 2 * _NEGLIGIBLE_NATS * curvature)
    step = np.outer((_NODES + 1) / 2, np.where(slope < 0, reach, -reach))
    log_density = -a * np.log1p(q * np.expm1(-step)) - b * np.log1p(p * np.expm1(step))
    integral = (_WEIGHTS[:, None] * np.exp(log_density)).sum(axis=0) * reach / 2
    tail = np.exp(binomial_log_mass(j, n, p, q) + np.log(b * p * integral))
    return np.where(slope < 0, tail, 1 - tail)


def binomial_cdf(j: Real, n: Real, p: Real, q: Real) -> Array:
    """Return P(Binomial(n, p) <= j) for any whole j, where 0 < p = 1 - q < 1."""
    shape = np.broadcast(j, n, p, q).shape
    j, n, p, q = vectors(j, n, p, q)
    result = np.where(j < 0, 0.0, 1.0)
    long = np.minimum(j, n - j) > _LONGEST_SERIES
    short = (j >= 0) & (j < n) & ~long
    if long.any():
        result[long] = _integrated_cdf(j[long], n[long], p[long], q[long])
    if short.any():
        result[short] = np.exp(binomial_tail(j[short], n[short], p[short], q[short])[0])
    return result.reshape(shape)


def poisson_cdf(j: Real, mean: Real) -> Array:
    """Return P(Poisson(mean) <= j). A mean below 0 counts as 0."""
    return binomial_cdf(j, _POISSON_TRIALS, np.maximum(mean, 1e-100) / _POISSON_TRIALS, 1.0)
