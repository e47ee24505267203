"""A growth function's values, and the VC dimension that they imply."""

from __future__ import annotations

import numpy as np

from ..complexity.base import Growth
from ..errors import FieldError
from ..inputs.case import Inputs
from ..numerics.arrays import Array
from ..numerics.columns import blank
from ..numerics.rounding import pad_up
from ..numerics.search import first_true
from ..numerics.tails import LN2
from ..problem import make_problem
from ..rows.measures import Labellings

_EXACT_BELOW = 1e12  # Up to here a logarithm still tells whole numbers apart.
_MAX_POINTS = 4e15


def _vc_dimension(growth: Growth, size: int) -> Array:
    """Return the largest n at which the count still reaches 2^n. A near tie counts as reached."""
    if growth.classes > 2:
        return blank(np.int64, size)
    if (known := growth.known_vc_dimension()) is not None:
        return np.broadcast_to(known, size).astype(np.int64)

    def falls_short(rows: Array, n: Array) -> Array:
        return growth.log_count(n, rows) < n * LN2 * (1 - 4e-15)

    n = first_true(falls_short, 1, _MAX_POINTS, np.ones(size))
    return np.where(n < _MAX_POINTS, n - 1, -1).astype(np.int64)


def labellings(inputs: Inputs) -> Labellings:
    N = inputs.get("N", np.ones(0))
    growth = make_problem({**inputs, "errors": 0 * N}).complexity
    if not isinstance(growth, Growth) or not np.all(growth.has("capacity")):
        raise FieldError(
            "h", None, "missing; give a class, as a prior or a KL has no growth function"
        )
    T = growth.log_growth(N * 1.0) + np.zeros(N.size)
    count = np.exp(np.minimum(T, 40))
    count = np.where(count < _EXACT_BELOW, np.ceil(count * (1 - 5e-14)), -1).astype(np.int64)
    h = inputs.get("h", blank(np.int64, N.size))
    return Labellings(N, growth.spell(N.size), count, pad_up(T), _vc_dimension(growth, N.size), h)
