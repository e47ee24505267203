"""Catoni's section 5, carried through as many steps of chaining as tighten the bound.

Derived for this project; docs/mathematics/chaining.md has the proof.
"""

from __future__ import annotations

import decimal
import math
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ..numerics.arrays import Array, Real
from ..numerics.rounding import pad_up
from ..numerics.tails import LN2
from ..problem import Problem
from .method import RISK, TEST_ERROR, Method, Outcome, Working
from .relative import past_variance
from .tuning import fixed_ratio, shadow_of_ratio

DEFAULT_K = 1000


@cache
def _powers() -> Array:
    """The whole parts of e^i. A float's logarithm cannot tell on which side of one a large M is."""
    return np.array([int(decimal.Context(prec=30).exp(i)) for i in range(44)])


def _levels(N: Real, k: Real) -> Array:
    """L = ceil(ln M)."""
    return np.asarray(_powers().searchsorted(np.asarray(k + 1, np.int64) * np.asarray(N, np.int64)))


def pooled_margin(N: Array, r: Array, h: Array, growth: Array, nats: Array, L: int) -> Array:
    """The least y - r over the L levels, which run along the first axis. `growth` is T(M)."""
    level = np.arange(1.0, L + 1)[:, None]
    S = np.minimum(growth, 1 + np.log1p(h) + h * (level + 1 + LN2))
    S[-1] = growth
    x = (S + nats + 2 * math.log(L)) / N
    root, radius = np.sqrt(2 * x), np.exp(-level)
    t, onward = np.zeros_like(x), x / 3  # A link's cost, apart from its variance.
    for i in range(L - 2, -1, -1):
        t[i] = (math.sqrt(radius[i, 0]) * root[i + 1 :] + onward[i + 1 :]).min(axis=0)
        onward[i] += t[i]
    X = np.where(level < L, radius * math.e / (math.e - 1), 0)
    v = np.sqrt(2 * (S + nats + math.log(2 * L)) / N)
    return (t + past_variance(r + t + X, v, 1)).min(axis=0)


def _compute(problem: Problem, median: bool = False) -> Outcome:
    N, r, h = problem.N, problem.r, problem.complexity.h
    assert h is not None
    k = fixed_ratio(problem) if "m" in problem.fixed else np.full(N.size, float(DEFAULT_K))
    growth, levels = problem.complexity.log_growth((k + 1) * N), _levels(N, k)
    nats, margin = problem.nats + LN2 * median, np.empty(N.size)
    for L in set(levels.tolist()):
        at = levels == L
        margin[at] = pooled_margin(N[at], r[at], h[at], growth[at], nats[at], int(L))
    return Outcome(pad_up(r + (1 + 1 / k) * margin + median / (k * N)), shadow_of_ratio(problem, k))


def _terms(w: Working) -> dict[str, float]:
    return {"h": w.symbols()["h"], "k": w.k, "T(M)": w.T(w.N + w.m), "L": int(_levels(w.N, w.k))}


CHAINING = Method(
    "chaining",
    _compute,
    summary="chaining through every level that pays; its margin loses the factor ln N",
    formula="r2 <= r + kappa (y - r), y the least over the levels i <= ceil(ln M) of the largest y "
    "with y - r <= t_i + sqrt(2(S_i + ln(2L/epsilon)) Phi(y + X_i)/N); "
    "docs/mathematics/chaining.md gives t, S and X",
    source="the argument of Catoni 2004, section 5; proof in docs/mathematics/chaining.md",
    caveat=f"k is {DEFAULT_K} unless you give it, and is not tuned.",
    terms=_terms,
    family="relative",
    target=TEST_ERROR,
    assumes="independent",
    needs="vc",
    shadow="given",
    batch=2048,
)
CHAINING_MEDIAN = replace(
    CHAINING,
    name="chaining-median",
    compute=partial(_compute, median=True),
    summary="chaining carried over to the risk, for very large N",
    formula="R <= chaining at epsilon/2, plus 1/m",
    source="through the median theorem of Jogdeo and Samuels 1968; proof in "
    "docs/mathematics/chaining.md",
    family="inductive",
    target=RISK,
)
