"""The library's functions of candidates and of labelled samples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import FieldError
from ..evidence.contest import Candidates
from ..evidence.from_arrays import rules_from_arrays
from ..inputs.case import DEFAULT_GROWTH, QUANTITIES
from ..inputs.quantities import DEFAULT_EPSILON, Quantity
from ..inputs.sources import Arrays
from ..problem import make_problem
from ..solve.entropies import DEFAULT_DRAWS, DRAWS, RADIUS, SEED, Entropy, entropies
from ..solve.question import Request
from .contests import best_candidate, best_rule
from .result import Result, each_row

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def _one(quantity: Quantity, value: object) -> float:
    return quantity.parse(str(value))


def local_candidates(
    N: int,
    *,
    errors: ArrayLike | None = None,
    r1: ArrayLike | None = None,
    h: ArrayLike = 0,
    names: Sequence[str] | None = None,
    epsilon: float = DEFAULT_EPSILON,
    growth: str = DEFAULT_GROWTH,
) -> list[Result]:
    """`local-gibbs` and the union bound for the best of some candidates, tightest first.

    Give every candidate's errors or error rate on the same N examples. h = 0 is a single rule.
    `details["rule"]` is the winner's name, by default its index.
    """
    values = {"N": _one(QUANTITIES["N"], N), "errors": errors, "r1": r1, "h": h}
    inputs = Arrays({name: value for name, value in values.items() if value is not None}).flat
    scores = make_problem(inputs).errors
    names = [str(i) for i in range(scores.N.size)] if names is None else list(names)
    if len(names) != scores.N.size:
        raise FieldError(
            "names", None, f"needs one name for each of the {scores.N.size} candidates"
        )
    candidates = Candidates(names, scores, inputs["h"])
    return each_row(
        best_candidate(Request(), candidates, _one(QUANTITIES["epsilon"], epsilon), growth)
    )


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
