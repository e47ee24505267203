"""A column of output, and how each kind of value is written."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Generic, Literal, TypeVar

import numpy as np

from ..errors import FieldError, suggest
from ..numerics.arrays import Array
from ..numerics.columns import is_blank
from ..numerics.rounding import round_down, round_up

DEFAULT_DIGITS = 10
MIN_TABLE_DIGITS = 4

R = TypeVar("R")
# `exact` numbers are written in full, `up` and `down` ones rounded that way, and `near` ones to
# nearest. A `rate` is exact for programs, and for people no longer than a bound. A `word` is ours,
# and so is a `label`, which may hold a comma; `text` came from the user and must be made safe.
Kind = Literal["exact", "rate", "up", "down", "near", "word", "label", "text"]


class Column(Generic[R]):
    """`of` takes its values from some results. A key column tells which case a row is."""

    def __init__(
        self, title: str, kind: Kind, of: Callable[[R], Array], is_key: bool = False
    ) -> None:
        self.title, self.kind, self.of, self.is_key = title, kind, of, is_key
        self.is_number = kind not in ("word", "label", "text")

    def numbers(self, rows: R) -> Array | None:
        """Which cells of a column of text are numbers all the same."""
        return None

    def cells(self, rows: R, digits: int, empty: str = "", *, pad: bool = False) -> list[str]:
        """`pad` keeps trailing zeros, so that a table's numbers line up."""

        def write(values: Array) -> list[str]:
            if self.kind == "exact" or (
                self.kind == "rate" and not (pad and _is_long(values, digits))
            ):
                texts = _exact(values)
            else:
                if self.kind in ("up", "down"):
                    values = (round_up if self.kind == "up" else round_down)(values, digits)
                texts = list(map(f"%{'#' if pad else ''}.{digits}g".__mod__, values.tolist()))
            for i in np.flatnonzero(is_blank(values)).tolist():
                texts[i] = empty
            return texts

        return _once_each(self.of(rows), write) if self.is_number else self.of(rows).tolist()


def _is_long(values: Array, digits: int) -> bool:
    return bool((round_up(values, digits) > values).any())


def _exact(values: Array) -> list[str]:
    if values.dtype.kind == "i":
        return list(map(str, values.tolist()))
    return [repr(value).removesuffix(".0") for value in values.tolist()]


def _once_each(values: Array, write: Callable[[Array], list[str]]) -> list[str]:
    """Formatting is the slow part of a sweep, and most columns repeat a few values."""
    if values.size > 64 and len(set(map(repr, values[:: values.size // 64].tolist()))) <= 32:
        distinct, index = np.unique(values, return_inverse=True)
        return np.array(write(distinct), object)[index].tolist()
    return write(values)


def choose(names: str, available: Sequence[Column[R]]) -> list[Column[R]]:
    """The columns that --columns names."""
    known = {column.title: column for column in reversed(available)}
    chosen = dict.fromkeys(name.strip() for name in names.split(","))
    for name in chosen:
        if name not in known:
            raise FieldError("columns", name, "no such column" + suggest(name, known))
    return [known[name] for name in chosen]
