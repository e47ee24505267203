"""Round many distinct losses onto a grid, so that the time a bound takes has a limit."""

from __future__ import annotations

import numpy as np

from .arrays import Array, Real, vectors

MAX_EXACT_VALUES = 10**4
_COARSEST, _FINEST = -16, -40  # The grid's spacing is a power of 2 between these.
_BITS = 11  # Near 0 and near 1, the significant bits kept of the distance to that end.


def losses_on_grid(values: Real, counts: Real) -> tuple[Array, Array]:
    """Return the distinct losses that occur, in ascending order, and the count of each.

    If there are more than MAX_EXACT_VALUES, each is first rounded up by less than 2^-16.
    The grid is finer near 0 and 1, so that tiny losses stay tiny.
    """
    values, counts = vectors(values, counts)
    if not np.all((values >= 0) & (values <= 1) & (counts >= 0) & (counts == np.floor(counts))):
        raise ValueError("losses must lie between 0 and 1, and their counts be whole numbers")
    values, counts = values[counts > 0], counts[counts > 0]
    if np.any(values[1:] < values[:-1]):
        order = np.argsort(values)
        values, counts = values[order], counts[order]
    values, counts = _merge_equal(values, counts)
    if values.size <= MAX_EXACT_VALUES:
        return values, counts
    exponent = np.frexp(np.minimum(values, 1 - values))[1]
    spacing = np.ldexp(1.0, np.clip(exponent - _BITS, _FINEST, _COARSEST))
    return _merge_equal(np.ceil(values / spacing) * spacing, counts)


def _merge_equal(ascending: Array, counts: Array) -> tuple[Array, Array]:
    starts = np.flatnonzero(np.diff(ascending, prepend=-1))
    return ascending[starts], np.add.reduceat(counts, starts)
