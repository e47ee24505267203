"""Limits on the true ranks of many models, from a test of each ordered pair.

docs/mathematics/difference.md has the proof.
"""

from __future__ import annotations

import numpy as np

from ..evidence.ranks import Ranks
from ..numerics.arrays import Array
from ..numerics.tails import binomial_tail
from .method import TARGETS, Method, Outcome, Target

_LOG_SLACK = 1e-9  # More than the rounding error of a p-value's logarithm.


def sign_test(only_a: Array, only_b: Array) -> Array:
    """Return ln of the p-value against "A is no better than B", from where each errs alone.

    Where A does no better on the sample, the p-value is at least 1/2, and is given as 1.
    """
    log_p, leads = np.zeros(only_a.shape), only_a < only_b
    log_p[leads] = binomial_tail(only_a[leads], (only_a + only_b)[leads], 0.5, 0.5)[0]
    return log_p


def rank_limits(log_p: Array, nats: float) -> tuple[Array, Array]:
    """Return the best and the worst rank of each model, in each of some rankings.

    `log_p[i, a, b]` speaks against "a is no better than b" in ranking i, and is 0 where a = b. All
    the limits hold together, except with probability e^-nats.
    """
    rankings, models, _ = log_p.shape
    tests = rankings * models * (models - 1)
    ascending = np.sort(log_p, axis=None)[:tests]
    passes = ascending + _LOG_SLACK <= -nats - np.log(tests - np.arange(tests))
    rejected = ascending[np.logical_and.accumulate(passes)]  # Holm stops at the first failure.
    beats = log_p <= rejected.max(initial=-np.inf)
    for middle in range(models):  # If a beats this model, and this model beats b, a beats b.
        beats |= beats[:, :, middle, None] & beats[:, None, middle, :]
    return 1 + beats.sum(axis=1), models - beats.sum(axis=2)


TARGETS["rank"] = Target("the true rank", "rank", "the true rank of each of K models")
HOLM = Method(
    "holm",
    lambda problem: Outcome(problem.seen(Ranks).worst / problem.seen(Ranks).models),
    summary="the best and the worst rank that each of many models could have",
    formula="1 + the models proven better <= rank <= K - the models proven worse. Of the K(K - 1) "
    "p-values against 'a is no better than b', with s rejected so far, reject each "
    "p <= epsilon/(K(K - 1) - s); then add what follows by transitivity. The tests are exact sign "
    "tests or, for losses and clusters, those of gaffke, whose proof is a preprint",
    source="Holm 1979",
    cites=("holm1979",),
    caveat="Models that are exactly as good as each other may take their ranks in any order.",
    family="holdout",
    target="rank",
    evidence=Ranks,
    needs="unchosen",
    condition="a file for vcbound rank",
    by_name_only=True,
)
