"""Exact chances that a list of bounds, one for each count of errors, is broken."""

import numpy as np
from scipy.stats import binom


def shrunk(bounds, factor):
    """A weakened control: the margins above the training error, divided by a factor."""
    rates = np.linspace(0, 1, bounds.size)
    return bounds if factor == 1 else rates + (bounds - rates) / factor


@np.errstate(divide="ignore")  # Older SciPy warns of tails that underflow.
def risk_failure(bounds, rules):
    """The worst chance that some rule's risk exceeds its bound, over independent rules of one risk.

    The chance peaks for a risk just above one of the bounds.
    """
    N = bounds.size - 1
    j = np.flatnonzero(bounds < 1)
    assert np.all(np.diff(bounds) >= 0)
    return float((-np.expm1(rules * np.log1p(-binom.cdf(j, N, bounds[j])))).max())


@np.errstate(divide="ignore")
def transductive_failure(bounds, rules, m):
    """The same for the error on m test points, over a grid of risks."""
    N, risks = bounds.size - 1, np.linspace(0.005, 0.995, 199)[:, None]
    allowed = np.floor(bounds * m + 1e-9)
    one = (binom.pmf(np.arange(N + 1), N, risks) * binom.sf(allowed, m, risks)).sum(axis=1)
    return float((-np.expm1(rules * np.log1p(-one))).max())
