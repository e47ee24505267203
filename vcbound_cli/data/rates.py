"""How precisely a rate is written in a file, and whether it matches a count of errors."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Array, Real

DISAGREES = "disagrees with the count of errors in the same row; mend one, or leave it blank"
MAX_HALF_UNIT = 0.005  # Programs drop trailing zeros, so 0.2 is read as 0.20.

_RATE = re.compile(r"[+-]?[0-9]*(?:[.,]([0-9]*))?(?:[eE]([+-]?[0-9]{1,4}))?\s*(%?)")


def _half_unit(cell: str, of_whole_number: float) -> float:
    match = _RATE.fullmatch(unicodedata.normalize("NFKC", cell).strip())
    if match is None:
        return 0.0
    places = len(match[1] or "") - int(match[2] or 0) + 2 * len(match[3])
    return min(0.5 * 10.0**-places, MAX_HALF_UNIT) if places > 0 else of_whole_number


def half_units(cells: Sequence[str], *, of_whole_number: float = 0.0) -> Array:
    """Return half a unit of each rate's last digit: the most that rounding can have changed it.

    A fraction such as 1/3 is exact. A bare 0 or 1 gets the value `of_whole_number`.
    """
    halves = {cell: _half_unit(cell, of_whole_number) for cell in set(cells)}
    return np.fromiter(map(halves.__getitem__, cells), float, len(cells))


def agree(r: Array, half_unit: Real, errors: Array, N: Real) -> Array:
    """Return where the rate r equals errors / N, up to its rounding and floating-point noise."""
    return np.abs(r - errors / N) <= half_unit + np.minimum(1e-7, 0.01 / N)
