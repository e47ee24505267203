"""What every report of bounds shares: its digits, its marks, and the parts that it must supply."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..bounds.catalogue import METHODS
from ..numerics.arrays import Array, argmin_by_group
from ..numerics.rounding import round_up
from ..remarks import Prominence
from ..rows.answer import BoundAnswer
from ..rows.bound_columns import COLUMNS
from ..rows.columns import DEFAULT_DIGITS, MIN_TABLE_DIGITS, Column
from ..rows.results import NOT_APPLICABLE, OK, POST_HOC, WEAK, Results, concatenate
from ..rows.schema import RowSchema
from .base import Caveat, Report, gathered

BELOW_FLOOR = "!"


class BoundView(ABC, Report[Results]):
    """A report of bounds, as the modules that write its tables and certificate see it."""

    answer: BoundAnswer
    schema: RowSchema
    best_is = "the tightest row. Each row holds alone; to pick among them, use --claim"
    shows_gain = True

    def __init__(self, answer: BoundAnswer) -> None:
        super().__init__(answer)
        self.question = answer.question

    @abstractmethod
    def claims(self, rows: Results, digits: int) -> list[str]:
        """Return what the rows prove, in sentences."""

    @abstractmethod
    def notes(self, rows: Results) -> list[str]:
        """Return the lines that go below a table."""

    def key_columns(self, rows: Results) -> Sequence[Column[Results]]:
        """Return the columns that the reader of a certificate needs."""
        columns = (column for column in self.columns if column.title != "gain")
        return [column for column in columns if any(column.cells(rows, 1))]

    def table_conditions(self, rows: Results) -> list[str]:
        """Return the conditions that matter enough to stand below a table."""
        return [c.text for c in self.answer.conditions(rows) if c.prominence >= Prominence.TABLES]

    def sentence(self, claim: str, page: Results) -> str:
        """Start a heading around such words as `upper bound on the true risk`."""
        return claim[0].upper() + claim[1:]

    def pages(self, blocks: Iterable[Results]) -> Iterator[Results]:
        return gathered(blocks, len, concatenate)

    def digits(self, page: Results) -> int:
        """Return the fewest digits that tell each case's bounds apart and show their margins."""
        curves = [x for x in page.passed.values() if x.dtype.kind == "f"]
        bound = round_up(np.concatenate([page.bound, *curves]), DEFAULT_DIGITS)
        case, r = (np.tile(column, 1 + len(curves)) for column in (page.case, page.r1))
        order = np.lexsort((bound, case))
        bound, case, r = bound[order], case[order], r[order]
        differ = (np.diff(bound) > 0) & (np.diff(case) == 0)
        for digits in range(MIN_TABLE_DIGITS, DEFAULT_DIGITS):
            shown = round_up(bound, digits)
            blurred = (bound > r) & (shown - bound > (bound - r) / 10)
            if not (blurred.any() or (np.diff(shown) == 0)[differ].any()):
                return digits
        return DEFAULT_DIGITS

    def cost(self, page: Results) -> Array:
        """Return the quantity of which a table points out the least."""
        return page.width

    def best(self, rows: Results) -> Array:
        """Return the place of each case's best row, among the methods that were asked for."""
        targets = dict(zip(rows.method.tolist(), rows.target.tolist(), strict=True))
        methods = (replace(METHODS[name], target=target) for name, target in targets.items())
        asked = [method.name for method in methods if self.question.competes(method)]
        among = np.flatnonzero(np.isin(rows.method, asked) | (not asked))
        return among[argmin_by_group(rows.case[among], self.cost(rows)[among])]

    def marked(self, rows: Results) -> Array:
        """Return which rows to point out: the selected model, or each case's best of several."""
        marks = rows.detail("selected") == 1
        if not np.diff(rows.case).all():
            marks[self.best(rows)] = True
            marks &= np.isin(rows.status, (OK, WEAK))
        return marks

    def caveats(
        self, columns: Sequence[Column[Results]], rows: Results
    ) -> Iterator[tuple[Column[Results], Caveat, Array | None]]:
        values = [column.of for column in (*self.schema.value, COLUMNS["bound"])]
        numbers = [column for column in columns if column.of in values]
        names = [column for column in columns if column.of is COLUMNS["method"].of] or numbers[-1:]
        outside = rows.status == NOT_APPLICABLE
        for column in names:
            yield column, Caveat.DERIVED, COLUMNS["origin"].of(rows) == "derived"
        for column in numbers[-1:]:
            yield column, Caveat.POST_HOC, (rows.choice == POST_HOC) & ~outside
            yield column, Caveat.NOT_APPLICABLE, outside
        yield from self.curves_below_floor(columns, rows)

    def curves_below_floor(
        self, columns: Sequence[Column[Results]], rows: Results
    ) -> Iterator[tuple[Column[Results], Caveat, Array]]:
        for curve, is_below in self.schema.curves.items():
            if curve in columns:
                yield curve, Caveat.BELOW_FLOOR, is_below.of(rows)

    def best_cells(
        self, columns: Sequence[Column[Results]], rows: Results, digits: int
    ) -> Iterator[tuple[Column[Results], Array]]:
        marks = self.marked(rows)
        if "contenders" in rows.details and not self.question.claim:  # Claims among other rows.
            marks = (rows.details["contenders"] != "") & (rows.width < 1)
        for curve, _, is_below in self.curves_below_floor(columns, rows):
            beats = marks & (curve.of(rows) < rows.bound) & ~is_below
            marks &= ~beats
            yield curve, beats
        values = [column.of for column in self.schema.value]
        yield from ((column, marks) for column in columns if column.of in values)
