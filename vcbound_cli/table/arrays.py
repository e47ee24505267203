"""The lists, arrays and data frames of a program, as a `Table`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import FieldError, InputError
from ..numerics.arrays import Array
from .cells import Cells, TypedNumber
from .files import check_size
from .source import Reading
from .table import Column, Page, Rows, Table


def as_text(value: object) -> str:
    """Return a value as a file would spell it. The missing values of Python and pandas are blank.

    A number has no spelling of its own here, so 1.0 is 1, and so is True.
    """
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, bool | np.bool_):
        return TypedNumber(int(value))
    text = "" if value is None or value is np.ma.masked else str(value)
    if text in ("nan", "<NA>", "NaT"):
        return ""
    return TypedNumber(text.removesuffix(".0")) if isinstance(value, float | np.number) else text


def _texts(values: Array) -> list[list[str]]:
    """Return an array's values as text. Each different one is spelled only once."""
    if values.dtype.kind == "O":
        return [list(map(as_text, values))]
    distinct, index = np.unique(values, return_inverse=True)
    return [np.fromiter(map(as_text, distinct), object)[index].tolist()]


def _is_masked(values: Any) -> bool:
    if isinstance(values, list | tuple):
        return any(map(_is_masked, values))
    return isinstance(values, np.ma.MaskedArray) and bool(np.ma.is_masked(values))


def _matrix(argument: str, values: Any) -> Array:
    """Return an argument as an array with a row for each example."""
    if _is_masked(values):
        raise FieldError(argument, None, "has masked values; fill them in, or leave their rows out")
    rule = "must have a row for each example, and at least one column"
    try:
        array = np.asarray(values)
    except ValueError:  # The rows differ in length.
        raise FieldError(argument, None, rule) from None
    if array.ndim not in (1, 2) or not array.size:
        raise FieldError(argument, None, rule)
    return array.reshape(len(array), -1)


def has_names(values: Any) -> bool:
    """Return whether some values are a mapping or a data frame, whose columns have names."""
    return isinstance(values, Mapping) or hasattr(values, "columns")


def _split(argument: str, values: Any, prefix: str) -> tuple[list[str], list[Array], list[Any]]:
    """Return the names of an argument's columns, their values, and the objects that held them."""
    if not has_names(values):
        matrix, name = _matrix(argument, values), getattr(values, "name", None)
        numbered = [f"{prefix}{place}" for place in range(matrix.shape[1])]
        return numbered if name is None else [str(name)], list(matrix.T), [values]
    # Arrow's tables have `column_names`, and the frames of pandas and Polars have `columns`.
    is_arrow = hasattr(type(values), "column_names")
    names = list(values.column_names if is_arrow else getattr(values, "columns", values))
    holders = [values[name] for name in names]
    arrays = [_matrix(argument, holder) for holder in holders]
    if not arrays or any(array.shape != (len(arrays[0]), 1) for array in arrays):
        raise FieldError(argument, None, "needs one column for each name, all equally long")
    return list(map(str, names)), [array[:, 0] for array in arrays], holders


class _ArrayRows(Rows):
    """Rows are numbered from 0, and a fault names the argument that holds the cell."""

    def __init__(self) -> None:
        self.header, self.arguments, self.values = [], list[str](), list[Array]()

    def cells(self, place: int) -> Cells:
        values = self.values[place]
        if self.arguments[place] == "by" and values.dtype == bool:  # Groups keep their names.
            values = values.astype(str)
        numbers, kind = values if values.dtype.kind in "biuf" else None, values.dtype.kind
        return Cells(lambda: _texts(values), numbers, values.dtype.type if kind == "f" else float)

    def fault(self, column: Column, line: int, value: object, rule: str) -> FieldError:
        argument, words = self.arguments[column.place], []
        if value is not None or rule.startswith("is missing"):
            words.append(f"row {line}")
        if self.arguments.count(argument) > 1:
            words.append(f"column {column.title!r}")
        return FieldError(argument, value, f"{', '.join(words)} {rule}".lstrip())


def array_table(
    arguments: Mapping[str, Any], reading: Reading, *, prefix: str = "x", wide: Sequence[str] = ()
) -> dict[str, list[Column]]:
    """Make one table of a function's arguments, and return the columns of each that is not None.

    The first argument may have several columns, which keep any names that they have and are
    otherwise numbered after the `prefix`. So may those in `wide`. The others have one column, which
    is named after the argument.
    """
    rows, holders, first = _ArrayRows(), [], next(iter(arguments))
    for argument, values in arguments.items():
        if values is None:
            continue
        titles, arrays, own_holders = _split(argument, values, prefix)
        if argument != first:
            size, titles = len(rows.values[0]), [argument] * len(arrays)
            if len(arrays[0]) != size or (len(arrays) > 1 and argument not in wide):
                raise FieldError(argument, None, f"needs one value for each of the {size} rows")
        rows.header += titles
        rows.arguments += [argument] * len(arrays)
        rows.values += arrays
        holders += own_holders
    check_size(first, len(rows.values[0]), rows.arguments.count(first))
    # Rows are paired by position, where a user of pandas may expect them to be paired by index.
    indexes = [x.index for x in holders if hasattr(getattr(x, "index", None), "equals")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise InputError("the pandas indexes differ; align the columns, or pass their .to_numpy()")
    table = Table(first, rows, reading).with_page(Page(np.arange(len(rows.values[0])), rows.cells))
    columns: dict[str, list[Column]] = {}
    for argument, column in zip(rows.arguments, table, strict=True):
        columns.setdefault(argument, []).append(column)
    return columns
