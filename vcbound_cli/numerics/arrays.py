"""Array types, and small helpers for shapes and groups."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
else:
    Array = np.ndarray

# A number or an array of numbers, for formulas that are written once for both.
Real: TypeAlias = Any


def vectors(*values: Real) -> list[Array]:
    """Return the values as one-dimensional float arrays, broadcast to the same length."""
    arrays = [np.asarray(value, dtype=float) for value in values]
    if len({array.shape for array in arrays}) > 1:
        arrays = list(np.broadcast_arrays(*arrays))
    return [array.ravel() for array in arrays]


def argmin_by_group(group: Array, value: Array) -> Array:
    """Return the index of each group's least value, ordered by group. Ties go to the first."""
    order = np.lexsort((value, group))
    return order[np.diff(group[order], prepend=-1) != 0]


def index_pairs(counts: Array) -> tuple[Array, Array]:
    """Return every pair (i, p) with 0 <= p < counts[i], as an array of i and an array of p."""
    counts = counts.astype(np.int64)
    owner = np.repeat(np.arange(counts.size), counts)
    return owner, np.arange(owner.size) - (np.cumsum(counts) - counts)[owner]
