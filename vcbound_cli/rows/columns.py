"""A column of output, how each kind of value is written, and a schema of such columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import numpy as np

from ..errors import FieldError, suggest
from ..evidence.base import CellKind
from ..numerics.arrays import Array
from ..numerics.columns import is_blank
from ..numerics.rounding import round_down, round_up

DEFAULT_DIGITS = 10
MIN_TABLE_DIGITS = 4
TEXT_KINDS = ("word", "label", "text")

R = TypeVar("R")  # The type that holds a block of rows.


class Column(Generic[R]):
    """`of` takes the column's values from some rows. A key column tells which case a row is."""

    def __init__(
        self, title: str, kind: CellKind, of: Callable[[R], Array], is_key: bool = False
    ) -> None:
        self.title, self.kind, self.of, self.is_key = title, kind, of, is_key
        self.is_number = kind not in TEXT_KINDS

    def titled(self, title: str) -> Column[R]:
        """Return the same values under another title."""
        return self if title == self.title else Column(title, self.kind, self.of)

    def numbers(self, rows: R) -> Array | None:
        """Return which cells of a column of text hold numbers all the same, if any can."""
        return None

    def cells(self, rows: R, digits: int, empty: str = "", *, pad: bool = False) -> list[str]:
        """Return the values as text. `pad` keeps trailing zeros, so that numbers line up."""

        def write(values: Array) -> list[str]:
            is_short_rate = self.kind == "rate" and not (pad and _is_long(values, digits))
            if self.kind == "exact" or is_short_rate:
                texts = _exact(values)
            else:
                if self.kind in ("up", "down"):
                    values = (round_up if self.kind == "up" else round_down)(values, digits)
                texts = list(map(f"%{'#' if pad else ''}.{digits}g".__mod__, values.tolist()))
            for i in np.flatnonzero(is_blank(values)).tolist():
                texts[i] = empty
            return texts

        values = self.of(rows)
        return values.tolist() if self.kind in TEXT_KINDS else _once_each(values, write)


def _is_long(values: Array, digits: int) -> bool:
    return bool((round_up(values, digits) > values).any())


def _exact(values: Array) -> list[str]:
    if values.dtype.kind == "i":
        return list(map(str, values.tolist()))
    return [repr(value).removesuffix(".0") for value in values.tolist()]


def _once_each(values: Array, write: Callable[[Array], list[str]]) -> list[str]:
    """Write each distinct value once where many repeat: formatting is the slow part of a sweep."""
    if values.size > 64 and (
        np.mean(values[1:] == values[:-1]) > 0.5  # The rows of one case share most of their cells.
        or len(set(map(repr, values[:: values.size // 64].tolist()))) <= 32
    ):
        distinct, index = np.unique(values, return_inverse=True)
        return np.array(write(distinct), object)[index].tolist()
    return write(values)


class Schema(Generic[R]):
    """The columns of one kind of row."""

    details: Sequence[Column[R]] = ()  # JSON adds these, and --columns can ask for them.
    optional: Sequence[Column[R]] = ()  # Only --columns can ask for these.

    def __init__(self, columns: Sequence[Column[R]], value: Sequence[Column[R]]) -> None:
        self.columns = columns
        self.value = value  # What the format `value` prints.

    def chosen(self, names: str) -> list[Column[R]]:
        """Return the columns that --columns names, in its order."""
        available = [*self.columns, *self.details, *self.optional]
        known = {column.title: column for column in reversed(available)}
        chosen = dict.fromkeys(name.strip() for name in names.split(","))
        for name in chosen:
            if name not in known:
                raise FieldError("columns", name, "no such column" + suggest(name, known))
        return [known[name] for name in chosen]
