"""Searches that run for many rows at once.

A search over whole numbers calls `function(rows, x)` with the indices of the unfinished rows and
one trial point for each. Whole numbers are held in floats.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from .arrays import Array, Real, vectors

RowFunction = Callable[[Array, Array], Array]
_MAX_STEPS = 500


def first_true(test: RowFunction, low: Real, high: Real, guess: Real) -> Array:
    """Return the least x in low..high at which a monotone test holds, or high if there is none.

    The search takes doubling steps from the guess and then bisects, so a good guess costs two
    tests.
    """
    low, high, guess = vectors(low, high, guess)
    found = high.copy()
    rows = np.flatnonzero(high > low)
    below, above = low[rows] - 1, high[rows]
    x, stride = np.clip(np.rint(guess[rows]), below + 1, above - 1), 1.0
    while rows.size:
        holds = test(rows, x)
        below, above = np.where(holds, below, x), np.where(holds, x, above)
        middle = np.floor((below + above) / 2)
        x = np.where(holds, np.maximum(x - stride, middle), np.minimum(x + stride, middle))
        stride *= 2
        found[rows] = above
        unfinished = above - below > 1
        rows, below, above, x = (
            rows[unfinished],
            below[unfinished],
            above[unfinished],
            x[unfinished],
        )
    return found


def argmin(cost: RowFunction, low: Real, high: Real, guess: Real) -> Array:
    """Return the x in low..high that minimises a cost which first falls and then rises."""

    def rises(rows: Array, x: Array) -> Array:
        if rows.size > 1000:
            return cost(rows, x + 1) >= cost(rows, x)
        # For few rows the overhead of a call dominates, so make one call instead of two.
        both = cost(np.concatenate([rows, rows]), np.concatenate([x + 1, x]))
        return both[: x.size] >= both[x.size :]

    return first_true(rises, low, high, guess)


def descend(step: Callable[[Array], Array], start: Array) -> Array:
    """Repeat x <- min(x, step(x)) until x stops falling.

    If `step` turns a valid bound into a valid bound, the result is valid wherever the loop stops.
    """
    x = start
    for _ in range(_MAX_STEPS):
        x, previous = np.minimum(x, step(x)), x
        if np.all(x >= previous * (1 - 1e-14)):
            break
    return x


def zoom(cost: RowFunction, low: Array, high: Array, points: int, reach: int) -> Array:
    """Return a point where a jagged cost is low, from three ever finer log-spaced grids.

    Each grid extends `reach` steps of the previous grid to either side of that grid's best point.
    """
    rows = np.arange(low.size)
    for _ in range(3):
        grid = np.rint(low[:, None] * (high / low)[:, None] ** np.linspace(0, 1, points))
        best = cost(rows.repeat(points), grid.ravel()).reshape(grid.shape).argmin(axis=1)
        low, high = (grid[rows, np.clip(best + step, 0, points - 1)] for step in (-reach, reach))
    return grid[rows, best]


def crossing(excess: RowFunction, good: Array, bad: Array, scale: Real) -> Array:
    """Return a whole number with excess <= 0 whose neighbour towards `bad` has excess > 0.

    The excess must be at most 0 at `good` and above 0 at `bad`; either may be the larger. The
    answer and its neighbour are both tested, so the function need not be monotone. Secant steps in
    ln(x + scale) are quick where the excess is smooth, and bisection takes over where they stall.
    """
    good, bad, scale = (array.copy() for array in vectors(good, bad, scale))
    rows = np.flatnonzero(np.abs(good - bad) > 1)
    # The two latest trials of each row, and the sizes of its two latest moves.
    xs, fs = np.zeros((2, good.size)), np.full((2, good.size), np.inf)
    moves = np.full((2, good.size), np.inf)
    while rows.size:
        low, high = np.minimum(good, bad)[rows], np.maximum(good, bad)[rows]
        shift, (x0, x1), (f0, f1) = scale[rows], xs[:, rows], fs[:, rows]
        with np.errstate(all="ignore"):  # A step that is not finite fails the tests below.
            stretch = np.log1p((x0 - x1) / (x1 + shift)) * f1 / (f1 - f0)
            secant = x1 + (x1 + shift) * np.expm1(stretch)
        trusted = np.isfinite(f0 + f1) & (secant >= low) & (secant <= high)
        trusted &= np.maximum(np.abs(secant - x1), 1) < moves[0, rows] / 2
        middle = np.sqrt((low + shift) * (high + shift)) - shift
        x = np.clip(np.rint(np.where(trusted, secant, middle)), low + 1, high - 1)
        f = excess(rows, x)
        good[rows], bad[rows] = np.where(f <= 0, x, good[rows]), np.where(f <= 0, bad[rows], x)
        xs[:, rows], fs[:, rows] = (x1, x), (f1, f)
        moves[:, rows] = moves[1, rows], np.abs(x - x1)
        rows = rows[np.abs(good[rows] - bad[rows]) > 1]
    return good
