"""The catalogue's entries for F1, balanced accuracy and AUC, and for chosen thresholds."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..evidence.test_sets import ChosenThreshold, ClassErrors
from ..numerics.arrays import Array
from ..numerics.rounding import error_counts
from ..problem import Problem
from .method import TARGETS, Method, Outcome, Target, UnsuitedError
from .occam import holdout_method, union_nats
from .tuning import Formula

_PROOF = "proof in docs/mathematics/metrics.md"
_LAST_PLACE = 2.0**-52  # More than the rounding error of 1 - x, for x between 0 and 1.


def _f1(problem: Problem, is_upper: bool) -> Array:
    """With j = FP + FN among N = TP + FP + FN examples, r = 1 - F1 = j/(2N - j)."""
    from .metrics import f1_lower, f1_upper

    down, up = error_counts(2 * problem.r / (1 + problem.r), problem.N)
    limit, j = (f1_upper, down) if is_upper else (f1_lower, up)
    return limit(problem.N - j, j, 0 * j, union_nats(problem))


def _balanced_accuracy(problem: Problem, is_upper: bool) -> Array:
    from .metrics import balanced_accuracy_lower, balanced_accuracy_upper

    seen = problem.seen(ClassErrors)
    limit = balanced_accuracy_upper if is_upper else balanced_accuracy_lower
    cases = zip(seen.sizes, seen.errors, seen.averaged, union_nats(problem), strict=True)
    return np.array([limit(n[used], j[used], float(nats)) for n, j, used, nats in cases])


def _auc(problem: Problem, is_upper: bool) -> Array:
    from .metrics import auc_lower, auc_upper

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
