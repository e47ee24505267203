"""The report that compares methods, with a row for each case and method.

Tables, certificates and figures are imported when they are asked for, as CSV needs none of them.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ..rows.results import Results, concatenate
from .base import Style
from .bound_view import BoundView

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class BoundReport(BoundView):
    def claims(self, rows: Results, digits: int) -> list[str]:
        from .prose import answer, heading

        first, *facts = heading(self, rows)
        first = answer(self, rows, digits) if (rows.case == rows.case[0]).all() else first
        return [first, *(f"{fact}." for fact in facts)]

    def notes(self, rows: Results) -> list[str]:
        from .prose import notes

        return [*notes(self, rows), *self.table_conditions(rows)]

    def certificate(self, blocks: Iterable[Results], style: Style) -> Iterator[str]:
        from .certificate import certificate

        return certificate(self, blocks, style)

    def table(self, page: Results, style: Style) -> str:
        from .bound_table import long_table
        from .first_look import first_look

        if self.answer.is_first_look and style.terminal and style.header:
            return first_look(self, page, style)
        return long_table(self, page, style)

    def plot(self, figure: Figure, blocks: Sequence[Results]) -> None:
        from .bound_plot import plot_bounds

        plot_bounds(figure, concatenate(blocks), self.answer.log_inputs, self.schema.curve_keys)
