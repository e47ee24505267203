"""The catalogue's entries for a loss between 0 and 1: `gaffke`, `anytime` and `kl-union`.

The first two each serve several kinds of evidence under one name.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..evidence.base import ErrorCount
from ..evidence.mean_losses import ClusterMeans, ClusterPair, LossPair, MeanLoss, Samples
from ..evidence.pair import Pair
from ..numerics.arrays import Array, Real
from ..numerics.inverses import kl_gap
from ..numerics.rounding import pad_up
from ..problem import Problem
from .difference import PAIRED, mirrored
from .method import RISK, RISK_DIFFERENCE, Method, Outcome, Scope, Target, Text, Tuning, new_target
from .occam import MAX_EXACT_SAMPLES, OCCAM, holdout_lower, log_class_size, union_nats
from .tuning import deferred

_CLUSTERS = (
    "Each cluster weighs the same, whatever its size. The bound is not about a random row, whose "
    "error is larger if large clusters are harder."
)
CLUSTER_RISK = new_target(
    "cluster-risk",
    Target(
        "the expected mean loss of a new cluster",
        "cluster risk",
        "the expected mean loss of a new cluster",
        observed="mean loss of the clusters",
        note=_CLUSTERS,
    ),
)
CLUSTER_DIFFERENCE = new_target(
    "cluster-difference",
    Target(
        "A's expected mean loss on a new cluster minus B's",
        "difference in cluster risk",
        "the difference of two cluster risks",
        least=-1,
        observed="observed difference",
        note=_CLUSTERS,
    ),
)
_NO_MEAN_LOSS = (
    "gaffke takes r1 for a share of whole errors. For the mean of any other loss, use kl-union, or "
    "give each example's loss to vcbound holdout --loss."
)
_NOT_WHOLE = "r1 is no share of whole errors, so the bound is widened to cover any mean loss."
_LAST_PLACE = 2.0**-52  # More than the rounding error of 1 - x or 2x - 1, for x between 0 and 1.

# An upper limit on a mean, given the distinct losses, their counts and ln(1/epsilon).
Limit = Callable[[Array, Array, float], float]


def _limits(limit: Limit, problem: Problem, *, mirror: bool = False) -> Array:
    evidence = problem.seen(Samples)
    assert evidence.has_mirror or not mirror
    samples = evidence.mirrored if mirror else evidence.samples
    cases = zip(samples, union_nats(problem).tolist(), strict=True)
    return np.array([limit(s.losses, s.counts, nats) if s.rows else 1.0 for s, nats in cases])


def _for_samples(name: str, limit: Limit, text: Text, *for_counts: Method) -> Method:
    """Return the method for losses, with its forms for clusters, for pairs and `for_counts`."""

    def difference(problem: Problem, mirror: bool = False) -> Array:
        return np.minimum(2 * _limits(limit, problem, mirror=mirror) - 1 + _LAST_PLACE, 1)

    single = Method(
        name,
        "holdout",
        RISK,
        "iid",
        compute=lambda problem: Outcome(_limits(limit, problem)),
        lower=lambda problem: np.maximum(1 - _limits(limit, problem, mirror=True) - _LAST_PLACE, 0),
        scope=Scope(MeanLoss, "finite", max_samples=MAX_EXACT_SAMPLES, by_name_only=True),
        tuning=Tuning(batch=64),
        text=text,
    )
    pair = replace(
        single,
        target=RISK_DIFFERENCE,
        compute=lambda problem: Outcome(difference(problem)),
        lower=lambda problem: 0.0 - difference(problem, mirror=True),
        side="both",
        scope=single.scope._replace(evidence=LossPair, needs="unchosen"),
    )
    forms = (
        replace(single, target=CLUSTER_RISK, scope=single.scope._replace(evidence=ClusterMeans)),
        pair,
        replace(pair, target=CLUSTER_DIFFERENCE, scope=pair.scope._replace(evidence=ClusterPair)),
        *(
            replace(
                form,
                name=name,
                family=single.family,
                text=text,
                scope=form.scope._replace(by_name_only=True),
            )
            for form in for_counts
        ),
    )
    return replace(single, forms=forms)


def _for_pairs(upper: Callable[[Array, Array, Array, Array], Array], batch: int) -> Method:
    def compute(problem: Problem) -> Outcome:
        pair = problem.seen(Pair)
        return Outcome(upper(pair.N, pair.only_a, pair.only_b, problem.nats) + 0.0)

    return replace(PAIRED, compute=compute, lower=mirrored(compute), tuning=Tuning(batch=batch))


def _on_errors(problem: Problem) -> Outcome:
    """On zeros and ones Gaffke's bound is the binomial bound. A mean loss does not determine it.

    A rate that no count of errors gives may be such a mean, so it gets a bound that covers both.
    """
    errors, bound = problem.errors, OCCAM.compute(problem).bound
    is_whole = errors.down == errors.up
    for_any_loss = np.maximum(bound, kl_upper(problem.N, problem.r, union_nats(problem)))
    caution = np.where(is_whole, "" if errors.is_counted else _NO_MEAN_LOSS, _NOT_WHOLE)
    return Outcome(np.where(is_whole, bound, for_any_loss), {"caution": caution.astype(object)})


def _on_errors_lower(problem: Problem) -> Array:
    errors, nats = problem.errors, union_nats(problem)
    lower = holdout_lower(problem.N, errors.down, nats)
    for_any_loss = np.clip(1 - kl_upper(problem.N, 1 - problem.r, nats), 0, lower)
    return np.where(errors.down == errors.up, lower, for_any_loss)


GAFFKE = _for_samples(
    "gaffke",
    deferred("gaffke", "gaffke_upper"),
    Text(
        summary="a loss or score with a known range, clusters, or the difference of two models",
        formula="the least m with P((1 - m) E_0 + sum of (x_i - m) E_i >= 0) <= epsilon/H, for "
        "losses x_i scaled to [0, 1] and independent standard exponentials E_i; for two models, "
        "x = (x_A - x_B + 1)/2; for clusters, x is a cluster's mean",
        source="proposed by Gaffke 2005, and proved by Vlassis and Thomas 2026",
        cites=("vlassis2026", "gaffke2005"),
        preprint=True,
        caveat="The range of the loss must be known beforehand, and not read off the data.",
        notice="The gaffke bound is proved in a preprint of 2026, not yet peer reviewed.",
        terms=lambda w: {name: w.used[name] for name in ("only_a", "only_b") if name in w.used},
    ),
    replace(OCCAM, compute=_on_errors, lower=_on_errors_lower),
    _for_pairs(deferred("gaffke", "gaffke_difference_upper"), 64),
)
ANYTIME = _for_samples(
    "anytime",
    deferred("anytime", "anytime_upper"),
    Text(
        summary="a test that grows and is looked at as it grows, and may stop at any time",
        formula="the least m with (1/24) sum over i = 0..23 of prod [1 + 2^(-i/2) (m - x)/(1 - m)] "
        ">= H/epsilon, where x runs over the losses, scaled to [0, 1]",
        source="the betting construction of Waudby-Smith and Ramdas 2024, with a mixture of "
        "constant bets; proof in docs/mathematics/losses.md",
        cites=("waudbysmith2024", "ville1939"),
        caveat="The range of a loss must be known beforehand, and not read off the data.",
        notice="The bound holds at every size of the test at once, if every look asks for the same "
        "statements, the order of the examples does not depend on their results, and any cluster "
        "is complete when it is counted.",
    ),
    replace(
        OCCAM,
        compute=lambda p: Outcome(
            deferred("anytime", "anytime_errors_upper")(p.N, p.errors.up, union_nats(p))
        ),
        lower=lambda p: deferred("anytime", "anytime_errors_lower")(
            p.N, p.errors.down, union_nats(p)
        ),
    ),
    _for_pairs(deferred("anytime", "anytime_difference_upper"), 1024),
)


def kl_upper(N: Real, r: Real, nats: Real) -> Array:
    """Hoeffding 1963, Theorem 1: the largest R with N kl(r, R) <= nats."""
    return np.minimum(pad_up(r + kl_gap(r, nats / N)), 1)


KL_UNION = Method(
    "kl-union",
    "holdout",
    RISK,
    "iid",
    compute=lambda problem: Outcome(kl_upper(problem.N, problem.r, union_nats(problem))),
    scope=Scope(ErrorCount, "finite", by_name_only=True),
    text=Text(
        summary="the best of H models, from their mean losses between 0 and 1",
        formula="the largest R with N kl(r, R) <= ln H + ln(1/epsilon)",
        source="Hoeffding 1963, Theorem 1, with a union over H rules",
        cites=("hoeffding1963",),
        caveat="Each example's loss must lie between 0 and 1, and r be the plain mean of N losses.",
        terms=log_class_size,
    ),
)
