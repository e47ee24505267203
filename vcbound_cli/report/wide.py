"""The report with a row for each case, and a column for each method."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..numerics.arrays import Array
from ..numerics.rounding import round_up
from ..rows.columns import Column
from ..rows.results import NOT_APPLICABLE, POST_HOC, Results
from ..rows.wide import WideSchema, by_case
from .base import Caveat
from .bounds import BoundReport


class WideReport(BoundReport):
    schema: WideSchema
    best_is = "the tightest of its row. Each bound holds alone; to pick among them, use --claim"

    def caveats(
        self, columns: Sequence[Column[Results]], rows: Results
    ) -> Iterator[tuple[Column[Results], Caveat, Array | None]]:
        for column in (column for column in self.schema.bounds if column in columns):
            if column.method.text.derived:
                yield column, Caveat.DERIVED, None
            if column.kind == "up":
                is_outside = by_case(rows, column.method.name, rows.status) == NOT_APPLICABLE
                is_post_hoc = by_case(rows, column.method.name, rows.choice) == POST_HOC
                yield column, Caveat.POST_HOC, is_post_hoc & ~is_outside
                yield column, Caveat.NOT_APPLICABLE, is_outside
        yield from self.curves_below_floor(columns, rows)

    def best_cells(
        self, columns: Sequence[Column[Results]], rows: Results, digits: int
    ) -> Iterator[tuple[Column[Results], Array]]:
        """Yield the best of each row as it is printed, ties and the user's own curves included."""
        asked = [c for c in self.schema.bounds if self.question.competes(c.method)]
        for kind, sign in (("up", 1), ("down", -1)):
            compared = [c for c in (*asked, *self.schema.curves) if c.kind == kind and c in columns]
            if compared:
                shown = np.array([round_up(sign * column.of(rows), digits) for column in compared])
                for curve, _, is_below in self.curves_below_floor(compared, rows):
                    shown[compared.index(curve), is_below] = np.nan
                is_useful = (shown < (1 if sign > 0 else 0)) | (not self.question.clip)
                yield from zip(compared, is_useful & (shown == np.fmin.reduce(shown)), strict=True)
