"""The catalogue's entries for a loss between 0 and 1: `gaffke`, `anytime` and `kl-union`.

The first two each serve several kinds of evidence under one name.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module

import numpy as np

from ..evidence.test_sets import ClusterMeans, ClusterPair, LossPair, MeanLoss, Pair, Samples
from ..inputs.quantities import MAX_SAMPLES
from ..numerics.arrays import Array, Real
from ..numerics.inverses import kl_gap
from ..numerics.rounding import pad_up
from ..problem import Problem
from .difference import mirrored
from .method import RISK_DIFFERENCE, TARGETS, Method, Outcome, Target
from .occam import OCCAM, holdout_lower, holdout_method, log_class_size, union_nats
from .tuning import Formula

CLUSTER_RISK, CLUSTER_DIFFERENCE = "cluster-risk", "cluster-difference"
_CLUSTERS = (
    "Each cluster weighs the same, whatever its size. The bound is not about a random row, whose "
    "error is larger if large clusters are harder."
)
_IN_WORDS = "the expected mean loss of a new cluster"
TARGETS[CLUSTER_RISK] = Target(
    _IN_WORDS, "cluster risk", _IN_WORDS, observed="mean loss of the clusters", note=_CLUSTERS
)
TARGETS[CLUSTER_DIFFERENCE] = TARGETS[RISK_DIFFERENCE]._replace(
    subject="A's expected mean loss on a new cluster minus B's",
    short="difference in cluster risk",
    symbol="the difference of two cluster risks",
    note=_CLUSTERS,
)
_NO_MEAN_LOSS = (
    "gaffke takes r1 for a share of whole errors. For the mean of any other loss, use kl-union, or "
    "give each example's loss to vcbound holdout --loss."
)
_NOT_WHOLE = "r1 is no share of whole errors, so the bound is widened to cover any mean loss."
_LAST_PLACE = 2.0**-52  # More than the rounding error of 1 - x or 2x - 1, for x between 0 and 1.

# An upper limit on a mean, given the distinct losses, their counts and ln(1/epsilon).
Limit = Callable[[Array, Array, float], float]


def _deferred(module: str, name: str) -> Formula:
    """Return a function of another file of bounds, which is imported only when it is called."""
    return lambda *arguments: getattr(import_module(f".{module}", __package__), name)(*arguments)


def kl_upper(N: Real, r: Real, nats: Real) -> Array:
    """Hoeffding 1963, Theorem 1: the largest R with N kl(r, R) <= nats."""
    return np.minimum(pad_up(r + kl_gap(r, nats / N)), 1)


def _of_samples(limit: Limit, problem: Problem, *, mirror: bool = False) -> Array:
    """Return the limit on each case's mean loss or, with `mirror`, on 1 minus that mean."""
    evidence = problem.seen(Samples)
    assert evidence.has_mirror or not mirror
    samples = evidence.mirrored if mirror else evidence.samples
    cases = zip(samples, union_nats(problem).tolist(), strict=True)
    return np.array([limit(s.losses, s.counts, nats) if s.rows else 1.0 for s, nats in cases])


def _with_forms(for_errors: Method, of_losses: Limit, of_pairs: Formula, batch: int) -> Method:
    """Return the method for losses, with its forms for clusters, for two models and for errors.

    `of_pairs(N, b, c, nats)` limits a difference, from the errors of A alone and of B alone, for a
    `batch` of cases at a time.
    """
    mean = partial(_of_samples, of_losses)

    def difference(problem: Problem, mirror: bool = False) -> Array:
        return np.minimum(2 * mean(problem, mirror=mirror) - 1 + _LAST_PLACE, 1)

    def from_counts(problem: Problem) -> Outcome:
        seen = problem.seen(Pair)
        return Outcome(of_pairs(seen.N, seen.only_a, seen.only_b, problem.nats) + 0.0)

    single = replace(
        for_errors,
        compute=lambda problem: Outcome(mean(problem)),
        lower=lambda problem: np.maximum(1 - mean(problem, mirror=True) - _LAST_PLACE, 0),
        counts_errors=False,
        evidence=MeanLoss,
        batch=64,
    )
    pair = replace(
        single,
        compute=lambda problem: Outcome(difference(problem)),
        lower=lambda problem: 0.0 - difference(problem, mirror=True),
        target=RISK_DIFFERENCE,
        side="both",
        evidence=LossPair,
        needs="unchosen",
    )
    swapped = partial(mirrored, from_counts)
    single.forms = (
        replace(single, target=CLUSTER_RISK, evidence=ClusterMeans),
        pair,
        replace(pair, target=CLUSTER_DIFFERENCE, evidence=ClusterPair),
        for_errors,
        replace(pair, compute=from_counts, lower=swapped, evidence=Pair, batch=batch),
    )
    return single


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


_anytime_upper = _deferred("anytime", "anytime_errors_upper")
_anytime_lower = _deferred("anytime", "anytime_errors_lower")
_for_errors = partial(holdout_method, counts_errors=True, batch=1024)
GAFFKE = _with_forms(
    _for_errors(
        "gaffke",
        _on_errors,
        lower=_on_errors_lower,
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
    of_losses=_deferred("gaffke", "gaffke_upper"),
    of_pairs=_deferred("gaffke", "gaffke_difference_upper"),
    batch=64,
)
ANYTIME = _with_forms(
    _for_errors(
        "anytime",
        lambda p: Outcome(_anytime_upper(p.N, p.errors.up, union_nats(p))),
        lower=lambda p: _anytime_lower(p.N, p.errors.down, union_nats(p)),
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
    of_losses=_deferred("anytime", "anytime_upper"),
    of_pairs=_deferred("anytime", "anytime_difference_upper"),
    batch=1024,
)
KL_UNION = holdout_method(
    "kl-union",
    lambda problem: Outcome(kl_upper(problem.N, problem.r, union_nats(problem))),
    summary="the best of H models, from their mean losses between 0 and 1",
    formula="the largest R with N kl(r, R) <= ln H + ln(1/epsilon)",
    source="Hoeffding 1963, Theorem 1, with a union over H rules",
    cites=("hoeffding1963",),
    caveat="Each example's loss must lie between 0 and 1, and r be the plain mean of N losses.",
    terms=log_class_size,
    max_samples=MAX_SAMPLES,
)
