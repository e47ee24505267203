"""`local-gibbs` and its baseline: bounds for the best of many candidates.

Derived for this project; docs/mathematics/local.md has the proof.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..complexity.base import Complexity
from ..evidence.contest import Contest
from ..numerics.arrays import Array
from ..numerics.inverses import largest_count
from ..numerics.rounding import divide_up, pad_up
from ..numerics.search import descend
from ..problem import Problem
from . import ghost
from .method import RISK, TEST_ERROR, Method, Outcome, Scope, Text
from .occam import holdout
from .shells import LOCAL_SOURCE
from .tuning import Compute, shadow_of_size


def log_competition(N: int, errors: Array, counts: Array | int) -> float:
    """ln of the sum of e^(-j/sqrt(N)) over the candidates; `counts[i]` have `errors[i]`."""
    least = errors.min()
    return math.log(np.sum(counts * np.exp((least - errors) / math.sqrt(N)))) - least / math.sqrt(N)


def gibbs_nats(N: int, nats: float, competition: float, R: Array) -> Array:
    """ln(1/level(R)): the penalty of a rule of risk at most R, at failure probability e^-nats."""
    estimate, union = nats + math.log(10), nats - math.log(0.9)
    gamma, t = 1 / math.sqrt(N), math.sqrt(8 * estimate / N)
    phi = N / t * np.log1p(R * math.expm1(t))
    return union + np.maximum(pad_up(gamma * phi) + competition + gamma / t * estimate, 0)


def _base(N: Array, j: Array, nats: Array, family: Array, own: Complexity) -> Array:
    """The hold-out bound for single rules, and the ghost-moment bound for families."""
    bound = np.empty(j.size)
    if family.any():
        bound[family] = ghost.upper(
            N[family], j[family], nats[family], own.take(family).log_growth
        )[0]
    if not family.all():
        bound[~family] = holdout(N[~family], j[~family], nats[~family])
    return bound


def _competing(problem: Problem) -> tuple[Callable[[Array], Array], dict[str, Array]]:
    """Return the penalty as a function of the risk R, and the effective number of competitors.

    Each candidate counts e^(-(j - least)/sqrt(N)): 1 for the best, little for the worst.
    """
    N, (errors, counts) = int(problem.N[0]), problem.seen(Contest).error_histogram
    competition = log_competition(N, errors, counts)
    competitors = np.full(len(problem), math.exp(competition + errors.min() / math.sqrt(N)))
    return partial(gibbs_nats, N, float(problem.log_inverse_epsilon[0]), competition), {
        "competitors": competitors
    }


def _risk(problem: Problem) -> Outcome:
    seen, (price, details) = problem.seen(Contest), _competing(problem)
    bound = descend(
        lambda R: _base(seen.N, seen.up, price(R), seen.is_family, seen.own), np.ones(len(problem))
    )
    return Outcome(bound, details)


def _test_error(problem: Problem) -> Outcome:
    N, j, m = problem.N, problem.errors.up, problem.fixed["m"] * 1.0
    price, details = _competing(problem)
    wrong = descend(lambda c: largest_count(j, N, m, -price(pad_up((j + c) / (N + m)))), m)
    return Outcome(divide_up(wrong, m), shadow_of_size(problem, m) | details)


def _union(problem: Problem) -> Outcome:
    seen = problem.seen(Contest)
    return Outcome(_base(seen.N, seen.up, problem.nats, seen.is_family, seen.own))


def local_method(
    name: str, compute: Compute, text: Text, evidence: type[Contest] = Contest
) -> Method:
    """Return the entry of a method whose evidence comes from a file, through `vcbound local`."""
    scope = Scope(evidence, condition="a file for vcbound local")
    return Method(name, "local", RISK, "iid", compute, text, scope, counts_errors=True)


LOCAL_GIBBS = local_method(
    "local-gibbs",
    _risk,
    Text(
        summary="the best of many candidates, charged for those that came close",
        formula="repeat R <- base(j, level(R)), level(R) = 0.9 epsilon exp(-phi(R)/sqrt(N) - "
        "Lambda); docs/mathematics/local.md gives phi and Lambda",
        source=LOCAL_SOURCE,
        derived=True,
        caveat="Invalid if a candidate is left out or was designed after a look at this sample. "
        "A family's errors must be the least of any of its rules.",
        terms=lambda w: {"competitors": w.used["competitors"]},
    ),
)
LOCAL_GIBBS_ON_TEST = replace(LOCAL_GIBBS, target=TEST_ERROR, compute=_test_error)
UNION = local_method(
    "union",
    _union,
    Text(
        summary="the plain union bound over candidates of which some are families",
        formula="each of A candidates at epsilon/A: occam for a single rule, ghost-moment for a "
        "family",
        source="the union bound, over bounds proved in docs/mathematics/ghost-moment.md",
        derived=True,
    ),
)
