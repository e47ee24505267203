"""The ghost-moment bound.

Derived for this project; docs/mathematics/ghost-moment.md has the proof.
"""

from __future__ import annotations

import numpy as np

from ..numerics.arrays import Array, Real, argmin_by_group, index_pairs, vectors
from ..numerics.newton import increasing_root
from ..numerics.rounding import pad_down, pad_up
from ..numerics.search import RowFunction, argmin
from ..numerics.stirling import log_choose, log_choose_ratio
from ..numerics.tails import binomial_tail
from ..problem import Problem
from .method import Method, Outcome, Working
from .tuning import HALF_POWERS

GHOST_SIZES = np.array(sorted(set(HALF_POWERS)))  # A sample of N uses those up to 4N.
_ROOTS_AT_ONCE = 512  # So that their arrays stay in the processor's cache.


def log_bound(
    N: Real, j: Real, nats: Real, T: RowFunction, concave: bool = True
) -> tuple[Array, Array]:
    """ln B(j), never too small, and the ghost size that attains it. T(n, rows) is the growth."""
    N, j, nats = vectors(N, j, nats)
    sizes = np.searchsorted(GHOST_SIZES, 4 * N, side="right")
    union = nats + np.log(sizes)

    def exponent(rows: Array, index: Array) -> Array:
        m, n = GHOST_SIZES[index.astype(np.intp)], N[rows]
        price, evidence = T(n + m, rows) + union[rows], log_choose_ratio(n, j[rows], m)
        return (price - evidence + 2e-15 * (price + evidence)) / m

    every = np.arange(N.size)
    normal = np.sqrt(2 * (T(N, every) + union) * N * (j + 1) / (N - j + 1))
    index = argmin(exponent, 0, sizes - 1, np.searchsorted(GHOST_SIZES, normal))
    least = exponent(every, index)
    # Where the exponent is negative it has one minimum. Elsewhere the cap T(n) <= n ln 2 can make a
    # second, and so can steps in T: then the search is repeated over every size.
    vacuous = np.flatnonzero(((least >= 0) | (not concave)) & (j < N))
    if vacuous.size:
        owner, trial = index_pairs(sizes[vacuous])
        values = exponent(vacuous[owner], trial)
        best = argmin_by_group(owner, values)
        index[vacuous], least[vacuous] = trial[best], values[best]
    return np.minimum(least, 0), GHOST_SIZES[index.astype(np.intp)]


def _log_root(N: Array, nats: Array, T: RowFunction, rows: Array, ceiling: Array) -> Array:
    """ln of the R at which the sum over G of e^-T(N+m) Bin(m; N+m, R)/(1-R)^N reaches |G|/epsilon.

    The result is never too small, and at most `ceiling`. The sum is a power series in R, so its
    logarithm is convex in ln R, and Newton's method descends to the root.
    """
    sizes = np.searchsorted(GHOST_SIZES, 4 * N, side="right")
    case, index = index_pairs(sizes)
    starts, level = np.cumsum(sizes) - sizes, nats + np.log(sizes)
    m = GHOST_SIZES[index]
    M = N[case] + m
    growth = T(M, rows[case])

    def excess(log_risk: Array) -> tuple[Array, Array]:
        log_risk = np.minimum(log_risk, -1e-15)
        R, rest = np.exp(log_risk), -np.expm1(log_risk)
        mean, log_tail, share = M * R[case], np.zeros(m.size), np.ones(m.size)
        cut = np.flatnonzero(m < mean + 9 * np.sqrt(mean) + 30)  # Elsewhere the tail rounds to 1.
        log_tail[cut], log_mass = binomial_tail(m[cut], M[cut], R[case[cut]], rest[case[cut]])
        share[cut] = -np.expm1(log_mass - log_tail[cut])
        logs = log_tail - growth
        largest = np.maximum.reduceat(logs, starts)
        terms = np.exp(logs - largest[case])
        total = np.add.reduceat(terms, starts)
        clean = -N * np.where(R < 0.5, np.log1p(-R), np.log(rest))
        value = clean + largest + np.log(total) - level - 4e-15 * (clean + level)
        return value, N * R / rest * np.add.reduceat(terms * share, starts) / total

    return increasing_root(excess, -100, ceiling, ceiling, 1e-12 * nats)


def _log_best_bound(problem: Problem, j: Array) -> tuple[Array, Array]:
    """As `log_bound`, but with the tighter bound that holds where there is no error."""
    N, nats, complexity = problem.N, problem.nats, problem.complexity
    exponent, m = log_bound(N, j, nats, complexity.log_growth, complexity.is_concave)
    perfect = np.flatnonzero((j == 0) & problem.sharpens)
    for start in range(0, perfect.size, _ROOTS_AT_ONCE):
        rows = perfect[start : start + _ROOTS_AT_ONCE]
        exponent[rows] = _log_root(N[rows], nats[rows], complexity.log_growth, rows, exponent[rows])
    return exponent, m


def upper(N: Real, j: Real, nats: Real, T: RowFunction) -> Array:
    """R <= B(j), by the general formula, for a concave T."""
    return np.minimum(pad_up(np.exp(log_bound(N, j, nats, T)[0])), 1)


def lower(N: Real, j: Real, nats: Real, T: RowFunction) -> Array:
    """R >= 1 - B(N - j), likewise."""
    return pad_down(0.0 - np.expm1(log_bound(N, N - j, nats, T)[0]))


def _upper(problem: Problem) -> Outcome:
    exponent, m = _log_best_bound(problem, problem.errors.up)
    return Outcome(np.minimum(pad_up(np.exp(exponent)), 1), {"m": m.astype(np.int64)})


def moment_bound(problem: Problem) -> Outcome:
    """B(j) by the general formula, even at j = 0."""
    return _upper(problem.replace(sharpens=False))


def _lower(problem: Problem) -> Array:
    exponent, _ = _log_best_bound(problem, problem.N - problem.errors.down)
    return pad_down(0.0 - np.expm1(exponent))


def _terms(w: Working) -> dict[str, float]:
    j, N, m = map(np.float64, (w.j, w.N, w.m))
    terms: dict[str, Real] = {"|G|": np.count_nonzero(4 * N >= GHOST_SIZES)}
    return terms | {"ln C(j+m, m)": log_choose(j + m, m), "ln C(N+m, m)": log_choose(N + m, m)}


GHOST_MOMENT = Method(
    "ghost-moment",
    _upper,
    summary="a moment inequality on a ghost sample; usually the tightest",
    formula="R <= min over m in G of exp{[T(N+m) + ln(|G|/epsilon) + ln C(j+m, m) - "
    "ln C(N+m, m)]/m}, where G holds the distinct ceil(2^(i/2)) up to 4N. At j = 0 it is the "
    "smaller R at which the sum over G of e^-T(N+m) Bin(m; N+m, R)/(1-R)^N is |G|/epsilon",
    source="proof in docs/mathematics/ghost-moment.md",
    terms=_terms,
    lower=_lower,
    counts_errors=True,
    entropy="annealed",
)
