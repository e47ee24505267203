"""Bounds that are the least of several straight lines in the training error r.

The theorems of `two-ghost` and `probe-chaining` give a line for constants that are fixed before
the data are seen. Each line is tuned for one training error q of a fixed list and has its own
share of epsilon, so the least line at the observed r is still a bound.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, index_pairs
from ..numerics.columns import Rowwise
from ..numerics.rounding import pad_up
from ..numerics.tails import LN2
from ..problem import Problem

RATES_FORMULA = (
    "The least is over the rates q = 2^-i, i = 1..I, with D = ln(i(i+1)/epsilon), and "
    "q = 2^-(I+2), with D = ln((I+1)/epsilon); I = max(1, floor(log2(N/h*))) and "
    "h* = max(1, (T(2N) - T(N))/ln 2)"
)


class Rates(NamedTuple):
    """The lines to compute, with an entry for each line."""

    case: Array  # The row of the problem that the line belongs to.
    q: Array  # The training error that the line is tuned for.
    D: Array  # ln(1/level), where the level is the line's share of epsilon.
    h_star: Array


# The intercept and the slope of each line.
LineFunction = Callable[[Problem, Rates], tuple[Array, Array]]


def effective_dimension(problem: Problem) -> Array:
    """h* = max(1, (T(2N) - T(N))/ln 2), which is about h for a class of VC dimension h."""
    T = problem.complexity.log_growth
    h_star = np.maximum(1, (T(2 * problem.N) - T(problem.N)) / LN2)
    # h* is often a whole number, and the noise of the subtraction would move a later ceiling.
    whole = np.rint(h_star)
    return np.asarray(np.where(np.abs(h_star - whole) < 1e-13 * whole, whole, h_star))


def _rates(problem: Problem) -> tuple[Rates, Array]:
    """The lines of all the cases, and the place of each line in its case's list."""
    h_star = effective_dimension(problem)
    halvings = np.maximum(1, np.floor(np.round(np.log2(problem.N / h_star), 9)))  # I
    case, place = index_pairs(halvings + 1)
    i = place + 1
    is_last = i > halvings[case]
    D = problem.nats[case] + np.log(np.where(is_last, i, i * (i + 1)))
    return Rates(case, 1 / (1 << (i + is_last)), D, h_star[case]), place


def _columns(part: object) -> Iterator[Array]:
    """Every array with an entry for each case, however deep in a complexity it is kept."""
    if isinstance(part, np.ndarray):
        yield part
    elif isinstance(part, (dict, Rowwise)):
        for value in (part if isinstance(part, dict) else vars(part)).values():
            yield from _columns(value)


def distinct_settings(problem: Problem) -> tuple[Array, Array]:
    """A row for each set of cases that differ only in r, and the number of each case's set."""
    keys = [*_columns(problem.complexity), *problem.fixed.values(), problem.nats, problem.N]
    order = np.lexsort(keys)
    is_new = np.ones(order.size, bool)
    is_new[1:] = np.any([key[order[1:]] != key[order[:-1]] for key in keys], axis=0)
    setting = np.empty_like(order)
    setting[order] = np.cumsum(is_new) - 1
    return order[is_new], setting


def least_line(problem: Problem, lines: LineFunction, block: int) -> Array:
    """The least of each case's lines at its r, raised past the rounding error and at most 1.

    `block` lines are computed at a time, so that their arrays stay in the processor's cache.
    """
    rows, setting = distinct_settings(problem)
    distinct = problem.take(rows)
    rates, place = _rates(distinct)
    intercepts = np.ones((place.max(initial=0) + 1, rows.size))  # An unused place holds R <= 1.
    slopes = np.zeros_like(intercepts)
    for start in range(0, place.size, block):
        part = slice(start, start + block)
        at = place[part], rates.case[part]
        intercepts[at], slopes[at] = lines(distinct, Rates(*(column[part] for column in rates)))
    least = (intercepts[:, setting] + slopes[:, setting] * problem.r).min(axis=0)
    return np.asarray(np.minimum(pad_up(least), 1))


def winning_rate(problem: Problem, lines: LineFunction) -> Rates:
    """The line that gives the bound of a problem with a single case, for --explain."""
    rates, _ = _rates(problem)
    intercept, slope = lines(problem, rates)
    best = np.argmin(intercept + slope * problem.r)
    return Rates(*(column[best : best + 1] for column in rates))
