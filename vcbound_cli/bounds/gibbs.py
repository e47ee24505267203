"""`local-gibbs` and its baseline: bounds for the best of many candidates.

Derived for this project; docs/mathematics/local.md has the proof.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..evidence.contest import Contest
from ..numerics.arrays import Array
from ..numerics.inverses import largest_count
from ..numerics.rounding import divide_up, pad_up
from ..numerics.search import descend
from ..problem import Problem
from . import ghost
from .method import TEST_ERROR, Method, Outcome
from .occam import holdout
from .shells import LOCAL_SOURCE
from .tuning import shadow_of_size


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


def _base(seen: Contest, nats: Array) -> Array:
    """The hold-out bound for single rules, and the ghost-moment bound for families."""
    N, j, family, bound = seen.N, seen.up, seen.is_family, np.empty(nats.size)
    if family.any():
        T = seen.own.take(family).log_growth
        bound[family] = ghost.upper(N[family], j[family], nats[family], T)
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
    price = partial(gibbs_nats, N, float(problem.log_inverse_epsilon[0]), competition)
    return price, {"competitors": competitors}


def _risk(problem: Problem) -> Outcome:
    seen, (price, details) = problem.seen(Contest), _competing(problem)
    return Outcome(descend(lambda R: _base(seen, price(R)), np.ones(len(problem))), details)


def _test_error(problem: Problem) -> Outcome:
    N, j, m = problem.N, problem.errors.up, problem.fixed["m"] * 1.0
    price, details = _competing(problem)
    wrong = descend(lambda c: largest_count(j, N, m, -price(pad_up((j + c) / (N + m)))), m)
    return Outcome(divide_up(wrong, m), shadow_of_size(problem, m) | details)


# The entry of a method whose evidence comes from a file, through `vcbound local`.
local_method = partial(
    Method, family="local", condition="a file for vcbound local", counts_errors=True
)
LOCAL_GIBBS = local_method(
    "local-gibbs",
    _risk,
    summary="the best of many candidates, charged for those that came close",
    formula="repeat R <- base(j, level(R)), level(R) = 0.9 epsilon exp(-phi(R)/sqrt(N) - Lambda); "
    "docs/mathematics/local.md gives phi and Lambda",
    source=LOCAL_SOURCE,
    caveat="Invalid if a candidate is left out or was designed after a look at this sample. A "
    "family's errors must be the least of any of its rules.",
    terms=lambda w: {"competitors": w.used["competitors"]},
    evidence=Contest,
)
LOCAL_GIBBS_ON_TEST = replace(LOCAL_GIBBS, target=TEST_ERROR, compute=_test_error)
UNION = local_method(
    "union",
    lambda problem: Outcome(_base(problem.seen(Contest), problem.nats)),
    summary="the plain union bound over candidates of which some are families",
    formula="each of A candidates at epsilon/A: occam for a single rule, ghost-moment for a family",
    source="the union bound, over bounds proved in docs/mathematics/ghost-moment.md",
    evidence=Contest,
)
