"""A report with a row for each case, and a column for each method."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS, Method
from ..inputs.case import FIELDS
from ..numerics.arrays import Array
from ..numerics.columns import blank
from ..numerics.rounding import round_up
from ..solve.question import Question
from ..solve.results import NOT_APPLICABLE, POST_HOC, Results
from .base import Caveat, Style
from .bounds import BoundReport
from .columns import Column
from .rows import CASE, COLUMNS, given

_SUFFIXES = {"bound": "", "lower": "_lower"}


def _starts(rows: Results) -> Array:
    return np.diff(rows.case, prepend=-1) != 0


def _spread(rows: Results, name: str, values: Array) -> Array:
    """One method's values, by case."""
    place, own = np.cumsum(_starts(rows)) - 1, rows.method == name
    column = blank(values.dtype, place[-1] + 1)
    column[place[own]] = values[own]
    return column


def _of_case(column: Column[Results]) -> Column[Results]:
    return Column(
        column.title, column.kind, lambda rows: column.of(rows)[_starts(rows)], column.is_key
    )


class _OfMethod(Column[Results]):
    def __init__(self, method: Method, suffix: str, column: Column[Results]) -> None:
        super().__init__(
            method.name + suffix,
            column.kind,
            lambda rows: _spread(rows, method.name, column.of(rows)),
        )
        self.method = method


class WideReport(BoundReport):
    """The case, the parameters that were fixed, the methods, and the user's own columns."""

    def __init__(
        self,
        question: Question,
        fixed: Collection[str],
        extra: Sequence[Column[Results]],
        sized: bool,
    ) -> None:
        """Unless the test set is `sized`, each method speaks of a test set of its own."""
        super().__init__(question, extra)
        self.in_heading, self.details, self.optional = list(map(_of_case, CASE)), (), ()
        self.bounds = [
            _OfMethod(method, _SUFFIXES[side.title], side)
            for method in question.methods
            if method.lower or question.side in (None, "upper")
            for side in self.answer
        ]
        on_test_set = (
            m for m in question.methods if TARGETS[m.target].is_on_test_set and not sized
        )
        sizes = [_OfMethod(method, "_k", COLUMNS["k"]) for method in on_test_set]
        held = [_of_case(given(name)) for name in FIELDS if name in fixed]
        own = list(map(_of_case, extra))
        self.curves = [
            wide for wide, column in zip(own, extra, strict=True) if column in self.curves
        ]
        # In a default list, the columns of the first release keep their places.
        later = [c for c in self.bounds if c.method.release > 1 and not question.named]
        self.columns = [
            *self.in_heading,
            *held,
            *(c for c in self.bounds if c not in later),
            *own,
            *later,
            *sizes,
        ]

    def caveats(
        self, columns: Sequence[Column[Results]], rows: Results
    ) -> Iterator[tuple[Column[Results], Caveat, Array | None]]:
        for column in (column for column in self.bounds if column in columns):
            name = column.method.name
            if METHODS[name].derived:
                yield column, Caveat.DERIVED, None
            if column.kind == "up":
                yield (
                    column,
                    Caveat.POST_HOC,
                    (_spread(rows, name, rows.choice) == POST_HOC)
                    & ~(outside := _spread(rows, name, rows.status) == NOT_APPLICABLE),
                )
                yield column, Caveat.NOT_APPLICABLE, outside

    def best_cells(
        self, columns: Sequence[Column[Results]], rows: Results, digits: int
    ) -> Iterator[tuple[Column[Results], Array]]:
        """The least of each row as it is printed, ties and the user's own curves included."""
        for kind, sign in (("up", 1), ("down", -1)):
            rivals: list[Column[Results]] = [
                c for c in self.bounds if c.kind == kind and self.question.competes(c.method)
            ]
            rivals = [
                column
                for column in (*rivals, *(self.curves if sign > 0 else ()))
                if column in columns
            ]
            if rivals:
                shown = np.array([round_up(sign * column.of(rows), digits) for column in rivals])
                says = (shown < (1 if sign > 0 else 0)) | (not self.question.clip)
                yield from zip(rivals, says & (shown == np.fmin.reduce(shown)), strict=True)

    def table(self, page: Results, style: Style) -> str:
        from .bound_table import wide_table

        return wide_table(self, page, style)
