"""Whether a rate in a file is a count of errors, as far as its digits can tell."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Array, Real

DISAGREES = "disagrees with the count of errors in the same row; mend one, or leave it blank"

_RATE = re.compile(r"[+-]?[0-9]*(?:[.,]([0-9]*))?(?:[eE]([+-]?[0-9]{1,4}))?\s*(%?)")
_COARSEST = 0.005  # Writers drop trailing zeros, so 0.2 is taken for 0.20.


def _half_unit(cell: str) -> float:
    match = _RATE.fullmatch(unicodedata.normalize("NFKC", cell).strip())
    if match is None:
        return 0.0
    places = len(match[1] or "") - int(match[2] or 0) + 2 * len(match[3])
    return min(0.5 * 10.0**-places, _COARSEST) if places > 0 else 0.0


def half_units(cells: Sequence[str]) -> Array:
    """Half a unit of each rate's last digit. A fraction is exact, and so is a bare 0 or 1."""
    halves = {cell: _half_unit(cell) for cell in set(cells)}
    return np.fromiter(map(halves.__getitem__, cells), float, len(cells))


def agree(r: Array, half_unit: Real, errors: Array, N: Real) -> Array:
    """Whether a rate is a count of errors, but for its rounding and the noise of floats."""
    return np.abs(r - errors / N) <= half_unit + np.minimum(1e-7, 0.01 / N)
