"""A block of a table's rows, held column by column."""

from __future__ import annotations

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ..numerics.arrays import Array
from .records import CellError

Item = TypeVar("Item")


def factorize(cells: Sequence[str]) -> tuple[Sequence[str], Array]:
    """Return the distinct cells in the order of their first rows, and each row's index."""
    index: defaultdict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(index.__getitem__, cells), np.int32, len(cells))
    return list(index), codes


class TypedColumn(Sequence[str]):
    """A column of a binary format, whose cells become text only when they are read as text."""

    is_numeric: bool

    @abstractmethod
    def factorized(self) -> tuple[Sequence[str], Array]:
        """Return the distinct texts, and each row's index into them."""

    @abstractmethod
    def numbers(self, *, as_stored: bool = False) -> Array | None:
        """Return the cells as floats, NaN where missing, or None unless `is_numeric`.

        With `as_stored`, 32-bit floats keep their type.
        """

    @cached_property
    def _cells(self) -> list[str]:
        texts, codes = self.factorized()
        return list(map(texts.__getitem__, codes.tolist()))

    def __getitem__(self, row: Any) -> Any:
        return self._cells[row]

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)


class LazyColumns(Sequence[Item], Generic[Item]):
    """Columns that are each made by `make(place)` on first use, so an unused one costs nothing."""

    def __init__(self, width: int, make: Callable[[int], Item]) -> None:
        self._places, self._make = range(width), make
        self._made: dict[int, Item] = {}

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[i] for i in self._places[place]]
        place = self._places[place]
        if place not in self._made:
            self._made[place] = self._make(place)
        return self._made[place]


class Block(NamedTuple):
    """Some consecutive rows of a table."""

    lines: Sequence[int]  # Each row's number, as an editor shows it.
    columns: Sequence[Sequence[str]]
    faults: list[CellError]  # Rows that could not be split into the header's columns.

    def factorized(self, column: int) -> tuple[Sequence[str], Array]:
        """Return a column's distinct texts, and each row's index into them.

        The texts are in the order of their first rows. This is the quick way to read a column of
        labels, since it makes no string for each cell of a Parquet file.
        """
        cells = self.columns[column]
        return cells.factorized() if isinstance(cells, TypedColumn) else factorize(cells)

    def line_array(self) -> Array:
        """Return `lines` as an array, without a pass over them where they are consecutive."""
        if isinstance(self.lines, range):
            return np.arange(self.lines.start, self.lines.stop)
        return np.array(self.lines, np.int64)
