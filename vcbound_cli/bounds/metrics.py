"""Limits on F1, balanced accuracy and AUC. `nats` is ln(1/epsilon).

All three are derived for this project; docs/mathematics/metrics.md has the proofs. Counts may be as
large as MAX_EXACT_SAMPLES.
"""

from __future__ import annotations

import math

import numpy as np

from ..numerics.arrays import Array, Real, vectors
from ..numerics.fisher_combination import largest_mean_rate
from ..numerics.inverses import largest_probability
from ..numerics.newton import from_logit, increasing_root
from ..numerics.rounding import pad_down, pad_up
from ..numerics.search import crossing
from ..numerics.tails import binomial_tail
from .occam import holdout, holdout_lower

_MAX_LOGIT = 60.0  # An AUC's limit within e^-60 of the trivial one is replaced by the trivial one.


def f1_lower(tp: Real, fp: Real, fn: Real, nats: Real) -> Array:
    """Return a lower limit on F1, from the true positives, false positives and false negatives."""
    tp, fp, fn, nats = vectors(tp, fp, fn, nats)
    jaccard = holdout_lower(tp + fp + fn, tp, nats)
    return pad_down(2 * jaccard / (1 + jaccard))


def f1_upper(tp: Real, fp: Real, fn: Real, nats: Real) -> Array:
    """Return an upper limit on F1, from the same counts as `f1_lower`."""
    tp, fp, fn, nats = vectors(tp, fp, fn, nats)
    jaccard = holdout(tp + fp + fn, tp, nats)
    return np.minimum(pad_up(2 * jaccard / (1 + jaccard)), 1)


def balanced_accuracy_lower(sizes: Real, errors: Real, nats: float) -> float:
    """Return a lower limit on the mean of the classes' recalls, from each class's size and errors.

    A class of size 0 is taken to have a recall of 0.
    """
    sizes, errors = vectors(sizes, errors)
    return 1 - largest_mean_rate(errors, sizes, nats)


def balanced_accuracy_upper(sizes: Real, errors: Real, nats: float) -> float:
    """Return an upper limit on the mean of the classes' recalls.

    A class of size 0 is taken to have a recall of 1.
    """
    sizes, errors = vectors(sizes, errors)
    return largest_mean_rate(sizes - errors, sizes, nats)


def auc_lower(n: Real, auc: Real, nats: Real) -> Array:
    """Return a lower limit on the true AUC, where the smaller class has n examples."""
    n, auc, nats = vectors(n, auc, nats)
    logit = _largest_pair_logit(n, 1 - auc, nats)
    return np.where(logit < _MAX_LOGIT, pad_down(from_logit(logit)[1]), 0)


def auc_upper(n: Real, auc: Real, nats: Real) -> Array:
    """Return an upper limit on the true AUC, where the smaller class has n examples."""
    n, auc, nats = vectors(n, auc, nats)
    return np.minimum(pad_up(from_logit(_largest_pair_logit(n, auc, nats))[0]), 1)


def _largest_pair_logit(n: Array, rate: Array, nats: Array) -> Array:
    """Return the logit of the largest R with E(t - X)+ >= epsilon (t - u) for all whole t > u.

    X is binomial with n trials of chance R, t is at most n, and u is n times the observed rate.
    """
    u = n * (rate + 4e-16)  # Above the rounding error of the observed rate.
    logit = np.full(n.size, _MAX_LOGIT)
    rows = u < n
    n, u, nats = n[rows], u[rows], nats[rows]
    t = _best_cutoff(n, u, nats)
    level = np.log(t - u) - nats * (1 + 1e-14) - 1e-13

    def excess(x: Array) -> tuple[Array, Array]:
        log_shortfall, slope = _log_shortfall(t, n, *from_logit(x))
        return level - log_shortfall, -slope

    p, q = largest_probability(t - 1, n, -nats)
    start = np.log(p / np.maximum(q, math.exp(-_MAX_LOGIT)))
    logit[rows] = increasing_root(excess, -_MAX_LOGIT, _MAX_LOGIT, start, 1e-11)
    return logit


def _best_cutoff(n: Array, u: Array, nats: Array) -> Array:
    """Return the t that allows the smallest R. Every t in (u, n] gives a valid limit.

    Raising t by 1 adds P(X <= t) to E(t - X)+, so it helps while that chance is below epsilon. The
    best t is thus the first at which the R with P(X <= t) = epsilon is already ruled out.
    """

    def excess(rows: Array, t: Array) -> Array:
        p, q = largest_probability(t, n[rows], -nats[rows])
        log_shortfall = _log_shortfall(t, n[rows], p, np.maximum(q, 1e-299))[0]
        return np.exp(np.minimum(log_shortfall + nats[rows], 100)) - (t - u[rows])

    return crossing(excess, n, np.floor(u), 1)


def _log_shortfall(t: Array, n: Array, p: Array, q: Array) -> tuple[Array, Array]:
    """Return ln E(t - X)+ from above, and its slope in the logit of p, for a binomial X."""
    log_cdf, log_mass = binomial_tail(t - 1, n, p, q)
    edge = (n - t + 1) * p * np.exp(log_mass - log_cdf)
    # The mean of t - X given X < t, which is at least 1. Its two terms can nearly cancel.
    depth = np.maximum(t * q - (n - t) * p + edge, 1) + 1e-15 * edge * (10 - log_mass)
    return log_cdf + np.log(depth), -p * (n * q + edge) / depth
