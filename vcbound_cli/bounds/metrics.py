"""Limits on F1, balanced accuracy and AUC, and the catalogue's entries for chosen thresholds.

The three limits are derived for this project; docs/mathematics/metrics.md has the proofs. Counts
may be as large as MAX_EXACT_SAMPLES, and `nats` is ln(1/epsilon).
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..evidence.test_sets import ChosenThreshold, ClassErrors
from ..numerics.arrays import Array, Real, vectors
from ..numerics.inverses import largest_probability
from ..numerics.newton import from_logit, increasing_root
from ..numerics.rounding import error_counts, pad_down, pad_up
from ..numerics.search import crossing
from ..numerics.tails import binomial_tail
from ..problem import Problem
from .method import TARGETS, Method, Outcome, Target, UnsuitedError
from .occam import holdout, holdout_lower, holdout_method, union_nats
from .tuning import Formula

_MAX_LOGIT = 60.0  # An AUC's limit within e^-60 of the trivial one is replaced by the trivial one.
_LAST_PLACE = 2.0**-52  # More than the rounding error of 1 - x, for x between 0 and 1.
_PROOF = "proof in docs/mathematics/metrics.md"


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
    return 1 - balanced_accuracy_upper(sizes, np.subtract(sizes, errors), nats)


def balanced_accuracy_upper(sizes: Real, errors: Real, nats: float) -> float:
    """Return an upper limit on the mean of the classes' recalls.

    A class of size 0 is taken to have a recall of 1.
    """
    from ..numerics.fisher_combination import largest_mean_rate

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


def _f1(problem: Problem, is_upper: bool) -> Array:
    """With j = FP + FN among N = TP + FP + FN examples, r = 1 - F1 = j/(2N - j)."""
    down, up = error_counts(2 * problem.r / (1 + problem.r), problem.N)
    limit, j = (f1_upper, down) if is_upper else (f1_lower, up)
    return limit(problem.N - j, j, 0 * j, union_nats(problem))


def _balanced_accuracy(problem: Problem, is_upper: bool) -> Array:
    seen = problem.seen(ClassErrors)
    limit = balanced_accuracy_upper if is_upper else balanced_accuracy_lower
    cases = zip(seen.sizes, seen.errors, seen.averaged, union_nats(problem), strict=True)
    return np.array([limit(n[used], j[used], float(nats)) for n, j, used, nats in cases])


def _auc(problem: Problem, is_upper: bool) -> Array:
    return (auc_upper if is_upper else auc_lower)(problem.N, 1 - problem.r, union_nats(problem))


def _refuse_count(problem: Problem, name: str) -> None:
    """1 minus an F1 or an AUC is not the share of the N examples that are errors."""
    # Where every example is an error they agree, and a row about no examples is read so.
    if problem.errors.is_counted and (problem.r < 1).any():
        raise UnsuitedError("errors", None, f"give 1 minus the observed {name} as {{r1}}")


def _metric(name: str, words: str, limit: Formula, **fields: Any) -> Method:
    """Enter a target of 1 minus a metric, and return its method, with these further fields."""
    target, subject = f"{name}-loss", f"1 minus the true {words}"
    TARGETS[target] = Target(subject, f"1 - {words}", subject, observed=f"1 - the observed {words}")
    return holdout_method(
        name,
        lambda problem: Outcome(1 - limit(problem, is_upper=False) + _LAST_PLACE),
        lower=lambda problem: np.maximum(1 - limit(problem, is_upper=True) - _LAST_PLACE, 0),
        target=target,
        batch=256,
        **fields,
    )


METHODS = (
    _metric(
        "f1",
        "F1",
        _f1,
        summary="the F1 of a model on a test set",
        formula="F1 >= 2J/(1 + J), J = 1 - CP(FP + FN; N, epsilon/H), N = TP + FP + FN",
        source=_PROOF,
        caveat="N counts the examples that are positive or predicted to be. An F1 depends on how "
        "common the class is, which must be as in new data.",
        condition="N = TP + FP + FN, and r = 1 - the observed F1",
        guard=_refuse_count,
    ),
    _metric(
        "balanced-accuracy",
        "balanced accuracy",
        _balanced_accuracy,
        summary="the mean of the classes' recalls on a test set",
        formula="1 - the largest mean of p_1 ... p_C with sum of ln Bin(j_c; n_c, p_c) >= -gamma, "
        "where gamma is the upper epsilon/H-quantile of a Gamma(C) law",
        source=f"Fisher's combination of the classes' binomial tails; {_PROOF}",
        caveat="A class that the test set lacks, and that the model never predicts, is left out.",
        evidence=ClassErrors,
        condition="a file for vcbound holdout",
    ),
    _metric(
        "auc",
        "AUC",
        _auc,
        summary="the area under the ROC curve of a model's scores on a test set",
        formula="AUC >= 1 - the largest R with sum over i < t of Bin(i; N, R)/(t - rN) >= "
        "epsilon/H for every whole t in (rN, N]",
        source=f"Hoeffding's comparison of a U-statistic with a binomial; {_PROOF}",
        cites=("vcbound", "hoeffding1963"),
        caveat="N counts the examples of the smaller class, and a tie counts as a half.",
        condition="N = the smaller class's size, and r = 1 - the observed AUC",
        guard=_refuse_count,
    ),
)


def _order_statistic(problem: Problem) -> Outcome:
    from .thresholds import order_statistic_bound

    seen = problem.seen(ChosenThreshold)
    cases = (seen.N.astype(int), seen.errors, seen.goal, union_nats(problem))
    return Outcome(np.array(list(map(order_statistic_bound, *(x.tolist() for x in cases)))))


ORDER_STATISTIC = holdout_method(
    "order-statistic",
    _order_statistic,
    summary="a threshold that keeps the misses, or the false alarms, within a goal g",
    formula="rate <= CP(j; N, epsilon/H), for the largest j with Bin(j; N, g) <= epsilon/H, at the "
    "threshold that lets j of the class's N examples be errors",
    source="Tong, Feng and Li 2018",
    cites=("tong2018",),
    evidence=ChosenThreshold,
    condition="a file for vcbound threshold",
)
FALLBACK = holdout_method(
    "fallback",
    lambda problem: Outcome(problem.seen(ChosenThreshold).goal),
    summary="a threshold that keeps the share of false alarms among all alarms within a goal g",
    formula="rate <= g at the lowest of 100 thresholds that passes, going down, with the p-value "
    "Bin(false alarms; alarms, g); the level gains epsilon/(8H) at 8 places, and falls to 0 after "
    "a failure",
    source="the fallback procedure of Wiens 2003, on this project's grid",
    cites=("wiens2003",),
    caveat="The range that the thresholds divide was stated before the scores were seen.",
    evidence=ChosenThreshold,
    condition="a file for vcbound threshold",
)
