"""The two bounds that invert a hypergeometric tail. j is a whole number of training errors."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from ..inputs.quantities import MAX_K
from ..numerics.arrays import Array, Real, index_pairs, vectors
from ..numerics.best_size import Nats, best_size, meets_goal
from ..numerics.inverses import largest_count
from ..numerics.rounding import divide_up
from ..problem import Problem
from .method import TEST_ERROR, Outcome, Working
from .occam import exact_method
from .tuning import Formula, shadow_of_size

MAX_LEBOEUF_RATIO = 100
Sizes = tuple[Array, Array, Nats, Array, Array, int]  # The arguments of `best_size`.


def blum_langford(N: Real, j: Real, m: Real, d: Real, least: int = 0) -> Array:
    """Blum and Langford 2003: the test error, with d = T(N + m) + nats.

    It is max(least, K - j) / m, for the largest K with ln Hyp(j; N, K, N + m) > -d.
    """
    N, j, m, d = vectors(N, j, m, d)
    return divide_up(np.maximum(largest_count(j, N, m, -d), least), m)


def leboeuf(N: Real, j: Real, m: Real, d: Real) -> Array:
    """Leboeuf, LeBlanc and Marchand 2021, Theorem 5: the risk, with d = T(N + m) + nats."""
    return blum_langford(N, j, m, d + np.log(4), least=1)


def _test_sizes(problem: Problem) -> Sizes:
    """The sizes to search for blum-langford: whole multiples of N, as for Catoni's theorems."""
    N = problem.N
    return N, problem.for_tuning().errors.up, problem.d, N, np.full(N.size, float(MAX_K)), 0


def _ghost_sizes(problem: Problem) -> Sizes:
    N, j = problem.N, problem.for_tuning().errors.up
    return N, j, problem.sharing(4).d, np.ones(N.size), MAX_LEBOEUF_RATIO * N, 1


def _compute(formula: Formula, sizes: Callable[[Problem], Sizes], problem: Problem) -> Outcome:
    m = problem.fixed["m"] if "m" in problem.fixed else best_size(*sizes(problem))
    bound = formula(problem.N, problem.errors.up, m, problem.d(m))
    return Outcome(bound, shadow_of_size(problem, m))


def _kl(q: Array, p: Array) -> Array:
    """The Bernoulli divergence, to an absolute accuracy only."""
    ones, zeros = np.maximum(q, 1e-300) / p, np.maximum(1 - q, 1e-300) / np.maximum(1 - p, 1e-300)
    return q * np.log(ones) + (1 - q) * np.log(zeros)


def _surely_misses(sizes: Sizes, goal: Array) -> Array:
    """Return True only for cases in which no size m gives a bound at or below the goal.

    A size misses if the tail at c = floor(goal m) + 1 is above its level. That tail is at least its
    last term, which is at least e^-F / sqrt(1 + 8Nr(1-r)), where F is the least over p of
    N kl(r, p) + m kl(c/m, p). F rises with m and with c/m, and the level falls with m, so one
    comparison covers a whole range from m to 2m.
    """
    N, j, nats, unit, most, _ = sizes
    case, doublings = index_pairs(np.floor(np.log2(most)) + 1)
    low = unit[case] * 2.0**doublings
    n, r, high = N[case], (j / N)[case], 2 * low
    share = np.minimum(np.maximum(goal[case], r) + 1 / low, 1)
    p = (n * r + high * share) / (n + high)
    F = n * _kl(r, p) + high * _kl(share, p) + 1e-14 * (n + high) + 1e-3  # Padded for rounding.
    is_open = F + np.log1p(8 * n * r * (1 - r)) / 2 >= nats(low, case)
    return (goal < 1) & (np.bincount(case, is_open) == 0)


def _meets(sizes: Callable[[Problem], Sizes], problem: Problem, goal: Array) -> Array:
    result = ~_surely_misses(sizes(problem), goal)
    if (cases := np.flatnonzero(result)).size:
        result[cases] = meets_goal(*sizes(problem.take(cases)), goal[cases])
    return result


def _count(w: Working) -> dict[str, float]:
    return {"K": w.j + round(w.bound * w.m)}


_inverted = partial(exact_method, terms=_count, counts_errors=True, shadow="size", batch=2048)
LEBOEUF = _inverted(
    "leboeuf",
    partial(_compute, leboeuf, _ghost_sizes),
    summary="hypergeometric tail inversion; the tightest published VC bound here",
    formula="R <= max(1, K - j)/m, K the largest count with "
    "ln Hyp(j; N, K, M) > ln(epsilon/4) - T(M)",
    source="Leboeuf, LeBlanc and Marchand 2021, Theorem 5",
    cites=("leboeuf2021",),
    entropy="annealed",
    tuned_on_data=("m",),
    meets=partial(_meets, _ghost_sizes),
)
BLUM_LANGFORD = _inverted(
    "blum-langford",
    partial(_compute, blum_langford, _test_sizes),
    summary="the exact hypergeometric tail, for a test set of any size",
    formula="r2 <= (K - j)/m, K the largest count with ln Hyp(j; N, K, M) > ln(epsilon) - T(M)",
    source="Blum and Langford 2003",
    cites=("blum2003",),
    family="transductive",
    target=TEST_ERROR,
    entropy="observed",
    meets=partial(_meets, _test_sizes),
)
