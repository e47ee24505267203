"""Chaining through covering nets: one step, as in Theorem 5.4 of Catoni 2004, or as many as pay.

The second is derived for this project; docs/mathematics/chaining.md has the proof.
"""

from __future__ import annotations

import decimal
import math
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ..errors import require
from ..inputs.quantities import MAX_K
from ..numerics.arrays import Array, Real, argmin_by_group, index_pairs
from ..numerics.inverses import larger_root
from ..numerics.rounding import pad_up
from ..numerics.search import argmin, first_true
from ..numerics.tails import LN2
from ..problem import Problem
from .method import RISK, TEST_ERROR, Method, Outcome, Working
from .tuning import fixed_ratio, shadow_of_ratio

DEFAULT_K = 1000
_TRIALS_AT_ONCE = 1 << 17


def bernstein(x: Real) -> Real:
    """g(x) = (e^x - 1 - x) / x^2. Past x = 200 any bound is far above 1, and x is held there."""
    x = np.minimum(x, 200)
    series = np.polyval([1 / math.factorial(i) for i in range(10, 1, -1)], x)
    return np.where(x < 0.1, series, (np.expm1(x) - x) / (x * x))


def past_variance(q: Real, v: Real, kappa: Real) -> Real:
    """The largest z with z <= v sqrt(Phi(q + z/kappa))."""
    q = np.minimum(q, 0.5)
    z = larger_root(1 + (v / kappa) ** 2, v * v * (1 - 2 * q) / kappa, v * v * q * (1 - q))
    return np.where(q + v / (2 * kappa) >= 0.5, v / 2, z)


def net_radius(M: Real, level: Real) -> Real:
    return np.floor(M * np.exp(-level)) / M


def _u_and_v(N: Real, h: Real, growth: Real, nats: Real, kappa: Real, xi: Real) -> tuple[Real, ...]:
    # The theorem fails with twice its own epsilon, hence the 2.
    net = h * np.log(2 * np.e / xi) + np.log(2 * np.e * (h + 1) * np.log(N)) + nats
    D = net + growth
    u = (bernstein(np.sqrt(8 * D / (xi * N))) + 0.5) * kappa * np.sqrt(2 * xi * D / N)
    return u, kappa * np.sqrt(2 * net / N)


def theorem_5_4(N: Real, r: Real, h: Real, growth: Real, nats: Real, k: Real, xi: Real) -> Real:
    """The margin at one level. `growth` is T((k+1)N), and `nats` is ln(1/epsilon)."""
    u, v = _u_and_v(N, h, growth, nats, kappa := 1 + 1 / k, xi)
    return u + past_variance(r + u / kappa + xi, v, kappa)


def _terms_5_4(w: Working) -> dict[str, float]:
    h, i, growth = w.symbols()["h"], w.used["level"], w.T(w.N + w.m)
    u, v = _u_and_v(w.N, h, growth, w.nats, 1 + 1 / w.k, xi := net_radius(w.N + w.m, i))
    return {"h": h, "T(M)": growth, "i": i, "xi": xi, "u": u, "v": v}


def _margin(problem: Problem, rows: Array, k: Array, xi: Array) -> Array:
    assert problem.complexity.h is not None
    N, h = problem.N[rows], problem.complexity.h[rows]
    growth = problem.complexity.log_growth((k + 1) * N, rows)
    return theorem_5_4(N, problem.r[rows], h, growth, problem.nats[rows], k, xi)


def _at_level(problem: Problem, rows: Array, k: Array, level: Array) -> Array:
    return _margin(problem, rows, k, net_radius((k + 1) * problem.N[rows], level))


def _best_ratio(problem: Problem, owner: Array, level: Array) -> Array:
    """Return each case's best k. `owner` and `level` list the pairs of a case and a level.

    The floor in the net's radius makes the bound jump up and down as k grows. A smooth envelope
    lies under the bound, so only the k at which that envelope is below the best so far are tried.
    """

    def envelope(pairs: Array, k: Array) -> Array:
        rows, xi = owner[pairs], np.exp(-level[pairs])
        lowest = xi - 1 / ((k + 1) * problem.N[rows])
        return np.minimum(_margin(problem, rows, k, xi), _margin(problem, rows, k, lowest))

    every = np.arange(owner.size)
    k = argmin(envelope, 1, MAX_K, np.full(owner.size, 64))
    margin = _at_level(problem, owner, k, level)
    to_beat = np.minimum(margin[argmin_by_group(owner, margin)], 1 - problem.r)[owner]
    live = np.flatnonzero(envelope(every, k) < to_beat)
    start, goal = k[live], to_beat[live]
    first = first_true(lambda i, x: envelope(live[i], x) < goal[i], 1, start, start)
    end = first_true(lambda i, x: envelope(live[i], x) >= goal[i], start, MAX_K + 1, start)
    batches = np.cumsum(end - first) // _TRIALS_AT_ONCE
    for batch in np.split(np.arange(live.size), np.flatnonzero(np.diff(batches)) + 1):
        window, offset = index_pairs((end - first)[batch])
        pairs, trial = live[batch][window], first[batch][window] + offset
        margins = _at_level(problem, owner[pairs], trial, level[pairs])
        best = argmin_by_group(window, margins)
        k[pairs[best]], margin[pairs[best]] = trial[best], margins[best]
    return k[argmin_by_group(owner, margin)]


def _one_step(problem: Problem) -> Outcome:
    if "level" in problem.fixed:
        owner, level = np.arange(len(problem)), problem.fixed["level"].astype(float)
    else:
        owner, offset = index_pairs(np.floor(np.log(problem.N)))
        level = offset + 1.0
    is_given = "m" in problem.fixed
    k = fixed_ratio(problem) if is_given else _best_ratio(problem.for_tuning(), owner, level)
    margins = _at_level(problem, owner, k[owner], level)
    best = argmin_by_group(owner, margins)
    parameters = shadow_of_ratio(problem, k) | {"level": level[best].astype(np.int64)}
    return Outcome(pad_up(problem.r + margins[best]), parameters)


def _check_level(problem: Problem, name: str) -> None:
    if (level := problem.fixed.get("level")) is not None:
        require(level <= np.log(problem.N), "level", level, "must be at most ln N")


_relative = partial(Method, family="relative", target=TEST_ERROR, assumes="independent", needs="vc")
THEOREM_5_4 = _relative(
    "catoni-5.4",
    _one_step,
    summary="one step of chaining; pays off at large N and r",
    formula="the least, over levels i <= ln N, of the largest y with y - r <= u + v sqrt(Phi("
    "(r + ky)/(k+1) + xi)), xi = floor(M e^-i)/M; docs/mathematics/bounds.md gives u, v and Phi",
    source="Catoni 2004, Theorem 5.4",
    cites=("catoni2004",),
    caveat="The paper's epsilon is half of the total failure probability that vcbound takes.",
    terms=_terms_5_4,
    min_samples=3,
    guard=_check_level,
    shadow="ratio",
    extras=("level",),
    batch=1024,
)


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


CHAINING = _relative(
    "chaining",
    _compute,
    summary="chaining through every level that pays; its margin loses the factor ln N",
    formula="r2 <= r + kappa (y - r), y the least over the levels i <= ceil(ln M) of the largest y "
    "with y - r <= t_i + sqrt(2(S_i + ln(2L/epsilon)) Phi(y + X_i)/N); "
    "docs/mathematics/chaining.md gives t, S and X",
    source="the argument of Catoni 2004, section 5; proof in docs/mathematics/chaining.md",
    caveat=f"k is {DEFAULT_K} unless you give it, and is not tuned.",
    terms=_terms,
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
