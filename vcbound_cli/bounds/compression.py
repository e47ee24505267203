"""Sample compression: a rule is rebuilt from s training examples, and errs on j of the others."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from ..complexity.kinds import Compression
from ..errors import require
from ..inputs.case import Inputs
from ..numerics.arrays import Array, Real
from ..numerics.inverses import kl_gap
from ..numerics.rounding import pad_up
from ..numerics.search import descend
from ..numerics.stirling import log_choose
from ..numerics.tails import LN2, binomial_tail
from ..problem import Problem
from .chaining import bernstein
from .method import UNLIMITED, Outcome
from .occam import MAX_EXACT_SAMPLES, exact_method, holdout
from .tuning import Formula


def langford(N: Array, s: Array, j: Array, nats: Array) -> Array:
    return holdout(N - s, j, nats + np.log(N) + log_choose(N, s))


def _near_zero(N: Array, nats: Array) -> Array:
    """The u of `campi_garatti` for K = 0 and few nats, where its logarithms would cancel.

    It solves g(Nu) + u - g(u) = nats, for g(x) = ln((e^x - 1)/x). The slope is over-stated.
    """

    def g(x: Array) -> Array:
        return np.log1p(x * bernstein(x))

    def newton(u: Array) -> Array:
        return u - (g(N * u) + u - g(u) - nats) / ((N + 1) / 2 + N * N * u / 12)

    return descend(newton, 2 * nats / (N + 1))


def campi_garatti(N: Array, s: Array, j: Array, nats: Array) -> Array:
    """The root R > K/N of epsilon P(X > K) = N R P(X = K), for X ~ Binomial(N, R) and K = s + j.

    The logarithm of the two sides' ratio is convex in u = -ln(1 - R), so Newton's method comes down
    to the root from above.
    """
    K = np.minimum(s + j, N - 1)
    tiny = (K == 0) & (nats < 0.1)
    near_zero = _near_zero(N[tiny], nats[tiny])
    nats = np.where(tiny, 1, nats)  # These cases are answered above; 1 keeps Newton safe.
    nats = nats * (1 + 2e-15) + 4e-15 * (1 + np.log(N))  # Covers the rounding of the logarithms.

    def newton(u: Array) -> Array:
        R, q = -np.expm1(-u), np.exp(-u)
        log_cdf, log_mass = binomial_tail(K, N, R, q)
        log_ratio = np.log(-np.expm1(log_cdf)) - log_mass
        slope = (N - K) * (1 + np.exp(-log_ratio)) - (K + 1) * q / R
        return u - (log_ratio - np.log(N * R) - nats) / slope

    # By Chernoff's bound, P(X <= K) is at most epsilon/(4N) at the start.
    start = np.minimum(K / N + kl_gap(K / N, (nats + np.log(4 * N)) / N), 1 - 1e-15)
    u = descend(newton, -np.log1p(-start))
    u[tiny] = near_zero
    return np.where(s + j < N, pad_up(-np.expm1(-u)), 1.0)


def _size(problem: Problem) -> Array:
    assert isinstance(problem.complexity, Compression)
    return problem.complexity.size * 1.0


def _compute(theorem: Formula, problem: Problem) -> Outcome:
    N, s = problem.N, _size(problem)
    return Outcome(theorem(N, s, np.minimum(problem.errors.up, N - s), problem.nats))


def _check_room(problem: Problem, name: str) -> None:
    """The kept examples and the errors are different examples, so N must hold both."""
    rule = "and the errors, which are counted on the other examples, together exceed {N}"
    require(_size(problem) + problem.errors.down <= problem.N, "size", _size(problem), rule)


def _plan_range(inputs: Inputs, unknown: str) -> tuple[Real, Real]:
    if unknown != "N" or "size" not in inputs:
        return UNLIMITED
    if "errors" in inputs:
        return inputs["size"] + np.maximum(inputs["errors"], 1), np.inf
    fewest = np.floor(inputs["size"] / np.maximum(1 - inputs.get("r1", 0), 1e-9)) + 1
    return np.minimum(fewest, MAX_EXACT_SAMPLES), np.inf


LANGFORD = exact_method(
    "langford",
    partial(_compute, langford),
    summary="a hold-out bound on the examples that the rule was not rebuilt from",
    formula="R <= CP(j; N - s, epsilon 2^-B/(N C(N, s))), for s kept examples and a message of B "
    "bits",
    source="Langford 2005",
    cites=("langford2005",),
    terms=lambda w: {
        "s": _size(w.problem)[0],
        "B": w.price / LN2,
        "ln C(N, s)": log_choose(w.problem.N, _size(w.problem))[0],
    },
    family="compression",
    counts_errors=True,
    needs="compression",
    guard=_check_room,
    plan_range=_plan_range,
    batch=1024,
)
CAMPI_GARATTI = replace(
    LANGFORD,
    name="campi-garatti",
    compute=partial(_compute, campi_garatti),
    summary="the compression bound for a stable learner, with no union over subsets",
    formula="the root R > K/N of epsilon P(X > K) = N R P(X = K), X ~ Binomial(N, R), K = s + j",
    source="Campi and Garatti 2023",
    cites=("campi2023",),
    caveat="Stable means that training on any subsample that holds the kept and the misclassified "
    "examples gives the same rule, and the same such examples. vcbound cannot check that.",
    terms=lambda w: {"s": _size(w.problem)[0], "K": _size(w.problem)[0] + w.j},
    needs="stable",
)
