"""The report that compares methods, with a row for each case and method.

Tables, certificates and figures are imported when they are asked for, as CSV needs none of them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ..rows.results import Results, concatenate
from .base import Sheet, Style
from .bound_view import BoundView

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class BoundReport(BoundView):
    is_plain = False  # Its table is its claims, key columns and notes, with nothing added.

    def claims(self, rows: Results, digits: int) -> list[str]:
        from .prose import answer, heading

        first, *facts = heading(self, rows)
        if (rows.case == rows.case[0]).all():
            first = answer(rows, rows.take(self.best(rows)), digits)
        return [first, *(f"{fact}." for fact in facts)]

    def notes(self, rows: Results) -> list[str]:
        from .prose import notes

        return [*notes(self, rows), *self.table_conditions(rows)]

    def certificate(self, blocks: Iterable[Results], style: Style) -> Iterator[str]:
        from .certificate import certificate

        return certificate(self, blocks, style)

    def sheet(self, page: Results, style: Style) -> Sheet[Results]:
        from . import bound_table

        if self.answer.shows_overview:
            return bound_table.overview_table(self, page, style)
        digits = style.digits or self.digits(page)
        if self.is_plain:
            notes = self.notes(page) + self.answer.hints
            return Sheet(page, self.key_columns(page), digits, self.claims(page, digits), notes)
        if self.schema.is_wide:
            return bound_table.wide_table(self, page, digits, style)
        if self.answer.is_first_look and style.header:
            return bound_table.first_look(self, page, style)
        return bound_table.long_table(self, page, digits)

    def plot(self, figure: Figure, blocks: Sequence[Results]) -> None:
        from .bound_plot import plot_bounds

        plot_bounds(figure, concatenate(blocks), self.answer)
