"""The schema of a wide table: a row for each case, and a column for each method."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS, Method
from ..bounds.question import Question
from ..evidence.base import ErrorCount
from ..evidence.metrics import METRICS
from ..inputs.case import FIELDS
from ..numerics.arrays import Array
from ..numerics.columns import blank
from .columns import CASE, COLUMNS, Column, input_column
from .results import Results
from .schema import RowSchema

# What follows a method's name in the title of each of its columns.
SUFFIXES = {"bound": "", "lower": "_lower", "k": "_k"}


def fits_wide_table(method: Method) -> bool:
    """Return whether a method can have a column. One named like a metric would be taken for it."""
    return method.form_for(ErrorCount).evidence is ErrorCount and method.name not in METRICS


def method_titles() -> dict[str, tuple[str, str]]:
    """Map each title that a stored wide table can have to its method and its long column.

    A method that no wide table can hold claims no title, so a user's `auc` stays theirs.
    """
    return {
        name + suffix: (name, column)
        for name, method in METHODS.items()
        if fits_wide_table(method)
        for column, suffix in SUFFIXES.items()
    }


def _starts_case(rows: Results) -> Array:
    return np.diff(rows.case, prepend=-1) != 0


def by_case(rows: Results, method: str, values: Array) -> Array:
    """Return one method's values with an entry for each case, blank where it has no row."""
    place, own = np.cumsum(_starts_case(rows)) - 1, rows.method == method
    column = blank(values.dtype, place[-1] + 1)
    column[place[own]] = values[own]
    return column


def _case_column(column: Column[Results]) -> Column[Results]:
    def of(rows: Results) -> Array:
        return column.of(rows)[_starts_case(rows)]

    return Column(column.title, column.kind, of, column.is_key)


_FLOOR = _case_column(Column("floor", "down", lambda rows: rows.floor))


class MethodColumn(Column[Results]):
    """One method's part of a long column."""

    def __init__(self, method: Method, column: Column[Results]) -> None:
        title = method.name + SUFFIXES[column.title]
        super().__init__(
            title, column.kind, lambda rows: by_case(rows, method.name, column.of(rows))
        )
        self.method = method


class WideSchema(RowSchema):
    """The case, the parameters that were `fixed`, the methods, and the user's own columns."""

    is_wide = True

    def __init__(
        self,
        question: Question,
        fixed: Collection[str],
        extra: Sequence[Column[Results]],
        has_test_size: bool,
    ) -> None:
        """Without `has_test_size`, each method speaks of a test set of its own, and shows its k."""
        super().__init__(ErrorCount, question, extra)
        self.details = self.optional = ()
        self.case = list(map(_case_column, CASE))
        self.bounds = [
            MethodColumn(method, side)
            for method in question.methods
            if method.lower or question.side in (None, "upper")
            for side in self.value
        ]
        sizes = [
            MethodColumn(method, COLUMNS["k"])
            for method in question.methods
            if TARGETS[method.target].is_on_test_set and not has_test_size
        ]
        held = [_case_column(input_column(name)) for name in FIELDS if name in fixed]
        users = {column: _case_column(column) for column in extra}
        self.curves = {users[curve]: _case_column(below) for curve, below in self.curves.items()}
        floors = [_FLOOR] if users.pop(COLUMNS["floor"], None) else []
        self.columns = [*self.case, *held, *self.bounds, *users.values(), *sizes, *floors]
