"""Local bounds: through the user's shells, or through the competitors of the best of many rules.

Derived for this project; docs/mathematics/local.md has the proofs.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..complexity.kinds import VCDimension
from ..errors import FieldError
from ..evidence.contest import Contest, SampleWinner
from ..inputs.case import DEFAULT_GROWTH, QUANTITIES
from ..inputs.quantities import share
from ..numerics.arrays import Array
from ..numerics.inverses import largest_count
from ..numerics.rounding import divide_up, pad_up
from ..numerics.search import RowFunction, descend, first_true
from ..problem import Problem
from . import ghost
from .method import RISK, TEST_ERROR, Method, Outcome, UnsuitedError
from .occam import holdout
from .tuning import Formula, shadow_of_size

LOCAL_SOURCE = (
    "on the principle of Oneto, Anguita and Ridella 2016; proof in docs/mathematics/local.md"
)


class Shell(NamedTuple):
    """The user's statement that the rules of risk at most `radius` have VC dimension <= `h`."""

    radius: float
    h: int

    @classmethod
    def parse(cls, text: str) -> Shell:
        radius, _, h = text.partition(":")
        try:
            return cls(share().parse(radius), QUANTITIES["h"].parse(h))
        except FieldError:
            rule = "must be RHO:H, a risk from 0 to 1 and a whole VC dimension, such as 0.4:3"
            raise FieldError("shells", text, rule) from None


def as_typed(shells: Iterable[tuple[float, int]]) -> list[str]:
    """Return the library's (radius, h) pairs as the text that --shell takes."""
    return [f"{radius}:{h}" for radius, h in shells]


def localised(base: Method, shells: Sequence[Shell]) -> Method:
    """The method `local-vc` on this base. It has the base's parameters and limits."""
    if base.target != RISK or base.needs not in (None, "vc") or base.family == "local":
        raise FieldError("base", base.name, "must be an inductive method that takes a VC dimension")

    def compute(problem: Problem) -> Outcome:
        problem = problem.sharing(len(shells) + 1)
        whole = base.upper(problem)[0]
        bound, parameters = whole.bound, dict(whole.parameters)
        growth = getattr(problem.complexity, "growth", DEFAULT_GROWTH)
        for radius, h in sorted(shells, reverse=True):
            shell = VCDimension(np.full(len(problem), h), growth)
            inner = problem.replace(complexity=shell, log_inverse_epsilon=problem.nats)
            with suppress(UnsuitedError):  # A shell's h = 0 counts as 1 where the base needs that.
                base.guard(inner, base.name)
            local = base.upper(inner)[0]
            better = (bound <= radius) & (local.bound < bound)
            bound = np.where(better, local.bound, bound)
            for name, values in local.parameters.items():
                parameters[name] = np.where(better, values, parameters[name])
        return Outcome(bound, parameters)

    return replace(
        base,
        name="local-vc",
        family="local",
        base=base.name,
        compute=compute,
        lower=None,
        additive=False,
        entropy="",
        summary="a base bound, tightened through shells that you state",
        formula="Give the class and each of s shells epsilon/(s+1). From the widest shell inward, "
        "if B <= rho, replace B by the base bound with that shell's h where that is smaller.",
        source=LOCAL_SOURCE,
        cites=("vcbound",),
        caveat="True only if every shell is. With no shell it is the global bound.",
        terms=lambda w: {"s": len(shells)},
    )


RADII = 16  # The shells of risk in `local_entropy`.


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
_of_a_file = partial(
    Method, family="local", condition="a file for vcbound local", counts_errors=True
)
LOCAL_GIBBS = _of_a_file(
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
UNION = _of_a_file(
    "union",
    lambda problem: Outcome(_base(problem.seen(Contest), problem.nats)),
    summary="the plain union bound over candidates of which some are families",
    formula="each of A candidates at epsilon/A: occam for a single rule, ghost-moment for a family",
    source="the union bound, over bounds proved in docs/mathematics/ghost-moment.md",
    evidence=Contest,
)


def mean_entropy(bits: Array, nats: float) -> Array:
    """U(z): the largest mu with mu - z - z ln(mu/z) <= nats. Newton's method, from above."""

    def newton(mu: Array) -> Array:
        excess = mu - bits - bits * np.log(mu / np.maximum(bits, 1e-300)) - nats
        return mu - excess / (1 - bits / mu)

    return pad_up(descend(newton, bits + 2 * nats + 2 * np.sqrt(bits * nats)))


def _entropy_growth(N: int, mu: Array) -> RowFunction:
    return lambda n, rows: mu[rows] * n / N


def global_entropy(N: int, j: int, nats: float, within: Array) -> float:
    """The ghost-moment bound, with the growth estimated from the patterns on the sample."""
    nats += math.log(2)
    mu = mean_entropy(np.log2([float(within[-1])]), nats)
    return float(ghost.upper(N, j, nats, _entropy_growth(N, mu))[0])


def local_entropy(N: int, j: int, nats: float, within: Array) -> float:
    """`global_entropy` on each shell of risk. `within[t]` counts the patterns with <= t errors."""
    nats += math.log(3 * RADII)
    rho = (np.arange(RADII + 1) / RADII) ** 2
    bits = np.log2(np.maximum(within, 1))

    def shrink(mu: Array) -> Array:
        def excluded(rows: Array, errors: Array) -> Array:
            return ghost.lower(N, errors, nats, _entropy_growth(N, mu[rows])) > rho[1:][rows]

        most_errors = first_true(excluded, 0, N + 1, rho[1:] * N) - 1
        return mean_entropy(bits[most_errors.astype(np.intp)], nats)

    mu = descend(shrink, mean_entropy(np.full(RADII, bits[N]), nats))
    bounds = ghost.upper(N, np.full(RADII, j), nats, _entropy_growth(N, mu))
    return float(np.minimum(rho[1:], bounds)[bounds > rho[:-1]].max())


def _from_counts(bound: Formula, problem: Problem) -> Outcome:
    seen = problem.seen(SampleWinner)
    N, j, within = int(seen.N[0]), int(seen.up[0]), np.cumsum(seen.histogram[0])
    return Outcome(np.array([bound(N, j, float(problem.log_inverse_epsilon[0]), within)]))


LOCAL_ENTROPY = _of_a_file(
    "local-entropy",
    partial(_from_counts, local_entropy),
    summary="from the counts of patterns with few errors, with no VC dimension",
    formula="ghost-moment on each of 16 shells of risk, with T(N+m) = mu (N+m)/N and mu estimated "
    "from the local VC entropy",
    source=LOCAL_SOURCE,
    caveat="Estimating 16 entropies costs many nats, so it can lose to global-entropy.",
    evidence=SampleWinner,
)
GLOBAL_ENTROPY = _of_a_file(
    "global-entropy",
    partial(_from_counts, global_entropy),
    summary="from the count of all patterns on the sample",
    formula="ghost-moment at epsilon/2, with T(N+m) = mu (N+m)/N and mu estimated from the VC "
    "entropy",
    source=LOCAL_SOURCE,
    evidence=SampleWinner,
)
