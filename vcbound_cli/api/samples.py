"""The library's functions of candidates and of labelled samples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..errors import FieldError
from ..evidence.contest import Candidates
from ..evidence.from_arrays import rules_from_arrays
from ..inputs.case import DEFAULT_GROWTH, QUANTITIES
from ..inputs.quantities import DEFAULT_EPSILON, Quantity, share
from ..inputs.sources import Arrays
from ..numerics.arrays import Array
from ..problem import make_problem
from ..solve.entropies import DEFAULT_DRAWS, DRAWS, RADIUS, SEED, Entropy, entropies
from ..solve.question import Request
from .contests import best_candidate, best_rule
from .result import Result, each_row

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def _one(quantity: Quantity, value: object) -> float:
    return quantity.parse(str(value))


def _candidates(N: int, names: Sequence[str] | None, rates: Array, h: Array) -> Candidates:
    titles = list(map(str, range(len(rates)) if names is None else names))
    if len(titles) != len(rates):
        raise FieldError("names", None, f"needs one name for each of the {len(rates)} candidates")
    return Candidates(titles, N, rates, h)


def _error_rates(r1: ArrayLike | None, accuracy: ArrayLike | None) -> ArrayLike | None:
    if accuracy is not None and r1 is not None:
        raise FieldError("accuracy", None, "conflicts with {r1}; give the scores once")
    return r1 if accuracy is None else 1 - share("accuracy").check(accuracy)


def local_candidates(
    N: int,
    *,
    errors: ArrayLike | None = None,
    r1: ArrayLike | None = None,
    accuracy: ArrayLike | None = None,
    h: ArrayLike = 0,
    names: Sequence[str] | None = None,
    epsilon: float = DEFAULT_EPSILON,
    growth: str = DEFAULT_GROWTH,
) -> list[Result]:
    """`local-gibbs` and the union bound for the best of some candidates, tightest first.

    Give every candidate's errors, error rate or accuracy on the same N examples. h = 0 is a single
    rule. `details["rule"]` is the winner's name, by default its index.
    """
    N = int(_one(QUANTITIES["N"], N))
    values = {"N": N, "errors": errors, "r1": _error_rates(r1, accuracy), "h": h}
    inputs = Arrays({name: value for name, value in values.items() if value is not None}).flat
    candidates = _candidates(N, names, make_problem(inputs).r[:, None], inputs["h"])
    return each_row(
        best_candidate(Request(), candidates, _one(QUANTITIES["epsilon"], epsilon), growth)
    )


def folds(
    N: int,
    *,
    r1: ArrayLike | None = None,
    accuracy: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    epsilon: float = DEFAULT_EPSILON,
) -> Result:
    """The mean risk of the best setting's fold models, in a cross-validation on N examples.

    The error rates or accuracies have a row for each setting and a column for each fold.
    """
    if (scores := _error_rates(r1, accuracy)) is None:
        raise FieldError("accuracy", None, "missing; give the scores with this, or with {r1}")
    rates = np.atleast_2d(QUANTITIES["r1"].check(scores))
    if rates.ndim > 2 or rates.shape[1] < 2 or not rates.size:
        raise FieldError("accuracy", None, "needs a row for each setting, with two folds or more")
    candidates = _candidates(int(_one(QUANTITIES["N"], N)), names, rates, np.zeros(len(rates)))
    return each_row(
        best_candidate(Request(), candidates, _one(QUANTITIES["epsilon"], epsilon), DEFAULT_GROWTH)
    )[0]


def local_sample(
    values: ArrayLike,
    labels: ArrayLike,
    rule_class: str | None = None,
    *,
    test: ArrayLike | None = None,
    positive: object = None,
    threshold: float | None = None,
    epsilon: float = DEFAULT_EPSILON,
) -> list[Result]:
    """The bounds of `vcbound local` for the best rule on a sample, tightest first.

    `values` has a row for each example. Its columns are features for a `rule_class` (thresholds,
    intervals or stumps), and without one, the predictions of single rules.
    """
    rules = rules_from_arrays(values, labels, rule_class, test, positive, threshold)
    return each_row(best_rule(Request(), rules, _one(QUANTITIES["epsilon"], epsilon)))


def entropy(
    values: ArrayLike,
    labels: ArrayLike,
    rule_class: str | None = None,
    *,
    radius: ArrayLike = 1.0,
    draws: int | None = DEFAULT_DRAWS,
    seed: int = 0,
    positive: object = None,
    threshold: float | None = None,
) -> Entropy:
    """Local VC entropies and Rademacher complexities. `draws=None` skips the averages."""
    rules = rules_from_arrays(values, labels, rule_class, None, positive, threshold)
    count = None if draws is None else int(_one(DRAWS, draws))
    return entropies(rules, RADIUS.check(radius).ravel(), count, SEED.parse(str(seed)))[0]
