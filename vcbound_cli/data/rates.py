"""How precisely a rate is written in a file, and whether it matches a count of errors."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..numerics.arrays import Array, Real
from ..table.missing import normalized
from ..table.table import Column

DISAGREES = "disagrees with the count of errors in the same row; mend one, or leave it blank"
_RATE = re.compile(r"[+-]?[0-9]*(?:[.,]([0-9]*))?(?:[eE]([+-]?[0-9]{1,4}))?\s*(%?)")


def _half_unit(cell: str, percent: bool = False) -> float:
    """Return half a unit of a rate's last digit, or 0 for an exact fraction such as 1/3."""
    if not (cell.strip() and (match := _RATE.fullmatch(normalized(cell)))):
        return 0.0
    places = len(match[1] or "") - int(match[2] or 0) + (2 if percent or match[3] else 0)
    return 0.5 * 10.0 ** -min(max(places, 0), 300)


def half_units(cells: Sequence[str]) -> Array:
    """Return the most by which each rate may differ from another column that gives the same rate.

    Programs drop trailing zeros, so 0.2 is read as 0.20, and a bare 0 or 1 is exact.
    """
    halves = {cell: _half_unit(cell) for cell in set(cells)}
    values = np.fromiter(map(halves.__getitem__, cells), float, len(cells))
    return np.where(values == 0.5, 0, np.minimum(values, 0.005))


def rounding_of(columns: Sequence[Column], *, percent: bool = False) -> Array:
    """Return the most that rounding can have changed each score, with a column for each column.

    Programs drop trailing zeros, so it is judged by the longest cell.
    """
    half_unit = partial(_half_unit, percent=percent)
    halves = np.column_stack([column.map(half_unit, float) for column in columns])
    return np.where(halves > 0, halves.min(where=halves > 0, initial=0.5), 0)


def noise(N: Real) -> Array:
    """Return how far floating-point arithmetic, even in 32 bits, may have moved a share of N."""
    return np.minimum(1e-7, 0.01 / N)


def agree(r: Array, half_unit: Real, errors: Array, N: Real) -> Array:
    """Return where the rate r equals errors / N, up to its rounding and floating-point noise."""
    return np.abs(r - errors / N) <= half_unit + noise(N)
