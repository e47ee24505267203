"""Settle, in exact fractions, the comparisons of a binomial tail that floats cannot call.

Two examples without an error prove a risk of at most 0.5 at epsilon 0.25, exactly. A computed bound
is raised past its rounding error, so by itself it would miss that goal.
"""

from __future__ import annotations

from fractions import Fraction
from math import comb

import numpy as np

from ..bounds.method import Method
from ..bounds.occam import OCCAM
from ..complexity.kinds import Finite
from ..numerics.arrays import Array
from ..numerics.rounding import SLACK, log_decimal
from ..problem import Problem
from ..rows.results import OK, Results

# Exact sums are slow beyond this N. A tie there counts as a miss, which is the safe side.
MAX_TIE_SAMPLES = 1000


def exact(x: float) -> Fraction:
    """Return the decimal that a float stands for."""
    return Fraction(repr(float(x)))


def exact_tail(j: float, N: float, p: float) -> Fraction:
    """Return P(Binomial(N, p) <= j)."""
    n, (top, bottom) = int(N), exact(p).as_integer_ratio()
    terms = (comb(n, i) * top**i * (bottom - top) ** (n - i) for i in range(int(j) + 1))
    return Fraction(sum(terms), bottom**n)


def exact_level(problem: Problem, row: int) -> Fraction | None:
    """Return epsilon/H for one case of a finite class, or None if that is not known exactly."""
    if not isinstance(problem.complexity, Finite):
        return None
    size, epsilon = problem.complexity.sizes[row], problem.epsilon[row : row + 1]
    is_shared = problem.log_inverse_epsilon[row] > -log_decimal(epsilon)[0]
    return None if is_shared or not size.isdecimal() else exact(epsilon[0]) / int(size)


def settle_ties(method: Method, problem: Problem, bound: Array, goal: Array) -> Array:
    """Return the bounds, each lowered to its goal where only rounding had put it above."""
    if method is not OCCAM:
        return bound
    is_close = (goal < bound) & (bound <= goal * (1 + 4 * SLACK)) & (problem.N <= MAX_TIE_SAMPLES)
    settled = bound.copy()
    for i in np.flatnonzero(is_close).tolist():
        level = exact_level(problem, i)
        if level and exact_tail(problem.errors.up[i], problem.N[i], goal[i]) <= level:
            settled[i] = goal[i]
    return settled


def with_ties_settled(rows: Results, method: Method, problem: Problem, goal: Array) -> Results:
    """Return a plan's rows, in which a bound that meets its goal exactly is shown as the goal."""
    bound = settle_ties(method, problem, rows.bound, goal)
    status = np.where((bound < rows.bound) & (bound <= 0.5), OK, rows.status)
    return rows.replace(bound=bound, status=status)
