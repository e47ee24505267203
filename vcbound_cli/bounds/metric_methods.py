"""The catalogue's entries for F1, balanced accuracy and AUC. Each bounds 1 minus its metric."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..evidence.mean_losses import ClassErrors
from ..numerics.arrays import Array
from ..numerics.rounding import error_counts
from ..problem import Problem
from .method import (
    Method,
    Outcome,
    Requirement,
    Scope,
    Target,
    Text,
    Tuning,
    UnsuitedError,
    new_target,
)
from .occam import MAX_EXACT_SAMPLES, union_nats
from .tuning import deferred

_PROOF = "proof in docs/mathematics/metrics.md"
_LAST_PLACE = 2.0**-52  # More than the rounding error of 1 - x, for x between 0 and 1.

Limit = Callable[[Problem], Array]


class _NoCount(Requirement):
    """1 minus an F1 or an AUC is not the share of the N examples that are errors."""

    def check(self, problem: Problem, name: str) -> None:
        # Where every example is an error they agree, and a row about no examples is read so.
        if problem.errors.is_counted and (problem.r < 1).any():
            raise UnsuitedError("errors", None, f"give 1 minus the observed {name} as {{r1}}")


_FROM_A_RATE = Scope(
    needs="finite", max_samples=MAX_EXACT_SAMPLES, requirement=_NoCount(), by_name_only=True
)


def _method(name: str, words: str, lower: Limit, upper: Limit, scope: Scope, text: Text) -> Method:
    """Return the method whose limits on the metric are `lower` and `upper`."""
    subject = f"1 minus the true {words}"
    target = Target(subject, f"1 - {words}", subject, observed=f"1 - the observed {words}")
    return Method(
        name,
        "holdout",
        new_target(f"{name}-loss", target),
        "iid",
        compute=lambda problem: Outcome(1 - lower(problem) + _LAST_PLACE),
        lower=lambda problem: np.maximum(1 - upper(problem) - _LAST_PLACE, 0),
        scope=scope,
        tuning=Tuning(batch=256),
        text=text,
    )


def _f1(limit: Callable[..., Array], rounding: int) -> Limit:
    """With j = FP + FN among N = TP + FP + FN examples, r = 1 - F1 = j/(2N - j)."""

    def compute(problem: Problem) -> Array:
        j = error_counts(2 * problem.r / (1 + problem.r), problem.N)[rounding]
        return limit(problem.N - j, j, 0 * j, union_nats(problem))

    return compute


def _balanced(limit: Callable[[Array, Array, float], float]) -> Limit:
    def compute(problem: Problem) -> Array:
        seen = problem.seen(ClassErrors)
        cases = zip(seen.sizes, seen.errors, seen.averaged, union_nats(problem), strict=True)
        return np.array([limit(n[used], j[used], float(nats)) for n, j, used, nats in cases])

    return compute


F1 = _method(
    "f1",
    "F1",
    _f1(deferred("metrics", "f1_lower"), 1),
    _f1(deferred("metrics", "f1_upper"), 0),
    _FROM_A_RATE._replace(condition="N = TP + FP + FN, and r = 1 - the observed F1"),
    Text(
        summary="the F1 of a model on a test set",
        formula="F1 >= 2J/(1 + J), J = 1 - CP(FP + FN; N, epsilon/H), N = TP + FP + FN",
        source=_PROOF,
        derived=True,
        caveat="N counts the examples that are positive or predicted to be. An F1 depends on how "
        "common the class is, which must be as in new data.",
    ),
)
BALANCED_ACCURACY = _method(
    "balanced-accuracy",
    "balanced accuracy",
    _balanced(deferred("metrics", "balanced_accuracy_lower")),
    _balanced(deferred("metrics", "balanced_accuracy_upper")),
    _FROM_A_RATE._replace(
        evidence=ClassErrors, requirement=Requirement(), condition="a file for vcbound holdout"
    ),
    Text(
        summary="the mean of the classes' recalls on a test set",
        formula="1 - the largest mean of p_1 ... p_C with sum of ln Bin(j_c; n_c, p_c) >= -gamma, "
        "where gamma is the upper epsilon/H-quantile of a Gamma(C) law",
        source=f"Fisher's combination of the classes' binomial tails; {_PROOF}",
        derived=True,
        caveat="A class that the test set lacks, and that the model never predicts, is left out.",
    ),
)
AUC = _method(
    "auc",
    "AUC",
    lambda problem: deferred("metrics", "auc_lower")(problem.N, 1 - problem.r, union_nats(problem)),
    lambda problem: deferred("metrics", "auc_upper")(problem.N, 1 - problem.r, union_nats(problem)),
    _FROM_A_RATE._replace(condition="N = the smaller class's size, and r = 1 - the observed AUC"),
    Text(
        summary="the area under the ROC curve of a model's scores on a test set",
        formula="AUC >= 1 - the largest R with sum over i < t of Bin(i; N, R)/(t - rN) >= "
        "epsilon/H for every whole t in (rN, N]",
        source=f"Hoeffding's comparison of a U-statistic with a binomial; {_PROOF}",
        cites=("vcbound", "hoeffding1963"),
        derived=True,
        caveat="N counts the examples of the smaller class, and a tie counts as a half.",
    ),
)
METHODS = (F1, BALANCED_ACCURACY, AUC)
