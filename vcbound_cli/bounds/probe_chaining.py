"""Chaining through random probes, which needs a growth function but no packing bound.

Derived for this project; docs/mathematics/probe-chaining.md has the proof. A chain has the levels
i = 1..L, with lambda_i = 1.1^(i-1) lambda_1. Level i < L reveals a rule's errors on t_i probes.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..complexity.base import ALL
from ..inputs.quantities import MAX_K
from ..numerics.arrays import Array, index_pairs
from ..numerics.tails import LN2
from ..problem import Problem
from .method import TEST_ERROR, Method, Outcome, Working
from .rate_lines import RATES_FORMULA, Rates, effective_dimension, least_line, winning_rate
from .tuning import fixed_ratio, shadow_of_ratio

MAX_LAMBDA, LAMBDA_RATIO = 3.0, 1.1
_LINES_PER_BLOCK = 512
# The closed forms of these two functions cancel near 0, so each is summed as a power series. The
# lists hold the coefficients of x^30 down to x, which reach full precision for x up to 3.
# U(1.1 x) - U(x), where U(x) = (e^x - (e^x - 1)/x)/(4 ln 2):
_U_STEP = [n * (LAMBDA_RATIO**n - 1) / (math.factorial(n + 1) * 4 * LN2) for n in range(30, 0, -1)]
# e^x - 1 - x:
_EXP_REMAINDER = [(n > 1) / math.factorial(n) for n in range(30, 0, -1)]


class Chain(NamedTuple):
    """The constants of the theorem, with an entry for each line."""

    lambda_1: Array
    L: Array
    z: Array
    k: Array
    C: Array


def _ceiling(x: Array) -> Array:
    """The ceiling of x rounded to 6 decimals, so that float noise cannot raise a whole number."""
    return np.asarray(np.ceil(x - 5e-7))


def _series(coefficients: list[float], x: Array) -> Array:
    """A power series with no constant term. It works in place, for speed, unlike np.polyval."""
    total = np.zeros_like(x)
    for coefficient in coefficients:
        total += coefficient
        total *= x
    return total


def _steps(values: Array, is_first: Array) -> Array:
    """Each value minus the previous value of its chain. A chain starts from 0."""
    return np.where(is_first, values, values - np.roll(values, 1))


def concave_majorant(t: Array, rise: Array, is_first: Array) -> tuple[Array, Array]:
    """The least concave majorants of several broken lines, each of which starts at (0, 0).

    Segment i ends at t[i] and climbs by rise[i], and `is_first` marks the start of a broken line.
    Returns, for each edge of the majorants, the index of its last segment and its slope.
    """
    last, run = np.arange(t.size), _steps(t, is_first)
    while True:
        slope = rise / run
        starts_edge = is_first | ~(slope > np.roll(slope, 1))
        if starts_edge.all():
            return last, slope
        # A segment that is steeper than the previous segment is merged with it.
        edge = np.cumsum(starts_edge) - 1
        rise, run = np.bincount(edge, rise), np.bincount(edge, run)
        last, is_first = last[np.roll(starts_edge, -1)], is_first[starts_edge]


def _probe_cost(problem: Problem, rates: Rates, lambda_1: Array, L: Array, c: Array) -> Array:
    """The sum over i < L of w_i (T(t_i) - T(t_(i-1))), for each line."""
    owner, below = index_pairs(L - 1)  # For each level i < L of each line: the line, and i - 1.
    powers = LAMBDA_RATIO ** np.arange(L.max())
    lambda_i, lambda_L = lambda_1[owner] * powers[below], lambda_1 * powers[L - 1]
    variance_step, is_first = c[owner] * _series(_U_STEP, lambda_i), below == 0
    # lambda_i lambda_(i+1)/(lambda_(i+1) - lambda_i) is 11 lambda_i.
    t = _ceiling(1.35 * 11 * lambda_i * variance_step + 3 * rates.h_star[owner]) + below
    W_step = _steps(t, is_first) * (1 / lambda_i - 1 / lambda_L[owner]) + variance_step
    corner, w = concave_majorant(t, W_step, is_first)
    owner = owner[corner]
    growth = problem.complexity.log_growth(t[corner], rates.case[owner])
    return np.bincount(owner, w * _steps(growth, np.diff(owner, prepend=-1) != 0), L.size)


def _shadow_ratio(problem: Problem, h_star: Array, rows: Array | slice) -> Array:
    """k: as given, or else 4 sqrt(N/h*). It never depends on r."""
    if "m" in problem.fixed:
        return fixed_ratio(problem)[rows]
    return np.asarray(np.clip(_ceiling(4 * np.sqrt(problem.N[rows] / h_star)), 1, MAX_K))


def tuned_chain(problem: Problem, rates: Rates) -> Chain:
    """The constants of lines that are to be tight at the training errors `rates.q`."""
    case, q, D, h_star = rates
    N, T = problem.N[case], problem.complexity.log_growth
    # The ceiling of 3h*/(q(1 - q)), from two parts, as a float may be too coarse for its fraction.
    fraction, whole = np.modf(3 * h_star / q)
    probes = whole + _ceiling(fraction + 3 * h_star / (1 - q))
    lambda_1 = np.minimum(MAX_LAMBDA, np.sqrt(2 * (T(probes, case) + D) / (N * q * (1 - q))))
    L = 1 + (np.log(MAX_LAMBDA / lambda_1) / math.log(LAMBDA_RATIO)).astype(np.int64)
    z, k = np.log1p(q * np.expm1(lambda_1)), _shadow_ratio(problem, h_star, case)
    C = T((k + 1) * N, case) / (lambda_1 * LAMBDA_RATIO ** (L - 1))
    C += _probe_cost(problem, rates, lambda_1, L, c=N * np.exp(z - lambda_1))
    return Chain(lambda_1, L, z, k, C)


def line(N: Array, D: Array, chain: Chain) -> tuple[Array, Array]:
    """The intercept and the slope of r + kappa (B - r), where kappa = 1 + 1/k and

    B = [lambda_1 r + (D + lambda_1 C)/N + e^z - 1 - z] / (e^z (1 - e^-lambda_1)).
    """
    lambda_1, _, z, k, C = chain
    divisor, kappa = -np.exp(z) * np.expm1(-lambda_1), 1 + 1 / k
    intercept = kappa * ((D + lambda_1 * C) / N + _series(_EXP_REMAINDER, z)) / divisor
    return intercept, kappa * lambda_1 / divisor - 1 / k


def _lines(problem: Problem, rates: Rates) -> tuple[Array, Array]:
    return line(problem.N[rates.case], rates.D, tuned_chain(problem, rates))


def _compute(problem: Problem) -> Outcome:
    k = _shadow_ratio(problem, effective_dimension(problem), ALL)
    return Outcome(least_line(problem, _lines, _LINES_PER_BLOCK), shadow_of_ratio(problem, k))


def _terms(working: Working) -> dict[str, float]:
    rate = winning_rate(working.problem, _lines)
    chain = tuned_chain(working.problem, rate)
    values = {"h*": rate.h_star, "q": rate.q, "D": rate.D, "lambda": chain.lambda_1}
    values |= {"L": chain.L, "z": chain.z, "C": chain.C}
    return {name: float(x[0]) for name, x in values.items()}


_FORMULA = (
    "the least of r + kappa (B - r), B = [lambda r + (D + lambda C)/N + e^z - 1 - z]/"
    "(e^z (1 - e^-lambda)), where lambda, z and the cost C of a chain of L levels are tuned for "
    f"the rate q, as in docs/mathematics/probe-chaining.md. {RATES_FORMULA}"
)
PROBE_CHAINING = Method(
    "probe-chaining",
    _compute,
    summary="chaining for any growth function; usually the tightest at large N",
    formula=f"R <= {_FORMULA}",
    source="proof in docs/mathematics/probe-chaining.md",
    caveat="Unless you give k, it is 4 sqrt(N/h*), rounded up and at most 1e6.",
    terms=_terms,
    assumes="independent",
    monotone=False,
    shadow="given",
)
PROBE_CHAINING_TEST = replace(
    PROBE_CHAINING,
    name="probe-chaining-test",
    summary="probe-chaining for the error on a test set",
    formula=f"r2 <= {_FORMULA}",
    family="transductive",
    target=TEST_ERROR,
    entropy="observed",
)
