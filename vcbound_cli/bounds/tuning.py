"""Turn a formula into a method's `compute`: choose what was left free, then evaluate."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ..complexity.base import ALL
from ..inputs.quantities import MAX_K
from ..numerics.arrays import Array, Real
from ..numerics.rounding import pad_up
from ..numerics.search import argmin
from ..numerics.tails import LN2
from ..problem import Problem
from .method import Compute, Outcome

Formula = Callable[..., Real]
# ceil(2^(i/2)), far enough for the largest N: the grid for choices that share epsilon.
HALF_POWERS = np.array([math.isqrt(2**i - 1) + 1.0 for i in range(90)])


def fixed_ratio(problem: Problem) -> Array:
    """Return the k of a shadow sample that the user gave."""
    return (problem.fixed["m"] // problem.N.astype(np.int64)).astype(float)


def shadow_of_ratio(problem: Problem, k: Array) -> dict[str, Array]:
    """Return k and m = kN as integers: m may be too large for a float to hold exactly."""
    whole_k = k.astype(np.int64)
    return {"k": whole_k, "m": whole_k * problem.N.astype(np.int64)}


def shadow_of_size(problem: Problem, m: Array) -> dict[str, Array]:
    """Return the columns k and m. k is blank unless m is a multiple of N."""
    k, rest = np.divmod(m := m.astype(np.int64), problem.N.astype(np.int64))
    return {"k": np.where(rest == 0, k, -1), "m": m}


def _guess_ratio(problem: Problem) -> Array:
    """(1 + 1/k)^2 d is least where k = 2d / (dT/d ln n)."""
    k = np.full(len(problem), 20.0)
    for _ in range(2):
        d = problem.d(k * problem.N)
        slope = (problem.d((2 * k + 1) * problem.N) - d) / LN2
        k = np.clip(2 * d / np.maximum(slope, 1e-30), 1, MAX_K)
    return k


def shadowed(
    margin: Formula,
    *,
    alpha: Formula | None = None,
    cost: Formula | None = None,
    equal_sizes: bool = False,
) -> Compute:
    """Return the `compute` for a margin(N, r, d, k), or for a margin(N, r, d, k, alpha).

    `alpha(N, r, d, k)` is the best alpha. k minimises cost(d, k[, alpha]) where the theorem has
    one, and else the margin.
    """

    def arguments(problem: Problem, rows: Array | slice, k: Array) -> list[Array]:
        values = [problem.N[rows], problem.r[rows], problem.d(k * problem.N[rows], rows), k]
        if alpha:
            is_given = "alpha" in problem.fixed
            values.append(problem.fixed["alpha"][rows] if is_given else alpha(*values))
        return values

    def compute(problem: Problem) -> Outcome:
        tuning = problem.for_tuning()

        def cost_at(rows: Array, k: Array) -> Array:
            values = arguments(tuning, rows, k)
            return cost(*values[2:]) if cost else margin(*values)

        if "m" in problem.fixed:
            k = fixed_ratio(problem)
        elif equal_sizes:
            k = np.ones(len(problem))
        else:
            k = argmin(cost_at, 1, MAX_K, _guess_ratio(problem))
        N, _, d, _, *x = arguments(tuning, ALL, k)
        parameters = shadow_of_ratio(problem, k) | ({"alpha": x[0]} if alpha else {})
        return Outcome(pad_up(problem.r + margin(N, problem.r, d, k, *x)), parameters)

    return compute
