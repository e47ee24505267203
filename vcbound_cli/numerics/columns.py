"""Columns, which are arrays with an entry for each row, and objects that are made of columns.

A blank cell is NaN in a float column, -1 in an integer column and "" in a text column.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING

import numpy as np

from .arrays import Array

if TYPE_CHECKING:
    from typing_extensions import Self


def constant_column(value: object, size: int) -> Array:
    """Return a column that holds the same text, or other object, in every row."""
    column = np.empty(size, object)
    column.fill(value)
    return column


def blank(dtype: np.dtype[np.generic] | type, size: int) -> Array:
    """Return a column of blank cells."""
    return np.array([{"f": np.nan, "i": -1, "O": ""}[np.dtype(dtype).kind]], dtype).repeat(size)


def is_blank(column: Array) -> Array:
    """Return which cells of a column are blank."""
    if column.dtype.kind == "f":
        return np.isnan(column)
    return column == (-1 if column.dtype.kind == "i" else "")


def take(columns: Mapping[str, Array], rows: Array | slice) -> dict[str, Array]:
    """Return the given rows of every column."""
    return {name: column[rows] for name, column in columns.items()}


def map_texts(texts: Sequence[str], function: Callable[[str], str]) -> list[str]:
    """Apply a function to each text, calling it only once for each distinct text."""
    results = {text: function(text) for text in set(texts)}
    return list(map(results.__getitem__, texts))


def stack(parts: Sequence[Mapping[str, Array]], sizes: Sequence[int]) -> dict[str, Array]:
    """Join sets of columns one under another. A column that a part lacks is blank in its rows."""
    types = {name: column.dtype for part in parts for name, column in part.items()}
    pairs = list(zip(parts, sizes, strict=True))
    return {
        name: np.concatenate([part[name] if name in part else blank(dtype, n) for part, n in pairs])
        for name, dtype in types.items()
    }


class Rowwise:
    """An object whose arrays, dictionaries of arrays and `Rowwise` parts all have the same rows."""

    def replace(self, **changes: object) -> Self:
        """Return a shallow copy with some attributes changed."""
        other = copy(self)
        vars(other).update(changes)
        return other

    def take(self, rows: Array | slice) -> Self:
        """Return a copy that holds only the given rows."""
        other = copy(self)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                vars(other)[name] = value[rows]
            elif isinstance(value, (dict, Rowwise)):
                vars(other)[name] = (
                    take(value, rows) if isinstance(value, dict) else value.take(rows)
                )
        return other
