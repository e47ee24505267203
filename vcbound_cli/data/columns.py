"""Columns of examples from a file or from a program's arrays, which can name a cell at fault."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, InputError
from ..numerics.arrays import Array
from ..table.missing import is_placeholder

MAX_CELLS = 10**8
MAX_SAMPLE_ROWS = 10**7

# Makes the error for a cell from its column, its row, the value to show and the broken rule.
Fault = Callable[[int, int, object, str], FieldError]


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MAX_SAMPLE_ROWS or rows * columns > MAX_CELLS:
        limits = f"{MAX_SAMPLE_ROWS:,} rows and {MAX_CELLS:,} cells"
        raise InputError(f"{name}: is too large; a sample has at most {limits}")


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)


class Remarks(NamedTuple):
    """Where to send what the user should be told. By default, remarks are Python warnings."""

    note: Callable[[str], None] = _warn
    condition: Callable[[str], None] = _warn  # Takes a remark that limits what the bound means.
    option: Callable[[str], str] = str  # Spells the name of an option as the user would type it.


class Spellings:
    """Numbers the different texts of some columns in the order of arrival. The blank is 0."""

    def __init__(self) -> None:
        self._codes: defaultdict[str, int] = defaultdict(count(1).__next__, {"": 0})

    def __len__(self) -> int:
        return len(self._codes)

    def encode(self, texts: Iterable[str]) -> Array:
        codes = np.fromiter(map(self._codes.__getitem__, texts), np.int32)
        return codes.astype(np.min_scalar_type(-len(self._codes)), copy=False)

    def texts(self) -> list[str]:
        return list(self._codes)


class Columns(NamedTuple):
    """Columns of one kind. `values` has a row for each name, and a column for each example.

    Numbers are floats, with NaN for a missing one. Texts are indexes into `texts`, whose first
    entry is the blank.
    """

    names: Sequence[str]
    values: Array
    texts: Sequence[str]
    fault: Fault
    # Gives the end of a message on what to do with a column that is not what it was taken for.
    advice: Callable[[int], str] = lambda column: ""

    @property
    def size(self) -> int:
        """The number of examples."""
        return self.values.shape[1]

    def blank(self) -> Array:
        """Return which cells are NaN or blank."""
        return np.isnan(self.values) if self.values.dtype.kind == "f" else self.values == 0

    def error(self, column: int, row: int, rule: str) -> FieldError:
        """Return the error for a cell that breaks a rule."""
        value = self.values[column, row].item()
        if isinstance(value, float):
            return self.fault(column, row, None if np.isnan(value) else value, rule)
        return self.fault(column, row, self.texts[value] or None, rule)

    def refuse(self, cells: Array, rule: str) -> None:
        """Raise an error for the earliest of the marked cells, if any is marked."""
        if cells.any():
            row = int(cells.any(axis=0).argmax())
            raise self.error(int(cells[:, row].argmax()), row, rule)

    def take(self, rows: Array) -> Columns:
        """Return these examples, in this order. The row -1 gives missing values."""
        values, fault = self.values.take(rows, axis=1), self.fault
        values[:, rows < 0] = np.nan if values.dtype.kind == "f" else 0
        return self._replace(
            values=values,
            fault=lambda column, row, value, rule: fault(column, int(rows[row]), value, rule),
        )


def concatenated(parts: Sequence[Columns], *, side_by_side: bool = False) -> Columns:
    """Join columns that share their texts: one part's examples after another's, or side by side."""
    if len(parts) == 1:
        return parts[0]
    axis = 0 if side_by_side else 1
    starts = np.cumsum([0, *(part.values.shape[axis] for part in parts)])
    faults = [part.fault for part in parts]

    def fault(column: int, row: int, value: object, rule: str) -> FieldError:
        place = [column, row]
        part = int(np.searchsorted(starts, place[axis], "right")) - 1
        place[axis] -= int(starts[part])
        return faults[part](place[0], place[1], value, rule)

    names = [name for part in parts for name in part.names] if side_by_side else parts[0].names
    values = np.concatenate([part.values for part in parts], axis)
    advice = [
        partial(part.advice, column)
        for part in (parts if side_by_side else parts[:1])
        for column in range(len(part.names))
    ]
    texts = max((part.texts for part in parts), key=len)
    return Columns(names, values, texts, fault, lambda column: advice[column]())


def combined_codes(columns: Sequence[Array]) -> Array:
    """Return a number for each row, the same for two rows only if every column is the same.

    The numbers run from 0 with no gaps.
    """
    codes = np.unique(columns[0], return_inverse=True)[1]
    for column in columns[1:]:
        other = np.unique(column, return_inverse=True)[1]
        codes = np.unique(codes * other.size + other, return_inverse=True)[1]
    return codes


class Needed(NamedTuple):
    """Columns that must have a value in every row."""

    columns: Columns
    missing: Array  # Marks the cells that have none.
    remedy: str


def complete_rows(
    needed: Sequence[Needed], skip: bool, source: str, lines: Array, remarks: Remarks
) -> Array | None:
    """Return the rows that have every needed value, or None if all do.

    A missing value is refused unless `skip` is set. `lines` numbers the rows of `source`.
    """
    incomplete = np.zeros(lines.size, bool)
    for each in needed:
        incomplete |= each.missing.any(axis=0)
    if not incomplete.any():
        return None
    if not skip:
        row = int(incomplete.argmax())
        # The later columns say what the row is, and no remedy for the earlier ones mends those.
        columns, missing, remedy = [each for each in needed if each.missing[:, row].any()][-1]
        column = int(missing[:, row].argmax())
        if columns.texts and is_placeholder(columns.texts[columns.values[column, row]]):
            remedy += "; if it is a class, give the class another name"
        raise columns.error(column, row, f"is missing; {remedy}")
    if incomplete.all():
        raise InputError(f"{source}: has no complete row")
    left_out = lines[incomplete]
    known = left_out[left_out >= 0]
    some = ", ".join(map(str, known[:5].tolist())) + ", ..." * (left_out.size > known[:5].size)
    where = f" (row{'s' * (left_out.size > 1)} {some})" if known.size else ""
    remarks.condition(
        f"{source}: left out {left_out.size} of {lines.size} rows as incomplete{where}; "
        "the result is about complete rows only"
    )
    return np.flatnonzero(~incomplete)
