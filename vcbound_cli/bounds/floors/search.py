"""The search that every design shares: for a high risk x at which its chance is above epsilon."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...numerics.arrays import Array
from ...numerics.columns import Rowwise
from ...numerics.newton import from_logit

# A chance must exceed epsilon by this factor, which is far more than its rounding error.
SAFETY = 1 + 1e-6
_LOWEST_LOGIT, _LOGIT_SPAN, _BISECTIONS = -40.0, 70.0, 44
_MOST_CELLS = 1 << 18

# Takes x and 1 - x, with a column for each case, and returns where x passes. A design that cannot
# judge an x that is too low returns NaN there: the search moves up, and does not keep that x.
Test = Callable[[Array, Array], Array]


class Cases(Rowwise):
    """Some cases, each with j < N errors on N examples."""

    def __init__(self, N: Array, j: Array, epsilon: Array) -> None:
        self.N, self.j, self.epsilon = N, j, epsilon

    def __len__(self) -> int:
        return self.N.size


def highest_passing(passes: Test, size: int) -> Array:
    """Bisect the log-odds of x, and return just under the last x that passed, or 0 if none did.

    Any x that passes is a floor, so the test need not be monotone.
    """
    low, found, every = np.zeros(size), np.zeros(size), np.arange(size)
    if not size:
        return found
    # For few cases the overhead of a test dominates, so one test covers several bisections.
    levels = 4 if size <= 8 else 1
    for done in range(levels, _BISECTIONS + 1, levels):
        unit = 2.0**-done
        x, rest = from_logit(
            _LOWEST_LOGIT + _LOGIT_SPAN * (low + unit * np.arange(1, 2**levels)[:, None])
        )
        with np.errstate(divide="ignore"):  # A certain event has ln(1 - chance) = -inf.
            outcomes = passes(x, rest)
        steps = np.zeros(size, int)
        for level in reversed(range(levels)):
            middle = steps + 2**level - 1, every
            found = np.where(outcomes[middle] == 1, x[middle], found)
            steps += np.where(outcomes[middle] == 0, 0, 2**level)
        low += unit * steps
    return found * (1 - 1e-12)


def in_groups(floors_of: Callable[[Array], Array], cells: Array) -> Array:
    """Call `floors_of` on groups of rows that need about as many `cells` of memory each."""
    floors, order = np.zeros(cells.size), np.argsort(-cells)
    while order.size:
        most = cells[order[0]]
        size = np.count_nonzero(cells[order[: int(_MOST_CELLS // most) + 1]] > most / 4)
        floors[order[:size]] = floors_of(order[:size])
        order = order[size:]
    return floors
