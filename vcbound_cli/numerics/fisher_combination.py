"""Invert Fisher's combination of several binomial tails. `nats` is ln(1/epsilon)."""

from __future__ import annotations

import math

import numpy as np

from .arrays import Array
from .newton import from_logit, increasing_root
from .rounding import SLACK
from .tails import binomial_tail

_MAX_LOG_HAZARD = 55.0  # At this hazard every rate rounds to 1.
_MAX_LOGIT = 80.0


def gamma_quantile(shape: int, nats: float) -> float:
    """Return, from above, the value that a Gamma(shape) variable exceeds with chance e^-nats."""
    if shape == 1:
        return nats
    k = np.arange(shape)
    log_factorials = np.array([math.lgamma(i + 1) for i in range(shape)])

    def excess(x: Array) -> tuple[Array, Array]:
        log_terms = k * np.log(x) - log_factorials - x  # The tail is a sum of Poisson masses.
        terms = np.exp(log_terms - log_terms.max())
        rounding = 1e-15 * (x + shape * np.abs(np.log(x)) + log_factorials[-1])
        log_tail = log_terms.max() + np.log(terms.sum()) + rounding
        return -log_tail - nats, terms[-1:] / terms.sum()

    high = shape + math.sqrt(2 * shape * nats) + nats  # The law is sub-gamma.
    return float(increasing_root(excess, 0, high, high, 1e-12)[0])


def largest_mean_rate(j: Array, n: Array, nats: float) -> float:
    """Return, from above, the largest mean of rates p with -sum ln Bin(j; n, p) <= gamma.

    gamma is the quantile of that sum for independent p-values. The cost -ln Bin(j; n, p) is convex
    in p, and at the optimum its slope, the hazard, is the same for all rates above 0. The value
    returned is that of the dual problem, which is an upper bound however inexact the search was.
    """
    gamma, classes = gamma_quantile(j.size, nats), j.size
    j, n = j[j < n], n[j < n]  # Where j = n, a rate of 1 costs nothing.
    if not j.size:
        return 1.0
    rates = _Rates(j, n)

    def overspent(log_hazard: Array) -> tuple[Array, Array]:
        _, cost, slope = rates.at_hazard(float(log_hazard[0]))
        return np.array([cost - gamma]), np.array([slope])

    variance = float(np.sum((j + 1) * (n - j) / (n + 1) ** 3))
    if_normal = math.log(2 * gamma / variance) / 2
    root = increasing_root(overspent, -_MAX_LOG_HAZARD, _MAX_LOG_HAZARD, if_normal, 1e-9 * gamma)
    total, cost, _ = rates.at_hazard(float(root[0]))
    dual = total + (gamma - cost) * math.exp(-root[0])
    return min((dual + classes - j.size) / classes + SLACK, 1.0)


class _Rates:
    """The rates at which each binomial tail has a given hazard. Every j is below its n."""

    def __init__(self, j: Array, n: Array) -> None:
        self.flawless = n[j == 0]  # The sizes of the classes with j = 0, which have a closed form.
        self.j, self.n = j[j > 0], n[j > 0]
        self.logit = np.log((self.j + 1) / (self.n - self.j))  # Each search starts from the last.

    def at_hazard(self, log_hazard: float) -> tuple[float, float, float]:
        """Return the sum of the rates from above, their cost, and its slope in `log_hazard`."""
        hazard = math.exp(log_hazard)
        n = self.flawless[self.flawless < hazard]
        total, cost = np.sum(1 - n / hazard), n @ np.log(hazard / n)

        def excess(logit: Array) -> tuple[Array, Array]:
            _, log_hazards, slopes = self._tails(logit)
            return log_hazards - log_hazard, slopes

        self.logit = increasing_root(excess, -_MAX_LOGIT, _MAX_LOGIT, self.logit, 1e-12)
        p, q = from_logit(self.logit)
        costs, log_hazards, slopes = self._tails(self.logit)
        # The cost lies above its tangent, which limits what a more exact rate could add.
        mismatch = np.expm1(log_hazards - log_hazard)
        total += np.sum(p + np.maximum(mismatch * p, -mismatch * q))
        slope = n.sum() + hazard * np.sum(p * q / slopes)
        return float(total), float(cost + costs.sum()), float(slope)

    def _tails(self, logit: Array) -> tuple[Array, Array, Array]:
        """Return each cost, the log of its hazard, and the slope of that log in the logit."""
        j, n, (p, q) = self.j, self.n, from_logit(logit)
        log_cdf, log_mass = binomial_tail(j, n, p, q)
        log_hazards = np.log((n - j) / q) + (log_mass - log_cdf)
        slopes = j * q - (n - j - 1) * p + np.exp(log_hazards) * p * q
        return -log_cdf, log_hazards, np.maximum(slopes, p)
