"""The bound for a model that is drawn from the best of many, each tested on its own split.

Derived for this project; docs/mathematics/shortlist.md has the proof.
"""

from __future__ import annotations

import numpy as np

from ..evidence.test_sets import Shortlisted
from ..numerics.arrays import Array, Real, vectors
from ..numerics.rounding import pad_up
from ..numerics.tails import binomial_tail
from ..problem import Problem
from .method import Outcome
from .occam import holdout, holdout_method


def shortlist_limit(n: Real, j: Real, v: Real, nats: Real) -> Array:
    """The largest R with P(X < j) + v P(X = j) >= e^-nats, for X ~ Binomial(n, R); 1 if j = n."""
    n, j, v, nats = vectors(n, j, v, nats)
    limit = holdout(n, j, nats)  # The answer for v = 1, and above it for any other v.
    tied = (v < 1) & (limit < 1)
    n, j, v, nats = n[tied], j[tied], v[tied], nats[tied]
    low, high = np.zeros(n.size), limit[tied]
    for _ in range(60):
        R = (low + high) / 2
        log_tail, log_mass = binomial_tail(j, n, R, 1 - R)
        is_plausible = log_tail + np.log1p((v - 1) * np.exp(log_mass - log_tail)) >= -pad_up(nats)
        low, high = np.where(is_plausible, R, low), np.where(is_plausible, high, R)
    limit[tied] = np.minimum(pad_up(high), limit[tied])
    return limit


def _compute(problem: Problem) -> Outcome:
    seen = problem.seen(Shortlisted)
    return Outcome(shortlist_limit(seen.N, seen.errors, seen.share, problem.nats))


SHORTLIST = holdout_method(
    "shortlist",
    _compute,
    summary="a model drawn from the 5 best of M, each trained and tested on a random split",
    formula="the largest R with Bin(j - 1; N, R) + v P(j errors) >= 5 epsilon/M, where v/5 was the "
    "model's chance of being drawn; for other metrics, their own limits at 5 epsilon/M",
    source="in the manner of Blanchard and Fleuret's Occam's hammer; proof in "
    "docs/mathematics/shortlist.md",
    evidence=Shortlisted,
    condition="a file for vcbound fit",
)
